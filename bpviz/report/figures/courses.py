"""Figures of a series against time, with its periods and forecasts."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from bpviz.data.series.choosing import usable_origins
from bpviz.data.series.series import PERIODS, Series, period_of
from bpviz.drawing.time_ticks import date_ticks
from bpviz.model.error_bars import LEVEL
from bpviz.model.periods import Period
from bpviz.report.figures.plate import (
    GREY,
    INK,
    Plate,
    drawable,
    key_above,
    worded,
    wrapped,
)
from bpviz.report.results import TITLES
from bpviz.report.series.results import MOST_SERIES, SeriesResults

_FEWEST_STEPS, _HORIZONS, _FEWEST_PAST = 24, 3, 3  # in a near view
_MOST_MARKED = 60  # steps
_MOST_UNDIVIDED = 3  # steps; lines at the origins of such short forecasts would crowd them
_LEAST_SEEN = 0.02  # of the width, for a forecast to show beside the whole series
_AXIS_DIGITS = 48  # that fit along the time axis
_DARK, _PALE = "#0b6353", "#9adccf"
_STRIPS = {"train": "white", "validation": "#8a8a8a", "test": INK}
_STRIP = 0.028  # of the axes' height


class _Ahead(NamedTuple):
    origin: int
    values: np.ndarray
    low: np.ndarray
    high: np.ndarray


@dataclass(frozen=True)
class _Stretch:
    series: Series
    first: int  # slots, of one series
    last: int
    forecasts: list[_Ahead]


def course_plates(results: SeriesResults) -> list[Plate]:
    series, plates = results.series, []
    timeline, horizon = series.framed.timeline, series.framing.horizon
    near = max(_FEWEST_STEPS, _HORIZONS * horizon, 2 * min(series.framing.season, 60))
    for track, name in enumerate(timeline.names[:MOST_SERIES]):
        start, last = int(timeline.starts[track]), int(timeline.lasts[track])
        future, past = _future(results, track), _past(results, track)
        what = results.targets[0] + f" of {name}" * bool(name)
        seen = future if horizon > _LEAST_SEEN * (last - start) else []
        ending = ", and the forecast" * bool(seen)
        views = [("series", "Forecast", f"All of {what}, with its periods{ending}.", start, seen)]
        if future:
            caption = f"The latest values of {what}, and the forecast."
            views.append(("forecast", "Forecast", caption, last - near, future))
        if past:
            caption = f"The latest past forecasts of {what}, against what happened."
            caption += f" Each runs {series.framing.step.span(horizon)} ahead"
            caption += " from a dashed line." if horizon > _MOST_UNDIVIDED else "."
            caption += " The model was trained on these values." * (not series.holds_out)
            views.append(("past", "Scores", caption, past[0].origin - max(horizon // 2, 3), past))
        number = f"-{track + 1}" * (len(timeline.names) > 1)
        for subject, section, caption, first, forecasts in views:
            draw = partial(_draw, _Stretch(series, max(first, start), last, forecasts), name)
            plates.append(Plate(subject + number, section, caption, draw, 66))
    return plates


def _future(results: SeriesResults, track: int) -> list[_Ahead]:
    if not results.future:
        return []
    lasts = results.series.framed.timeline.lasts
    parts = (column.values.reshape(len(lasts), -1)[track] for column in results.future.columns[-3:])
    return [_Ahead(lasts[track], *parts)]


def _past(results: SeriesResults, track: int) -> list[_Ahead]:
    """The latest that do not overlap, whatever their errors; held out, if any values are."""
    series = results.series
    timeline, horizon = series.framed.timeline, series.framing.horizon
    origins = usable_origins(timeline, series.framing.season)
    origins = origins[timeline.tracks[origins] == track]
    if series.holds_out:
        origins = origins[period_of(timeline.moments[origins], series.bounds) > 0]
    chosen, end = list[int](), timeline.lasts[track]
    for _ in range(max(_FEWEST_PAST, _FEWEST_STEPS // horizon)):
        if (fitting := origins[origins + horizon <= end]).size:
            chosen.insert(0, end := fitting[-1])
    if not (origins := np.array(chosen) if chosen else origins[:1]).size:
        return []
    forecast = results.model.forecaster.forecast(Period.of(series.framed, origins))
    return list(map(_Ahead, origins, *forecast))


def _draw(stretch: _Stretch, name: str, axes: Axes) -> None:
    framing, timeline = stretch.series.framing, stretch.series.framed.timeline
    slots = np.arange(stretch.first, stretch.last + 1)
    times, values = timeline.times(slots), timeline.values[slots]
    few = len(slots) <= _MOST_MARKED
    gaps = np.pad(np.isnan(values), 1, constant_values=True)
    marked = few | (gaps[:-2] & gaps[2:])  # a line does not show a value between two gaps
    width = 0.7 if len(slots) < 400 else 0.3
    look: dict = {"color": INK, "lw": width, "ms": 2.2 if few else 1, "mew": 0}
    keys: dict[str, Artist] = {
        "Actual": axes.plot(times, values, marker="o", markevery=marked, **look)[0]
    }
    for forecast in stretch.forecasts:
        keys |= _forecast(stretch, forecast, axes)
    low, high = axes.get_ylim()
    axes.set_ylim(low - _STRIP * (high - low), high)
    axes.margins(x=0.015)
    periods = _periods(stretch, slots, axes)
    # A legend is filled by columns, and the periods are to have a line of their own.
    both = [*keys.items(), *periods.items()]
    columns = len(both) if len(both) < 5 else 3
    order = [entry for at in range(columns) for entry in both[at::columns]]
    key_above(axes, [key for _, key in order], [label for label, _ in order], columns)
    title = framing.layout.target + f" ({worded(name, 24)})" * bool(name)
    axes.set(xlabel=worded(framing.layout.timing.name, 40), ylabel=wrapped(title, 30))
    if framing.step.is_dated:
        _dates(axes)
    else:
        whole = not (times % 1).any()
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=whole, steps=[1, 2, 5, 10]))


def _forecast(stretch: _Stretch, forecast: _Ahead, axes: Axes) -> dict[str, Artist]:
    timeline, count = stretch.series.framed.timeline, len(forecast.values)
    times = timeline.times(np.array([forecast.origin]), np.arange(count + 1))
    values, low, high = map(drawable, forecast[1:])
    share = count / (stretch.last - stretch.first + count)  # of the width
    dots = "D" if share / count > 1 / _MOST_MARKED else ""
    width = 1.5 if share > 0.15 else 1
    look: dict = {"color": _DARK, "lw": width, "marker": dots, "ms": 3, "mfc": "white", "mew": 0.7}
    keys: dict[str, Artist] = {"Forecast": axes.plot(times[1:], values, **look)[0]}
    if np.isfinite(low).any():
        # Half a step more on each side gives even one step a width.
        margin = 0.4 * (times[1] - times[0])
        edges = np.r_[times[1] - margin, times[1:], times[-1] + margin]
        low, high = (np.pad(end, 1, "edge") for end in (low, high))
        keys[f"{LEVEL:.0%} band"] = axes.fill_between(edges, low, high, color=_PALE, lw=0)
    if count > _MOST_UNDIVIDED or len(stretch.forecasts) == 1:
        axes.axvline(times[0], color=GREY, dashes=(4, 2.5), lw=0.6)
    return keys


def _periods(stretch: _Stretch, slots: np.ndarray, axes: Axes) -> dict[str, Artist]:
    """As a strip along the foot, where it does not tint the band."""
    timeline, strips = stretch.series.framed.timeline, dict[str, Artist]()
    periods = period_of(timeline.moments[slots] - 1, stretch.series.bounds)
    for at, period in enumerate(PERIODS):
        if (own := slots[periods == at]).size:
            start, end = timeline.times(np.array([max(own[0] - 1, slots[0]), own[-1]]))
            look: dict = {"fc": _STRIPS[period], "ec": INK, "lw": 0.4}
            strips[TITLES[period]] = axes.axvspan(start, end, 0, _STRIP, **look)
    return strips


def _dates(axes: Axes) -> None:
    """As many as there is room for."""
    low, high = axes.get_xlim()
    for most in range(7, 2, -1):
        names, places = date_ticks(low, high, most)
        room = _AXIS_DIGITS * np.diff(places).min(initial=high - low) / (high - low)
        if max(map(len, names), default=0) < room - 0.5:
            break
    axes.set_xticks(places, names)
    axes.set_xlim(low, high)
