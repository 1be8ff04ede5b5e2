"""How a series becomes a network's inputs, and its outputs a forecast. Exports translate this.

z       = the last `window` values, on the `scale`, less the `effects`, with gaps filled
course  = `matrix` z: the usual value at each of `lags`, and then at each step ahead
unit    = `least_unit`, plus the mean size of z's steps if `unit_follows`
inputs  = (z - course) / unit at each of `lags`, then `taps`, then the time
answers = course + `effects` + `trust` × unit × the network's answers, back from the `scale`
"""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from bpviz.data import stored
from bpviz.data.answer_steps import Logarithm
from bpviz.data.notation import Expected, Kind, Like, Notation
from bpviz.data.series.effects import Effect
from bpviz.data.series.smoothing import LAST_VALUE, Smoothing
from bpviz.data.series.steps import Step
from bpviz.data.series.timing import Timing

MOST_STEPS, LONGEST_WINDOW = 1000, 3000
GAP_FADE = 0.75  # the share of its lead over last season that a series keeps, each step of a gap
_ROWS_AT_ONCE = 200


@dataclass(frozen=True)
class Scale:
    """With a `shift`, values are learnt as log(value + shift), of `lowest` at least."""

    __pydantic_config__ = stored.FINITE

    shift: float | None = None
    lowest: float = 0.0
    non_negative: bool = False
    ceiling: float | None = None

    def forward(self, values: np.ndarray) -> np.ndarray:
        return (
            values if self.shift is None else np.log(np.maximum(values, self.lowest) + self.shift)
        )

    def backward(self, values: np.ndarray) -> np.ndarray:
        if self.shift is not None:
            values = Logarithm((self.shift,)).backward(values)
        return values.clip(0 if self.non_negative else -np.inf, self.ceiling)


@dataclass(frozen=True)
class Tap:
    """A column's raw value so many steps from now. If `relative`, less its value now."""

    column: str
    offset: int
    relative: bool = False


@dataclass(frozen=True)
class Layout:
    """The columns of a file that holds the series, as the training file had them."""

    __pydantic_config__ = stored.FINITE

    target: str
    timing: Timing
    group: str | None
    columns: dict[str, Kind]
    header: bool = True
    notations: dict[str, Notation] = field(default_factory=dict)
    sentinels: dict[str, tuple[float, ...]] = field(default_factory=dict)
    replacement: float | None = None


@dataclass(frozen=True)
class Framing:
    __pydantic_config__ = stored.FINITE

    layout: Layout
    step: Step
    horizon: int
    window: int
    scale: Scale
    smoothing: Smoothing
    least_unit: float
    unit_follows: bool = True
    lags: tuple[int, ...] = (0,)  # steps before now
    taps: tuple[Tap, ...] = ()
    effects: tuple[Effect, ...] = ()  # of some of the `known` columns
    cycles: tuple[str, ...] = ()  # of the calendar; with any, the time is an input
    trust: float = 1.0
    widths: tuple[float, ...] = ()  # half the 90% band at each step, in units

    @property
    def seasons(self) -> tuple[int, ...]:
        return tuple(season.length for season in self.smoothing.seasons)

    @property
    def season(self) -> int:
        """1 if there is none."""
        return min(self.seasons, default=1)

    @property
    def gap_fade(self) -> float:
        return GAP_FADE

    @property
    def others(self) -> tuple[str, ...]:
        """The other columns that it reads."""
        return tuple(dict.fromkeys(t.column for t in self.taps if t.column != self.layout.target))

    @property
    def known(self) -> tuple[str, ...]:
        """Those of which it reads future values."""
        return tuple(dict.fromkeys(tap.column for tap in self.taps if tap.offset > 0))

    @property
    def input_names(self) -> list[str]:
        """A tap that is relative reads `temp, 2 hours ago − now`."""
        names = [self.name(self.layout.target, -lag) for lag in self.lags]
        names += [self.name(t.column, t.offset) + " − now" * t.relative for t in self.taps]
        return names + ["time now"] * bool(self.cycles)

    @property
    def answer_names(self) -> list[str]:
        return [self.name(self.layout.target, ahead + 1) for ahead in range(self.horizon)]

    def name(self, column: str, offset: int) -> str:
        return f"{column}, {self.step.when(offset)}"

    @property
    def like(self) -> Like:
        layout = self.layout
        read = {layout.target, layout.group, *layout.timing.columns, *self.others}
        return {
            name: Expected(kind, "input" if name in read else "ignored", layout.notations.get(name))
            for name, kind in layout.columns.items()
        }

    @cached_property
    def matrix(self) -> np.ndarray:
        """(offsets, window): what each value of a full window adds to the course."""
        starts = range(0, self.window, _ROWS_AT_ONCE)
        ones = (np.eye(min(_ROWS_AT_ONCE, self.window - at), self.window, at) for at in starts)
        return np.vstack([self.smoothing.course(each, self.offsets) for each in ones]).T.copy()

    @cached_property
    def offsets(self) -> np.ndarray:
        """Steps from now: the lags, and then those ahead."""
        return np.array([*(-lag for lag in self.lags), *range(1, self.horizon + 1)])

    @property
    def is_smoothed(self) -> bool:
        """Otherwise the course is the last value, and all the rest is left to the network."""
        return self.smoothing != LAST_VALUE

    def restored(
        self, course: np.ndarray, unit: np.ndarray, corrections: np.ndarray | float
    ) -> np.ndarray:
        with np.errstate(all="ignore"):
            return self.scale.backward(course + unit[:, None] * corrections)

    def is_sound(self) -> bool:
        """For one that was read from a file."""
        layout, smoothing, timing = self.layout, self.smoothing, self.layout.timing
        shares = [keep for keep, _ in smoothing.levels]
        shares += [share for way, _ in (*smoothing.trends, *smoothing.pulls) for share in way]
        profiles = [profile for season in smoothing.seasons for profile, _ in season.profiles]
        shares += [share for each in profiles for share in (each.keep, each.blur, each.doubt / 9)]
        named = {layout.target, layout.group or layout.target, *timing.columns, *self.others}
        return all(
            [
                0 < self.horizon <= MOST_STEPS and 1 < self.window <= LONGEST_WINDOW,
                all(1 < length <= self.window for length in self.seasons),
                all(0 <= lag < self.window for lag in self.lags),
                all(-self.window < tap.offset <= self.horizon for tap in self.taps),
                smoothing.levels and all(0 <= x <= 1 for x in shares),
                len(self.widths) in (0, self.horizon) and self.least_unit > 0 < self.step.size,
                all(effect.column in self.known for effect in self.effects),
                not self.step.openings or self.step.size <= 7,
                named <= set(layout.columns) and len(timing.columns) == len(timing.parts),
            ]
        )
