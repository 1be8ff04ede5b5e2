"""A plot's line of coloured keys. While the pointer is over the plot, it gives the read-out."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from bpviz.gui import theme
from bpviz.gui.widgets.basics import one_line

Key = tuple[str, str, str]  # text, colour, and one of ● ○ ― │ ■
_FONT, _MARK, _SPACE = 11.5, 12, 8


class Legend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.entries: Sequence[Key] = ()
        self.readout = ""
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)

    @property
    def _shown(self) -> Sequence[Key]:
        return [(self.readout, "", "")] if self.readout else self.entries

    def sizeHint(self) -> QSize:
        """The width at which nothing is left out."""
        look = theme.look
        measure = QFontMetricsF(look.font(_FONT)).horizontalAdvance
        widths = (
            measure(one_line(text)) + look.px(_SPACE) + (look.px(_MARK) + 5 if mark else 2)
            for text, _, mark in self._shown
        )
        return QSize(math.ceil(sum(widths)), look.px(18))

    def paintEvent(self, event: QPaintEvent) -> None:
        look, middle, entries = theme.look, self.height() / 2, self._shown
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.faded(look.card, 0.85))  # it may lie over curves
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(look.font(_FONT))
            metrics, x, key = painter.fontMetrics(), 4.0, look.px(_MARK)
            for index, (text, colour, mark) in enumerate(entries):
                room = self.width() - x - (key + 4 if mark else 0)
                needed = min(metrics.horizontalAdvance(text), look.px(60))
                if index < len(entries) - 1:
                    needed += look.px(24)  # for the count of those left out
                if index and room < needed:
                    text, mark = f"+{len(entries) - index}", ""
                if mark:
                    painter.setPen(QPen(QColor(colour), 2 if mark == "―" else 1.2))
                    painter.setBrush(QColor(look.card if mark == "○" else colour))
                    if mark == "―":
                        painter.drawLine(QPointF(x, middle), QPointF(x + key, middle))
                    elif mark == "│":
                        painter.drawLine(
                            QLineF(0, -0.5 * key, 0, 0.5 * key).translated(x + key * 0.7, middle)
                        )
                    elif mark == "■":
                        painter.drawRect(QRectF(x + 1, middle - key * 0.35, key - 1, key * 0.7))
                    else:
                        painter.drawEllipse(QPointF(x + key * 0.7, middle), key * 0.28, key * 0.28)
                    x += key + 4
                text = metrics.elidedText(
                    one_line(text), Qt.TextElideMode.ElideRight, int(self.width() - x)
                )
                painter.setPen(QColor(look.text if self.readout else look.muted))
                painter.drawText(
                    QRectF(x, 0, 2000, self.height()), Qt.AlignmentFlag.AlignVCenter, text
                )
                x += metrics.horizontalAdvance(text) + look.px(_SPACE)
                if not mark and index:
                    break
