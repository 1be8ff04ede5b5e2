"""Which path is whose. A plot's own legend gives way to the read-out just when a race starts."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from bpviz.gui import theme
from bpviz.gui.widgets.basics import one_line

_MOST = 8


class RunKey(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("The runs' colours")
        self.show_runs([])

    def show_runs(self, entries: list[tuple[str, str]]) -> None:
        """Names and colours, in two columns."""
        if len(entries) > _MOST:
            entries = [(f"{len(entries) - _MOST + 1} more", theme.look.card), *entries[1 - _MOST :]]
        self.entries = entries
        self.setFixedHeight((len(entries) + 1) // 2 * theme.look.px(17))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        look, width = theme.look, self.width() // 2
        height, dash = look.px(17), look.px(12)
        with QPainter(self) as painter:
            painter.setFont(look.font(11.5))
            painter.setPen(QColor(look.text))
            for index, (name, colour) in enumerate(self.entries):
                x, y, room = index % 2 * width, index // 2 * height, width - dash - 4
                painter.fillRect(QRectF(x, y + height // 2 - 1, dash, 3), QColor(colour))
                text = painter.fontMetrics().elidedText(
                    one_line(name), Qt.TextElideMode.ElideMiddle, room
                )
                box = QRectF(x + dash + 4, y, room, height)
                painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, text)
