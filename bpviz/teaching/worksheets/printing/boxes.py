"""Words, formulas and drawings as boxes of ink. Sizes are in points, and y runs down."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

import numpy as np

from bpviz.report.latex import printable
from bpviz.teaching.walkthrough.markup import HAT, Node, on_one_line, parsed, unbreakable
from bpviz.teaching.worksheets.blocks import Drawing, Line, Point
from bpviz.teaching.worksheets.printing.fonts import BOLD, ITALIC, ROMAN, font, has, outlines

_SCRIPT, _LEAST = 0.7, 5.5


class Run(NamedTuple):
    text: str
    font: str
    size: float


class Stroke(NamedTuple):
    points: tuple[Point, ...]
    width: float = 0.5


class Fill(NamedTuple):
    outlines: tuple[tuple[Point, ...], ...]
    grey: float = 0


class Ring(NamedTuple):
    radius: float


class Box(NamedTuple):
    """Its origin is the left end of its baseline."""

    width: float = 0
    ascent: float = 0
    descent: float = 0
    marks: Sequence[tuple[float, float, "Ink | Box"]] = ()

    @property
    def height(self) -> float:
        return self.ascent + self.descent


Ink = Run | Stroke | Fill | Ring


def ink_of(box: Box, x: float = 0, y: float = 0) -> Iterator[tuple[float, float, Ink]]:
    for right, down, mark in box.marks:
        if isinstance(mark, Box):
            yield from ink_of(mark, x + right, y + down)
        else:
            yield x + right, y + down, mark


def placed(parts: Sequence[tuple[float, float, Box]], width: float) -> Box:
    ascent = max([box.ascent - down for _, down, box in parts], default=0)
    return Box(width, ascent, max([box.descent + down for _, down, box in parts], default=0), parts)


def joined(boxes: Iterable[Box]) -> Box:
    parts, x = [], 0.0
    for box in boxes:
        parts.append((x, 0.0, box))
        x += box.width
    return parts[0][2] if len(parts) == 1 else placed(parts, x)


def rule(width: float, thickness: float = 0.5) -> Box:
    return Box(width, 0, 0, [(0, 0, Stroke(((0, 0), (width, 0)), thickness))])


def rectangle(left: float, top: float, right: float, bottom: float, grey: float) -> Fill:
    return Fill((((left, top), (right, top), (right, bottom), (left, bottom)),), grey)


@lru_cache(4096)
def letters(text: str, size: float, face: str = ROMAN) -> Box:
    boxes = []
    for known, group in groupby(text, lambda letter: has(face, letter)):
        part, ink = "".join(group), None
        if not known and (shapes := outlines(part, size * 0.92)):
            ink = Fill(tuple(tuple(map(tuple, shape.tolist())) for shape in shapes))
            width = np.concatenate(shapes)[:, 0].max() + size * 0.08
        else:
            width = font(face).stringWidth(part, size)
        boxes.append(Box(width, size * 0.72, size * 0.23, [(0, 0, ink or Run(part, face, size))]))
    return joined(boxes)


@lru_cache(4096)
def formula(markup: str, size: float) -> Box:
    return _nodes(parsed(markup), size)


def _nodes(nodes: tuple[Node, ...], size: float, face: str = ROMAN) -> Box:
    return joined([_node(node, size, face) for node in nodes])


@lru_cache(4096)
def _node(node: Node, size: float, face: str) -> Box:
    if node.kind == "signs":
        return letters(_spaced(node.text), size, face)
    if node.kind == "word":
        return letters(node.text, size, face)
    if node.kind == "variable":
        letter = letters(node.text[0], size, ITALIC)
        hat = [(letter.width / 2 - size * 0.1, 0, letters("ˆ", size))] * (HAT in node.text)
        return placed([(0, 0, letter), *hat], letter.width + size * 0.03)
    if node.kind == "result":
        return _nodes(node.first, size, BOLD)
    if node.kind == "root":
        return _root(_nodes(node.first, size, face), size)
    smaller = max(size * _SCRIPT, _LEAST) if node.kind == "scripts" else size * 0.95
    first, second = (_nodes(part, smaller, face) for part in (node.first, node.second))
    width = max(first.width, second.width)
    if node.kind == "scripts":
        return placed([(0, size * 0.27, first), (0.3, -size * 0.44, second)], width + size * 0.08)
    width, axis = width + size * 0.4, -size * 0.26
    top = ((width - first.width) / 2, axis - first.descent - 1.2, first)
    bottom = ((width - second.width) / 2, axis + second.ascent + 1.6, second)
    return placed([top, (size * 0.1, axis, rule(width - size * 0.2)), bottom], width)


def _spaced(signs: str) -> str:
    """A product's dot needs room, to be told from a decimal point."""
    return re.sub(" ?· ?", " · ", signs).replace(",  ", ",      ").replace("∣", "|")


