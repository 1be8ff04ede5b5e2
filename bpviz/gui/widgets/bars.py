"""A short list of named values as bars."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from bpviz.gui import theme
from bpviz.gui.widgets.basics import number
from bpviz.gui.widgets.heat import write


class Bars(QWidget):
    picked = Signal(int)

    def __init__(self, name: str, line: int = 22) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._line = line
        self.show_bars([])

    def show_bars(
        self,
        bars: Sequence[tuple[str, float]],
        text: Callable[[float], str] = lambda value: number(value, 3),
        colours: Sequence[str] = (),
        full: float = 0,
        marked: int | None = None,
    ) -> None:
        self.bars, self._text, self._colours, self._marked = bars, text, colours, marked
        self._full = full or max((value for _, value in bars if 0 < value < 1e300), default=1)
        self.setFixedHeight(theme.look.px(self._line) * len(bars))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        look, line = theme.look, theme.look.px(self._line)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(look.font(12))
            measure = painter.fontMetrics().horizontalAdvance
            names = min(
                max((measure(name) for name, _ in self.bars), default=0) + 14, self.width() * 0.45
            )
            figures = max((measure(self._text(value)) for _, value in self.bars), default=0) + 14
            for index, (name, value) in enumerate(self.bars):
                whole = QRectF(0, index * line, self.width(), line)
                if index == self._marked:
                    painter.fillRect(whole, QColor(look.tint))
                write(
                    painter,
                    QRectF(4, whole.top(), names - 10, line),
                    name,
                    look.text,
                    Qt.AlignmentFlag.AlignLeft,
                )
                write(
                    painter,
                    whole.adjusted(0, 0, -4, 0),
                    self._text(value),
                    look.text,
                    Qt.AlignmentFlag.AlignRight,
                )
                share = min(value / self._full, 1) if value > 0 else 0
                painter.setPen(Qt.PenStyle.NoPen)
                grey = look.text if index == self._marked else look.muted
                painter.setBrush(QColor(self._colours[index] if self._colours else grey))
                painter.drawRoundedRect(
                    QRectF(
                        names,
                        whole.top() + line * 0.27,
                        max(share * (self.width() - names - figures), 1.5),
                        line * 0.46,
                    ),
                    2,
                    2,
                )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if 0 <= (index := int(event.position().y() // theme.look.px(self._line))) < len(self.bars):
            self.picked.emit(index)
