"""Plots of how a model answers the rows of one split."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bpviz.analysis.coordinates import Coordinates
from bpviz.analysis.scores import Predictions, Roc, spread
from bpviz.drawing.palette import NEGATIVE, POSITIVE, class_colour
from bpviz.gui import theme
from bpviz.gui.widgets.heat import Heat
from bpviz.gui.widgets.plot import Plot, span_of

_MOST_DOTS, _MOST_ARROWS = 1000, 250


def confusion_heat(
    counts: np.ndarray, classes: Sequence[str], title: str, marked: Any = None
) -> Heat:
    shares = np.sqrt(counts / np.maximum(counts.sum(axis=1, keepdims=True), 1))
    shades = np.where(np.eye(len(counts), dtype=bool), shares, -shares)
    return Heat(
        title,
        counts,
        classes.__getitem__,
        classes.__getitem__,
        "rows: actual;  columns: predicted",
        shades,
        marked,
    )


def draw_roc(plot: Plot, curves: dict[int, Roc], classes: Sequence[str]) -> None:
    plot.reset("false positive rate", "true positive rate")
    plot.show_range((-0.03, 1.03), (-0.03, 1.03))
    plot.line(theme.look.line, 1, (0, 1), (0, 1))
    for index, curve in curves.items():
        picks = spread(len(curve.true_positive), 200)
        plot.line(
            class_colour(index),
            1.8,
            [*curve.false_positive[picks], 1],
            [*curve.true_positive[picks], 1],
        )
    plot.legend(
        [
            (f"{classes[i]}: AUC {curve.area:.3f}", class_colour(i), "―")
            for i, curve in curves.items()
        ]
    )


def _pair(found: Predictions, target: int, most: int | None) -> tuple[np.ndarray, np.ndarray]:
    picks = spread(len(found.rows), most)
    return found.actual[picks, target], np.nan_to_num(found.predicted[picks, target]).clip(
        -1e29, 1e29
    )


def draw_against(plot: Plot, found: Predictions, target: int, name: str) -> None:
    actual, predicted = _pair(found, target, _MOST_DOTS)
    plot.reset(f"actual {name}", "predicted")
    plot.show_range(span := span_of(actual, predicted), span)
    plot.line(theme.look.muted, 1, span, span)
    plot.dots(POSITIVE, size=5, x=actual, y=predicted)
    plot.legend([("rows", POSITIVE, "●"), ("perfect", theme.look.muted, "―")])


def draw_residuals(plot: Plot, found: Predictions, target: int, name: str) -> None:
    actual, predicted = _pair(found, target, _MOST_DOTS)
    plot.reset(f"predicted {name}", "residual")
    plot.show_range(span_of(predicted), span_of(actual - predicted, np.zeros(1)))
    plot.marker(theme.look.muted, angle=0)
    plot.dots(POSITIVE, size=5, x=predicted, y=actual - predicted)
    plot.legend([("residual = actual − predicted", POSITIVE, "●")])


def draw_histogram(plot: Plot, found: Predictions, target: int, name: str) -> None:
    actual, predicted = _pair(found, target, None)
    bins = int(np.clip(np.sqrt(len(actual)), 5, 40))
    counts, edges = np.histogram(actual - predicted, bins, span_of(actual - predicted, margin=0.01))
    plot.reset(f"residual of {name}", "rows")
    plot.show_range(span_of(edges), (0, counts.max() * 1.08))
    plot.bars(POSITIVE, x0=edges[:-1], x1=edges[1:], height=counts)
    plot.legend([("residuals", POSITIVE, "●")])


def draw_map(plot: Plot, found: Predictions, place: Coordinates, names: Sequence[str]) -> None:
    (x, guessed_x), (y, guessed_y) = (
        _pair(found, axis, _MOST_ARROWS) for axis in (place.across, place.up)
    )
    plot.reset(names[place.across], names[place.up], equal=True)
    plot.show_range(span_of(x, guessed_x), span_of(y, guessed_y))
    pairs = np.column_stack([x, guessed_x]).ravel(), np.column_stack([y, guessed_y]).ravel()
    plot.line(theme.look.muted, 1).setData(*pairs, connect="pairs")
    plot.dots(POSITIVE, size=5, x=x, y=y)
    plot.dots(NEGATIVE, size=5, x=guessed_x, y=guessed_y)
    plot.legend([("true", POSITIVE, "●"), ("predicted", NEGATIVE, "●")])
