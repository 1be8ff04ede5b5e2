"""A part of the picture that is painted once, and shown in many frames."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPixmap


class Backdrop:
    def __init__(self) -> None:
        self._pixmap = QPixmap()
        self._key: object = None

    def is_stale(self, key: object) -> bool:
        return key != self._key

    def show(
        self, painter: QPainter, size: QSize, key: object, paint: Callable[[QPainter], None]
    ) -> None:
        """Calls `paint` only if the key is new."""
        ratio = painter.deviceTransform().m11()
        if self._pixmap.size() != size * ratio:
            self._pixmap, self._key = QPixmap(size * ratio), None
            self._pixmap.setDevicePixelRatio(ratio)
        if self.is_stale(key):
            self._key = key
            self._pixmap.fill(Qt.GlobalColor.transparent)
            with QPainter(self._pixmap) as own:
                own.setRenderHint(QPainter.RenderHint.Antialiasing)
                paint(own)
        painter.drawPixmap(0, 0, self._pixmap)