def _root(box: Box, size: float) -> Box:
    sign, top = size * 0.6, -box.ascent - 1
    tick = ((0, -0.3 * size), (0.2 * sign, -0.38 * size), (0.5 * sign, box.descent / 2))
    stroke = Stroke((*tick, (sign, top), (sign + box.width + 2, top)))
    return Box(sign + box.width + 2, 1 - top, box.descent, [(0, 0, stroke), (sign + 1, 0, box)])


def formula_lines(markup: str, size: float, width: float) -> list[Box]:
    if (whole := formula(markup, size)).width <= width:
        return [whole]
    equations = [formula(each, size) for each in re.split("(?<=,)  ", markup)]
    if all(each.width <= width for each in equations):
        return filled(equations, width, gap=1.5 * size)
    return filled([formula(part, size) for part in unbreakable(markup)], width, indent=2 * size)


def filled(boxes: Iterable[Box], width: float, indent: float = 0, gap: float = 0) -> list[Box]:
    """As many in each line as fit."""
    lines: list[list[Box]] = [[]]
    used = 0.0
    for box in boxes:
        if lines[-1] and used + box.width > width:
            lines.append([Box(indent)])
            used = indent
        lines[-1] += [box, Box(gap)]
        used += box.width + gap
    return [joined(line) for line in lines]


@lru_cache(1024)
def paragraph(
    parts: tuple[tuple[str, bool], ...], size: float, width: float, face: str = ROMAN
) -> list[Box]:
    """From plain words and markup. Words that share a line are one run, as a search needs."""
    words: list[list[str | Box]] = [[]]
    for part, is_markup in parts:
        if is_markup:
            words[-1].append(formula(on_one_line(part), size))
            continue
        first, *rest = part.split(" ")
        words[-1].append(printable(first))
        words += [[printable(word)] for word in rest]

    def set_out(items: list[str | Box]) -> Box:
        boxes: list[Box] = []
        for is_box, group in groupby(items, lambda item: isinstance(item, Box)):
            alike: list = list(group)
            boxes += alike if is_box else [letters("".join(alike), size, face)]
        return joined(boxes)

    lines: list[list[str | Box]] = [[]]
    used, space = 0.0, letters(" ", size, face).width
    for word in words:
        needed = set_out(word).width
        if lines[-1] and used + needed > width:
            lines.append([])
            used = 0
        lines[-1] += [" ", *word] if lines[-1] else word
        used += needed + space
    return [set_out(line) for line in lines]


def picture(drawing: Drawing) -> Box:
    """It hangs below its baseline."""
    marks: list[tuple[float, float, Ink | Box]] = []
    for line in drawing.lines:
        marks += _line(line)
    marks += [(x, y, Ring(drawing.radius)) for x, y in drawing.circles]
    for label in drawing.labels:
        box = (formula if label.is_markup else letters)(label.words, label.size)
        x, y = label.at[0] - box.width * label.anchor, label.at[1] + label.size * 0.3
        if label.backed:
            marks.append((x, y, rectangle(-3.5, -box.ascent - 1, box.width + 3, 2, grey=1)))
        marks.append((x, y, box))
    return Box(drawing.width, 0, drawing.height, marks)


@lru_cache(1024)
def _line(line: Line) -> list[tuple[float, float, Ink]]:
    (x, y), length = line.end, math.dist(line.start, line.end)
    dx, dy = (line.start[0] - x) / length, (line.start[1] - y) / length
    if not line.arrow:
        return [(0, 0, Stroke((line.start, line.end), 0.3))]
    barbs = ((x + 5 * dx + side * dy, y + 5 * dy - side * dx) for side in (1.6, -1.6))
    shaft = Stroke((line.start, (x + 4 * dx, y + 4 * dy)))
    return [(0, 0, shaft), (0, 0, Fill(((line.end, *barbs),)))]
