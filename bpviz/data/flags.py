"""Warnings about rows that are unlike any the network was trained on."""

from collections.abc import Sequence

import numpy as np

from bpviz.data.features import Source
from bpviz.data.table import Column
from bpviz.data.wording import counted, quoted, rows_named

# How far beyond the training range a value may lie, as a share of that range.
_MARGIN = 0.5
_MOST_FLAGS = 12


def flag_rows(sources: Sequence[Source], columns: Sequence[Column]) -> list[str]:
    flags = [
        _describe(source, column, rows)
        for source, column in zip(sources, columns, strict=True)
        if (rows := np.flatnonzero(unfamiliar(source, column))).size
    ]
    pairs = zip(sources, columns, strict=True)
    if empty := [source.name for source, column in pairs if column.missing.all()]:
        flags.insert(0, f"No row has a value for {quoted(empty)}; predictions go without.")
    if len(flags) > _MOST_FLAGS:
        rest = counted(len(flags) - _MOST_FLAGS, "more column")
        flags[_MOST_FLAGS:] = [f"Values unlike those in training are also in {rest}."]
    return flags


def unfamiliar(source: Source, column: Column) -> np.ndarray:
    """Which cells hold an unseen category, or a value far outside the training range."""
    raw = source.read(column)
    if source.kind == "category":
        return (raw < 0) & ~column.missing
    margin = _MARGIN * (source.high - source.low)
    return (raw < source.low - margin) | (raw > source.high + margin)


def _describe(source: Source, column: Column, rows: np.ndarray) -> str:
    if source.kind == "category":
        labels = [column.labels[code] for code in np.unique(column.values[rows])]
        return (
            f"'{source.name}' has {quoted(labels)}, not seen in training, in {rows_named(rows)}; "
            "an unseen category counts as missing."
        )
    cells = np.array([source.low, source.high, column.values[rows[0]]])
    shown = Column(column.name, column.kind, cells)
    return (
        f"'{source.name}' is far outside its training range of {shown.text(0)} to {shown.text(1)} "
        f"in {rows_named(rows)} (such as {shown.text(2)}); predictions there are unreliable."
    )
