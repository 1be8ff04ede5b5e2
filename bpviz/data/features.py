"""The two halves of an encoder's inputs: raw columns, and the network inputs made from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import DTypeLike

from bpviz.data.notation import LARGEST
from bpviz.data.operations import OPERATIONS, Op
from bpviz.data.table import Column
from bpviz.data.terms import POWERS
from bpviz.kernels.plan import aligned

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
    The other ops are further inputs, made from a number and perhaps an `other`.
    """

    name: str
    source: int
    op: Op = "value"
    argument: int | float = 0
    fill: float = 0.0
    offset: float = 0.0
    scale: float = 1.0
    other: int = -1

    @property
    def sources(self) -> tuple[int, ...]:
        return (self.source,) if self.other < 0 else (self.source, self.other)

    @property
    def is_further(self) -> bool:
        return OPERATIONS[self.op].further

    def taken(self, *raws: np.ndarray) -> np.ndarray:
        """Before scaling, from the values of each of `sources`. NaN where there is none."""
        operation = OPERATIONS[self.op]
        if not operation.further:
            return operation.value(self.argument, *raws)
        with np.errstate(all="ignore"):
            value = operation.value(self.argument, *raws)
        return np.where(np.abs(value) > LARGEST, np.nan, value)

    def is_undefined(self, *raws: np.ndarray) -> np.ndarray:
        """Where it has no value though its cells are filled, as for the logarithm of 0."""
        return np.isnan(self.taken(*raws)) & ~np.isnan(raws).any(axis=0)

    def compute(self, *raws: np.ndarray) -> np.ndarray:
        value = self.taken(*raws)
        if value.dtype != bool and (gaps := np.isnan(value)).any():
            value = np.where(gaps, self.fill, value)
        return (value - self.offset) * self.scale

    def slopes(self, *raws: np.ndarray) -> np.ndarray:
        """Of `compute`, by each of `sources` at one point. Where it takes `fill`, it is flat."""
        with np.errstate(all="ignore"):
            slopes = np.array(OPERATIONS[self.op].slopes(self.argument, *raws)) * self.scale
        return np.where(np.isfinite(slopes) & ~np.isnan(self.taken(*raws)), slopes, 0)

    def unscaled(self, value: float) -> float:
        return value / self.scale + self.offset

    def suits(self, inputs: Sequence[Source]) -> bool:
        known = all(0 <= at < len(inputs) for at in self.sources)
        if not known or len(self.sources) != OPERATIONS[self.op].columns:
            return False
        if self.is_further:
            numbers = all(inputs[at].kind == "number" for at in self.sources)
            return numbers and (self.op != "power" or self.argument in POWERS)
        source = inputs[self.source]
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
        height, current = min(_TILE_ROWS, count - top), tuple[int, ...]()
        for left in range(0, len(features), _TILE_FEATURES):
            batch = features[left : left + _TILE_FEATURES]
            for line, feature in enumerate(batch):
                if feature.sources != current:
                    current = feature.sources
                    raws = [sources[at].read(columns[at], chosen) for at in current]
                tile[line, :height] = feature.compute(*raws)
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
