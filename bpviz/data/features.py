"""The two halves of an encoder's inputs: raw columns, and the network inputs made from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import DTypeLike

from bpviz.data.table import Column
from bpviz.kernels.plan import aligned

Op = Literal["value", "missing", "is", "sin", "cos"]

# Features are made a tile at a time, so that turning columns into rows stays in the cache.
_TILE_ROWS, _TILE_FEATURES = 20_000, 32


@dataclass(frozen=True)
class Source:
    """A raw input column, as the training rows showed it.

    A cell equal to one of `sentinels` becomes `replacement`, or missing if that is None.
    For a category, `low`, `high` and `typical` are positions in `labels`.
    """

    name: str
    kind: Literal["number", "category", "date"]
    labels: tuple[str, ...] = ()
    sentinels: tuple[float, ...] = ()
    replacement: float | None = None
    low: float = 0.0
    high: float = 1.0
    typical: float = 0.0

    def read(self, column: Column, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Float64 with NaN for missing; or positions in `labels`, -1 for missing or unseen."""
        if self.kind == "category":
            return positions(column.labels, self.labels)[column.values[rows]]
        return without_codes(column.values[rows], self.sentinels, self.replacement)


@dataclass(frozen=True)
class Feature:
    """One network input: (op(raw), or `fill` where that is missing, - offset) × scale.

    A category has only `is`: 1 where it equals `labels[argument]`. Numbers and dates have
    `value` and `missing` (1 or 0); dates also have `sin` and `cos` of 2π·days/argument, and
    numbers have `is`: 1 where they equal `argument`, which stands for a cell such as <5.
    """

    name: str
    source: int
    op: Op = "value"
    argument: int | float = 0
    fill: float = 0.0
    offset: float = 0.0
    scale: float = 1.0

    def compute(self, raw: np.ndarray) -> np.ndarray:
        if self.op == "is":
            value = raw == self.argument
        elif self.op == "missing":
            value = np.isnan(raw)
        else:
            wave = {"sin": np.sin, "cos": np.cos}.get(self.op)
            value = wave(2 * np.pi * raw / self.argument) if wave else raw
            if (gaps := np.isnan(value)).any():
                value = np.where(gaps, self.fill, value)
        return (value - self.offset) * self.scale

    def unscaled(self, value: float) -> float:
        return value / self.scale + self.offset

    def suits(self, source: Source) -> bool:
        if source.kind == "category":
            known = isinstance(self.argument, int) and 0 <= self.argument < len(source.labels)
            return self.op == "is" and known
        return self.op in ("value", "missing", "is") or self.argument > 0


def feature_matrix(
    sources: Sequence[Source],
    features: Sequence[Feature],
    columns: Sequence[Column],
    rows: np.ndarray | None,
    dtype: DTypeLike,
) -> np.ndarray:
    count = len(columns[0].values) if rows is None else len(rows)
    matrix = aligned((count, len(features)), dtype)  # as the kernels take it, which saves a copy
    tile = np.empty((min(len(features), _TILE_FEATURES), min(count, _TILE_ROWS)), dtype)
    for top in range(0, count, _TILE_ROWS):
        span = slice(top, top + _TILE_ROWS)
        chosen = span if rows is None else rows[span]
        height, current = min(_TILE_ROWS, count - top), -1
        for left in range(0, len(features), _TILE_FEATURES):
            batch = features[left : left + _TILE_FEATURES]
            for line, feature in enumerate(batch):
                if feature.source != current:
                    current = feature.source
                    raw = sources[current].read(columns[current], chosen)
                tile[line, :height] = feature.compute(raw)
            matrix[span, left : left + len(batch)] = tile[: len(batch), :height].T
    return matrix


def without_codes(
    values: np.ndarray, codes: Sequence[float], replacement: float | None = None
) -> np.ndarray:
    """The values in float64, with each code replaced, or else made missing."""
    values = values.astype(np.float64, copy=False)
    for code in codes:
        values = np.where(values == code, np.nan if replacement is None else replacement, values)
    return values


def positions(labels: Sequence[str], known: Sequence[str]) -> np.ndarray:
    """Where each label is in `known`, or -1. A last -1 lets missing cells index it too."""
    index = {label: position for position, label in enumerate(known)}
    return np.array([*(index.get(label, -1) for label in labels), -1], np.int32)
