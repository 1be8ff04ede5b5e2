"""A sweep's scores against one varied setting, with a line for each value of another."""

from typing import Any

import numpy as np

from bpviz.drawing.palette import ramp_colours, run_colour_at
from bpviz.gui import theme
from bpviz.gui.widgets.basics import number
from bpviz.gui.widgets.legend import Key
from bpviz.gui.widgets.plot import Plot, span_of
from bpviz.jobs.sweeping import Combination, Sweep, Vary
from bpviz.settings import as_text, label

_LOG_FROM = 8  # the largest value over the least
_OWN_COLOURS = 5


def value_text(value: Any) -> str:
    return "auto" if value is None else as_text(value)


def _numbers(values: tuple[Any, ...]) -> np.ndarray | None:
    """None unless each is a number, as the size of a single layer is."""
    try:
        return np.array([float(value_text(value)) for value in values])
    except ValueError:
        return None


def _suits_log(numbers: np.ndarray) -> bool:
    """Whether they are spread more evenly by ratio than by difference."""
    if len(numbers) < 3 or not 0 < _LOG_FROM * numbers.min() <= numbers.max():
        return False
    gaps = [np.diff(np.sort(each)) for each in (np.log(numbers), numbers)]
    return bool(gaps[0].max() / gaps[0].sum() < gaps[1].max() / gaps[1].sum())


def axis_order(vary: Vary) -> list[str]:
    """The settings, those that make the best axis first."""

    def merit(name: str) -> tuple[bool, bool, int]:
        return len(vary[name]) > 1, _numbers(vary[name]) is not None, len(vary[name])

    return sorted(vary, key=merit, reverse=True)


class SweepPlot(Plot):
    def __init__(self) -> None:
        super().__init__("Sweep results")
        self.points: dict[int, tuple[float, float]] = {}  # by the number of each combination

    def draw(self, sweep: Sweep, across: str | None, chosen: int | None) -> None:
        """Where yet more settings vary, each point is the best of them."""
        percent = sweep.measure == "accuracy"
        values = sweep.vary[across] if across else (None,)
        numbers = _numbers(values) if len(values) > 1 else None
        log = numbers is not None and _suits_log(numbers)
        name = label(across).lower() if across else ""
        self.reset(name, sweep.title + " (%)" * percent, log_across=log)
        if numbers is None:
            places = np.arange(len(values), dtype=float)
            self.name_ticks([value_text(value) for value in values])
        else:
            places = np.log10(numbers) if log else numbers
            if len(values) <= 6 and (log or len(set(np.diff(np.sort(places)).round(9))) == 1):
                self.name_ticks([value_text(value) for value in values], places)
        others = [n for n in axis_order(sweep.vary) if n != across and len(sweep.vary[n]) > 1]
        second = others[0] if others else None
        lines: dict[Any, dict[float, Combination]] = {
            value: {} for value in (sweep.vary[second] if second else (None,))
        }
        for each in filter(lambda each: each.runs, sweep.rows()):  # the best come first
            place = places[values.index(each.values.get(across or ""))]
            lines[each.values.get(second or "")].setdefault(float(place), each)
        span = span_of(places, margin=0.08) if numbers is not None else (-0.5, len(places) - 0.5)
        colours = self._colours(len(lines))
        self._draw_lines(list(lines.values()), colours, span, 100 if percent else 1)
        if chosen in self.points:
            x, y = self.points[chosen]
            self.dots(theme.look.text, hollow=True, size=15, x=[x], y=[y]).setZValue(1.5)
        mark = "●" if len(values) == 1 else "―"
        keys: list[Key] = [(value_text(v), c, mark) for v, c in zip(lines, colours, strict=True)]
        keys = [(label(second), "", ""), *keys] if second else [("mean", colours[0], "●")]
        self.legend([*keys, ("± one sd", theme.look.muted, "│")])
        self.setToolTip("Each point is the best over the other settings." if others[1:] else "")
        self._words = {
            each.number: ", ".join(f"{n} {value_text(v)}" for n, v in each.values.items())
            for line in lines.values()
            for each in line.values()
        }
        self.describe = self._describe

    def nearest(self, x: float, y: float) -> int | None:
        """The number of the combination."""
        gaps = self.gaps(np.array(list(self.points.values())).reshape(-1, 2), x, y)
        return list(self.points)[gaps.argmin()] if self.points else None

    def _describe(self, x: float, y: float) -> str:
        at = self.nearest(x, y)
        return "" if at is None else f"{number(self.points[at][1])} with {self._words[at]}"

    def _colours(self, count: int) -> list[str]:
        if count > _OWN_COLOURS:
            return ramp_colours(count)
        return [run_colour_at(at) for at in range(count)] if count > 1 else [theme.look.text]

    def _draw_lines(
        self,
        lines: list[dict[float, Combination]],
        colours: list[str],
        span: tuple[float, float],
        unit: float,
    ) -> None:
        self.points, ends = {}, [np.empty(0)]
        for at, (line, colour) in enumerate(zip(lines, colours, strict=True)):
            found = [line[place] for place in sorted(line)]
            # Lines are set a little apart, or their bars would hide each other.
            aside = (
                (at - (len(lines) - 1) / 2) * (span[1] - span[0]) * min(0.012, 0.05 / len(lines))
            )
            x = np.array(sorted(line)) + aside
            mean = unit * np.array([each.mean for each in found], float)
            spread = unit * np.array([each.spread or 0 for each in found], float)
            self.whiskers(colour, x, mean - spread, mean + spread)
            self.line(colour, 1.6, x, mean)
            self.dots(colour, size=7, x=x, y=mean)
            self.points |= {each.number: (x[i], mean[i]) for i, each in enumerate(found)}
            ends += [mean - spread, mean + spread]
        self.show_range(span, span_of(*ends))
