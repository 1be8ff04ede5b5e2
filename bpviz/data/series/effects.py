"""What a column that is known ahead, such as a holiday, adds to a series at the same step.

It is taken out before smoothing and put back after. The network could learn this too, but only
afresh for each step ahead, which takes many more rows.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from bpviz.data import stored
from bpviz.data.names import label_key, loose_labels
from bpviz.data.series.timeline import Timeline
from bpviz.data.table import Column

_ROWS_FOR_BENDS, _FEW_VALUES, _MOST_LABELS = 100, 8, 40
_RIDGE = 0.01


@dataclass(frozen=True)
class Effect:
    """For a number, `offset + slope × x`, plus each bend's slope times how far x is past its knot.
    For a category, its entry in `labels`. A missing or unknown cell adds 0."""

    __pydantic_config__ = stored.FINITE

    column: str
    offset: float = 0.0
    slope: float = 0.0
    bends: tuple[tuple[float, float], ...] = ()
    labels: dict[str, float] = field(default_factory=dict)

    def of(self, column: Column) -> np.ndarray:
        if column.kind in ("category", "text"):
            known = loose_labels(list(self.labels))  # in any case and spacing, as the network does
            names = (x if x in self.labels else known.get(label_key(x), x) for x in column.labels)
            return np.array([*(self.labels.get(name, 0) for name in names), 0.0])[column.values]
        x = column.values.astype(float)
        bent = sum(slope * np.maximum(x - knot, 0) for knot, slope in self.bends)
        return np.nan_to_num(self.offset + self.slope * x + bent)


def total_effect(
    effects: Sequence[Effect], columns: Mapping[str, Column], timeline: Timeline
) -> np.ndarray:
    """For each slot."""
    parts = (np.nan_to_num(timeline.spread(each.of(columns[each.column]))) for each in effects)
    return sum(parts, np.zeros(len(timeline.values)))


def fit_effects(
    past: Timeline, values: np.ndarray, columns: Sequence[Column], season: int
) -> tuple[Effect, ...]:
    """By least squares on the changes from step to step, which a drifting level leaves alone."""
    slots = past.known[1:][(np.diff(past.known) == 1) & (np.diff(past.tracks[past.known]) == 0)]
    if not (columns and len(slots) > 2 * season):
        return ()
    now, before = past.rows[slots], past.rows[slots - 1]
    knots = [_knots(column, now) for column in columns]
    terms = [_terms(column, own) for column, own in zip(columns, knots, strict=True)]
    terms = [
        np.nan_to_num(t) if is_often_blank(c) else t for c, t in zip(columns, terms, strict=True)
    ]
    changes = np.hstack(
        [
            *(np.nan_to_num(t[now] - t[before]) for t in terms),
            (values[slots] - values[slots - 1])[:, None],
        ]
    )
    phases = past.moments[slots] % season
    counts = np.bincount(phases).clip(1)
    changes -= np.array([np.bincount(phases, own) / counts for own in changes.T]).T[phases]
    x, y = changes[:, :-1], changes[:, -1]
    square = x.T @ x
    square += np.diag(_RIDGE * square.diagonal() + (square.diagonal() == 0))
    slopes = np.linalg.solve(square, x.T @ y)
    noise, effects = np.mean((y - x @ slopes) ** 2), []
    parts = np.split(np.arange(len(slopes)), np.cumsum([t.shape[1] for t in terms])[:-1])
    for column, own, term, part in zip(columns, knots, terms, parts, strict=True):
        # An effect no larger than noise would give is shrunk away.
        size = np.sum((x[:, part] @ slopes[part]) ** 2)
        if size > 2 * len(part) * noise:
            found = slopes[part] * (1 - 2 * len(part) * noise / size)
            offset = 0 if is_often_blank(column) else -np.nanmean(term[now] @ found)
            effects.append(_effect(column, own, found, offset))
    return tuple(effects)


def is_often_blank(column: Column) -> bool:
    """Then a blank means "none", and not "unknown"."""
    return bool(column.missing.mean() > 0.5)


def _knots(column: Column, rows: np.ndarray) -> list[float]:
    values = column.values[rows][~column.missing[rows]]
    if (
        column.labels
        or is_often_blank(column)
        or len(values) < _ROWS_FOR_BENDS
        or len(np.unique(values)) <= _FEW_VALUES
    ):
        return []
    return np.unique(np.quantile(values, [0.2, 0.4, 0.6, 0.8])).tolist()


def _terms(column: Column, knots: list[float]) -> np.ndarray:
    x = column.values[:, None]
    if column.labels:
        return np.where(x < 0, np.nan, x == np.arange(min(len(column.labels), _MOST_LABELS)))
    return np.hstack([x, np.maximum(x - np.array(knots), 0)]).astype(float)


def _effect(column: Column, knots: list[float], slopes: np.ndarray, offset: float) -> Effect:
    if column.labels:
        return Effect(
            column.name, labels=dict(zip(column.labels, (slopes + offset).tolist(), strict=False))
        )
    bends = tuple(zip(knots, slopes[1:].tolist(), strict=True))
    return Effect(column.name, float(offset), float(slopes[0]), bends)
