"""Names at the ends of a plot's lines, moved apart so that each can be read."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from bpviz.gui import theme

End = tuple[str, str, float, float]  # text, colour, x and y


def moved_apart(heights: np.ndarray, gap: float, top: float, bottom: float) -> np.ndarray:
    """Sorted heights, each at least `gap` below the last, and between the bounds if they fit."""
    steps = gap * np.arange(len(heights))
    pushed = np.maximum.accumulate(np.maximum(heights - steps, top))
    return np.minimum(pushed, bottom - steps[-1]) + steps


class EndLabels(pg.GraphicsObject):
    def __init__(self, ends: Sequence[End]) -> None:
        super().__init__()
        self.ends = sorted(ends, key=lambda end: -end[3])

    def boundingRect(self) -> QRectF:
        return self.viewRect() or QRectF()

    def viewRangeChanged(self) -> None:
        self.prepareGeometryChange()

    def paint(self, painter: QPainter, *rest: Any) -> None:
        if not self.ends:
            return
        look, to_screen = theme.look, painter.transform()
        room, line = to_screen.mapRect(self.boundingRect()), look.px(12)
        points = [to_screen.map(QPointF(x, y)) for *_, x, y in self.ends]
        wanted = np.array([point.y() for point in points])
        heights = moved_apart(wanted, line, room.top() + line / 2, room.bottom() - line / 2)
        painter.resetTransform()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(look.font(10.5))
        for (text, colour, *_), point, y in zip(self.ends, points, heights, strict=True):
            width = painter.fontMetrics().horizontalAdvance(text) + 4
            box = QRectF(min(point.x() + line, room.right() - width), y - line / 2, width, line)
            painter.setPen(theme.faded(colour, 0.5))
            painter.drawLine(point, QPointF(box.left(), y))
            painter.fillRect(box, theme.faded(look.card, 0.85))
            painter.setPen(QColor(colour))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, text)
