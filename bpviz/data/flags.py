"""Warnings about rows that are unlike any the network was trained on."""

import math
from collections.abc import Sequence

import numpy as np

from bpviz.data.features import Source
from bpviz.data.table import Column
from bpviz.data.wording import counted, quoted, rows_named

# Distances beyond the training range, as shares of it.
_ROUNDING, FAR = 1e-6, 0.5
_MOST_FLAGS = 12


def flag_rows(pairs: Sequence[tuple[Source, Column]]) -> list[str]:
    odd = [(source, column) for source, column in pairs if unfamiliar(source, column.brief).any()]
    flags = [_describe(*pair, np.flatnonzero(unfamiliar(*pair))) for pair in odd[:_MOST_FLAGS]]
    flags += [""] * len(odd[_MOST_FLAGS:])  # these are only counted
    if empty := [source.name for source, column in pairs if column.brief.missing.all()]:
        flags.insert(0, f"No row has a value for {quoted(empty)}; predictions go without.")
    if len(flags) > _MOST_FLAGS:
        rest = counted(len(flags) - _MOST_FLAGS, "more column")
        flags[_MOST_FLAGS:] = [f"Values unlike those in training are also in {rest}."]
    return flags


def unfamiliar(source: Source, column: Column, beyond: float = _ROUNDING) -> np.ndarray:
    """Which cells hold an unseen category, or a value outside the training range."""
    raw = source.read(column)
    if source.kind == "category":
        return (raw < 0) & ~column.missing
    margin = beyond * (source.high - source.low)
    return (raw < source.low - margin) | (raw > source.high + margin)


def _describe(source: Source, column: Column, rows: np.ndarray) -> str:
    if source.kind == "category":
        labels = [column.labels[code] for code in np.unique(column.values[rows])]
        return (
            f"'{source.name}' has {quoted(labels)}, not seen in training, in {rows_named(rows)}; "
            "an unseen category counts as missing."
        )
    values = column.values[rows]
    gaps = np.maximum(source.low - values, values - source.high)
    ends = [source.low, source.high, float(values[gaps.argmax()])]
    finest = min(gaps.max(), (source.high - source.low) / 100 or np.inf)
    if column.kind == "number" and 0 < finest < np.inf:  # enough digits to tell the three apart
        ends = [round(end, max(2 - math.floor(math.log10(finest)), 0)) + 0.0 for end in ends]
    shown = Column(column.name, column.kind, np.array(ends))
    far = unfamiliar(source, column, FAR).any()
    return (
        f"'{source.name}' is outside its training range of {shown.text(0)} to {shown.text(1)} in "
        f"{rows_named(rows)} (as far as {shown.text(2)}); "
        + (
            "so far outside, predictions are unreliable."
            if far
            else "predictions there are untested."
        )
    )
