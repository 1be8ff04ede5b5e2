"""Which other columns, and which cycles of the calendar, a forecast is given."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from bpviz.data import likeness
from bpviz.data.date_parts import PERIODS
from bpviz.data.series.framing import Tap
from bpviz.data.series.ranges import stays_in_range
from bpviz.data.series.windows import Framed, Windows
from bpviz.data.table import Column

_MOST_LAGS, _MOST_KEPT, _MOST_TRIED, _MOST_LABELS = 8, 6, 60, 12
_BLOCKS, _LEAST_GAIN, _FEWEST_ROWS, _MOST_TARGETS = 5, 0.01, 30, 24
_LEAST_CYCLES = {"season": 2.5, "weekday": 8, "hour": 8}


def with_companions(
    framed: Framed,
    origins: np.ndarray,
    before: int,
    optional: Sequence[str],
    kept: Sequence[str],
    known: Collection[str],
) -> Framed:
    """An `optional` column is given if it helps a linear model on stretches of the `origins` that
    this has not seen. Only values from `before` that moment are looked at."""
    framing, timeline = framed.framing, framed.timeline
    rows = timeline.rows[(timeline.moments < before) & (timeline.rows >= 0)]
    optional = [n for n in optional if len(framed.columns[n].labels) <= _MOST_LABELS][:_MOST_TRIED]
    taps = {n: _taps(framed, framed.columns[n], rows, n in known) for n in [*kept, *optional]}
    chosen = list(kept)
    if optional and len(origins) >= _FEWEST_ROWS:
        trying = replace(framed, framing=replace(framing, taps=sum(taps.values(), ())))
        terms = {name: _terms([trying.tapped(t, origins) for t in taps[name]]) for name in taps}
        chosen += _helpful(framed, framed.at(origins), before, terms, kept)
    given = sum((taps[name] for name in framed.columns if name in chosen), ())
    return replace(
        framed, framing=replace(framing, taps=framing.taps + given, cycles=_cycles(framed, origins))
    )


def _taps(framed: Framed, column: Column, rows: np.ndarray, is_known: bool) -> tuple[Tap, ...]:
    """A column that wanders is taken against its value now, since it will leave its old range."""
    framing, name = framed.framing, column.name
    future = range(1, framing.horizon + 1) if is_known else ()
    if column.labels:
        return tuple(Tap(name, offset) for offset in (0, *future))
    past = [-lag for lag in framing.lags[:_MOST_LAGS] if lag]
    values = column.values[rows][~column.missing[rows]]
    if len(np.unique(values)) <= _MOST_LABELS or np.diff(values).var() > values.var() / 2:
        return tuple(Tap(name, offset) for offset in (0, *past, *future))
    changes = tuple(Tap(name, offset, True) for offset in (*past, *future))
    return (Tap(name, 0), *changes) if stays_in_range(values) or not changes else changes


def _terms(columns: Sequence[Column]) -> np.ndarray:
    rows = np.arange(len(columns[0].values))
    return np.hstack([likeness.as_numbers(column, rows) for column in columns])


def _helpful(
    framed: Framed, windows: Windows, before: int, terms: dict[str, np.ndarray], kept: Sequence[str]
) -> list[str]:
    wanted = np.nan_to_num(framed.wanted(windows, before)[:, :_MOST_TARGETS])
    wanted /= np.sqrt(np.mean(wanted**2, axis=0)).clip(1e-9)
    given = np.hstack([_terms(windows.table.columns), *(terms[name] for name in kept)])
    left = [name for name in terms if name not in kept and terms[name].size]
    chosen, errors = list[str](), _errors(given, wanted)
    while left and len(chosen) < _MOST_KEPT:
        tried = {name: _errors(np.hstack([given, terms[name]]), wanted) for name in left}
        left = [
            name
            for name, own in tried.items()
            if own.sum() < (1 - _LEAST_GAIN) * errors.sum() and np.sum(own < errors) >= _BLOCKS - 1
        ]
        if left:
            left.remove(best := min(left, key=lambda name: tried[name].sum()))
            given, errors = np.hstack([given, terms[best]]), tried[best]
            chosen.append(best)
    return chosen


def _errors(terms: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Of ridge regression on each stretch of time, fitted to the others."""
    square = terms.T @ terms + (0.01 * len(terms) + 10) * np.eye(terms.shape[1])
    cross, errors = terms.T @ wanted, []
    for x, y in zip(np.array_split(terms, _BLOCKS), np.array_split(wanted, _BLOCKS), strict=True):
        errors.append(np.abs(x @ np.linalg.solve(square - x.T @ x, cross - x.T @ y) - y).sum())
    return np.array(errors)


def _cycles(framed: Framed, origins: np.ndarray) -> tuple[str, ...]:
    """Those that the origins cover several times over, and that their step is fine enough for."""
    step = framed.framing.step
    if not (step.is_dated and len(origins)) or step.unit == "months":
        return ()
    span = np.ptp(framed.timeline.times(origins))
    return tuple(
        n for n, days in PERIODS.items() if step.size < days / 3 and span > _LEAST_CYCLES[n] * days
    )
