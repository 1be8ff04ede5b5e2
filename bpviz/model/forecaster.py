"""Forecasts in the user's units: the smoothed course, as much of the networks' correction as the
validation period supports, and a band from past errors."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bpviz.data.series.framing import Framing
from bpviz.data.series.series import Series
from bpviz.model.error_bars import LEVEL
from bpviz.model.member import Member, answers_of
from bpviz.model.periods import Period, period_of

_SHARES = np.linspace(0, 1, 11)
_DOUBT = 3.0  # the log of the odds against a network that has shown nothing
_STEPS_FOR_ITS_OWN_WIDTH = 10  # in horizons' worth of errors
_ROWS_FOR_HALF = 100


class Forecast(NamedTuple):
    """Each as (origins, horizon). Without a band, its ends are NaN."""

    values: np.ndarray
    low: np.ndarray
    high: np.ndarray


def forecast_from(members: Sequence[Member], framing: Framing, period: Period) -> Forecast:
    corrections = framing.trust * answers_of(members, period.rows)
    half, windows = np.array(framing.widths or np.nan), period.windows
    ends = corrections, corrections - half, corrections + half
    return Forecast(*(framing.restored(windows.course, windows.unit, each) for each in ends))


@dataclass(frozen=True, eq=False)
class Forecaster:
    """Of a run's networks. Nothing of the test period goes into its own trust or band."""

    members: tuple[Member, ...]
    series: Series

    @cached_property
    def framing(self) -> Framing:
        widths = self.widths_for(self.series, ("train", "validation"))
        return replace(self.series.framing, trust=self.trust, widths=widths)

    def forecast(self, period: Period) -> Forecast:
        return forecast_from(self.members, self.framing, period)

    @cached_property
    def trust(self) -> float:
        """The share of the correction that did best, times the odds that this was no luck."""
        period = period_of(self.series, "validation")
        if not period:  # then only the length of the series speaks for the network
            rows = len(self.series.windows.origins)
            return rows / (rows + _ROWS_FOR_HALF) if self.series.framing.is_smoothed else 1.0
        real = np.isfinite(period.wanted)
        sizes = np.broadcast_to(_sizes(period.wanted), real.shape)[real]
        wanted, given = period.wanted[real], self._corrections(period)[real]
        errors = np.array([np.sum(np.abs(wanted - share * given) / sizes) for share in _SHARES])
        if not (np.isfinite(errors).all() and errors[0] > 0):
            return 0.0 if np.isfinite(errors).all() else 1.0  # one that diverged must show it
        if not self.series.framing.is_smoothed:  # then it has no sound course to fall back on
            return 1.0 if errors[-1] < errors[0] else float(_SHARES[errors.argmin()])
        # Forecasts that overlap make much the same error.
        timeline, origins = self.series.framed.timeline, period.windows.origins
        steps = (
            min(len(origins), np.ptp(timeline.moments[origins]) + 1) * len(timeline.names) ** 0.5
        )
        cases = min(steps, len(origins)) / (1 + real.any(axis=0).sum()) ** 0.5
        evidence = cases * np.log(errors[0] / max(errors.min(), 1e-12 * errors[0])) - _DOUBT
        return float(_SHARES[errors.argmin()] / (1 + np.exp(-evidence)))

    def widths_for(self, series: Series, periods: tuple[str, ...]) -> tuple[float, ...]:
        """From the errors of that `series`' smoothing, which fits too little to flatter itself,
        and from how much smaller this forecaster's own were where it had not trained."""
        errors = np.vstack([period_of(series, name).wanted for name in periods])
        if not np.isfinite(errors).any():
            return ()
        sizes = _sizes(errors)
        ratios = np.abs(errors / sizes)[np.isfinite(errors)]
        # Few values show too little of what can happen, above all far ahead.
        ahead = np.arange(len(sizes)) + 1
        margin = 1 + (ahead + 4) / np.isfinite(errors).any(axis=1).sum().clip(len(ahead) + 4)
        widths = np.quantile(ratios, LEVEL) * sizes * margin * self._gains(periods)
        return tuple(widths.tolist()) if np.isfinite(widths).all() else ()

    def _gains(self, periods: tuple[str, ...]) -> np.ndarray | float:
        held = [period_of(self.series, name) for name in periods if name != "train"]
        if not (held := [period for period in held if period]):
            return 1.0
        before = np.vstack([period.wanted for period in held])
        after = before - self.trust * np.vstack([self._corrections(period) for period in held])
        # A short stretch may have been a lucky one.
        luck = self.trust * ((1 + before.shape[1]) ** 0.5 / len(before)) ** 0.5
        return (1 + luck) * _sizes(after) / _sizes(before)

    def _corrections(self, period: Period) -> np.ndarray:
        return answers_of(self.members, period.rows)


def _sizes(errors: np.ndarray) -> np.ndarray:
    """The mean size at each step ahead. Where few are known, it follows a power of the step."""
    counts, ahead = np.isfinite(errors).sum(axis=0), np.log(np.arange(errors.shape[1]) + 1)
    own = np.log(np.nansum(np.abs(errors), axis=0) / counts.clip(1) + 1e-12)
    across = ahead - np.average(ahead, weights=counts + 1e-9)
    power = np.clip(
        (np.sum(counts * across * own) + 0.5) / (np.sum(counts * across**2) + 1), 0, 1.5
    )
    line = np.average(own, weights=counts + 1e-9) + power * across
    return np.exp(line + (own - line) * counts / (counts + _STEPS_FOR_ITS_OWN_WIDTH * len(ahead)))
