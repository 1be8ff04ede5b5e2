"""How well a series was forecast from each origin of a period, beside simpler ways."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bpviz.data.series.series import PERIODS, Series
from bpviz.model import Model
from bpviz.model.forecaster import Forecast
from bpviz.model.periods import Period, period_of
from bpviz.remembering import while_it_lives

LAST_TIME, LAST_SEASON, SMOOTHING = "same as last time", "same as last season", "smoothing alone"
_MOST_LAGS = 60


@dataclass(frozen=True, eq=False)
class Rolled:
    """Each array is (origins, horizon), with NaN errors where nothing is known."""

    period: Period
    errors: np.ndarray  # actual less forecast
    others: dict[str, np.ndarray]  # the errors of simpler ways
    scales: np.ndarray  # for each origin: its series' error from repeating a season, in training
    covered: float | None = None  # by the band, if these errors did not set it


def periods_of(series: Series) -> list[str]:
    return [name for name in PERIODS if period_of(series, name)]


def rolled(model: Model, name: str) -> Rolled:
    """For one of `PERIODS`, or else for the out-of-fold answers."""
    forecaster = model.forecaster
    series = forecaster.series
    if name in PERIODS:
        period = period_of(series, name)
        found = judged(series, period, forecaster.forecast(period))
        return found if name == "test" else replace(found, covered=None)
    assert model.crossed
    period = Period.of(series.framed, series.windows.origins[model.crossed.rows], series.bounds[1])
    corrections = forecaster.trust * model.crossed.values
    values = series.framing.restored(period.windows.course, period.windows.unit, corrections)
    return judged(series, period, Forecast(values, values * np.nan, values * np.nan))


def judged(series: Series, period: Period, forecast: Forecast) -> Rolled:
    actual, (values, low, high) = period.actual, forecast
    within = ((low <= actual) & (actual <= high))[np.isfinite(actual)]
    covered = float(within.mean()) if np.isfinite(low).all() else None
    others = {way: actual - own for way, own in _simple_ways(series, period).items()}
    scales = _scales(series)[series.framed.timeline.tracks[period.windows.origins]]
    return Rolled(period, actual - values, others, scales, covered)


def series_scores(found: Rolled) -> dict[str, Any]:
    """Plain JSON values. `rows` counts the origins."""
    real = np.isfinite(found.period.actual)
    errors, actual = found.errors[real], found.period.actual[real]
    with np.errstate(all="ignore"):
        figures = {
            "rmse": np.sqrt(np.mean(errors**2)),
            "mae": np.abs(errors).mean(),
            "mase": np.abs(found.errors / found.scales[:, None])[real].mean(),
            "mape": np.abs(errors / actual).mean(),
            "r2": 1 - np.mean(errors**2) / actual.var(),
        }
    return {
        "rows": len(real),
        **{key: _plain(value) for key, value in figures.items()},
        "mae_by_step": [_plain(value) for value in by_step(found.errors, real)],
        "baselines": {way: _plain(np.abs(own[real]).mean()) for way, own in found.others.items()},
        "covered": found.covered,
    }


def by_step(errors: np.ndarray, real: np.ndarray) -> np.ndarray:
    with np.errstate(all="ignore"):
        return np.where(real, np.abs(errors), 0).sum(axis=0) / real.sum(axis=0)


def autocorrelation(found: Rolled, series: Series) -> tuple[np.ndarray, float]:
    """Of the errors one step ahead, from lag 1 on, and the size that chance stays within."""
    timeline, origins = series.framed.timeline, found.period.windows.origins
    errors = np.full(len(timeline.values), np.nan)
    with np.errstate(all="ignore"):
        errors[origins] = found.errors[:, 0] / found.period.windows.unit
        real = origins[np.isfinite(errors[origins])]
        errors -= errors[real].sum() / len(real)
        most = min(max(2 * series.framing.season, 12), _MOST_LAGS, len(real) // 3)
        products = errors[real, None] * timeline.around(errors, real, -np.arange(most + 1))
        means = np.nansum(products, axis=0) / np.isfinite(products).sum(axis=0)
        return means[1:] / means[0], 1.96 / max(len(real), 1) ** 0.5


def _simple_ways(series: Series, period: Period) -> dict[str, np.ndarray]:
    framed, framing, windows = series.framed, series.framing, period.windows
    values = np.where(
        np.isnan(framed.timeline.values),
        framing.scale.backward(framed.filled + framed.effects),
        framed.timeline.values,
    )

    def repeated(length: int) -> np.ndarray:
        offsets = np.arange(framing.horizon) % length + 1 - length
        return framed.timeline.around(values, windows.origins, offsets)

    ways = {LAST_TIME: repeated(1)}
    if (length := _repeated_season(series)) > 1:
        ways[LAST_SEASON] = np.where(np.isnan(own := repeated(length)), ways[LAST_TIME], own)
    if framing.is_smoothed:
        ways[SMOOTHING] = framing.restored(windows.course, windows.unit, 0)
    return ways


@while_it_lives
def _repeated_season(series: Series) -> int:
    """Of those that were found or that the calendar has, the one that repeats best."""
    framing, errors = series.framing, {}
    for length in {*framing.seasons, *framing.step.cycles}:
        if np.isfinite(changes := _changes(series, length, series.bounds[0])).sum() > 1:
            errors[length] = np.nanmean(changes)
    return min(errors, key=errors.__getitem__, default=1)


@while_it_lives
def _scales(series: Series) -> np.ndarray:
    """A series that starts after the training period has only its own later values to go by."""
    timeline, scales = series.framed.timeline, np.zeros(len(series.framed.timeline.names))
    for length, end in (series.framing.season, series.bounds[0]), (1, timeline.moments.max() + 1):
        changes = _changes(series, length, end)
        tracks, changes = timeline.tracks[np.isfinite(changes)], changes[np.isfinite(changes)]
        means = np.bincount(tracks, changes, len(scales)) / np.bincount(
            tracks, None, len(scales)
        ).clip(1)
        scales = np.where(scales > 0, scales, means)
    return np.where(scales > 0, scales, 1)


def _changes(series: Series, length: int, end: int) -> np.ndarray:
    """The size of each value's change over so many steps, before a moment."""
    past = series.framed.timeline.before(end)
    earlier = past.around(past.values, np.arange(len(past.values)), np.array([-length]))
    return np.abs(past.values - earlier[:, 0])


def _plain(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None
