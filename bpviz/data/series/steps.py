"""The time from one value of a series to the next, and how to speak of it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from bpviz.data import stored
from bpviz.data.wording import counted

# Dates are counted in days or months. `rows` is for a series with no times.
Unit = Literal["days", "months", "years", "number", "rows"]

_SECONDS = {"week": 604_800, "day": 86_400, "hour": 3600, "minute": 60, "second": 1}
_MONTHS = {"year": 12, "quarter": 3, "month": 1}
_USUAL_SECONDS = np.array(
    [k * each for k in (1, 60) for each in (1, 2, 3, 5, 6, 10, 15, 20, 30)]
    + [3600 * hours for hours in (1, 2, 3, 4, 6, 8, 12, 24, 168)]
)
_MONTH, _YEAR = 30.437, 365.25  # in days
_REGULAR, _JITTER, _MOST_OPENINGS = 0.9, 0.25, 2016


@dataclass(frozen=True)
class Step:
    __pydantic_config__ = stored.FINITE

    unit: Unit = "rows"
    size: float = 1
    month_end: bool = False
    days: tuple[int, int] | None = None  # for twice a month: which, counted from 0
    # If some steps of the week are never recorded, as at night: those that are. They count from
    # `phase` days into a Thursday, on which 1970 began.
    openings: tuple[int, ...] = ()
    phase: float = 0.0

    @property
    def is_dated(self) -> bool:
        return self.unit in ("days", "months")

    def ticks(self, times: np.ndarray) -> np.ndarray:
        """Times, counted in its unit."""
        if self.unit == "months":
            month = _dates(times).astype("M8[M]")
            late = _day_of_month(times) > self.days[0] if self.days else 0
            return month.astype(float) + late / 2
        if self.openings:
            weeks, places = np.divmod(
                np.rint((times - self.phase) / self.size), round(7 / self.size)
            )
            return (weeks * len(self.openings) + np.searchsorted(self.openings, places)) * self.size
        return times

    def after(self, times: np.ndarray, steps: np.ndarray) -> np.ndarray:
        if self.openings:
            later = np.rint(self.ticks(times) / self.size).astype(np.int64) + steps
            weeks, places = np.divmod(later, len(self.openings))
            return 7 * weeks + np.array(self.openings)[places] * self.size + self.phase
        if self.unit != "months":
            return times + steps * self.size
        month = _dates(times).astype("M8[M]")
        later, day = month + steps * int(self.size), 31 if self.month_end else _day_of_month(times)
        if self.days:
            months, halves = np.divmod(np.rint(2 * self.ticks(times)).astype(int) + steps, 2)
            later, day = months.astype("M8[M]"), np.array(self.days)[halves]
        days = np.minimum(later.astype("M8[D]") + day, (later + 1).astype("M8[D]") - 1)
        return days.astype(float) + times % 1

    def span(self, steps: int) -> str:
        """Such as `3 hours`."""
        word, each = self._word
        if each > 1 and self.unit == "days" and steps > 1 and not self.openings:
            return Step(self.unit, self.size * steps).span(1)  # 1 hour, and not 60 minutes
        return counted(steps * each, word)

    def duration(self, steps: int) -> str:
        """The same in the largest unit that fits, such as `1 week` for 168 hours."""
        if self.unit in ("rows", "number") or self.openings or self._word[0] == "step":
            return self.span(steps)
        return Step(self.unit, self.size * steps).span(1)

    def when(self, offset: int) -> str:
        """Seen from the latest value."""
        if not offset:
            return "now"
        return f"in {self.span(offset)}" if offset > 0 else f"{self.span(-offset)} ago"

    @property
    def _word(self) -> tuple[str, int]:
        words: Mapping[str, float] = {}
        size = self.size
        if self.openings and size == 1:
            words = {"working day": 1}
        elif self.unit == "days":
            words, size = _SECONDS, round(size * 86_400, 3)
        elif self.unit == "months":
            words = _MONTHS | {"half-month": 0.5}
        elif self.unit == "years":
            words, size = _MONTHS, round(size * 12, 3)
        whole = ((word, int(size / each)) for word, each in words.items() if not size % each)
        return next(whole, ("step", 1)) if size else ("step", 1)

    @property
    def cycles(self) -> tuple[int, ...]:
        """The steps in each cycle of the calendar that a season could follow, shortest first."""
        if self.openings:
            daily = np.bincount((np.array(self.openings) * self.size + self.phase).astype(int) % 7)
            is_even = 1 < daily.max() == daily[daily > 0].min()
            return tuple(dict.fromkeys([int(daily.max())] * bool(is_even) + [len(self.openings)]))
        lengths = {
            "days": (1, 7) if self.size < 1 else (7, _YEAR),
            "years": (1,),
            "months": (12,),
        }.get(self.unit, ())
        counts = (length / self.size for length in lengths)
        return tuple(round(n) for n in counts if n > 1.9 and abs(n - round(n)) < 0.005 * n)


def find_step(times: np.ndarray, tracks: np.ndarray, unit: Unit) -> Step:
    """From times that rise within each track. Dates come with the unit `days`."""

    def gaps(step: Step) -> np.ndarray:
        found = np.diff(step.ticks(times))[np.diff(tracks) == 0]
        return found[found > 0]

    if not (spans := gaps(Step(unit))).size:
        return Step(unit)
    size = _usual(spans)
    if unit == "years" and size < 1:  # as R writes months: 1949.083
        return Step(unit, 1 / round(1 / size))
    if unit != "days":
        return Step(unit, float(f"{size:.12g}"))
    usual = np.unique(np.where((own := _day_of_month(times)) >= 27, 30, own)).tolist()
    if len(usual) == 2 and 13 <= size <= 17 and len(spans) > 4:
        return Step("months", 0.5, days=(usual[0], usual[1]))
    months = size / _MONTH
    # Every four weeks is not monthly, though no month is shorter.
    if months > 0.9 and abs(months - round(months)) < 0.09 and np.mean(spans % 7 == 0) < _REGULAR:
        days = _dates(times)
        ends = bool(((days + 1).astype("M8[M]") != days.astype("M8[M]")).all())
        return Step("months", _usual(gaps(Step("months"))), ends)
    nearest = _USUAL_SECONDS[np.abs(_USUAL_SECONDS - size * 86_400).argmin()] / 86_400
    size = float(nearest) if abs(nearest / size - 1) < 0.03 else size
    return _with_openings(Step("days", size), times)


def _with_openings(step: Step, times: np.ndarray) -> Step:
    """Two weeks or more can show which steps of a week are left out on purpose."""
    count = round(7 / step.size)
    if not (
        2 < count <= _MOST_OPENINGS and abs(count * step.size - 7) < 1e-6 and np.ptp(times) > 13
    ):
        return step
    turn = np.angle(np.exp(2j * np.pi * times / step.size).mean()) / (2 * np.pi)
    phase = round(turn * step.size * 1440) / 1440
    places = np.unique(np.rint((times - phase) / step.size).astype(np.int64))
    closed = replace(step, openings=tuple(np.unique(places % count).tolist()), phase=phase)
    kept = len(places) / (np.ptp(closed.ticks(times)) / step.size + 1)
    is_a_rule = kept > _REGULAR and 1 < len(closed.openings) < 0.9 * count
    return closed if is_a_rule else step


def is_regular(spans: np.ndarray, size: float) -> bool:
    """Whether nearly all are a whole number of steps."""
    steps = spans / size
    return bool(np.mean(np.abs(steps - np.rint(steps).clip(1)) < _JITTER) >= _REGULAR)


def _usual(spans: np.ndarray) -> float:
    """The middle span, or a shorter one if most rows follow a gap."""
    middle, short = np.quantile(spans, [0.5, 0.1], method="lower")
    size = short if is_regular(spans, short) and not is_regular(spans, middle) else middle
    # Times that were rounded when written, such as 1990.083, give the step only on average.
    near = spans[np.abs(spans / size - 1) < 0.02]
    return float(near.mean() if np.ptp(near) > 1e-6 * size and size % 1 else size)


def _day_of_month(days: np.ndarray) -> np.ndarray:
    return (_dates(days) - _dates(days).astype("M8[M]").astype("M8[D]")).astype(int)


def _dates(days: np.ndarray) -> np.ndarray:
    return np.floor(np.asarray(days) + 1e-6).astype(np.int64).astype("M8[D]")
