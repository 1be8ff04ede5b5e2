"""Matrices as coloured cells."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QToolTip, QWidget

from bpviz.gui import theme
from bpviz.gui.widgets.basics import as_image, number, one_line, tip

Align = Qt.AlignmentFlag
_APART = 0.4  # the depth of their grey
_MOST_PIXELS = 240  # on a side; larger matrices are shown at every so many cells


def write(
    painter: QPainter, box: QRectF, text: str, colour: str, align: Align = Align.AlignHCenter
) -> None:
    """One line of plain text, cut to fit."""
    painter.setPen(QColor(colour))
    shown = painter.fontMetrics().elidedText(
        one_line(text), Qt.TextElideMode.ElideRight, int(box.width()) + 1
    )
    painter.drawText(box, align | Align.AlignVCenter | Qt.TextFlag.TextDontClip, shown)


def _nearly_largest(values: np.ndarray) -> float:
    sizes = np.abs(values.ravel()[:: values.size // 4000 | 1].astype(float))
    sizes = np.sort(sizes[np.isfinite(sizes)])
    return float(sizes[int(len(sizes) * 0.99)] or sizes[-1]) if len(sizes) else 0


def scale_of(*layers: np.ndarray) -> float:
    """A round size that nearly all the values of every layer are within. Layers shown together
    share it, so that a faint layer looks faint."""
    top = max(map(_nearly_largest, layers), default=0) or 1
    unit = 10.0 ** math.floor(math.log10(top))
    return next(unit * step for step in (1, 1.5, 2, 3, 5, 7, 10.001) if unit * step >= top)


def signed_image(values: np.ndarray, scale: float) -> QImage:
    down, across = (math.ceil(side / _MOST_PIXELS) for side in values.shape)
    return as_image(theme.look.signed(values[::down, ::across] / scale))


def paint_colour_key(painter: QPainter, box: QRectF, scale: float) -> None:
    look, side = theme.look, box.width() * 0.3
    painter.drawImage(
        box.adjusted(side, box.height() * 0.3, -side, -box.height() * 0.3),
        signed_image(np.linspace(-1, 1, 64)[None], 1),
    )
    write(
        painter,
        QRectF(box.left(), box.top(), side - 4, box.height()),
        number(-scale, 2),
        look.muted,
        Align.AlignRight,
    )
    write(
        painter,
        QRectF(box.right() - side + 4, box.top(), side, box.height()),
        number(scale, 2),
        look.muted,
        Align.AlignLeft,
    )


def _paint_apart_key(painter: QPainter, box: QRectF) -> None:
    look, side = theme.look, box.height() * 0.5
    swatch = QRectF(box.left(), box.top() + side / 2, side, side)
    painter.fillRect(swatch, QColor(*look.inked(np.array(_APART)).tolist()))
    words = "a step's steep weight and bias"
    write(painter, box.adjusted(side + 5, 0, 0, 0), words, look.muted, Align.AlignLeft)


def _paint_numbers(painter: QPainter, box: QRectF, heat: "Heat", scale: float) -> None:
    """In their cells, where there is room. Counts shrink to fit, as half a count would mislead."""
    look, values = theme.look, heat.values
    counts = values.dtype.kind == "i"
    width, height = box.width() / values.shape[1], box.height() / values.shape[0]
    if width < look.px(18 if counts else 40) or height < look.px(12):
        return
    painter.save()
    if counts:
        longest = painter.fontMetrics().horizontalAdvance(str(values.max()))
        largest = np.clip(height / look.px(4), 11, 16)
        painter.setFont(look.font(min(math.floor(11 * (width - 1) / longest), largest)))
    pale = heat.pixels(scale) @ (0.3, 0.59, 0.11) > 130
    for (row, column), value in np.ndenumerate(values):
        text = str(value or "") if counts else number(value, 3 if width > look.px(56) else 2)
        cell = QRectF(box.left() + column * width, box.top() + row * height, width, height)
        write(painter, cell, text, theme.LIGHT.text if pale[row, column] else theme.LIGHT.card)
    painter.restore()


@dataclass(frozen=True, eq=False)
class Heat:
    title: str
    values: np.ndarray
    row_name: Callable[[int], str]
    column_name: Callable[[int], str]
    footer: str = ""  # in place of the colour key
    colours: np.ndarray | None = None  # RGB bytes for each cell, if not those of its sign
    marked: tuple[int | None, int | None] | None = None
    largest: int = 76  # the side of a cell
    apart: np.ndarray | None = None  # a mask of the steps' cells, which are grey and set no scale

    @property
    def scaled(self) -> np.ndarray:
        return self.values if self.apart is None else self.values[~self.apart]

    def pixels(self, scale: float) -> np.ndarray:
        if self.colours is not None:
            return self.colours
        pixels = theme.look.signed(self.values / scale)
        if self.apart is not None:
            pixels[self.apart] = theme.look.inked(np.array(_APART))
        return pixels


class HeatMaps(QWidget):
    """Side by side on one scale, with names and numbers where they fit."""

    picked = Signal(int, int, int)  # map, row, column

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setMouseTracking(True)
        self.maps: Sequence[Heat] = ()
        self.boxes: list[QRectF] = []

    def show_maps(self, maps: Sequence[Heat]) -> None:
        self.maps = maps
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        shares = [heat.values.shape[1] ** 0.4 + 1 for heat in self.maps]
        edges = np.cumsum([0, *shares]) / (sum(shares) or 1) * self.width()
        look, scale = theme.look, scale_of(*(heat.scaled for heat in self.maps))
        with QPainter(self) as painter:
            self.boxes = [
                self._paint_map(painter, heat, QRectF(left, 0, right - left, self.height()), scale)
                for heat, left, right in zip(self.maps, edges, edges[1:], strict=False)
            ]
            if not all(heat.footer for heat in self.maps):
                top, width = max(box.bottom() for box in self.boxes) + 3, look.px(220)
                painter.setFont(look.font(11))
                key = QRectF((self.width() - width) / 2, top, width, look.px(18))
                if any(heat.apart is not None for heat in self.maps):
                    key.translate(look.px(90), 0)
                    _paint_apart_key(painter, key.translated(-look.px(190), 0))
                paint_colour_key(painter, key, scale)

    def _paint_map(self, painter: QPainter, heat: Heat, room: QRectF, scale: float) -> QRectF:
        look, (rows, columns), line = theme.look, heat.values.shape, theme.look.px(18)
        painter.setFont(look.font(11))
        metrics, placement = painter.fontMetrics(), painter.worldTransform()
        tops = [heat.column_name(column) for column in range(columns)] if columns <= 64 else []
        longest = max(map(metrics.horizontalAdvance, tops), default=0)
        upright = longest > min(room.width() * 0.7 / columns, look.px(76))
        head = line + (min(longest + 8, room.height() * 0.22) if upright else line)
        height = min(
            (room.height() - head - line - 4) / rows,
            look.px(44 if len(self.maps) > 1 else heat.largest),
        )
        names = [heat.row_name(row) for row in range(rows)] if height >= look.px(11) else []
        margin = min(
            max(map(metrics.horizontalAdvance, names), default=0) + 10, room.width() * 0.33
        )
        width = min((room.width() - margin - 10) / columns, look.px(heat.largest))
        left = room.left() + (room.width() - width * columns + margin - 10) / 2
        spare = room.height() - head - line - height * rows
        top = head + spare / 2 if len(self.maps) > 1 else head
        box = QRectF(left, top, width * columns, height * rows)
        plain = heat.colours is None and heat.apart is None
        painter.drawImage(
            box, signed_image(heat.values, scale) if plain else as_image(heat.pixels(scale))
        )
        for row, name in enumerate(names):
            write(
                painter,
                QRectF(left - margin, box.top() + row * height, margin - 6, height),
                name,
                look.muted,
                Align.AlignRight,
            )
        for column, name in enumerate(tops if width >= look.px(11) else ()):
            painter.translate(left + column * width, box.top())
            if upright:
                painter.rotate(-90)
                write(
                    painter, QRectF(4, 0, head - line - 6, width), name, look.muted, Align.AlignLeft
                )
            else:
                write(painter, QRectF(0, -line, width, line), name, look.muted)
            painter.setWorldTransform(placement)
        _paint_numbers(painter, box, heat, scale)
        write(
            painter,
            QRectF(room.left(), box.bottom() + 3, room.width(), line),
            heat.footer,
            look.muted,
        )
        painter.setFont(look.font(12, bold=True))
        write(
            painter,
            QRectF(room.left(), box.top() - head, room.width(), line),
            heat.title,
            look.text,
        )
        painter.setPen(QColor(look.line))
        painter.drawRect(box)
        if heat.marked:
            down, across = heat.marked
            top, tall = (0, box.height()) if down is None else (down * height, height)
            start, wide = (0, box.width()) if across is None else (across * width, width)
            painter.setPen(QPen(QColor(look.text), 2))
            painter.drawRect(QRectF(left + start, box.top() + top, wide, tall))
        return box

    def _cell_at(self, point: QPointF) -> tuple[int, int, int] | None:
        for index, (box, heat) in enumerate(zip(self.boxes, self.maps, strict=False)):
            if box.contains(point) and not box.isEmpty():
                (rows, columns), inside = heat.values.shape, point - box.topLeft()
                row = min(int(inside.y() / box.height() * rows), rows - 1)
                return index, row, min(int(inside.x() / box.width() * columns), columns - 1)
        return None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not (cell := self._cell_at(event.position())):
            QToolTip.hideText()
            return
        heat = self.maps[cell[0]]
        text = (
            f"{heat.row_name(cell[1])}, {heat.column_name(cell[2])}: "
            f"{number(heat.values[cell[1:]], 6)}"
        )
        QToolTip.showText(event.globalPosition().toPoint(), tip(text), self)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if cell := self._cell_at(event.position()):
            self.picked.emit(*cell)
