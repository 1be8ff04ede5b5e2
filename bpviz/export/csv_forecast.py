"""The rows that a forecast adds to the CSV export's scaling file."""

from bpviz.export.csv_row import Row
from bpviz.export.forecast import Forecast
from bpviz.model.error_bars import LEVEL

COURSE = "course"  # the layer of the weights file that holds the matrix


def matrix_names(forecast: Forecast) -> tuple[list[str], list[str]]:
    """Of its columns and its rows."""
    framing = forecast.framing
    values = [f"z, {framing.step.when(offset)}" for offset in range(1 - framing.window, 1)]
    return values, [f"course, {framing.step.when(offset)}" for offset in framing.offsets.tolist()]


def rows(forecast: Forecast) -> list[Row]:
    framing, scale, target = (
        forecast.framing,
        forecast.framing.scale,
        forecast.framing.layout.target,
    )
    found = [Row("step", forecast.step, target, "horizon", framing.horizon)]
    for one, words in zip(forecast.inputs, forecast.wanted(longer=False), strict=True):
        name, labels = one.source.name, one.source.labels
        count = framing.window + one.ahead if one in forecast.columns else 1
        found.append(Row("given", words, name, "count", count, unit=one.unit))
        found += [Row("label", label, name, "is", at) for at, label in enumerate(labels)]
        found += [Row("effect", "", name, op, of, scale=size) for op, of, size in one.terms]
    if scale.shift is not None:
        found.append(Row("logarithm", "", target, "log", scale.shift, fill=scale.lowest))
    found.append(Row("unit", "", target, offset=framing.least_unit, scale=framing.unit_follows))
    names, count = framing.input_names, len(framing.lags)
    found += [
        Row("lag", n, target, "value", -lag) for n, lag in zip(names, framing.lags, strict=False)
    ]
    found += [
        Row("tap", name, tap.column, "change" if tap.relative else "value", tap.offset)
        for name, tap in zip(names[count:], framing.taps, strict=False)
    ]
    found.append(Row("trust", "", target, scale=framing.trust))
    found += [
        Row("band", name, target, "width", LEVEL, scale=width)
        for name, width in zip(framing.answer_names, framing.widths, strict=False)
    ]
    limits = {"max": 0.0 if scale.non_negative else None, "min": scale.ceiling}
    return found + [
        Row("limit", "", target, function, limit)
        for function, limit in limits.items()
        if limit is not None
    ]
