"""The plain course of a series: its seasonal profile, level and trend. The network corrects it.

Each is a weighted mean over a window of past values, so the whole is linear in them. A window is a
row, oldest first, with NaN before the series began. No BLAS is used, whose bits vary with threads.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bpviz.data import stored


class Profile(NamedTuple):
    keep: float  # the weight of a cycle, against the one after it
    doubt: float  # as if so many more cycles had been flat
    blur: float  # the share of the cycle that each step is averaged over


class Trend(NamedTuple):
    keep: float  # the weight of a value, against the one after it
    share: float  # of the slope
    fade: float  # with each step ahead


class Pull(NamedTuple):
    """Back towards a slower level."""

    keep: float  # of that level
    fade: float  # of the distance from it, with each step ahead


@dataclass(frozen=True)
class Season:
    __pydantic_config__ = stored.FINITE

    length: int
    profiles: tuple[tuple[Profile, float], ...]  # each with its weight


@dataclass(frozen=True)
class Smoothing:
    __pydantic_config__ = stored.FINITE

    seasons: tuple[Season, ...]
    levels: tuple[tuple[float, float], ...]  # the `keep` of each, and its weight
    trends: tuple[tuple[Trend, float], ...]
    pulls: tuple[tuple[Pull, float], ...] = ()  # they and the trends share a weight of 1

    def course(self, windows: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """The usual value so many steps after each window's end. The past has no trend."""
        usual = np.zeros((len(windows), len(offsets)))
        for season in self.seasons:
            shapes = _shapes(windows, season.length, [each for each, _ in season.profiles])
            profile = np.einsum("k,kij->ij", [weight for _, weight in season.profiles], shapes)
            windows, usual = _without(profile, windows, usual, offsets)
        keeps, weights = zip(*self.levels, strict=True)
        level, age = np.einsum("k,pki->pi", weights, _levels(windows, keeps))
        trends, pulls = [each for each, _ in self.trends], [each for each, _ in self.pulls]
        moves = _moves(windows, trends, pulls, offsets.max())(level, age)
        weights = tuple(weight for _, weight in (*self.trends, *self.pulls))
        ahead = np.einsum("k,kih->ih", weights, moves)[:, offsets.clip(1) - 1]
        return usual + level[:, None] + ahead * (offsets > 0)


LAST_VALUE = Smoothing((), ((0, 1),), ((Trend(1, 0, 1), 1),))


_KEEPS = (0, 0.3, 0.5, 0.65, 0.8, 0.9, 0.95, 0.985)
_TRENDS = (
    Trend(1, 0, 1), Trend(1, 0.5, 1), Trend(1, 1, 1), Trend(0.9, 0.75, 1), Trend(0.8, 1, 0.9),
    Trend(0.5, 1, 0.8),
)  # fmt: skip
_PULLS = tuple(Pull(keep, fade) for keep in (0.9, 0.98, 0.998) for fade in (0.5, 0.85, 0.96))
_PROFILES = [Profile(keep, doubt, 0) for keep in (1, 0.8, 0.55) for doubt in (0, 0.5, 2)]
_BLURRED = [Profile(1, doubt, blur) for doubt in (0, 1) for blur in (0.06, 0.15)]
_AMPLE, _LITTLE_GAIN = 200, 0.995
_LONG_ENOUGH_TO_BLUR, _LEAST_WEIGHT, _SHARPNESS = 30, 0.002, 3.5

# The error of each forecast, from (forecasts, windows, steps ahead).
Judge = Callable[[np.ndarray], np.ndarray]


def fit_smoothing(
    windows: np.ndarray, horizon: int, lengths: tuple[int, ...], judge: Judge, evidence: int
) -> Smoothing:
    """Every way of smoothing counts by how well it would have forecast from these windows. The
    more values there are as `evidence`, the more the best ways count."""
    pulls = _PULLS if evidence >= _AMPLE else ()
    seasons, ahead, steps = [], np.zeros((len(windows), horizon)), np.arange(horizon) + 1
    for length in lengths or (1,):
        profiles = [*_PROFILES, *(_BLURRED if length > _LONG_ENOUGH_TO_BLUR else ())]
        profiles = profiles if length > 1 else []
        shapes = _shapes(windows, length, profiles)
        options = [(windows, ahead), *(_without(shape, windows, ahead, steps) for shape in shapes)]
        errors = np.array([_errors(*option, pulls, judge) for option in options]) + 1e-300
        weights = np.nan_to_num((np.nanmin(errors) / errors) ** (_SHARPNESS * evidence**0.5))
        weights /= weights.sum()
        own = weights[1:].sum(axis=(1, 2))
        idle = evidence >= _AMPLE and np.nanmin(errors) > _LITTLE_GAIN * errors[0].min()
        if own.sum() > 0.5 and not idle:
            seasons.append(Season(length, _weighted(profiles, own)))
            windows, ahead = _without(np.einsum("k,kij->ij", own, shapes), windows, ahead, steps)
        else:
            weights = weights[:1] / (weights[0].sum() or 1)
    levels, trends = weights.sum(axis=(0, 2)), weights.sum(axis=(0, 1))
    trends, pulled = np.split(trends, [len(_TRENDS)])
    return Smoothing(
        tuple(seasons),
        _weighted(_KEEPS, levels),
        _weighted(_TRENDS, trends),
        _weighted(pulls, pulled),
    )


