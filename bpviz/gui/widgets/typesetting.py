"""Typesetting the walkthrough's formulas: italic variables, scripts, fractions and roots."""

import functools
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen

from bpviz.gui.theme import Look
from bpviz.teaching.walkthrough.markup import Node, parsed, unbreakable

_FAMILIES = ["STIX Two Text", "Cambria", "Times New Roman", "Liberation Serif", "DejaVu Serif"]


@dataclass(frozen=True)
class Box:
    width: float
    ascent: float
    descent: float
    draw: Callable[[QPainter, float, float], None]  # at x and the baseline


@functools.cache
def _font(size: int, italic: bool, bold: bool) -> tuple[QFont, QFontMetricsF]:
    font = QFont()
    font.setFamilies(_FAMILIES)
    font.setStyleHint(QFont.StyleHint.Serif)
    font.setPixelSize(max(size, 8))
    font.setItalic(italic)
    font.setBold(bold)
    return font, QFontMetricsF(font)


def _glyphs(node: Node, size: float, colour: str, bold: bool) -> Box:
    text, variable = node.text.replace("∣", "|"), node.kind == "variable"
    font, metrics = _font(round(size * (1.25 if text == "Σ" else 1)), variable, bold)
    pad = size * 0.1 if text == "·" else 0

    def draw(painter: QPainter, x: float, y: float) -> None:
        painter.setFont(font)
        painter.setPen(QColor(colour))
        painter.drawText(QPointF(x + pad, y), text)

    width = metrics.horizontalAdvance(text) + 2 * pad + size * 0.04 * variable
    return Box(width, size * 0.78, size * 0.24, draw)


def _stacked(parts: list[tuple[Box, float, float]], width: float) -> Box:
    """Boxes at offsets to the right and down."""

    def draw(painter: QPainter, x: float, y: float) -> None:
        for box, right, down in parts:
            box.draw(painter, x + right, y + down)

    ascent = max((box.ascent - down for box, _, down in parts), default=0)
    return Box(width, ascent, max((box.descent + down for box, _, down in parts), default=0), draw)


def joined(boxes: list[Box]) -> Box:
    parts, x = [], 0.0
    for box in boxes:
        parts.append((box, x, 0.0))
        x += box.width
    return _stacked(parts, x)


def _fraction(top: Box, bottom: Box, size: float, colour: str) -> Box:
    width, axis = max(top.width, bottom.width) + size * 0.4, -size * 0.27

    def rule(painter: QPainter, x: float, y: float) -> None:
        painter.setPen(QPen(QColor(colour), 1))
        painter.drawLine(QPointF(x + 2, round(y) + 0.5), QPointF(x + width - 2, round(y) + 0.5))

    above = (top, (width - top.width) / 2, axis - top.descent - 2)
    below = (bottom, (width - bottom.width) / 2, axis + bottom.ascent + 3)
    return _stacked([above, below, (Box(width, 0, 0, rule), 0, axis)], width)


def _root(box: Box, size: float, colour: str) -> Box:
    sign, top = size * 0.6, box.ascent + 2

    def stroke(painter: QPainter, x: float, y: float) -> None:
        corners = [
            (0.05 * sign, -0.3 * size), (0.25 * sign, -0.4 * size), (0.55 * sign, box.descent / 2),
            (sign, -top), (sign + box.width + 3, -top),
        ]  # fmt: skip
        painter.setPen(QPen(QColor(colour), 1))
        painter.drawPolyline([QPointF(x + right, y + down) for right, down in corners])

    return _stacked([(Box(0, top + 1, 0, stroke), 0, 0), (box, sign + 2, 0)], sign + box.width + 4)


def _highlighted(box: Box, look: Look) -> Box:
    def draw(painter: QPainter, x: float, y: float) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(look.tint))
        painter.drawRoundedRect(
            QRectF(x, y - box.ascent - 2, box.width + 10, box.ascent + box.descent + 4), 4, 4
        )
        box.draw(painter, x + 5, y)

    return Box(box.width + 10, box.ascent + 2, box.descent + 2, draw)


def _nodes(nodes: Sequence[Node], size: float, look: Look, bold: bool = False) -> Box:
    return joined([_node(node, size, look, bold) for node in nodes])


def _node(node: Node, size: float, look: Look, bold: bool) -> Box:
    colour = look.accent if bold else look.text
    if node.text:
        parts = filter(None, re.split("(·)", node.text))  # a product's dot needs room
        return joined([_glyphs(node._replace(text=part), size, colour, bold) for part in parts])
    if node.kind == "result":
        return _highlighted(_nodes(node.first, size, look, bold=True), look)
    if node.kind == "root":
        return _root(_nodes(node.first, size, look, bold), size, colour)
    smaller = size * (0.92 if node.kind == "fraction" else 0.7)
    first, second = (_nodes(part, smaller, look, bold) for part in (node.first, node.second))
    if node.kind == "fraction":
        return _fraction(first, second, size, colour)
    scripts = [(first, 0.0, size * 0.26), (second, 0.0, -size * 0.42)]
    return _stacked(scripts, max(first.width, second.width) + 1)


def typeset(markup: str, size: float, look: Look, width: float = 1e9) -> list[Box]:
    """The formula's lines. Equations share one where they fit whole."""
    lines: list[Box] = []
    gap = Box(size * 1.2, 0, 0, lambda *_: None)
    for equation in markup.split(",  "):
        first, *rest = _broken(equation, size, look, width)
        if lines and not rest and lines[-1].width + gap.width + first.width <= width:
            lines[-1] = joined([lines[-1], gap, first])
        else:
            lines += [first, *rest]
    return lines


def _broken(markup: str, size: float, look: Look, width: float) -> list[Box]:
    """One equation's lines. It breaks before a spaced operator, and at `=` by preference."""
    pieces = unbreakable(markup)
    boxes = [_nodes(parsed(piece), size, look) for piece in pieces]
    sides = [at for at, piece in enumerate(pieces) if piece.startswith(" =")]
    ends = dict(pairwise([*sides, len(pieces)]))
    lines: list[list[Box]] = [[]]
    used = 0.0
    for at, box in enumerate(boxes):
        kept = boxes[at : ends[at]] if at > 1 and at in ends else [box]
        if lines[-1] and used + sum(each.width for each in kept) > width:
            lines.append([Box(size, 0, 0, lambda *_: None)])
            used = size
        lines[-1].append(box)
        used += box.width
    return [joined(line) for line in lines]
