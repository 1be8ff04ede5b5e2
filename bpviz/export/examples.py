"""Made-up rows and the app's answers to them, with which an export checks itself.

Exports get passed on, so they hold no row of the user's data.
"""

import math
from dataclasses import dataclass

import numpy as np

from bpviz.data.features import Source
from bpviz.data.table import Column, Table
from bpviz.export.steps import Steps

_ROWS = 6
_TOLERANCES = {"float32": 1e-3, "float64": 1e-8}


@dataclass(frozen=True)
class Examples:
    table: Table  # a column for each source, in order
    answers: np.ndarray  # probabilities or real units
    allowed: np.ndarray  # how far rounding may move each answer

    @classmethod
    def of(cls, steps: Steps) -> "Examples":
        random = np.random.default_rng(0)
        columns = [_column(source, n, random) for n, source in enumerate(steps.sources)]
        table = Table("examples", tuple(columns))
        answers, unit = steps.model.predict(table).values, np.ones(1)
        if steps.quantities:
            _, offset, scale, _ = map(np.array, zip(*steps.quantities, strict=True))
            unit = np.abs(scale) + np.abs(answers - offset)
        allowed = np.maximum(_TOLERANCES[steps.dtype.name] * unit, 1e-14 * np.abs(answers))
        return cls(table, answers, allowed)


def _column(source: Source, number: int, random: np.random.Generator) -> Column:
    """A typical row, rows from across the range, and a last one with gaps and sentinels."""
    gap = number % 2 == 0
    if source.kind == "category":
        count = len(source.labels)
        codes = (int(source.typical) + np.arange(_ROWS)) % count if count else np.full(_ROWS, -1)
        codes[-1] = -1 if gap else codes[-1]
        return Column(source.name, "category", codes.astype(np.int32), source.labels)
    span = source.high - source.low
    values = [source.typical, *(source.low + span * random.uniform(0.1, 0.9, _ROWS - 1))]
    whole = source.low % 1 == source.high % 1 == 0 and (span > 1 or source.kind == "date")
    digits = 0 if whole else 2 - math.floor(math.log10(span or abs(source.low) or 1))
    values = [round(float(value), digits) for value in values]
    if source.sentinels or gap:
        values[-1] = (*source.sentinels, math.nan)[0]
    return Column(source.name, source.kind, np.array(values))
