"""The picture of a network."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D

from bpviz.data.series.describing import window_words
from bpviz.drawing.diagram import Diagram, Stack, make_diagram
from bpviz.drawing.names import short_names
from bpviz.drawing.strokes import emphasis
from bpviz.model import Model
from bpviz.network.activations import ACTIVATIONS
from bpviz.report.figures.plate import GREY, INK, SMALL, WIDTH, Plate, breadth, worded

_CAPACITY = 10
_ROW, _HEAD, _FOOT, _LETTER = 5.2, 9, 9, 1.3  # millimetres, as are the axes
# The window's blue and orange, made to differ in grey as well.
_PENS = {"Positive weight": ("#17508f", "solid"), "Negative weight": ("#e88412", (0, (2.5, 1.2)))}


def network_plate(model: Model) -> Plate:
    network = model.network
    diagram = make_diagram(network.architecture, model.encoder, network.weights, _CAPACITY)
    whose = "first member's " * (len(model.members) > 1)
    caption = f"The {whose}{network.architecture} network. A layer's larger weights are thicker"
    caption += ", and only the strongest units are drawn." if _is_folded(diagram) else "."
    if framing := model.encoder.framing:
        caption += f" A time with no name is of {framing.layout.target}. {window_words(framing)}"
    rows = max(len(stack.shown) + bool(stack.folded) for stack in diagram.stacks)
    height = _HEAD + _FOOT + max(_ROW * rows, 24)
    first, *hidden, last = diagram.stacks
    if framing:
        names = [_moments(stack, framing.layout.target) for stack in (first, last)]
    else:
        names = [_names(first, 18), _names(last, 13)]
    names[1:1] = [[] for _ in hidden]
    draw = partial(_network, diagram, network.weights, names, height)
    return Plate("network", "Network", caption, draw, height)


def _is_folded(diagram: Diagram) -> bool:
    return any(stack.folded for stack in diagram.stacks)


def _network(
    diagram: Diagram, weights: np.ndarray, names: list[list[str]], height: float, axes: Axes
) -> None:
    axes.set_position((0, 0, 1, 1))
    axes.set(xlim=(0, WIDTH), ylim=(height, 0))
    axes.set_axis_off()
    stacks, room = diagram.stacks, height - _HEAD - _FOOT
    left, right = (
        max(_LETTER * max(map(breadth, own), default=0) + 4, 9) for own in (names[0], names[-1])
    )
    xs, ys = np.linspace(left, WIDTH - right, len(stacks)), []
    for stack in stacks:
        count = len(stack.shown) + bool(stack.folded)
        places = (np.arange(count) - (count - 1) / 2) * min(room / count, 2 * _ROW)
        ys.append(places + _HEAD + room / 2)
    for gap, edges in enumerate(diagram.edges(weights)):
        _edges(axes, np.nan_to_num(edges, posinf=0, neginf=0), xs[gap : gap + 2], ys[gap : gap + 2])
    for stack, x, y, own in zip(stacks, xs, ys, names, strict=True):
        _stack(axes, stack, x, y, own, xs[1] - xs[0])
    keys = [Line2D([], [], color=colour, ls=dashes, lw=1.4) for colour, dashes in _PENS.values()]
    axes.legend(keys, list(_PENS), loc="lower center", ncols=2, handlelength=2.8)


def _names(stack: Stack, most: int) -> list[str]:
    labels = short_names(stack.labels)
    return [worded(labels[unit], most) for unit in stack.shown] if labels else []


def _moments(stack: Stack, target: str) -> list[str]:
    """A forecast's names differ in their times, so only the column's part is shortened."""
    parts = (stack.labels[unit].rpartition(", ") for unit in stack.shown)
    return [
        worded(when, 20) if column in ("", target) else f"{worded(column, 8)}, {worded(when, 18)}"
        for column, _, when in parts
    ]


def _edges(axes: Axes, edges: np.ndarray, xs: np.ndarray, ys: list[np.ndarray]) -> None:
    size = np.sqrt(np.abs(edges) / (np.abs(edges).max() or 1))
    bold = emphasis(size)
    for chosen, (colour, dashes) in zip((edges > 0, edges < 0), _PENS.values(), strict=True):
        if not chosen.any():
            continue
        ends = [[(xs[0], ys[0][start]), (xs[1], ys[1][to])] for to, start in np.argwhere(chosen)]
        widths, alphas = 0.3 + 1.4 * size[chosen] * bold[chosen] ** 0.3, 0.45 + 0.55 * bold[chosen]
        lines = LineCollection(ends, colors=colour, linewidths=widths, linestyles=[dashes])
        lines.set_alpha(alphas)
        axes.add_collection(lines, autolim=False)


def _stack(
    axes: Axes, stack: Stack, x: float, ys: np.ndarray, names: list[str], gap: float
) -> None:
    units, shape = ys[: len(stack.shown)], "s" if stack.is_picture else "o"
    axes.plot([x] * len(units), units, shape, ms=7, mfc="white", mec=INK, mew=0.7)
    function = ACTIVATIONS[stack.layer.activation].title if stack.number else ""
    if gap > _LETTER * len(stack.title) + 1:
        axes.text(x, 1.5, f"{stack.title}\n{function}", size=SMALL, ha="center", va="top")
    elif gap > 4:
        short = f"{stack.layer.word or stack.layer.units}\n{function * bool(gap > 9)}"
        axes.text(x, 1.5, short, size=SMALL, ha="center", va="top")
    side, align = (-1, "right") if stack.number == 0 else (1, "left")
    for name, y in zip(names, units, strict=False):
        axes.text(x + 2.2 * side, y, name, size=SMALL, ha=align, va="center_baseline")
    if stack.folded and gap > 4:
        more = f"+{stack.folded:,}" + " more" * bool(gap > 13)
        axes.text(x, ys[-1], more, size=SMALL, color=GREY, ha="center", va="center")
