"""Finding the lengths of the cycles in a series."""

from typing import NamedTuple

import numpy as np

_COMMON = (4, 5, 6, 7, 12, 24, 48, 52, 96, 144, 168)
_LONGEST, _MOST_VALUES, _MOST_SERIES, _MOST_CHECKED = 400, 4000, 12, 12
# The chance of finding a season in a series that has none. Smoothing can still give it no weight.
_BY_CHANCE_IF_COMMON, _BY_CHANCE = 0.01, 0.05
_MOST_OF_IT, _CARRIED, _ENOUGH, _SHORT, _LONG = 0.5, 4, 100, 12, 24


class _Test(NamedTuple):
    chance: float  # that a profile would fit so well by luck
    unexplained: float  # as a share


def find_seasons(series: list[np.ndarray], calendar: tuple[int, ...]) -> tuple[int, ...]:
    """At most two, shortest first. The `calendar`'s need only be covered twice."""
    longest = sorted(series, key=len)[-_MOST_SERIES:]
    usable = tuple(length for length in calendar if 2 * length <= len(longest[-1]))
    level = [_detrended(own[-_MOST_VALUES:]) for own in longest if np.isfinite(own).sum() > 7]
    fresh = [_surprises(own) for own in level]
    if not fresh or (usable and _is_its_own(fresh, usable[0])):
        return usable
    lengths = range(2, min(int(len(longest[-1]) / 2.4), _LONGEST) + 1)
    tests = {length: _tested(fresh, length) for length in lengths}

    def allowed(length: int) -> float:
        if calendar:  # which makes any other length less likely
            return _BY_CHANCE_IF_COMMON / len(lengths)
        return _BY_CHANCE_IF_COMMON if length in _COMMON else _BY_CHANCE / len(lengths)

    def holds(length: int, beyond: int = 1) -> bool:
        """Swings that die away can look like a season. They carry over once it is taken out."""
        closer = [_surprises(own, length) for own in level]
        return _tested(closer, length, beyond).chance < allowed(length)

    found = [length for length in lengths if tests[length].chance < allowed(length)]
    found.sort(key=lambda length: (tests[length].chance / allowed(length), tests[length]))
    if not (best := next(filter(holds, found[:_MOST_CHECKED]), 0)):
        return usable
    # A multiple of the true length fits as well, and a longer cycle may hold a shorter one.
    least = _MOST_OF_IT * (1 - tests[best].unexplained)
    short = min(n for n in found if not best % n and 1 - tests[n].unexplained >= least)
    if short > _LONG:  # a slow swing hardly shows in the surprises, which miss its exact length
        near = (length for length in lengths if abs(length - short) < short / 10)
        short = min(near, key=lambda length: _tested(level, length).unexplained)
    multiples = {n: _tested(fresh, n, short) for n in lengths if n > short and not n % short}
    long = min(multiples, key=multiples.__getitem__, default=0)
    if (
        long
        and multiples[long].chance < _BY_CHANCE_IF_COMMON / len(multiples)
        and holds(long, short)
    ):
        return (long,) if long <= _SHORT else (short, long)
    return (short,)


def _is_its_own(series: list[np.ndarray], length: int) -> bool:
    """Whether the series follows this cycle, and not only a much shorter one that fits into it."""
    parts = [part for part in range(2, length // 4 + 1) if length > _SHORT and not length % part]
    return all(_tested(series, length, part).chance < _BY_CHANCE for part in (1, *parts))


def _detrended(values: np.ndarray) -> np.ndarray:
    steps, real = np.arange(len(values)), ~np.isnan(values)
    left = values - np.polyval(np.polyfit(steps[real], values[real], 1), steps)
    return left / (np.nanstd(left) or 1) * (np.nanstd(left) > 1e-9 * np.nanmax(np.abs(values)))


def _surprises(values: np.ndarray, length: int = 0) -> np.ndarray:
    """What the value before does not account for. Given a season's `length`, a long series can
    show how its last few values carry over apart from that season."""
    count = _CARRIED if length and len(values) > _ENOUGH else 1
    apart = _less_profile(values, length) if length else values
    past, own = (np.lib.stride_tricks.sliding_window_view(v, count + 1) for v in (values, apart))
    own = own[np.isfinite(own).all(axis=1)]
    return past[:, -1] - past[:, :-1] @ np.linalg.lstsq(own[:, :-1], own[:, -1], 1e-3)[0]


def _less_profile(values: np.ndarray, length: int) -> np.ndarray:
    phases, real = np.arange(len(values)) % length, ~np.isnan(values)
    sums, counts = (np.bincount(phases, own) for own in (np.nan_to_num(values), real))
    return values - (sums / counts.clip(1))[phases]


def _tested(series: list[np.ndarray], length: int, beyond: int = 1) -> _Test:
    """An F test of a profile of this length, against one of the shorter length."""
    from scipy.special import fdtrc

    def left(period: int) -> tuple[float, int]:
        squares = sum(np.nansum(_less_profile(own, period) ** 2) for own in series)
        reals = (np.flatnonzero(~np.isnan(own)) for own in series)
        freedom = sum(len(real) - np.count_nonzero(np.bincount(real % period)) for real in reals)
        return max(squares, 1e-9), int(freedom)

    (before, free), (after, still_free) = left(beyond), left(length)
    if not 0 < still_free < free or after >= before:
        return _Test(1, 1)
    ratio = (before - after) / (free - still_free) / (after / still_free)
    return _Test(fdtrc(free - still_free, still_free, ratio), after / still_free * free / before)
