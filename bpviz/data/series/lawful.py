"""Series that follow a law which smoothing cannot, such as a beat or a chaotic map.

A smoothed course depends on more of the past than the network sees, so it would only blur the law.
"""

from dataclasses import replace

import numpy as np

from bpviz.data.series.framing import Scale, Tap
from bpviz.data.series.ranges import stays_in_range
from bpviz.data.series.smoothing import LAST_VALUE
from bpviz.data.series.windows import Framed

_FEWEST_ORIGINS, _MOST_LAGS, _MOST_STEPS = 36, 24, 24
_FAR_BETTER = 0.55  # than the smoothing's error


def is_lawful(framed: Framed, origins: np.ndarray, before: int) -> bool:
    """Whether a linear rule or the nearest earlier cases forecast the later `origins` far better
    than the smoothing and the last value do. It looks only at values from `before` that moment."""
    framing, timeline = framed.framing, framed.timeline
    steps, count = min(framing.horizon, _MOST_STEPS), min(len(framing.lags), _MOST_LAGS)
    past = timeline.around(timeline.values, origins, -np.arange(count))
    future = framed.actual(origins, before)[:, :steps]
    whole = np.isfinite(past).all(axis=1) & np.isfinite(future).all(axis=1)
    if whole.sum() < _FEWEST_ORIGINS or count < 2:
        return False
    origins, past, future = origins[whole], past[whole], future[whole]
    cut = len(origins) * 7 // 10
    known = max(cut - steps, cut // 2)
    windows, weights = framed.at(origins[cut:]), 1 / np.arange(1, steps + 1)

    def error(forecasts: np.ndarray) -> float:
        return float(np.sum(np.abs(forecasts - future[cut:]) * weights))

    rivals = [_by_rule(past[:known], future[:known], past[cut:])]
    rivals += [_by_cases(past[:known, :n], future[:known], past[cut:, :n]) for n in (2, 6, count)]
    smoothed = framing.restored(windows.course, windows.unit, 0)[:, :steps]
    return min(map(error, rivals)) < _FAR_BETTER * min(error(smoothed), error(past[cut:, :1]))


def unsmoothed(framed: Framed, before: int) -> Framed:
    framing, timeline = framed.framing, framed.timeline.before(before)
    values, alone = timeline.values[timeline.known], len(timeline.names) == 1
    moves = np.abs(np.diff(values)).mean() if alone else np.quantile(np.abs(np.diff(values)), 0.1)
    lags = tuple(lag for at, lag in enumerate(framing.lags) if lag == at > 0) or (1,)
    plain = replace(
        framing,
        smoothing=LAST_VALUE,
        scale=Scale(non_negative=framing.scale.non_negative, ceiling=framing.scale.ceiling),
        window=lags[-1] + 1 if alone else framing.window,
        least_unit=float(moves) or 1.0,
        unit_follows=not alone,
        lags=lags,
        taps=(Tap(framing.layout.target, 0),) if alone and stays_in_range(values) else (),
    )
    return replace(framed, framing=plain)


def _by_rule(past: np.ndarray, future: np.ndarray, asked: np.ndarray) -> np.ndarray:
    def terms(rows: np.ndarray) -> np.ndarray:
        return np.column_stack([rows[:, 1:] - rows[:, :1], np.full(len(rows), past.std())])

    return asked[:, :1] + terms(asked) @ np.linalg.lstsq(terms(past), future - past[:, :1], 1e-3)[0]


def _by_cases(past: np.ndarray, future: np.ndarray, asked: np.ndarray) -> np.ndarray:
    past, asked = past - past.mean(), asked - past.mean()
    gaps = np.square(past).sum(axis=1) - 2 * asked @ past.T
    return future[np.argpartition(gaps, 2, axis=1)[:, :2]].mean(axis=1)
