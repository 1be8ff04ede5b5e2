"""A forecast's steps as plain arrays, for code that does without bpviz.

They follow from the framing in `details`, which is what bpviz reads, so the two must agree.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from bpviz.export.forecast import Forecast, Tapped, Term
from bpviz.project.members import require

MATRIX = "matrix"


def forecast_fields(forecast: Forecast) -> dict[str, Any]:
    return {
        "how_to_forecast": _guide(forecast),
        **_small(forecast),
        MATRIX: forecast.framing.matrix,
    }


def check_forecast(forecast: Forecast, fields: Mapping[str, Any]) -> None:
    framing, disagrees = forecast.framing, "{} does not agree with the forecast in details"
    for key, value in _small(forecast).items():
        require(np.array_equal(fields[key], value), disagrees.format(key))
    sound = 0 <= framing.trust <= 1 and min(framing.widths, default=0) >= 0
    require(sound, "trust should lie between 0 and 1, and widths should be 0 at least")
    matrix, shape = np.asarray(fields[MATRIX], float), (len(framing.offsets), framing.window)
    require(matrix.shape == shape, f"{MATRIX} should have the shape {shape}")
    # One window tells as much as working out the whole matrix again.
    probe = np.random.default_rng(0).uniform(1, 2, (1, framing.window))
    with np.errstate(all="ignore"):
        errors = np.abs(framing.smoothing.course(probe, framing.offsets) - (matrix * probe).sum(1))
    require(errors.max() < 1e-7, disagrees.format(MATRIX))


def calling(forecast: Forecast, path: Path) -> str:
    framing = forecast.framing
    rows = f"# data has a row for each step, and should reach {framing.window:,} steps back.\n"
    if framing.known:
        rows += f"# It ends with {framing.horizon:,} more, that hold the known columns alone.\n"
    return (
        f"import bpviz\n{rows}"
        f"bpviz.load({path.name!r}).forecast(data)  # a path or a DataFrame\n"
        f"# gives the next {framing.horizon:,} of {framing.layout.target!r}, with low and high\n"
        '# Without bpviz, use the plain arrays: see "Forecasts" in docs/exports.md.'
    )


def _guide(forecast: Forecast) -> str:
    return (
        f"{' '.join(forecast.summary)} It takes {'; '.join(forecast.wanted())}. "
        "Call bpviz.load(path).forecast(data); the networks alone give only corrections."
    )


def _small(forecast: Forecast) -> dict[str, Any]:
    framing, scale, columns = forecast.framing, forecast.framing.scale, forecast.columns
    labels = [(at, label) for at, one in enumerate(columns) for label in one.source.labels]
    return {
        "window": framing.window,
        "horizon": framing.horizon,
        "step": forecast.step,
        "series_names": [one.source.name for one in columns],
        "series_units": [one.unit for one in columns],
        "series_ahead": [one.ahead for one in columns],
        "series_time": bool(forecast.time),
        "series_shift": [] if scale.shift is None else [float(scale.shift)],
        "series_lowest": float(scale.lowest),
        "series_floor": [0.0] * scale.non_negative,
        "series_ceiling": [] if scale.ceiling is None else [float(scale.ceiling)],
        **_by_part("label", ("column", "text"), labels),
        **_by_part("effect", ("column", *Term._fields), [(at, *t) for at, t in forecast.terms]),
        **_by_part("tap", Tapped._fields, forecast.taps),
        "lags": list(framing.lags),
        "least_unit": float(framing.least_unit),
        "unit_follows": framing.unit_follows,
        "trust": float(framing.trust),
        "widths": list(framing.widths),
    }


def _by_part(name: str, parts: tuple[str, ...], rows: list[Any]) -> dict[str, list[Any]]:
    return {f"{name}_{part}": [row[at] for row in rows] for at, part in enumerate(parts)}
