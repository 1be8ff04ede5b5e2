"""The network in black and white, with its weights on the arrows where there is room."""

import math
from itertools import pairwise

import numpy as np

from bpviz.drawing.diagram import Stack, make_diagram
from bpviz.drawing.names import cut, short_names
from bpviz.report.latex import printable
from bpviz.teaching.walkthrough.document import Digits
from bpviz.teaching.walkthrough.walk import Walk
from bpviz.teaching.worksheets.blocks import Drawing, Label, Line, Point

_CAPACITY = 9
_WIDEST, _WIDEST_GAP, _HEAD, _NAMES = 480, 140, 24, 92  # points
_MOST_LABELLED = 3  # neurons in a layer
_ASIDE, _LETTERS = 6, 20


def network_drawing(walk: Walk, named: bool) -> Drawing:
    """A `named` one has the user's columns at its sides."""
    diagram = make_diagram(walk.architecture, walk.encoder, walk.weights, _CAPACITY)
    stacks, side = diagram.stacks, _NAMES if named else 36
    rows = [len(stack.shown) + bool(stack.folded) for stack in stacks]
    gap = min((_WIDEST - 2 * side) / (len(stacks) - 1), _WIDEST_GAP)
    labelled = (
        max(rows) <= _MOST_LABELLED
        and gap >= 40 * max(rows)
        and not walk.architecture.convolutional
    )
    pitch = (54 if max(rows) < 3 else 58) if labelled else max(min(130 / max(rows), 36), 24)
    radius = round(min(13 if labelled else pitch * 0.43, gap * 0.4), 1)
    top = _HEAD + radius + (24 if labelled and walk.architecture.bias else 6)
    places = [
        [(side + at * gap, top + (row + (max(rows) - count) / 2) * pitch) for row in range(count)]
        for at, count in enumerate(rows)
    ]
    circles, lines, labels = [], [], []
    for stack, points in zip(stacks, places, strict=True):
        circles += points[: len(stack.shown)]
        labels += _titles(stack, points[0][0]) if gap > 40 else []
        labels += _symbols(stack, points, radius, walk.is_perceptron)
        labels += _names(stack, points, radius) if named else []
    biases = diagram.biases(walk.weights)
    for at, edges in enumerate(diagram.edges(walk.weights)):
        starts, ends = places[at : at + 2]
        lines += [
            Line(*_between_rims(starts[source], ends[to], radius), arrow=labelled)
            for (to, source), weight in np.ndenumerate(edges)
            if stacks[at + 1].number or weight  # pooling joins each map to its own alone
        ]
        labels += _weights(edges, starts, ends) if labelled else []
        if labelled and (own := biases[at + 1]) is not None:
            for (x, y), bias in zip(ends, own, strict=True):
                lines.append(Line((x, y - radius - 10), (x, y - radius)))
                labels.append(Label((x, y - radius - 16), _short(bias)))
    width, height = 2 * side + gap * (len(stacks) - 1), top + (max(rows) - 1) * pitch + radius + 2
    return Drawing(width, height, radius, circles, lines, labels)


def _short(weight: float) -> str:
    """The statement has it in full."""
    return Digits(3)(round(float(weight), 2))


def _weights(edges: np.ndarray, starts: list[Point], ends: list[Point]) -> list[Label]:
    """Beside a level arrow where there is room, lest the arrow pass for a minus sign."""
    share, labels = _clearest(starts, ends), []
    for (to, source), weight in np.ndenumerate(edges):
        x, y = _along(starts[source], ends[to], share)
        outwards = -1 if to == 0 else int(to == len(ends) - 1)
        aside = _ASIDE * outwards if starts[source][1] == ends[to][1] else 0
        labels.append(Label((x, y + aside), _short(weight), backed=not aside))
    return labels


def _along(start: Point, end: Point, share: float) -> Point:
    return start[0] + share * (end[0] - start[0]), start[1] + share * (end[1] - start[1])


def _between_rims(start: Point, end: Point, radius: float) -> tuple[Point, Point]:
    share = radius / math.dist(start, end)
    return _along(start, end, share), _along(start, end, 1 - share)


def _clearest(starts: list[Point], ends: list[Point]) -> float:
    """How far along the arrows their labels lie furthest apart."""

    def least_distance(share: float) -> float:
        ys = sorted(_along(start, end, share)[1] for start in starts for end in ends)
        return round(min((b - a for a, b in pairwise(ys)), default=0), 3)

    return max((0.5, 0.33, 0.25), key=least_distance)


def _titles(stack: Stack, x: float) -> list[Label]:
    if not stack.number:
        words = ["Inputs" if stack.number == 0 else "", stack.title if stack.is_picture else ""]
    else:
        words = [f"Layer {stack.number}", stack.layer.function.title]
        if stack.is_picture:
            words[1] = stack.title
    return [Label((x, 6 + 10 * at), line, False, size=8.5) for at, line in enumerate(words) if line]


def _symbols(stack: Stack, points: list[Point], radius: float, is_perceptron: bool) -> list[Label]:
    more = [Label(points[-1], f"{stack.folded:,} more", False, size=8)] * bool(stack.folded)
    if stack.is_picture or radius < 10:
        return more
    if is_perceptron and stack.number:
        return [Label(points[0], "y", size=radius * 0.8)]
    letter = f"a^{{({stack.number})}}" if stack.number else "x"
    size = radius * (0.8 if stack.layer.units < 100 else 0.65)
    pairs = zip(points, stack.shown, strict=False)
    return [Label(at, f"{letter}_{{{unit + 1}}}", size=size) for at, unit in pairs] + more


def _names(stack: Stack, points: list[Point], radius: float) -> list[Label]:
    names, shift = short_names(stack.labels), (radius + 4) * (1 if stack.number else -1)
    return [
        Label((x + shift, y), cut(printable(names[unit]), _LETTERS), False, float(shift < 0), 8.5)
        for (x, y), unit in zip(points, stack.shown if names else (), strict=False)
    ]
