"""Finding the lengths of the cycles in a series."""

import numpy as np

_COMMON = (4, 5, 6, 7, 12, 24, 48, 52, 96, 144, 168)
_LONGEST, _MOST_VALUES, _MOST_SERIES = 400, 4000, 12
# The chance of finding a season in a series that has none. Smoothing can still give it no weight.
_BY_CHANCE_IF_COMMON, _BY_CHANCE = 0.01, 0.05
_MOST_OF_IT, _CARRIED, _ENOUGH = 0.5, 3, 150


def find_seasons(series: list[np.ndarray], calendar: tuple[int, ...]) -> tuple[int, ...]:
    """At most two, shortest first. The `calendar`'s need only be covered twice."""
    longest = sorted(series, key=len)[-_MOST_SERIES:]
    usable = tuple(length for length in calendar if 2 * length < len(longest[-1]))
    fresh = [_surprises(values[-_MOST_VALUES:]) for values in longest if len(values) > 7]
    if not fresh or (usable and _is_its_own(fresh, usable[0])):
        return usable
    lengths = range(2, min(int(len(longest[-1]) / 2.4), _LONGEST) + 1)
    tests = {length: _tested(fresh, length) for length in lengths}
    allowed = {
        n: _BY_CHANCE_IF_COMMON if n in _COMMON else _BY_CHANCE / len(lengths) for n in tests
    }
    if calendar:  # which makes any other length less likely
        allowed = dict.fromkeys(tests, _BY_CHANCE_IF_COMMON / max(len(lengths), 1))
    if not (found := [length for length in tests if tests[length][0] < allowed[length]]):
        return usable
    best = min(found, key=lambda n: (tests[n][0] / allowed[n], -tests[n][1]))
    # A multiple of the true length fits as well, and a longer cycle may hold a shorter one.
    short = min(n for n in found if not best % n and tests[n][1] > _MOST_OF_IT * tests[best][1])
    multiples = {n: _tested(fresh, n, short) for n in lengths if n > short and not n % short}
    long = min(multiples, key=lambda n: (multiples[n][0], -multiples[n][1]), default=0)
    if long and multiples[long][0] < _BY_CHANCE_IF_COMMON / len(multiples):
        return (long,) if long <= max(_COMMON[:6]) else (short, long)
    return (short,)


def _is_its_own(series: list[np.ndarray], length: int) -> bool:
    """Whether the series follows this cycle, and not only a much shorter one that fits into it."""
    parts = [1, *(part for part in range(2, length // 4 + 1) if length > 12 and not length % part)]
    return all(_tested(series, length, part)[0] < _BY_CHANCE for part in parts)


def _surprises(values: np.ndarray) -> np.ndarray:
    """What neither a straight line nor the values just before account for."""
    steps, real = np.arange(len(values)), ~np.isnan(values)
    if real.sum() < 3:
        return values[1:] * np.nan
    left = values - np.polyval(np.polyfit(steps[real], values[real], 1), steps)
    left = left / (np.nanstd(left) or 1) * (np.nanstd(left) > 1e-9 * np.nanmax(np.abs(values)))
    past = np.lib.stride_tricks.sliding_window_view(left, _CARRIED + 1)
    whole = past[np.isfinite(past).all(axis=1)]
    # A short series shows too little of how values carry over to fit more than the last one's.
    used = slice(0 if len(whole) > _ENOUGH else -2, -1)
    carried = np.linalg.lstsq(whole[:, used], whole[:, -1], 1e-2)[0]
    return past[:, -1] - past[:, used] @ carried


def _tested(series: list[np.ndarray], length: int, beyond: int = 1) -> tuple[float, float]:
    """The chance that a profile of this length would fit so well by luck (an F test), and the
    share that it explains, beyond one of the shorter length."""
    from scipy.special import fdtrc

    def left(period: int) -> tuple[float, int]:
        squares, freedom = 0.0, 0
        for values in series:
            real = np.flatnonzero(~np.isnan(values))
            counts, sums = np.bincount(real % period), np.bincount(real % period, values[real])
            squares += np.sum(values[real] ** 2) - np.sum(sums**2 / counts.clip(1))
            freedom += len(real) - int(np.count_nonzero(counts))
        return max(squares, 1e-9), freedom

    (before, free), (after, still_free) = left(beyond), left(length)
    if not 0 < still_free < free or after >= before:
        return 1, 0
    ratio = (before - after) / (free - still_free) / (after / still_free)
    return float(
        fdtrc(free - still_free, still_free, ratio)
    ), 1 - after / still_free * free / before
