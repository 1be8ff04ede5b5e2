"""The picture of a network."""

import numpy as np

from bpviz.drawing.diagram import Stack, make_diagram
from bpviz.drawing.palette import NEGATIVE, POSITIVE
from bpviz.model import Model
from bpviz.report.markup import Markup, figure, tag, text

_WIDTH, _MARGIN, _ROW, _RADIUS, _CAPACITY = 900, 190, 28, 9, 14


def network_figure(model: Model) -> Markup:
    diagram = make_diagram(
        model.network.architecture, model.encoder, model.network.weights, _CAPACITY
    )
    stacks = diagram.stacks
    height = _ROW * max(len(stack.shown) + 1 for stack in stacks) + 50
    xs = np.linspace(_MARGIN, _WIDTH - _MARGIN, len(stacks))
    ys = [(np.arange(n := len(s.shown)) - (n - 1) / 2) * _ROW + height / 2 + 10 for s in stacks]
    shapes = []
    with np.errstate(all="ignore"):
        gaps = [
            np.nan_to_num(edges, posinf=0, neginf=0)
            for edges in diagram.edges(model.network.weights)
        ]
    for gap, edges in enumerate(gaps):
        for (to, source), share in np.ndenumerate(
            (edges / (np.quantile(np.abs(edges), 0.95) or np.abs(edges).max() or 1)).clip(-1, 1)
        ):
            ends = {"x1": xs[gap], "y1": ys[gap][source], "x2": xs[gap + 1], "y2": ys[gap + 1][to]}
            colour, size = POSITIVE if share > 0 else NEGATIVE, abs(share)
            if size:
                pen = {
                    "stroke": colour,
                    "stroke_width": 0.4 + 3 * size,
                    "opacity": 0.2 + 0.7 * size,
                }
                shapes.append(tag("line", **ends, **pen))
    for stack, x, y in zip(stacks, xs, ys, strict=True):
        shapes += _stack(stack, x, y)
    caption = "Blue weights are positive and orange ones negative; thicker ones are stronger."
    return figure(caption, _WIDTH, height, *shapes)


def _stack(stack: Stack, x: float, ys: np.ndarray) -> list[Markup]:
    shapes = [text(stack.title, x, 16, font_weight=600)]
    side, anchor = (-1, "end") if stack.number == 0 else (1, "start")
    for unit, y in zip(stack.shown, ys, strict=True):
        box = {"x": x - _RADIUS, "y": y - _RADIUS, "width": 2 * _RADIUS, "height": 2 * _RADIUS}
        shapes.append(tag("rect", **box, rx=2 if stack.is_picture else _RADIUS, class_="unit"))
        if stack.labels:
            shapes.append(text(stack.labels[unit], x + side * 2 * _RADIUS, y + 4, anchor))
    if stack.folded:
        shapes.append(text(f"+{stack.folded:,} more", x, ys[-1] + _ROW))
    return shapes
