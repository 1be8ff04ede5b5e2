"""A series against time, with one forecast and its band."""

import numpy as np
from PySide6.QtGui import QResizeEvent

from bpviz.data.series.describing import time_words
from bpviz.data.series.series import Series
from bpviz.drawing.palette import class_colour
from bpviz.drawing.time_ticks import date_ticks
from bpviz.gui import theme
from bpviz.gui.widgets.basics import number
from bpviz.gui.widgets.plot import Plot, span_of, thinned, widened
from bpviz.model.error_bars import LEVEL
from bpviz.workbench.replay import Replay

_FEWEST_STEPS, _HORIZONS, _SEASONS = 60, 6, 4  # in the near view
_BUCKETS, _TICK_ROOM = 500, 96


class SeriesPlot(Plot):
    def __init__(self) -> None:
        super().__init__("The series and its forecast")
        self._span: tuple[int, int] | None = None
        self._replay: Replay | None = None

    def show_series(self, series: Series, track: int) -> None:
        timeline, framing, look = series.framed.timeline, series.framing, theme.look
        self._series, self._span, self._replay = series, None, None
        self._first, self._last = int(timeline.starts[track]), int(timeline.lasts[track])
        self._slots = np.arange(self._first, self._last + framing.horizon + 1)
        self._times = timeline.times(np.array([self._last]), self._slots - self._last)
        self._values = np.append(
            timeline.values[self._first : self._last + 1], [np.nan] * framing.horizon
        )
        self.reset(framing.layout.timing.name, framing.layout.target)
        self._band = self.band(look.pale)
        self._past, self._after = self.line(look.text, 1.3), self.line(look.muted, 1.3)
        self._forecast = self.line(class_colour(0), 2.4, z=3)
        self._tip, self._start = (
            self.dots(class_colour(0), size=6),
            self.marker(look.muted, dashed=True),
        )
        self.describe = self._words

    def slot_at(self, time: float) -> int:
        """The nearest that has a value."""
        known = np.flatnonzero(np.isfinite(self._values))
        return int(self._slots[known[np.abs(self._times[known] - time).argmin()]])

    def frame(self, origin: int, whole: bool) -> None:
        """Bring an origin's forecast into view, unless it is there already."""
        framing, count, at = self._series.framing, len(self._slots), origin - self._first
        width = max(_FEWEST_STEPS, _HORIZONS * framing.horizon, _SEASONS * min(framing.season, 200))
        width, old = count if whole or count < 1.5 * width else width, self._span
        if old and old[1] - old[0] == width and old[0] <= at < old[1] - framing.horizon:
            return
        end = int(np.clip(at + framing.horizon + width // 4, width, count))
        self._span, self._heights = (
            (end - width, end),
            span_of(self._values[end - width : end], margin=0.12),
        )
        self._name_times()

    @property
    def shows_all(self) -> bool:
        return self._span == (0, len(self._slots))

    def show_replay(self, replay: Replay) -> None:
        assert self._span
        self._replay, (start, end), at = replay, self._span, replay.origin - self._first
        ahead, look = self._times[at + 1 : at + 1 + len(replay.values)], theme.look
        for line, part in (
            (self._past, slice(start, at + 1)),
            (self._after, slice(max(at, start), end)),
        ):
            x, y = self._times[part], self._values[part]
            line.setData(
                *(thinned(x, y, _BUCKETS) if len(x) > 2 * _BUCKETS else (x, y)), connect="finite"
            )
        values = np.where(np.abs(replay.values) < 1e30, replay.values, np.nan)
        self._forecast.setData(
            np.append(self._times[at], ahead), np.append(self._values[at], values), connect="finite"
        )
        self._tip.move(ahead[-1:], values[-1:])
        self._start.setValue(self._times[at])
        keys = [("forecast", class_colour(0), "―")]
        if has_band := bool((np.abs([replay.low, replay.high]) < 1e30).all()):
            ends = (np.append(self._values[at], end) for end in (replay.low, replay.high))
            self._band.between(np.append(self._times[at], ahead), *ends)
            keys.append((f"{LEVEL:.0%} band", look.pale, "■"))
        else:
            self._band.between()
        keys.append(
            ("what happened", look.muted, "―")
            if replay.origin < self._last
            else ("so far", look.text, "―")
        )
        self.legend(keys)
        # A band far wider than the series would flatten it, so it may leave the frame.
        low, high = self._heights
        reach = np.clip([replay.low, replay.high], 1.5 * low - high / 2, 1.5 * high - low / 2)
        heights = widened(self._heights, np.append(values, reach if has_band else []))
        self.show_range(span_of(self._times[[start, end - 1]], margin=0.015), heights)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._span:
            self._name_times()

    def _name_times(self) -> None:
        if self._span and self._series.framing.step.is_dated:
            most = max((self.width() - theme.look.px(60)) // theme.look.px(_TICK_ROOM), 2) + 1
            self.name_ticks(
                *date_ticks(self._times[self._span[0]], self._times[self._span[1] - 1], most)
            )

    def _words(self, time: float, _: float) -> str:
        at, replay = int(np.abs(self._times - time).argmin()), self._replay
        parts = [] if np.isnan(self._values[at]) else [number(self._values[at])]
        if (
            replay
            and not replay.problem
            and 0 <= (step := self._slots[at] - replay.origin - 1) < len(replay.values)
        ):
            parts.append(f"forecast {number(replay.values[step])}")
            if np.isfinite(replay.low[step]):
                parts[-1] += f" ({number(replay.low[step], 3)} to {number(replay.high[step], 3)})"
        when = time_words(self._series.framed, self._last, self._slots[at] - self._last)
        return f"{when}: {', '.join(parts) or 'no value'}"
