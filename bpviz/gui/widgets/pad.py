"""A square to draw on with the mouse."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from bpviz.gui import theme
from bpviz.gui.widgets.basics import as_image
from bpviz.gui.widgets.heat import write

_SIDE, _PEN = 224, 19


class Pad(QWidget):
    drawn = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Drawing pad")
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setMinimumSize(120, 120)
        self._ink, self._last = QImage(_SIDE, _SIDE, QImage.Format.Format_Grayscale8), QPointF()
        self.clear()

    def clear(self) -> None:
        self._ink.fill(0)
        self.update()

    def grey(self) -> np.ndarray:
        return np.frombuffer(self._ink.constBits(), np.uint8).reshape(_SIDE, _SIDE).copy()

    @property
    def square(self) -> QRectF:
        side = min(self.width(), self.height()) - 2
        return QRectF((self.width() - side) / 2, 1, side, side)

    def paintEvent(self, event: QPaintEvent) -> None:
        grey = self.grey()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(self.square, as_image(theme.look.inked(grey / 255)))
            painter.setPen(QColor(theme.look.muted))
            painter.drawRect(self.square)
            if not grey.any():
                write(painter, self.square, "Draw here", theme.look.muted)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._last = self._on_ink(event) + QPointF(0.01, 0)
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        with QPainter(self._ink) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor("white"), _PEN, c=Qt.PenCapStyle.RoundCap))
            painter.drawLine(self._last, self._on_ink(event))
        self._last = self._on_ink(event)
        self.update()
        self.drawn.emit()

    def _on_ink(self, event: QMouseEvent) -> QPointF:
        return (event.position() - self.square.topLeft()) * (_SIDE / self.square.width())
