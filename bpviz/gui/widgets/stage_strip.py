"""The stages of an update as a strip, to show where the walk stands and to jump."""

from collections.abc import Sequence
from itertools import groupby

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from bpviz.gui import theme
from bpviz.gui.widgets.heat import write
from bpviz.teaching.walkthrough.walk import Stage

_PHASES = {
    "loss": "Loss",
    "deltas": "Deltas",
    "unpool": "Deltas",
    "gradients": "Gradients",
    "update": "Update",
    "after": "After",
}


class StageStrip(QWidget):
    picked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Stages")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.show_stages((), 0)

    def show_stages(self, stages: Sequence[Stage], current: int) -> None:
        self._stages, self._current = stages, current
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(200, theme.look.px(28))

    def paintEvent(self, event: QPaintEvent) -> None:
        look, width, first = theme.look, self.width() / max(len(self._stages), 1), 0
        descends = any(stage.kind == "gradients" for stage in self._stages)  # or is a perceptron
        phases = _PHASES if descends else _PHASES | {"loss": "Error"}
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for phase, members in groupby(
                self._stages, lambda stage: phases.get(stage.kind, "Forward")
            ):
                count = len(list(members))
                here = first <= self._current < first + count
                painter.setFont(look.font(11, bold=here))
                title = QRectF(first * width, 0, count * width - 4, look.px(17))
                write(
                    painter,
                    title,
                    phase,
                    look.text if here else look.muted,
                    Qt.AlignmentFlag.AlignLeft,
                )
                painter.setPen(Qt.PenStyle.NoPen)
                for index in range(first, first + count):
                    done = theme.faded(look.accent, 1 if index == self._current else 0.35)
                    painter.setBrush(done if index <= self._current else QColor(look.line))
                    gap = min(8 if index == first + count - 1 else 2, width / 3)
                    painter.drawRoundedRect(
                        QRectF(index * width, look.px(19), width - gap, look.px(6)), 3, 3
                    )
                first += count

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._stages:
            self.picked.emit(
                min(
                    int(event.position().x() / self.width() * len(self._stages)),
                    len(self._stages) - 1,
                )
            )
