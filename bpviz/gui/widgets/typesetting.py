"""Typesetting the walkthrough's formulas: italic variables, scripts, fractions and roots."""

import functools
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen

from bpviz.gui.theme import Look

_FAMILIES = ["STIX Two Text", "Cambria", "Times New Roman", "Liberation Serif", "DejaVu Serif"]
_TOKEN = re.compile(r"[_^√]\{|[}⟦|⟧«»]|\d[\d.]*e[−+]\d+|[A-Za-z]{2,}|[\d.]+|.\u0302?", re.DOTALL)
_BREAK_BEFORE = {"=", "+", "·", "←", "−"}


@dataclass(frozen=True)
class Box:
    width: float
    ascent: float
    descent: float
    draw: Callable[[QPainter, float, float], None]  # at x and the baseline
    text: str = ""


@functools.cache
def _font(size: int, italic: bool, bold: bool) -> tuple[QFont, QFontMetricsF]:
    font = QFont()
    font.setFamilies(_FAMILIES)
    font.setStyleHint(QFont.StyleHint.Serif)
    font.setPixelSize(max(size, 8))
    font.setItalic(italic)
    font.setBold(bold)
    return font, QFontMetricsF(font)


def _glyphs(text: str, size: float, colour: str, bold: bool) -> Box:
    variable = len(text.rstrip("\u0302")) == 1 and text[0].isalpha() and text not in "ΣΔᵀ"
    font, metrics = _font(round(size * (1.25 if text == "Σ" else 1)), variable, bold)
    pad = size * 0.1 if text == "·" else 0

    def draw(painter: QPainter, x: float, y: float) -> None:
        painter.setFont(font)
        painter.setPen(QColor(colour))
        painter.drawText(QPointF(x + pad, y), text.replace("∣", "|"))

    width = metrics.horizontalAdvance(text.replace("∣", "|")) + 2 * pad
    if variable:
        width += size * 0.04
    return Box(width, size * 0.78, size * 0.24, draw, text)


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


def _parse(tokens: Iterator[str], size: float, look: Look, bold: bool = False) -> list[Box]:
    """Boxes up to the token that closes the present group."""
    boxes: list[Box] = []
    scripts: list[tuple[Box, float, float]] = []
    colour = look.accent if bold else look.text
    for token in tokens:
        if token in ("_{", "^{"):
            script = joined(_parse(tokens, size * 0.7, look, bold))
            if scripts:  # a second script shares the first's place
                boxes = boxes[:-1]
            scripts.append((script, 0, size * 0.26 if token == "_{" else -size * 0.42))
            boxes.append(_stacked(list(scripts), max(box.width for box, _, _ in scripts) + 1))
            continue
        scripts = []
        if token in "}|⟧»":
            break
        if token == "⟦":
            top, bottom = (joined(_parse(tokens, size * 0.92, look, bold)) for _ in range(2))
            boxes.append(_fraction(top, bottom, size, colour))
        elif token == "√{":
            boxes.append(_root(joined(_parse(tokens, size, look, bold)), size, colour))
        elif token == "«":
            boxes.append(_highlighted(joined(_parse(tokens, size, look, bold=True)), look))
        elif power := re.fullmatch(r"([\d.]+)e\+?(−?)0*(\d+)", token):
            markup = f"{power[1]}×10^{{{power[2]}{power[3]}}}"
            boxes.append(joined(_parse(iter(_TOKEN.findall(markup)), size, look, bold)))
        else:
            boxes.append(_glyphs(token, size, colour, bold))
    return boxes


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
    pieces: list[list[Box]] = [[]]
    depth = 0
    for box in _parse(iter(_TOKEN.findall(markup)), size, look):
        if box.text == "(":
            depth += 1
        elif box.text == ")":
            depth -= 1
        within_difference = depth and box.text == "−"
        spaced = pieces[-1] and pieces[-1][-1].text == " "
        if box.text in _BREAK_BEFORE and spaced and not within_difference:
            pieces.append([])
        pieces[-1].append(box)
    widths = [sum(box.width for box in piece) for piece in pieces]
    lines: list[list[Box]] = [[]]
    used = 0.0
    for index, piece in enumerate(pieces):
        needed = widths[index]
        if index > 1 and piece[0].text == "=":
            ends = (i for i in range(index + 1, len(pieces)) if pieces[i][0].text == "=")
            needed = sum(widths[index : next(ends, len(pieces))])
        if lines[-1] and used + needed > width:
            lines.append([Box(size, 0, 0, lambda *_: None)])
            used = size
        lines[-1] += piece
        used += widths[index]
    return [joined(line) for line in lines]
