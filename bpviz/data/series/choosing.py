"""Choosing how to frame a series: its seasons, scale, smoothing, horizon and lags."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bpviz.data.series.effects import Effect, fit_effects, total_effect
from bpviz.data.series.framing import LONGEST_WINDOW, Framing, Layout, Scale
from bpviz.data.series.ranges import stays_in_range
from bpviz.data.series.seasons import find_seasons
from bpviz.data.series.smoothing import Smoothing, fit_smoothing
from bpviz.data.series.timeline import Timeline
from bpviz.data.series.windows import filled
from bpviz.data.table import Column
from bpviz.errors import InputError
from bpviz.settings import Settings

_CYCLES, _SHORTEST_WINDOW, _USUAL_WINDOW = 10, 100, 1500
_TRIAL_ORIGINS, _TRIAL_VALUES, _TRIAL_STEPS = 300, 200_000, 48
# Errors count less by a power of the steps ahead, since far ones overlap and say little: the first
# for 100 values, and the second for 1,000.
_NEAR_STEPS = 1.5, 0.3
_USUAL_HORIZON, _LONGEST_USUAL, _USUAL_LAGS, _MOST_LAGS = 10, 96, 12, 48


def choose_framing(
    past: Timeline, layout: Layout, known: Sequence[Column], settings: Settings, length: int
) -> Framing:
    """From the `past` alone, with no taps yet. `length` is the longest whole series'."""
    past = replace(past, values=past.trusted)
    series = [own[: np.flatnonzero(~np.isnan(own)).max(initial=-1) + 1] for own in _tracks(past)]
    longest, scales = max(map(len, series)), _scales(past, layout, settings)
    seasons = _seasons([scales[-1].forward(own) for own in series], past, settings)
    horizon = settings.horizon or _usual_horizon(seasons, length)
    lags = _lags(settings, seasons, horizon, longest)
    window = max(_SHORTEST_WINDOW, min(_CYCLES * max(seasons, default=0), _USUAL_WINDOW))
    window = max(
        min(max(window, 3 * max(seasons, default=0)), longest, LONGEST_WINDOW), max(lags) + 1, 2
    )
    origins = usable_origins(past, min(seasons, default=1))
    origins = thinned(origins, min(_TRIAL_ORIGINS, _TRIAL_VALUES // window))
    trials = [_trial(past, known, origins, scale, seasons, window, horizon) for scale in scales]
    _, scale, smoothing, effects = min(trials, key=lambda trial: trial[0])
    sizes = [
        np.nanmean(np.abs(np.diff(own[~np.isnan(own)])))
        for own in map(scale.forward, series)
        if np.isfinite(own).sum() > 1
    ]
    least = 0.1 * min(filter(None, sizes), default=1e-9 * np.nanmax(np.abs(past.values)) or 1)
    return Framing(
        layout,
        past.step,
        horizon,
        window,
        scale,
        smoothing,
        float(least),
        lags=lags,
        effects=effects,
    )


def usable_origins(timeline: Timeline, season: int) -> np.ndarray:
    """Values with enough behind them for a profile, and a later value to be judged by."""
    known, ages = timeline.known, timeline.ages(timeline.known)
    followed = np.append(np.diff(timeline.tracks[known]) == 0, False)
    least = min(max(round(1.5 * season), 4), ages.max() // 2 + 1)
    return known[followed & (ages >= least)]


def thinned(origins: np.ndarray, most: int) -> np.ndarray:
    """Evenly spread, at no fixed stride, which could fall in step with a season."""
    if len(origins) <= most:
        return origins
    jitter = np.arange(most) * 0.618034 % 1
    return np.unique(origins[((np.arange(most) + jitter) * len(origins) / most).astype(int)])


def _tracks(timeline: Timeline) -> list[np.ndarray]:
    return np.split(timeline.values, timeline.starts[1:-1])


def _seasons(series: list[np.ndarray], past: Timeline, settings: Settings) -> tuple[int, ...]:
    if settings.season is None:
        return tuple(n for n in find_seasons(series, past.step.cycles) if 2 * n <= LONGEST_WINDOW)
    if settings.season > 1 and (longest := max(map(len, series))) < 2 * settings.season:
        raise InputError(
            f"A season of {settings.season} steps needs two cycles to learn from, and there are "
            f"{longest} steps before the test period. Leave season out, or set test to 0."
        )
    return (settings.season,) if settings.season > 1 else ()


def _usual_horizon(seasons: tuple[int, ...], length: int) -> int:
    """One season, where that is neither a blink nor a large part of the series."""
    if seasons and 4 <= seasons[0] <= min(_LONGEST_USUAL, length // 4):
        return seasons[0]
    return min(_USUAL_HORIZON, max(length // 8, 1))


def _lags(
    settings: Settings, seasons: tuple[int, ...], horizon: int, longest: int
) -> tuple[int, ...]:
    """The latest values, and those that lie a season before the ones to forecast."""
    if settings.lags:
        if settings.lags >= longest:
            raise InputError(
                f"{settings.lags} lags need a longer series than the {longest} steps that there "
                "are to learn from. Ask for fewer."
            )
        return tuple(range(settings.lags))
    recent = min(max(_USUAL_LAGS, min(seasons, default=0) + 1, horizon), _MOST_LAGS, longest // 4)
    lags = set(range(max(recent, 2)))
    for season in (each for each in seasons if 6 * each < longest):
        lags |= {season - ahead for ahead in range(min(horizon, season, _MOST_LAGS) + 1)}
    return tuple(sorted(lags))


def _scales(past: Timeline, layout: Layout, settings: Settings) -> list[Scale]:
    """Those to choose between. One that dips towards 0 is shifted, or its dips would dominate."""
    values = past.values[past.known]
    never_negative = (
        bool(values.min() >= 0) if settings.non_negative is None else settings.non_negative
    )
    plain = Scale(non_negative=never_negative, ceiling=settings.ceiling)
    if values.min() < 0 or not values.any():
        if settings.target_transform == "log":
            raise InputError(
                f"'{layout.target}' goes down to {values.min():g}, and a logarithm needs values "
                "above 0, with at most some zeros; leave the target transform out."
            )
        return [plain]
    series = [own[~np.isnan(own)] for own in _tracks(past) if np.nansum(own) > 0]
    dips = any(own.min() < own.mean() / 10 and stays_in_range(own) for own in series)
    shift = float(min(own.mean() for own in series)) / 4 if dips or not values.all() else 0.0
    log = replace(plain, shift=shift, lowest=float(values.min()) / 4)
    return {"none": [plain], "log": [log], None: [plain, log]}[settings.target_transform]


def _trial(
    past: Timeline,
    known: Sequence[Column],
    origins: np.ndarray,
    scale: Scale,
    seasons: tuple[int, ...],
    window: int,
    horizon: int,
) -> tuple[float, Scale, Smoothing, tuple[Effect, ...]]:
    """The smoothing on one scale, with its error in the user's units."""
    values, season = scale.forward(past.values), min(seasons, default=1)
    effects = fit_effects(past, values, known, season)
    added = total_effect(effects, {column.name: column for column in known}, past)
    windows = past.around(filled(past, values - added, season), origins, np.arange(1 - window, 1))
    ahead = np.arange(min(horizon, _TRIAL_STEPS)) + 1
    actual = past.around(past.values, origins, ahead)
    # Each origin counts alike, however large its series is, or was then.
    recent = np.abs(past.around(past.values, origins, np.arange(-min(window, 24), 1)))
    size = np.nanmean(recent, axis=1) + 0.2 * np.nanmean(np.abs(scale.backward(windows)), axis=1)
    near = np.interp(np.log10(len(past.known)), [2, 3], _NEAR_STEPS)
    weights = ~np.isnan(actual) * ahead**-near / np.where(size > 0, size, np.inf)[:, None]
    actual, added = np.nan_to_num(actual), np.nan_to_num(past.around(added, origins, ahead))

    def judge(forecasts: np.ndarray) -> np.ndarray:
        with np.errstate(all="ignore"):
            return np.einsum(
                "...ih,ih->...", np.abs(scale.backward(forecasts + added) - actual), weights
            )

    evidence = min(len(past.known), _TRIAL_ORIGINS)
    smoothing = fit_smoothing(windows, len(ahead), seasons, judge, evidence)
    return float(judge(smoothing.course(windows, ahead))), scale, smoothing, effects
