"""Pages of the walkthrough, laid out for the screen."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFontMetricsF,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QWidget

from bpviz.gui import theme
from bpviz.gui.theme import Look
from bpviz.gui.widgets.basics import as_image, number
from bpviz.gui.widgets.heat import scale_of, write
from bpviz.gui.widgets.typesetting import Box, typeset
from bpviz.teaching.walkthrough.document import (
    Digits,
    Equation,
    Formula,
    Matrix,
    NumberTable,
    Page,
    Text,
)

Align = Qt.AlignmentFlag
_MOST_NUMBERED = (8, 5)  # a larger matrix is shown as colours


class Sheet:
    """A page's drawing steps at one width, and the places that can be clicked."""

    def __init__(self, page: Page, width: float, look: Look) -> None:
        self.width, self.look, self.height = width, look, 0.0
        self.targets: list[tuple[QRectF, Any]] = []
        self._steps: list[Callable[[QPainter], None]] = []
        self._words(page.title, 16, look.text, bold=True)
        for block in page.blocks:
            self.height += look.px(7)
            if isinstance(block, Text):
                self._words(
                    block.words, 12.5, look.text if block.heading else look.muted, block.heading
                )
            elif isinstance(block, Formula):
                self._formula(block)
            elif isinstance(block, NumberTable):
                self._table(block)
            else:
                self._equation(block)

    def paint(self, painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for step in self._steps:
            step(painter)

    def _place(self, box: Box, x: float, baseline: float) -> None:
        self._steps.append(lambda painter: box.draw(painter, x, baseline))

    def _shade(self, area: QRectF, colour: str, index: int | None = None) -> None:
        def draw(painter: QPainter) -> None:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colour))
            painter.drawRoundedRect(area, 5, 5)

        self._steps.insert(len(self._steps) if index is None else index, draw)

    def _words(self, text: str, size: float, colour: str, bold: bool = False) -> None:
        font, flags = self.look.font(size, bold), Qt.TextFlag.TextWordWrap
        area = QFontMetricsF(font).boundingRect(
            QRectF(0, self.height, self.width, 1e4), flags, text
        )
        area.setWidth(self.width)
        self.height += area.height()

        def draw(painter: QPainter) -> None:
            painter.setFont(font)
            painter.setPen(QColor(colour))
            painter.drawText(area, flags, text)

        self._steps.append(draw)

    def _formula(self, formula: Formula) -> None:
        look, top, first = self.look, self.height, len(self._steps)
        pad = look.px(8) if formula.general else 0
        self.height += pad
        for line in typeset(
            formula.markup, look.px(19 if formula.general else 16), look, self.width - 2 * pad
        ):
            indent = max((self.width - line.width) / 2, 0) if formula.general else 0
            self._place(line, indent, self.height + line.ascent + 2)
            self.height += line.ascent + line.descent + look.px(5)
        self.height += pad
        if formula.general:
            self._shade(QRectF(0, top, self.width, self.height - top), look.field, first)

    def _table(self, table: NumberTable) -> None:
        look, font, line = self.look, self.look.font(12), self.look.px(20)
        metrics = QFontMetricsF(font)
        headers = [typeset(name, look.px(14), look)[0] for name in table.header]
        widths = [
            min(max(head.width, *map(metrics.horizontalAdvance, cells)), self.width / 1.6)
            + look.px(14)
            for head, *cells in zip(headers, *table.rows, strict=True)
        ]
        rest = sum(widths[1:])
        widths[0] = max(min(widths[0], self.width - rest), look.px(40))
        edges = np.cumsum([0, *widths]) * min(self.width / sum(widths), 1.25)
        for index, head in enumerate(headers):
            self._place(
                head, edges[index + 1] - head.width - 6 if index else 6, self.height + line * 0.7
            )
        self._shade(QRectF(0, self.height + line, edges[-1], 1), look.line)
        self.height += line + 3

        def draw(painter: QPainter, top: float, cells: Sequence[str]) -> None:
            painter.setFont(font)
            for index, text in enumerate(cells):
                left = edges[index] if index else edges[index] + 6
                area = QRectF(left, top, edges[index + 1] - edges[index] - 6, line)
                write(
                    painter, area, text, look.text, Align.AlignRight if index else Align.AlignLeft
                )

        for cells, subject in zip(
            table.rows, table.subjects or [None] * len(table.rows), strict=True
        ):
            area = QRectF(0, self.height, edges[-1], line)
            if subject:
                self.targets.append((area, subject))
            if subject and subject == table.marked:
                self._shade(area, look.tint)
            self._steps.append(partial(draw, top=self.height, cells=cells))
            self.height += line

    def _equation(self, equation: Equation) -> None:
        look = self.look
        boxes = [
            self._matrix(p, equation.digits)
            if isinstance(p, Matrix)
            else typeset(p, look.px(17), look)[0]
            for p in equation.parts
        ]
        lines: list[list[Box]] = [[]]
        for box in boxes:
            if lines[-1] and sum(each.width + 8 for each in lines[-1]) + box.width > self.width:
                lines.append([])
            lines[-1].append(box)
        for line in lines:
            x, ascent = (
                max((self.width - sum(box.width + 8 for box in line)) / 2, 0),
                max(box.ascent for box in line),
            )
            for box in line:
                self._place(box, x, self.height + ascent)
                x += box.width + 8
            self.height += ascent + max(box.descent for box in line) + 4

    def _matrix(self, matrix: Matrix, digits: Digits) -> Box:
        look, values, (rows, columns) = self.look, matrix.values, matrix.values.shape
        numbered = (
            not matrix.as_picture and rows <= _MOST_NUMBERED[0] and columns <= _MOST_NUMBERED[1]
        )
        if numbered:
            measure = QFontMetricsF(look.font(11.5)).horizontalAdvance
            longest = max(measure(digits(value)) for value in values.flat)
            width = columns * max(longest + look.px(10), look.px(44))
            numbered = width <= self.width
        if numbered:
            height = rows * look.px(28 if rows <= 4 else 20)
        elif matrix.as_picture:
            width, height = look.px(84), look.px(84) * min(rows / columns, 2)
        else:
            width, height = (
                look.px(min(24 * math.sqrt(side) - 6, 160)) for side in (columns, rows)
            )
        name, line = typeset(matrix.name, look.px(15), look)[0], look.px(22)
        shown, scale = (
            values[:: rows // 200 + 1, :: columns // 200 + 1],
            scale_of(values, *matrix.peers),
        )
        image = as_image(look.signed((shown / scale).clip(-1, 1) * (0.4 if numbered else 1)))
        caption = f"{rows}×{columns}" if numbered else f"{rows}×{columns}, ±{number(scale, 2)}"
        whole = max(width, name.width, QFontMetricsF(look.font(11.5)).horizontalAdvance(caption))

        def draw(painter: QPainter, x: float, y: float) -> None:
            area = QRectF(x + (whole - width) / 2, y - 5 - height / 2, width, height)
            painter.drawImage(area, image)
            painter.setPen(QColor(look.line))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(area)
            name.draw(painter, x + (whole - name.width) / 2, area.top() - 7)
            painter.setFont(look.font(11.5))
            write(
                painter,
                QRectF(x - 4, area.bottom(), whole + 8, line * 0.8),
                caption,
                look.muted,
            )
            for (row, column), value in np.ndenumerate(values) if numbered else ():
                cell = QRectF(
                    area.left() + column * width / columns,
                    area.top() + row * height / rows,
                    width / columns,
                    height / rows,
                )
                write(painter, cell, digits(value), look.text)

        return Box(whole, height / 2 + line + 7, height / 2 + line - 7, draw)


class Paper(QWidget):
    picked = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Working")
        self.page = Page("", ())
        self.sheet = Sheet(self.page, 100, theme.look)

    def show_page(self, page: Page) -> None:
        self.page = page
        self.sheet = Sheet(page, max(self.width() - 8, 100), theme.look)
        self.setMinimumHeight(int(self.sheet.height) + 8)
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self.show_page(self.page)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.sheet.paint(painter)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for area, subject in self.sheet.targets:
            if area.contains(event.position()):
                self.picked.emit([subject])  # in a list, since Qt would make a plain tuple of it
