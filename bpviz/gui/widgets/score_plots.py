"""Plots of how a model answers the rows of one split."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bpviz.analysis.coordinates import Coordinates
from bpviz.analysis.grouping import Grouping
from bpviz.analysis.scores import Predictions, Roc, spread
from bpviz.drawing.answer_colours import group_colours
from bpviz.drawing.palette import as_hex, class_colour, rgb
from bpviz.gui import theme
from bpviz.gui.widgets.basics import number
from bpviz.gui.widgets.dots import Dots
from bpviz.gui.widgets.heat import Heat
from bpviz.gui.widgets.legend import Key
from bpviz.gui.widgets.plot import Plot, span_of
from bpviz.gui.widgets.threshold import point_at
from bpviz.workbench.results import ERROR_BAR, Ends

_MOST_DOTS, _MOST_ARROWS = 1000, 250


def confusion_heat(
    counts: np.ndarray, classes: Sequence[str], title: str, marked: Any = None
) -> Heat:
    """Each column in the colour of the class predicted, as strongly as its share of the row."""
    shares = np.sqrt(counts / np.maximum(counts.sum(axis=1, keepdims=True), 1))
    paper = np.array(rgb(theme.look.card))
    inks = np.array([rgb(class_colour(index)) for index in range(len(counts))]) - paper
    return Heat(
        title,
        counts,
        classes.__getitem__,
        classes.__getitem__,
        "rows: actual;  columns: predicted",
        (paper + shares[..., None] * inks).astype(np.uint8),
        marked,
        largest=150,
    )


def curve_points(curve: Roc, precision: bool) -> np.ndarray:
    """As (points, 2): on the precision-recall curve, or on the ROC curve."""
    if precision:
        return np.column_stack([curve.true_positive, curve.precision])
    return np.column_stack([curve.false_positive, curve.true_positive])


def _draw_curves(
    plot: Plot, curves: dict[int, Roc], precision: bool, level: float | None, keys: list[Key]
) -> None:
    """With the threshold on it, where there are two classes."""
    plot.show_range((-0.04, 1.04), (-0.04, 1.04))
    for index, curve in curves.items():
        points = curve_points(curve, precision)
        # Between two rows of the class, either curve runs straight.
        rises = np.diff(curve.true_positive) > 0
        corners = points[np.append(True, rises) | np.append(rises, True)]
        plot.line(
            class_colour(index), 1.8, *np.vstack([corners[spread(len(corners), 300)], points[-1]]).T
        )
        if level:
            x, y = points[point_at(curve, level), :, None]
            plot.dots(theme.look.text, hollow=True, size=14, x=x, y=y)
            plot.dots(theme.look.text, size=6, x=x, y=y)
            keys = [*keys, ("threshold: drag it", theme.look.text, "○")]
    plot.legend(keys)


def draw_roc(
    plot: Plot, curves: dict[int, Roc], classes: Sequence[str], level: float | None = None
) -> None:
    plot.reset("false positive rate", "true positive rate")
    plot.line(theme.look.line, 1, (0, 1), (0, 1))
    areas = [
        (f"{classes[i]}: {number(curve.area, 3)}", class_colour(i), "―")
        for i, curve in curves.items()
    ]
    _draw_curves(plot, curves, False, level, [("AUC", "", ""), *areas])


def draw_precision(
    plot: Plot, curves: dict[int, Roc], classes: Sequence[str], level: float | None = None
) -> None:
    plot.reset("recall: the share found", "precision")
    _draw_curves(plot, curves, True, level, [(classes[i], class_colour(i), "―") for i in curves])


def draw_sureness(plot: Plot, found: Predictions) -> None:
    assert found.probabilities is not None
    given = found.probabilities[np.arange(len(found.rows)), found.predicted]
    sureness = 100 * np.nan_to_num(given).clip(0, 1)
    wrong, look = found.actual != found.predicted, theme.look
    least = min(100 // found.probabilities.shape[1], sureness.min(initial=100))
    edges = np.arange(least // 5 * 5, 101, 5)
    counts, mistakes = (np.histogram(part, edges)[0] for part in (sureness, sureness[wrong]))
    plot.reset("probability of the answer given (%)", "rows")
    plot.show_range(span_of(edges, margin=0.02), (0, max(counts.max(), 1) * 1.08))
    pale = as_hex(*look.inked(np.array(0.3)))
    for colour, heights in (pale, counts), (look.text, mistakes):
        plot.bars(colour, x0=edges[:-1], x1=edges[1:], height=heights)
    plot.legend([("right", pale, "●"), ("wrong", look.text, "●")])


def _pair(found: Predictions, target: int, most: int | None) -> tuple[np.ndarray, np.ndarray]:
    picks = spread(len(found.rows), most)
    return found.actual[picks, target], np.nan_to_num(found.predicted[picks, target]).clip(
        -1e29, 1e29
    )


def _row_dots(
    plot: Plot, found: Predictions, grouping: Grouping, *keys: Key, bars: bool = False
) -> Dots:
    """Each row in the colour of its answer, as in every other panel."""
    picks, colours = spread(len(found.rows), _MOST_DOTS), group_colours(grouping)
    high = "high" if bars else f"high {grouping.target}"  # there is no room for both
    bar = [(ERROR_BAR, theme.look.muted, "│")] if bars else []
    plot.legend([("low", colours[0], "●"), (high, colours[-1], "●"), *bar, *keys])
    return plot.row_dots(found.rows[picks], colours, grouping.of(found.actual[picks]))


def draw_against(
    plot: Plot,
    found: Predictions,
    grouping: Grouping,
    target: int,
    name: str,
    ends: Ends | None = None,
) -> None:
    actual, predicted = _pair(found, target, _MOST_DOTS)
    plot.reset(f"actual {name}", "predicted")
    plot.show_range(span := span_of(actual, predicted), span)
    plot.line(theme.look.muted, 1, span, span)
    dots = _row_dots(plot, found, grouping, ("perfect", theme.look.muted, "―"), bars=bool(ends))
    dots.move(actual, predicted)
    if ends:
        low, high = (end[spread(len(found.rows), _MOST_DOTS), target] for end in ends)
        plot.whiskers(theme.look.pale, actual, low, high)


def draw_residuals(
    plot: Plot, found: Predictions, grouping: Grouping, target: int, name: str
) -> None:
    actual, predicted = _pair(found, target, _MOST_DOTS)
    plot.reset(f"predicted {name}", "actual − predicted")
    plot.show_range(span_of(predicted), span_of(actual - predicted, np.zeros(1)))
    plot.marker(theme.look.muted, angle=0)
    _row_dots(plot, found, grouping).move(predicted, actual - predicted)


def draw_histogram(plot: Plot, found: Predictions, target: int, name: str) -> None:
    actual, predicted = _pair(found, target, None)
    bins = int(np.clip(np.sqrt(len(actual)), 5, 40))
    counts, edges = np.histogram(actual - predicted, bins, span_of(actual - predicted, margin=0.01))
    plot.reset(f"actual − predicted {name}", "rows")
    plot.show_range(span_of(edges), (0, counts.max() * 1.08))
    plot.bars(theme.look.muted, x0=edges[:-1], x1=edges[1:], height=counts)
    plot.legend([("residuals", theme.look.muted, "●")])


def draw_map(plot: Plot, found: Predictions, place: Coordinates, names: Sequence[str]) -> None:
    (x, guessed_x), (y, guessed_y) = (
        _pair(found, axis, _MOST_ARROWS) for axis in (place.across, place.up)
    )
    plot.reset(names[place.across], names[place.up], equal=True)
    plot.show_range(span_of(x, guessed_x), span_of(y, guessed_y))
    pairs = np.column_stack([x, guessed_x]).ravel(), np.column_stack([y, guessed_y]).ravel()
    plot.line(theme.look.muted, 1).setData(*pairs, connect="pairs")
    rows, ink = found.rows[spread(len(found.rows), _MOST_ARROWS)], theme.look.text
    plot.row_dots(rows.repeat(2), [ink], hollow=np.tile([False, True], len(rows))).move(*pairs)
    plot.legend([("true", ink, "●"), ("predicted", ink, "○")])
