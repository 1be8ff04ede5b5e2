"""Figures of a forecast's errors: by steps ahead, and what they still have in common."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes

from bpviz.analysis.rolling import LAST_SEASON, LAST_TIME, SMOOTHING, autocorrelation
from bpviz.report.figures.plate import (
    ACCENT,
    GREY,
    INK,
    LIGHT,
    Plate,
    drawable,
    key_above,
    whole_ticks,
    wrapped,
)
from bpviz.report.series.results import SeriesResults, origins_of
from bpviz.report.series.tables import OWN, errors_by_step, steps_caption

_MOST_MARKED = 14  # steps
_PENS: dict[str, dict] = {
    OWN: {"color": ACCENT, "lw": 2, "marker": "o", "ms": 4},
    LAST_TIME: {"color": GREY, "dashes": (4, 2), "marker": "s", "mfc": "none"},
    LAST_SEASON: {"color": INK, "dashes": (1, 1.5), "marker": "^", "mfc": "none"},
    SMOOTHING: {"color": INK, "lw": 0.7, "marker": "x"},
}


def error_plates(results: SeriesResults) -> list[Plate]:
    found = results.rolled[results.fairest]
    way = _by_step if results.series.framing.horizon > 1 else _one_step
    draw = partial(way, errors_by_step(found), results)
    plates = [Plate("steps-ahead", "Scores", steps_caption(results), draw)]
    values, by_chance = autocorrelation(found, results.series)
    if np.isfinite(values).any():
        caption = (
            f"Autocorrelation of the errors one step ahead, from {origins_of(results.fairest)}. "
            "Bars that leave the band show a pattern that the forecast misses."
        )
        draw = partial(_correlations, values.clip(-1, 1), by_chance)
        plates.append(Plate("autocorrelation", "Scores", caption, draw))
    return plates


def _by_step(errors: dict[str, np.ndarray], results: SeriesResults, axes: Axes) -> None:
    framing, lines = results.series.framing, []
    steps = np.arange(framing.horizon) + 1
    for way, values in errors.items():
        pen: dict = {"lw": 0.9, "ms": 3.5, "mew": 0.6} | _PENS[way.lower()]
        pen |= {"marker": ""} if len(steps) > _MOST_MARKED else {}
        lines += axes.plot(steps, drawable(values), **pen)
    key_above(axes, lines, list(errors), 2)
    size = f" (each {framing.step.span(1)})" * (framing.step.span(1) != "1 step")
    axes.set(xlabel=f"Steps ahead{size}", ylabel=wrapped(f"MAE in {results.targets[0]}", 30))
    axes.set(xlim=(0.5, len(steps) + 0.5), ylim=(0, 1.03 * axes.get_ylim()[1]))
    whole_ticks(axes.xaxis)


def _one_step(errors: dict[str, np.ndarray], results: SeriesResults, axes: Axes) -> None:
    colours = [ACCENT, *[LIGHT] * (len(errors) - 1)]
    axes.barh(list(errors), drawable(np.concatenate([*errors.values()])), 0.6, color=colours)
    axes.set_xlabel(wrapped(f"MAE in {results.targets[0]}", 30))
    axes.invert_yaxis()


def _correlations(values: np.ndarray, by_chance: float, axes: Axes) -> None:
    band = axes.axhspan(-by_chance, by_chance, color="#e2e2e2", lw=0)
    width = np.clip(110 / len(values), 1.5, 6)
    axes.vlines(np.arange(len(values)) + 1, 0, values, "#0b6353", lw=width)
    axes.axhline(0, color=INK, lw=0.6)
    key_above(axes, [band], ["Within chance (95%)"])
    reach = 1.15 * max(np.nanmax(np.abs(values)), min(by_chance, 1), 0.2)
    axes.set(xlabel="Steps apart", ylabel="Autocorrelation of errors")
    axes.set(xlim=(0.3, len(values) + 0.7), ylim=(-reach, reach))
    whole_ticks(axes.xaxis)
