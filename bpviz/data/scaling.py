"""Fitting the inputs' side of an encoder to the training rows."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from bpviz.data.date_parts import PERIODS, TREND
from bpviz.data.features import Feature, Source, without_codes
from bpviz.data.further import unscaled_feature, with_free_name
from bpviz.data.limits import MAX_NETWORK_INPUTS
from bpviz.data.operations import Op
from bpviz.data.roles import Roles
from bpviz.data.table import Column, Table
from bpviz.data.terms import Term
from bpviz.data.zeros import keeping_zeros
from bpviz.errors import InputError

_RANGES = {"unit": (0.0, 1.0), "symmetric": (-1.0, 1.0), "soft": (0.01, 1.0)}
# Gaps become an input of their own from this share of the rows, or this many of them.
_OFTEN_SHARE, _OFTEN_COUNT = 0.05, 50
# In a column that is nearly constant, the size that its other values are scaled to.
_RARE_SIZE = 3.0
_SPARSE_COLUMNS, _SPARSE_SHARE = 20, 0.3


@dataclass(frozen=True)
class Spread:
    """The filled cells of a number column."""

    count: int = 0
    low: float = 0.0
    high: float = 0.0
    mean: float = 0.0
    sd: float = 0.0

    @classmethod
    def of(cls, filled: np.ndarray) -> "Spread":
        if not filled.size:
            return cls()
        low, high = float(filled.min()), float(filled.max())
        if high - low <= 1e-14 * abs(high):
            return cls(filled.size, low, low, low)
        # Working in shares of the range keeps squares of very large or small values finite.
        share = (filled - low) / (high - low)
        centre = float(share.sum()) / filled.size
        share -= centre
        sd = (float(np.square(share, out=share).sum()) / filled.size) ** 0.5
        return cls(filled.size, low, high, low + centre * (high - low), sd * (high - low))

    @classmethod
    def pooled(cls, parts: list["Spread"]) -> "Spread":
        parts = [part for part in parts if part.count]
        if not (count := sum(part.count for part in parts)):
            return cls()
        mean = sum(part.count * part.mean for part in parts) / count
        squares = sum(part.count * (part.sd**2 + (part.mean - mean) ** 2) for part in parts)
        low, high = min(part.low for part in parts), max(part.high for part in parts)
        return cls(count, low, high, mean, (squares / count) ** 0.5)

    def scaled(self, scaling: str) -> tuple[float, float]:
        """Offset and scale. A column that was constant in training gets scale 0: the network learnt
        nothing about it, so other values must not affect predictions."""
        if scaling == "none":
            return 0.0, 1.0
        if self.high == self.low:
            return self.low, 0.0
        if scaling == "standard":
            return self.mean, 1 / self.sd
        bottom, top = _RANGES[scaling]
        scale = (top - bottom) / (self.high - self.low)
        return self.low - bottom / scale, scale


def fit_inputs(
    table: Table,
    roles: Roles,
    rows: np.ndarray,
    scaling: str | None,
    date_parts: Mapping[int, list[str]],
) -> tuple[tuple[Source, ...], tuple[Feature, ...], float | None]:
    """With them, if the rows are best coded sparsely, how many of a row's features are not 0."""
    replacement = roles.replacement

    def filled(position: int) -> np.ndarray:
        codes = roles.sentinels.get(position, ())
        values = without_codes(table.columns[position].values[rows], codes, replacement)
        gaps = np.isnan(values)
        return values[~gaps] if gaps.any() else values

    scaling = scaling or _usual_scaling(table, roles)
    spreads = {
        position: Spread.of(filled(position))
        for position in roles.inputs
        if table.columns[position].kind in ("number", "date")
    }
    if roles.image:
        shared = _pixels(spreads, scaling)
    else:
        replaced = () if replacement is None else roles.sentinels
        shared = _sparse(spreads, len(rows), replaced) if scaling == "standard" else {}

    sources, features = [], []
    for index, position in enumerate(roles.inputs):
        column = table.columns[position]
        if position not in spreads:
            source = _category(column, rows)
            features += [
                _indicator(Feature(f"{column.name} = {label}", index, "is", code), scaling)
                for code, label in enumerate(source.labels)
            ]
            if len(features) > MAX_NETWORK_INPUTS:
                raise InputError(
                    f"The categories make more than the limit of {MAX_NETWORK_INPUTS:,} network "
                    "inputs; ignore the columns that have most of them."
                )
        else:
            own, codes = spreads[position], roles.sentinels.get(position, ())
            span, common = shared.get(position, (own, None))
            source = Source(
                column.name,
                "date" if column.kind == "date" else "number",
                sentinels=codes,
                replacement=replacement if codes else None,
                low=span.low,
                high=span.high,
                typical=own.mean if own.count else span.low,
            )
            if common:
                features.append(Feature(column.name, index, "value", 0, *common))
            else:
                parts, gaps = date_parts.get(position, [TREND]), len(rows) - own.count
                if TREND in parts:
                    plain = Feature(source.name, index)
                    features.append(_scaled(plain, filled(position), own, gaps, scaling))
                features += _waves(source, index, parts, scaling)
                if own.count and gaps >= min(max(_OFTEN_SHARE * len(rows), 2), _OFTEN_COUNT):
                    missing = Feature(f"{source.name} missing", index, "missing")
                    features.append(_indicator(missing, scaling))
            features += [_indicator(one, scaling) for one in _limits(column, index, rows)]
        sources.append(source)
    # A picture keeps its shape, and an autoencoder has every input as a target too.
    if not (roles.image or roles.targets == roles.inputs):
        columns = [table.columns[position] for position in roles.inputs]
        if kept := keeping_zeros(sources, features, columns, rows, scaling == "standard"):
            return tuple(sources), *kept
    return tuple(sources), tuple(features), None


