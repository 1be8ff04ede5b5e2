"""The recipes of a search as bars, the best on top. They glide as they overtake each other."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from bpviz.gui import theme
from bpviz.gui.widgets.basics import tip
from bpviz.gui.widgets.heat import write
from bpviz.training.crossed import Placing

LEFT, RIGHT = Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight
_LEAST_LINE, _MOST_LINE, _HEAD = 14, 30, 20
_GLIDE = 0.3  # of the way that is left, in each frame
_ABOUT = (
    "Each recipe's error on rows that it has not seen, as a share of the error of guessing, "
    "which for a forecast is to leave its course uncorrected. "
    "Share is its part in the committee. Recipes that trail on a large table are dropped."
)


def _rank(placing: Placing) -> tuple[bool, float]:
    return placing.dropped, math.inf if placing.error is None else placing.error


def _percent(error: float) -> str:
    return f"{error:.1%}" if error < 10 else "> 999%"


class Race(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("The recipes, best first")
        self.setToolTip(tip(_ABOUT))
        self.setMinimumWidth(280)
        self.placings: list[Placing] = []
        self._places: dict[str, float] = {}  # the line that each is drawn on now

    def show_placings(self, placings: Sequence[Placing]) -> None:
        self.placings = sorted(placings, key=_rank)
        if set(self._places) != {placing.title for placing in placings}:
            self._places = {placing.title: at for at, placing in enumerate(self.placings)}
        self.setMinimumHeight(theme.look.px(_HEAD + _LEAST_LINE * len(placings)))
        known = (f"{p.title} {_percent(p.error)}" for p in self.placings if p.error is not None)
        self.setAccessibleDescription(", ".join(known))
        self.update()

    def animate(self) -> None:
        for at, placing in enumerate(self.placings):
            if gap := at - self._places[placing.title]:
                self._places[placing.title] = at - gap * (1 - _GLIDE) if abs(gap) > 0.03 else at
                self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.placings:
            return
        look, head = theme.look, theme.look.px(_HEAD)
        line = min((self.height() - head) / len(self.placings), look.px(_MOST_LINE))
        errors = [placing.error for placing in self.placings if placing.error is not None]
        full = min(max(errors, default=1), 1.2) or 1  # one far worse than guessing is cut short
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(look.font(12 if line >= look.px(17) else 11))
            names = max(painter.fontMetrics().horizontalAdvance(p.title) for p in self.placings)
            widths = [names + look.px(10), 0, look.px(48), look.px(42), look.px(58)]
            widths[1] = self.width() - sum(widths) - 4

            def cells(top: float, height: float) -> list[QRectF]:
                return [QRectF(sum(widths[:at]), top, w, height) for at, w in enumerate(widths)]

            for placing in reversed(self.placings):
                boxes = cells(head + line * self._places[placing.title], line)
                self._paint_line(painter, placing, boxes, full)
            name, bar, figure, folds, share = cells(0, head - 4)
            painter.setFont(look.font(11))
            write(painter, name, "Recipe", look.muted, LEFT)
            write(painter, bar.united(figure), "Error ÷ guessing's", look.muted, LEFT)
            write(painter, folds, "Folds", look.muted, RIGHT)
            write(painter, share, "Share", look.muted, RIGHT)

    def _paint_line(
        self, painter: QPainter, placing: Placing, boxes: list[QRectF], full: float
    ) -> None:
        look, (name, bar, figure, folds, share) = theme.look, boxes
        ink = look.text if placing.share else look.muted
        painter.fillRect(name.united(share), QColor(look.card))  # it may be passing another
        write(painter, name, placing.title, ink, LEFT)
        write(painter, folds, str(placing.folds or ""), look.muted, RIGHT)
        words = f"{placing.share:.0%}" if placing.share else "dropped" if placing.dropped else ""
        write(painter, share, words, ink, RIGHT)
        if placing.error is None:
            write(painter, bar, "diverged" if placing.folds else "waiting", look.muted, LEFT)
            return
        write(painter, figure, _percent(placing.error), ink, RIGHT)
        length, height = max(bar.width() * min(placing.error / full, 1), 2), bar.height() * 0.5
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(
            theme.faded(ink, 0.85 if placing.share else 0.2 if placing.dropped else 0.4)
        )
        painter.drawRoundedRect(QRectF(bar.left(), bar.top() + height / 2, length, height), 2, 2)
