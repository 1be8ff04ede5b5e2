"""Pictures as a sheet of tiles."""

import math
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from bpviz.gui import theme
from bpviz.gui.widgets.basics import as_image
from bpviz.gui.widgets.heat import write

_GAP = 0.14  # of the width of a tile with its gap


class Tiles(QWidget):
    """Pictures of one size in a grid that fills the widget, with or without captions."""

    picked = Signal(int)

    def __init__(self, name: str, largest: int = 110) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._largest, self._sheet, self._count = largest, QImage(), 0
        self._captions: Sequence[str] = ()
        self.marked: int | None = None
        self._empty = ""
        self.boxes: list[QRectF] = []

    def show_tiles(
        self,
        pixels: np.ndarray,
        captions: Sequence[str] = (),
        marked: int | None = None,
        empty: str = "",
    ) -> None:
        """RGB bytes as (tiles, height, width, 3)."""
        self._count, self._captions, self.marked, self._empty = (
            len(pixels),
            captions,
            marked,
            empty,
        )
        self._sheet = as_image(pixels.reshape(-1, *pixels.shape[2:])) if len(pixels) else QImage()
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        look, count = theme.look, self._count
        with QPainter(self) as painter:
            self.boxes = []
            if not count:
                write(painter, QRectF(self.rect()), self._empty, look.muted)
                return
            painter.setFont(look.font(11))
            tall, wide, caption = (
                self._sheet.height() / count,
                self._sheet.width(),
                look.px(16) if self._captions else 0,
            )

            def fit(across: int) -> float:
                """The width of a tile with its gap, which grows with it."""
                down = (self.height() / math.ceil(count / across) - caption) * wide / tall
                return min(self.width() / across, down, look.px(self._largest) / (1 - _GAP))

            across = max(range(count, 0, -1), key=fit)
            gap = max(fit(across) * _GAP, 4)
            side = max(fit(across) - gap, 2)
            left = (self.width() - across * (side + gap) + gap) / 2
            for index in range(count):
                row, column = divmod(index, across)
                box = QRectF(
                    left + column * (side + gap),
                    2 + row * ((side + gap) * tall / wide + caption),
                    side,
                    side * tall / wide,
                )
                painter.drawImage(box, self._sheet, QRectF(0, index * tall, wide, tall))
                painter.setPen(
                    QPen(QColor(look.text), 2) if index == self.marked else QPen(QColor(look.line))
                )
                painter.drawRect(box)
                if caption:
                    write(
                        painter,
                        QRectF(box.left() - 2, box.bottom(), side + 4, caption),
                        self._captions[index],
                        look.muted,
                    )
                self.boxes.append(box)

    def tile_at(self, point: QPointF) -> int | None:
        boxes = self.boxes[: self._count]  # fewer tiles may have come since they were painted
        return next((index for index, box in enumerate(boxes) if box.contains(point)), None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (index := self.tile_at(event.position())) is not None:
            self.picked.emit(index)