def with_further(
    features: Sequence[Feature],
    terms: Sequence[Term],
    sources: Sequence[Source],
    table: Table,
    roles: Roles,
    rows: np.ndarray,
    scaling: str | None,
) -> tuple[Feature, ...]:
    """Each term is worked out from raw values, and then scaled as a column of them would be."""
    result, columns = list(features), [table.columns[at] for at in roles.inputs]
    for term in terms:
        feature = with_free_name(unscaled_feature(term, sources, columns), result)
        values = feature.taken(*(sources[at].read(columns[at], rows) for at in feature.sources))
        filled, way = values[~np.isnan(values)], scaling or _usual_scaling(table, roles)
        result.append(_scaled(feature, filled, Spread.of(filled), len(rows) - len(filled), way))
    return tuple(result)


def _usual_scaling(table: Table, roles: Roles) -> str:
    return "none" if len(table) == 1 else "unit" if roles.image else "standard"


# For columns on one scale: their joint spread, and their fill, offset and scale.
Shared = dict[int, tuple[Spread, tuple[float, float, float]]]


def _pixels(spreads: dict[int, Spread], scaling: str) -> Shared:
    joint = Spread.pooled(list(spreads.values()))
    joint = replace(joint, low=min(joint.low, 0.0))
    return dict.fromkeys(spreads, (joint, (joint.low, *joint.scaled(scaling))))


def _sparse(spreads: dict[int, Spread], rows: int, replaced: Collection[int]) -> Shared:
    """Many columns of one kind that are mostly empty, as signal strengths are: absent is 0, and
    the largest value 2. In the `replaced` columns the lowest value stands for absent.

    On its own scale a transmitter that was heard twice would swamp the rest.
    """
    sparse = [s for at, s in spreads.items() if s.count < _SPARSE_SHARE * rows or at in replaced]
    joint = Spread.pooled(sparse)
    span = joint.high - joint.low
    if len(sparse) < _SPARSE_COLUMNS or not 0 < span < 4 * np.quantile(
        [s.high - s.low for s in sparse], 0.8
    ):
        return {}
    absent = joint.low - (0 if replaced else 0.05 * span)
    scale, members = 2 / (joint.high - absent), set(sparse)
    return {
        at: (joint, (absent, absent, scale if own.count and own.high > absent else 0.0))
        for at, own in spreads.items()
        if own in members
        or (joint.low <= own.mean <= joint.high and span / 5 < own.high - own.low < 2 * span)
    }


def _category(column: Column, rows: np.ndarray) -> Source:
    counts = np.bincount(column.values[rows] + 1, minlength=len(column.labels) + 1)[1:]
    seen = sorted(np.flatnonzero(counts), key=lambda code: column.labels[code])
    labels = tuple(column.labels[code] for code in seen)
    typical = float(counts[seen].argmax()) if seen else 0.0
    return Source(column.name, "category", labels, high=max(len(seen) - 1.0, 0.0), typical=typical)


def _limits(column: Column, index: int, rows: np.ndarray) -> list[Feature]:
    """For each cell such as <5 that the rows hold, an input that tells it from a true 5."""
    limits = column.notation.limits if column.notation else {}
    return [
        Feature(f"{column.name} {text}", index, "is", code)
        for code, text in limits.items()
        if code in column.values[rows]
    ]


def _indicator(feature: Feature, scaling: str) -> Feature:
    """Indicators are not standardised, which would blow a rare one up."""
    if scaling not in _RANGES:
        return feature
    offset, scale = Spread(high=1.0).scaled(scaling)
    return replace(feature, offset=offset, scale=scale)


def _scaled(
    feature: Feature, filled: np.ndarray, spread: Spread, gaps: int, scaling: str
) -> Feature:
    steady = _steadied(spread, filled, gaps) if scaling == "standard" else spread
    offset, scale = steady.scaled(scaling)
    return replace(feature, fill=spread.mean, offset=offset, scale=scale)


def _waves(source: Source, index: int, parts: list[str], scaling: str) -> list[Feature]:
    offset, scale = Spread(low=-1.0, high=1.0, sd=1.0).scaled(scaling)
    waves: tuple[Op, ...] = ("sin", "cos")
    return [
        Feature(f"{source.name} {cycle} {wave}", index, wave, period, 0.0, offset, scale)
        for cycle, period in PERIODS.items()
        if cycle in parts
        for wave in waves
    ]


def _steadied(spread: Spread, filled: np.ndarray, gaps: int) -> Spread:
    """Widen an sd that rests on a few cells, so that the next such cell is not huge."""
    if spread.count < min(10, gaps):
        return replace(spread, sd=max(spread.sd, spread.high - spread.low, abs(spread.mean) / 4))
    if max(spread.high - spread.mean, spread.mean - spread.low) <= _RARE_SIZE * spread.sd:
        return spread
    glimpse = np.sort(filled[:: max(1, len(filled) // 100)])
    usual = glimpse[len(glimpse) // 2]
    if np.count_nonzero(filled == usual) < 0.8 * spread.count:
        return spread
    rare = float(np.abs(filled[filled != usual] - usual).mean())
    return replace(spread, sd=max(spread.sd, rare / _RARE_SIZE))
