"""A made-up history and the app's forecast from it, with which an export checks itself."""

from dataclasses import dataclass, replace

import numpy as np

from bpviz.data.features import Source
from bpviz.data.series.timeline import lay_out
from bpviz.data.series.windows import Framed
from bpviz.data.table import Column, Table
from bpviz.export.examples import TOLERANCES, Examples, rounded
from bpviz.export.forecast import Forecast
from bpviz.export.steps import Steps
from bpviz.model.forecaster import forecast_from
from bpviz.model.periods import Period

_USUAL_MOVE, _USUAL_CYCLE = 10, 9  # in least units, and in steps


@dataclass(frozen=True)
class Example:
    columns: list[Column]  # for each of the inputs: the window, and then the steps ahead
    framed: Framed
    period: Period
    row: Examples  # what the networks are given, and answer
    expected: np.ndarray  # the values, low ends and high ends, as (3, horizon)
    allowed: np.ndarray  # how far rounding may move each of those

    @classmethod
    def of(cls, steps: Steps, forecast: Forecast, gap: bool = False) -> "Example":
        framing, random = forecast.framing, np.random.default_rng(0)
        offsets = np.arange(1 - framing.window, framing.horizon + 1)
        target = _target(forecast, offsets, random)
        if gap and framing.window > 2:
            target.values[framing.window - 2] = np.nan
        columns = [target]
        for one in forecast.columns[1:]:
            columns.append(_other(one.source, offsets <= one.ahead, random))
        timeline = lay_out(Table("example", tuple(columns)), target, None, None, "rows")
        if time := forecast.time:
            today = np.full(len(offsets), time.source.typical // 1)
            times = framing.step.after(today, offsets)
            timeline = replace(timeline, step=framing.step, last_times=times[offsets == 0])
            columns.append(Column(time.source.name, "date", times))
        framed = Framed(framing, timeline, {column.name: column for column in columns})
        period = Period.of(framed, timeline.lasts)
        row, windows = Examples.of(steps, period.windows.table), period.windows
        expected = np.vstack(forecast_from(steps.model.members, framing, period))
        half = forecast.widths
        middles = framing.trust * row.answers + np.array([np.zeros_like(half), -half, half])
        slack = framing.trust * row.allowed + TOLERANCES[steps.dtype.name]
        low, high = (
            framing.restored(windows.course, windows.unit, middles + s) for s in (-slack, slack)
        )
        return cls(columns, framed, period, row, expected, high - low + 1e-12 * np.abs(expected))


def _target(forecast: Forecast, offsets: np.ndarray, random: np.random.Generator) -> Column:
    """A noisy wave of a likely size. A model does not know the level of its series."""
    framing, scale, source = forecast.framing, forecast.framing.scale, forecast.columns[0].source
    move = framing.least_unit * (_USUAL_MOVE if framing.unit_follows else 1)
    level = source.typical if any(not tap.column for tap in forecast.taps) else 20 * move
    if scale.shift is not None:
        level = np.log(5 * scale.shift + 8 * scale.lowest)
    if scale.ceiling is not None:
        level = min(level, scale.forward(np.array(scale.ceiling)) - 4 * move)
    wave = np.sin(2 * np.pi * offsets / (framing.season if framing.seasons else _USUAL_CYCLE))
    values = scale.backward(level + move * (2 * wave + random.uniform(-0.5, 0.5, len(offsets))))
    values = rounded(values, float(np.ptp(values)))
    return Column(source.name, "number", np.where(offsets > 0, np.nan, values))


def _other(source: Source, given: np.ndarray, random: np.random.Generator) -> Column:
    if source.kind == "category":
        count = len(source.labels)
        codes = np.where(given & (count > 0), random.integers(count or 1, size=len(given)), -1)
        return Column(source.name, "category", codes.astype(np.int32), source.labels)
    span = source.high - source.low
    values = rounded(source.low + span * random.uniform(0.3, 0.7, len(given)), span)
    return Column(source.name, source.kind, np.where(given, values, np.nan))
