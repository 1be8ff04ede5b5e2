"""Predicted quantities against actual ones, by sample, and their errors."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from bpviz.analysis.residuals import fitted_line
from bpviz.analysis.scores import Predictions, spread
from bpviz.report.figures.plate import (
    ACCENT,
    GREY,
    INK,
    LIGHT,
    Plate,
    drawable,
    key_above,
    log_ticks,
    whole_ticks,
    wrapped,
)
from bpviz.report.results import ALL, MOST_TARGETS, TITLES, Results, rows_of
from bpviz.report.sheet import figure_text

_MOST_DOTS, _WORST_DOTS, _MOST_SAMPLES, _LINE_LETTERS = 1500, 30, 160, 44
_MERITS = {"r": "R", "r2": "R²", "rmse": "RMSE"}
_LOG_FROM = 30  # times the least value
# Splits differ in shape and lightness, and so also in grey.
_MARKS: dict[str, dict] = {
    "train": {"marker": "o", "mfc": "none", "mec": "#8a8a8a"},
    "validation": {"marker": "^", "mfc": "#7fd6c4", "mec": "#0b6353"},
    "test": {"marker": "s", "mfc": INK, "mec": "white", "mew": 0.25},
}
_ALONE = {"marker": "o", "mfc": "#14a08540", "mec": "#0b6353"}
_FILLS = {"train": "#e2e2e2", "validation": ACCENT, "test": INK}


def quantity_plates(results: Results) -> list[Plate]:
    """Several targets get fewer regression plots each."""
    plates, several, fairest = [], len(results.targets) > 1, results.fairest
    splits = [s for s in results.found if not several or s in (fairest, ALL)]
    for at, title in enumerate(results.targets[:MOST_TARGETS]):
        ending = f"-{at + 1}" * several
        for split in splits:
            drawn = min(count := len(results.found[split].rows), _MOST_DOTS)
            caption = f"Predicted against actual {title}, for {_the(split)}."
            caption += f" About {drawn:,} of {count:,} are drawn." * (drawn < count)
            draw = partial(_regression, results, split, at, title)
            subject = f"regression-{split.replace('_', '-')}{ending}"
            plates.append(Plate(subject, "Scores", caption, draw, 85))
        count = len(results.found[fairest].rows)
        some = f"{_MOST_SAMPLES} evenly spaced of " * (count > _MOST_SAMPLES)
        caption = f"Actual and predicted {title} for {some}{_the(fairest)}, in the data's order."
        draw = partial(_samples, results.found[fairest], fairest, at, title)
        plates.append(Plate(f"samples{ending}", "Scores", caption, draw))
        shown = results.splits if fairest in results.splits else [fairest]
        caption = f"Histogram of the errors in {title}, for {_the(ALL if shown[1:] else fairest)}."
        draw = partial(_histogram, {split: results.found[split] for split in shown}, at, title)
        plates.append(Plate(f"errors{ending}", "Scores", caption, draw))
    return plates


def _the(split: str) -> str:
    return rows_of(split) if split == ALL else f"the {rows_of(split)}"


def _pair(found: Predictions, target: int) -> np.ndarray:
    """Actual and predicted values, of the rows that can be drawn."""
    pair = np.stack([found.actual[:, target], found.predicted[:, target]])
    return pair[:, np.isfinite(drawable(pair)).all(axis=0)]


def _regression(results: Results, split: str, target: int, name: str, axes: Axes) -> None:
    """A target that is learnt as its logarithm gets logarithmic axes, and a power law for a fit."""
    pair = _pair(results.found[split], target)
    logs = bool(results.model.encoder.log_shift and pair.size and pair.min() > 0)
    logs = logs and pair.max() > _LOG_FROM * pair.min()
    shown = np.log(pair) if logs else pair
    low, high = (shown.min(), shown.max()) if pair.size else (0, 1)
    margin = 0.05 * (high - low if high - low > 1e-9 * abs(high) else abs(high) or 1)
    span, back = np.array([low - margin, high + margin]), np.exp if logs else np.asarray
    dots, ends = _dots(results, split, target, axes), back(span)
    lines = axes.plot(ends, ends, color=GREY, dashes=(4, 2.5), lw=0.8, label="y = x")
    if pair.size and (fit := fitted_line(*shown)):
        x, y = ("ln x", "ln y") if logs else ("x", "y")
        slope, size = figure_text(fit.slope, 3), figure_text(abs(fit.intercept), 3)
        label = f"Fit: {y} = {slope} {x} {'-' if fit.intercept < 0 else '+'} {size}"
        heights = back(fit.slope * span + fit.intercept)
        lines += axes.plot(ends, heights, color=INK, label=label.replace("-", "−"))
    axes.legend(handles=lines[::-1] + (dots if split == ALL else []), loc="upper left")
    words = _figures_of_merit(results, split, target).replace("-", "−")
    axes.text(0.97, 0.03, words, transform=axes.transAxes, ha="right", va="bottom")
    axes.set_title(f"{TITLES[split]} rows (n = {len(results.found[split].rows):,})")
    if logs:
        axes.loglog()
    axes.set(xlim=ends, ylim=ends, box_aspect=1)
    for axis, word in (axes.xaxis, "Actual"), (axes.yaxis, "Predicted"):
        axis.set_label_text(wrapped(f"{word} {name}", _LINE_LETTERS))
        if logs:
            log_ticks(axis, ends[1] / ends[0] < 100)
        else:
            axis.set_major_locator(_ticks(ends))


def _dots(results: Results, split: str, target: int, axes: Axes) -> list[Line2D]:
    dots, total = [], len(results.found[split].rows)
    for part in results.splits if split == ALL else [split]:
        pair = _pair(results.found[part], target)
        count = pair.shape[1]
        picks = np.arange(count)[spread(count, max(_MOST_DOTS * count // total, 1))]
        if len(picks) < count:  # thinning must not hide the worst
            picks = np.union1d(picks, np.argsort(-np.abs(pair[0] - pair[1]))[:_WORST_DOTS])
        look: dict = {"ms": 3 if total > 60 else 4, "mew": 0.5, "label": TITLES[part]}
        look |= _MARKS[part] if split == ALL else _ALONE
        dots += axes.plot(*pair[:, picks], linestyle="none", **look)
    return dots


def _figures_of_merit(results: Results, split: str, target: int) -> str:
    score = results.scores[split]["targets"][results.model.encoder.targets[target]]
    known = {title: score[key] for key, title in _MERITS.items() if score[key] is not None}
    return "\n".join(f"{title} = {figure_text(value, 3)}" for title, value in known.items())


def _ticks(ends: np.ndarray) -> MaxNLocator:
    """Fewer, where their numbers are long."""
    digits = np.log10(np.abs(ends).max() / np.ptp(ends)) + abs(np.log10(np.ptp(ends)))
    return MaxNLocator(6 if digits < 4 else 4, steps=[1, 2, 2.5, 5, 10])


def _samples(found: Predictions, split: str, target: int, name: str, axes: Axes) -> None:
    pair = _pair(found, target)
    picks = spread(pair.shape[1], _MOST_SAMPLES)
    numbers, (actual, predicted) = np.arange(1, pair.shape[1] + 1)[picks], pair[:, picks]
    size = 2.4 if len(numbers) > 60 else 3.6
    axes.vlines(numbers, actual, predicted, INK, lw=0.5)
    axes.plot(numbers, actual, color=LIGHT, lw=0.5, zorder=1)
    marks = [
        *axes.plot(numbers, actual, "o", ms=size, mfc="white", mec=INK, mew=0.5),
        *axes.plot(numbers, predicted, "D", ms=0.8 * size, color="#0b6353", mew=0),
    ]
    key_above(axes, marks, ["Actual", "Predicted"])
    axes.set(xlabel=f"{TITLES[split]} sample", ylabel=wrapped(name, 34))
    whole_ticks(axes.xaxis)
    axes.margins(x=0.02)


def _histogram(parts: dict[str, Predictions], target: int, name: str, axes: Axes) -> None:
    errors = {split: np.subtract(*_pair(found, target)) for split, found in parts.items()}
    every = np.concatenate([*errors.values()])
    reach = float(np.abs(every).max(initial=0)) or 1.0
    bins = int(np.clip(np.sqrt(len(every)) / 2, 3, 15)) * 2 + 1  # one is centred on 0
    edges, below, steps = np.linspace(-reach, reach, bins + 1), np.zeros(bins), []
    for split, own in errors.items():
        top = below + np.histogram(own, edges)[0]
        fill = _FILLS[split] if len(errors) > 1 else "#7fd6c4"
        steps.append(axes.stairs(top, edges, baseline=below, fill=True, fc=fill, ec=INK, lw=0.4))
        below = top
    axes.vlines(edges[1:-1], 0, np.minimum(below[1:], below[:-1]), INK, lw=0.3)
    zero = axes.axvline(0, color=GREY, dashes=(4, 2.5), lw=0.8)
    key_above(axes, [*steps, zero], [*(TITLES[split] for split in errors), "No error"], 4)
    axes.set(xlabel=wrapped(f"Error (actual − predicted) in {name}", _LINE_LETTERS), ylabel="Rows")
    axes.set_ylim(0, 1.05 * max(below.max(), 1))
    axes.xaxis.set_major_locator(_ticks(edges[[0, -1]]))
    axes.yaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
