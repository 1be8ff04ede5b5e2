"""The time from one value of a series to the next, and how to speak of it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from bpviz.data import stored
from bpviz.data.wording import counted

# Dates are counted in days, working days or months. `rows` is for a series with no times.
Unit = Literal["days", "workdays", "months", "years", "number", "rows"]

_SECONDS = {"week": 604_800, "day": 86_400, "hour": 3600, "minute": 60, "second": 1}
_MONTHS = {"year": 12, "quarter": 3, "month": 1}
_USUAL_SECONDS = np.array(
    [k * each for k in (1, 60) for each in (1, 2, 3, 5, 6, 10, 15, 20, 30)]
    + [3600 * hours for hours in (1, 2, 3, 4, 6, 8, 12, 24, 168)]
)
_MONTH, _YEAR = 30.437, 365.25  # in days
_REGULAR, _JITTER = 0.9, 0.25


@dataclass(frozen=True)
class Step:
    __pydantic_config__ = stored.FINITE

    unit: Unit = "rows"
    size: float = 1
    month_end: bool = False

    @property
    def is_dated(self) -> bool:
        return self.unit in ("days", "workdays", "months")

    def ticks(self, times: np.ndarray) -> np.ndarray:
        """Times, counted in its unit."""
        if self.unit == "months":
            return _dates(times).astype("M8[M]").astype(float)
        if self.unit == "workdays":
            return np.busday_count(np.datetime64(0, "D"), _dates(times)).astype(float)
        return times

    def after(self, times: np.ndarray, steps: np.ndarray) -> np.ndarray:
        if self.unit == "workdays":
            return np.busday_offset(_dates(times), steps, "backward").astype(float) + times % 1
        if self.unit != "months":
            return times + steps * self.size
        month = _dates(times).astype("M8[M]")
        later = month + steps * int(self.size)
        day = 31 if self.month_end else _dates(times) - month.astype("M8[D]")
        days = np.minimum(later.astype("M8[D]") + day, (later + 1).astype("M8[D]") - 1)
        return days.astype(float) + times % 1

    def span(self, steps: int) -> str:
        """Such as `3 hours`."""
        word, each = self._word
        return counted(steps * each, word)

    def duration(self, steps: int) -> str:
        """The same in the largest unit that fits, such as `1 week` for 168 hours."""
        longer = Step(self.unit, self.size * steps)
        return (
            longer.span(1)
            if self.unit in ("days", "months") and self._word[0] != "step"
            else self.span(steps)
        )

    def when(self, offset: int) -> str:
        """Seen from the latest value."""
        if not offset:
            return "now"
        return f"in {self.span(offset)}" if offset > 0 else f"{self.span(-offset)} ago"

    @property
    def _word(self) -> tuple[str, int]:
        words: dict[str, int] = {}
        size = self.size
        if self.unit == "days":
            words, size = _SECONDS, round(size * 86_400, 3)
        elif self.unit == "months":
            words = _MONTHS
        elif self.unit in ("workdays", "years"):
            words = {"year" if self.unit == "years" else "working day": 1}
        whole = ((word, int(size / each)) for word, each in words.items() if not size % each)
        return next(whole, ("step", 1)) if size else ("step", 1)

    @property
    def cycles(self) -> tuple[int, ...]:
        """The steps in each cycle of the calendar that a season could follow, shortest first."""
        lengths = {
            "days": (1, 7) if self.size < 1 else (7, _YEAR),
            "workdays": (5,),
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
    if unit != "days":
        return Step(unit, float(f"{size:.12g}"))
    months = size / _MONTH
    # Every four weeks is not monthly, though no month is shorter.
    if months > 0.9 and abs(months - round(months)) < 0.09 and np.mean(spans % 7 == 0) < _REGULAR:
        days = _dates(times)
        ends = bool(((days + 1).astype("M8[M]") != days.astype("M8[M]")).all())
        return Step("months", _usual(gaps(Step("months"))), ends)
    nearest = _USUAL_SECONDS[np.abs(_USUAL_SECONDS - size * 86_400).argmin()] / 86_400
    size = float(nearest) if abs(nearest / size - 1) < 0.03 else size
    if size == 1 and np.ptp(times) > 14 and np.is_busday(_dates(times)).all():
        return Step("workdays")
    return Step("days", size)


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


def _dates(days: np.ndarray) -> np.ndarray:
    return np.floor(np.asarray(days) + 1e-6).astype(np.int64).astype("M8[D]")
