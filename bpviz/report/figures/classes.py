"""A classifier's confusion and its ROC curves."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from bpviz.analysis.scores import Predictions, Roc, confusion, roc, spread
from bpviz.data.rarity import rare_class
from bpviz.drawing.names import short_names
from bpviz.report.figures.plate import INK, SMALL, Plate, breadth, worded
from bpviz.report.results import TITLES, Results, rows_of
from bpviz.report.sheet import figure_text

_MOST_DRAWN, _MOST_NAMED, _DIGITS_ACROSS = 100, 26, 44  # classes; digits that fit on a line
_MOST_CORNERS = 1000
_LINES = (
    (INK, "solid"), ("#14a085", (0, (5, 1.5))), ("#9a55cf", (0, (1, 1))),
    ("#b8860b", (0, (5, 1.5, 1, 1.5))), ("#b0206e", (0, (2.5, 2.5))),
    ("#7b5a3c", (0, (7, 1.2, 1, 1.2, 1, 1.2))),
)  # fmt: skip


def class_plates(results: Results) -> list[Plate]:
    if len(results.classes) > _MOST_DRAWN:
        return []
    split, names = results.fairest, short_names(results.classes)
    found, rows = results.found[split], rows_of(split)
    title = f"{TITLES[split]} rows (n = {len(found.rows):,})"
    caption = f"Confusion of the {rows}. The shade is the share of the actual class."
    plates = [Plate("confusion", "Scores", caption, partial(_confusion, found, names, title), 85)]
    wanted = [rare_class(results.dataset)] if len(names) == 2 else range(len(names))
    if curves := [(names[at], curve) for at in wanted if (curve := roc(found, at))]:
        whose = f"'{curves[0][0]}'" if len(names) == 2 else "each class against the rest"
        caption = f"ROC of {whose}, for the {rows}."
        caption += " The three worst are named." * (len(curves) > len(_LINES))
        plates.append(Plate("roc", "Scores", caption, partial(_roc, curves, title), 85))
    return plates


def _confusion(found: Predictions, names: tuple[str, ...], title: str, axes: Axes) -> None:
    counts = confusion(found, size := len(names))
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    places = np.arange(size)
    shaded = np.ma.masked_equal(100 * shares, 0)
    mesh = axes.pcolormesh(places, places, shaded, cmap="BuGn", vmin=-12, vmax=100)
    if size * (len(str(counts.max())) + 1) <= _DIGITS_ACROSS:
        for (row, column), count in np.ndenumerate(counts):
            ink = "white" if shares[row, column] > 0.6 else INK
            if count or size <= 6:
                look = {"color": ink, "size": 9 if size <= 6 else SMALL}
                axes.text(column, row, str(count), look, ha="center", va="center_baseline")
    else:
        scale = axes.inset_axes((1.03, 0, 0.035, 1))
        bar = axes.figure.colorbar(mesh, cax=scale, label="Share of the actual class (%)")
        assert bar.solids
        bar.solids.set(rasterized=False, edgecolor="face")
        scale.set_ylim(0, 100)
    named = places[:: -(-size // _MOST_NAMED)]
    labels = [worded(names[at], 18) for at in named]
    longest = max(map(breadth, labels))
    if len(labels) * (longest + 1) <= _DIGITS_ACROSS:
        axes.set_xticks(named, labels)
    elif size <= 12:
        axes.set_xticks(named, labels, rotation=45, ha="right", rotation_mode="anchor")
    else:
        axes.set_xticks(named, labels, rotation=90)
    axes.set_yticks(named, labels)
    axes.set(xlabel="Predicted class", ylabel="Actual class", title=title)
    axes.set(xlim=(-0.5, size - 0.5), ylim=(size - 0.5, -0.5), box_aspect=1)
    axes.tick_params(length=0)


def _roc(curves: list[tuple[str, Roc]], title: str, axes: Axes) -> None:
    """Of many classes, the worst few are named."""
    handles: list = []
    named, others = curves, []
    if len(curves) > len(_LINES):
        ranked = sorted(curves, key=lambda pair: pair[1].area)
        named, others = ranked[:3], [curve for _, curve in ranked[3:]]
    for (name, curve), (colour, dashes) in zip(named, _LINES, strict=False):
        label = f"{worded(name, 22)} (AUC {figure_text(curve.area, 3)})"
        handles += axes.plot(*_corners(curve).T, color=colour, ls=dashes, lw=1.2, label=label)
    if others:
        label = f"{len(others)} others (AUC ≥ {figure_text(others[0].area, 3)})"
        crowd = LineCollection(list(map(_corners, others)), color="#b8b8b8", lw=0.5, zorder=1)
        crowd.set_label(label)
        handles.append(axes.add_collection(crowd))
    handles += axes.plot([0, 1], [0, 1], color=INK, lw=0.4, label="Chance", zorder=1)
    labels = [handle.get_label() for handle in handles]
    axes.legend(handles, labels, loc="lower right", handlelength=3, frameon=True, edgecolor="none")
    axes.set(xlabel="False positive rate", ylabel="True positive rate", title=title)
    axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), box_aspect=1)


def _corners(curve: Roc) -> np.ndarray:
    points = np.column_stack([curve.false_positive, curve.true_positive])
    return np.vstack([points[spread(len(points), _MOST_CORNERS)], points[-1:]])
