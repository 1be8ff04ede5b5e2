"""Made-up rows and the app's answers to them, with which an export checks itself.

Exports get passed on, so they hold no row of the user's data.
"""

import math
from dataclasses import dataclass

import numpy as np

from bpviz.data.features import Source
from bpviz.data.table import Column, Table
from bpviz.export.networks import Interval, Network
from bpviz.export.steps import Steps

_ROWS = 6
TOLERANCES = {"float32": 1e-3, "float64": 1e-8}


@dataclass(frozen=True)
class Examples:
    table: Table  # a column for each source, in order
    answers: np.ndarray  # probabilities or real units
    expected: np.ndarray  # the answers, and then any intervals' low ends and high ends
    allowed: np.ndarray  # how far rounding may move each of those
    classes: np.ndarray  # by the threshold; -1 without one, or where rounding may decide

    @classmethod
    def of(cls, steps: Steps, table: Table | None = None) -> "Examples":
        table, model = _made_up(steps) if table is None else table, steps.model
        answers, x = model.predict(table).values, model.encoder.encode(table, steps.dtype)
        with np.errstate(all="ignore"):
            slack = np.sum([one.member.share * _slack(one, x) for one in steps.members], axis=0)
            expected, allowed = [answers], [slack]
            if interval := steps.interval:
                expected += (ends := model.interval(table, interval.level))
                allowed += [_end_slack(interval, x, answers, slack, end) for end in ends]
        classes = np.full(len(table), -1)
        if threshold := steps.threshold:
            clear = np.abs(answers - threshold.level) > slack
            classes = np.where(clear[:, threshold.rare], threshold.classes(answers), -1)
        whole = np.hstack(expected)
        least = 1e-14 * np.abs(whole)
        return cls(table, answers, whole, np.maximum(np.hstack(allowed), least), classes)


def rounded(values: np.ndarray, span: float) -> np.ndarray:
    """To the span's first three digits."""
    return np.array([round(value, _digits(span)) for value in values.tolist()])


def _digits(span: float) -> int:
    return 2 - math.floor(math.log10(span or 1))


def _made_up(steps: Steps) -> Table:
    random = np.random.default_rng(0)
    columns = [_column(source, n, random) for n, source in enumerate(steps.sources)]
    return Table("examples", tuple(columns))


def _slack(network: Network, x: np.ndarray) -> np.ndarray:
    """How far the network's answer moves when its outputs are off by the tolerance."""
    member, tolerance = network.member, TOLERANCES[x.dtype.name]
    if classes := member.encoder.classes:
        return np.full((len(x), len(classes)), tolerance)
    y = member.network.outputs(x).astype(float)
    nudge = tolerance * (1 + np.abs(y))
    return np.abs(member.encoder.decode(y + nudge) - member.encoder.decode(y - nudge)) / 2


def _end_slack(
    interval: Interval, x: np.ndarray, answers: np.ndarray, slack: np.ndarray, end: np.ndarray
) -> np.ndarray:
    half = interval.factors * _slack(interval.width, x)
    if not (logarithm := interval.logarithm):
        return slack + half
    moved = logarithm.forward(answers + slack) - logarithm.forward(answers)
    return logarithm.backward(logarithm.forward(end) + moved + half) - end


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
    digits = 0 if whole else _digits(span or abs(source.low))
    values = [round(float(value), digits) for value in values]
    if source.sentinels or gap:
        values[-1] = (*source.sentinels, math.nan)[0]
    return Column(source.name, source.kind, np.array(values))