def _weighted(options: Sequence, weights: np.ndarray) -> tuple:
    kept = np.flatnonzero(weights > _LEAST_WEIGHT).tolist()
    return tuple(
        (options[at], float(weights[at] * weights.sum() / weights[kept].sum())) for at in kept
    )


def _errors(
    windows: np.ndarray, ahead: np.ndarray, pulls: Sequence[Pull], judge: Judge
) -> np.ndarray:
    """Of each level with each trend and pull."""
    moves, levels = _moves(windows, _TRENDS, pulls, ahead.shape[1]), _levels(windows, _KEEPS)
    pairs = zip(*levels, strict=True)
    return np.array([judge(ahead + level[:, None] + moves(level, age)) for level, age in pairs])


def _moves(
    windows: np.ndarray, trends: Sequence[Trend], pulls: Sequence[Pull], horizon: int
) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
    """From a level and its age to how each trend and pull moves it, as (ways, windows, steps)."""
    steps, slopes = np.arange(horizon) + 1, _slopes(windows, trends)[..., None]
    slow = _means(windows, [pull.keep for pull in pulls])[..., None]
    runs = (np.array([trend.fade for trend in trends])[:, None, None] ** steps).cumsum(axis=2)
    gone = 1 - np.array([pull.fade for pull in pulls])[:, None, None] ** steps
    return lambda level, age: np.concatenate(
        [slopes * (age[:, None] + runs), (slow - level[:, None]) * gone]
    )


def _without(
    profile: np.ndarray, windows: np.ndarray, usual: np.ndarray, offsets: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The windows less a profile, which ends with their last value, and the course plus it."""
    length = profile.shape[1]
    past = np.arange(-windows.shape[1], 0) % length
    return windows - profile[:, past], usual + profile[:, (offsets - 1) % length]


def _means(values: np.ndarray, keeps: Sequence[float]) -> np.ndarray:
    """For each keep, the mean along the last axis, with later values counting more; 0 of none."""
    weights = np.array(keeps, float)[:, None] ** np.arange(values.shape[-1])[::-1]
    real = ~np.isnan(values)
    totals = np.append(np.zeros((len(keeps), 1)), weights[:, ::-1].cumsum(axis=1), axis=1)
    sums = np.einsum("kn,...n->k...", weights, np.where(real, values, 0))
    return sums / totals[:, real.sum(axis=-1)].clip(1)


def _shapes(windows: np.ndarray, length: int, profiles: list[Profile]) -> np.ndarray:
    """(profiles, windows, length). Each whole cycle is taken about its own mean and the slope."""
    count = windows.shape[1] // length
    if not (profiles and count > 1):
        return np.zeros((len(profiles), len(windows), length))
    slope = _means(windows[:, length:] - windows[:, :-length], [1])[0] / length
    cycles = windows[:, -count * length :].reshape(-1, count, length)
    cycles = cycles - cycles.mean(axis=2, keepdims=True)
    cycles -= slope[:, None, None] * (np.arange(length) - (length - 1) / 2)
    keeps = sorted({profile.keep for profile in profiles})
    means = dict(zip(keeps, _means(cycles.transpose(0, 2, 1), keeps), strict=True))
    seen = np.count_nonzero(~np.isnan(windows), axis=1)[:, None] / length
    return np.array(
        [
            _blurred(means[keep], round(blur * length / 2)) * (seen > 1) * seen / (seen + doubt)
            for keep, doubt, blur in profiles
        ]
    )


def _blurred(profile: np.ndarray, reach: int) -> np.ndarray:
    sums = np.pad(profile, ((0, 0), (reach + 1, reach)), "wrap").cumsum(axis=1)
    width = 2 * reach + 1
    return (sums[:, width:] - sums[:, :-width]) / width if reach else profile


def _ages(windows: np.ndarray) -> np.ndarray:
    return np.arange(windows.shape[1])[::-1] + 0 * windows


def _levels(windows: np.ndarray, keeps: tuple[float, ...]) -> np.ndarray:
    """The levels, and how many steps back each is centred, both as (keeps, windows)."""
    return np.array([_means(windows, keeps), _means(_ages(windows), keeps)])


def _slopes(windows: np.ndarray, trends: Sequence[Trend]) -> np.ndarray:
    """Midway between a fitted line's, which suits noise, and the mean step, which suits a walk."""
    keeps, ages = sorted({trend.keep for trend in trends}), _ages(windows)
    windows = windows - windows[:, -1:]
    value, age, both, square = (
        _means(each, keeps) for each in (windows, ages, windows * ages, ages**2)
    )
    line = (value * age - both) / (square - age**2).clip(1e-9)
    slopes = dict(zip(keeps, (line + _means(np.diff(windows), keeps)) / 2, strict=True))
    return np.array([t.share * slopes[t.keep] for t in trends]).reshape(-1, len(windows))
