"""The greys of the error surface, and their key."""

import math

import numpy as np
from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from bpviz.analysis.surface import BANDS
from bpviz.gui import theme
from bpviz.gui.widgets.basics import number


def _greys(extra: float = 0) -> np.ndarray:
    """Even the highest is faint, so that every run's colour shows on it."""
    return theme.look.inked(np.linspace(0, 0.33, BANDS) + extra)


def band_pixels(bands: np.ndarray) -> np.ndarray:
    """RGB bytes, with a contour where two bands meet."""
    contour = np.zeros(bands.shape, bool)
    contour[1:] = bands[1:] != bands[:-1]
    contour[:, 1:] |= bands[:, 1:] != bands[:, :-1]
    return np.vstack([_greys(), _greys(0.09)]).take(bands + BANDS * contour, axis=0)


class ErrorScale(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Colour scale of the error")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.labels: list[str] = []

    def show_levels(self, levels: np.ndarray) -> None:
        # A nearly flat surface needs more figures to tell its levels apart.
        figures = 2 + max(math.floor(-math.log10(levels[BANDS // 3] / levels[0] - 1)), 0)
        self.labels = [
            number(level, figures) for level in levels[:: BANDS // (3 if figures < 5 else 1)]
        ]
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(100, theme.look.px(30))

    def paintEvent(self, event: QPaintEvent) -> None:
        look, width, height = theme.look, self.width() - 1, theme.look.px(12)
        with QPainter(self) as painter:
            painter.setPen(QColor(look.line))
            for band, grey in enumerate(_greys().tolist()):
                painter.setBrush(QColor(*grey))
                painter.drawRect(QRectF(band * width / BANDS, 0, width / BANDS, height))
            painter.setPen(QColor(look.muted))
            painter.setFont(look.font(11))
            for index, text in enumerate(self.labels):
                x = round(index * width / (len(self.labels) - 1))
                painter.drawLine(x, height, x, height + 3)
                size = painter.fontMetrics().horizontalAdvance(text) + 1
                box = QRectF(min(max(x - size / 2, 0), width - size), height + 3, size, look.px(15))
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
