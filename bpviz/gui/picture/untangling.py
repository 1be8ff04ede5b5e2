"""The rows as each layer sees them: a large view that morphs, and a small one of each layer."""

import math

import numpy as np
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from bpviz.analysis.grouping import Grouping
from bpviz.analysis.untangling import Plane, Untangling, class_places
from bpviz.drawing.answer_colours import group_colours
from bpviz.drawing.names import short_names
from bpviz.gui import theme
from bpviz.gui.picture.key import paint_swatches
from bpviz.gui.picture.portraits import answer_swatches
from bpviz.gui.picture.scene import Swatch
from bpviz.gui.widgets.basics import number
from bpviz.gui.widgets.dots import paint_dots
from bpviz.gui.widgets.heat import write

Align = Qt.AlignmentFlag
_EDGE = 1.12  # the coordinate at the frame
_MOST_SMALL_DOTS, _REACH = 300, 9


def _on_screen(points: np.ndarray, box: QRectF) -> np.ndarray:
    half = np.array([box.width(), -box.height()]) / (2 * _EDGE)
    return np.nan_to_num(points).clip(-50, 50) * half + box.center().toTuple()


class UntanglingView(QWidget):
    row_pointed = Signal(object)
    row_clicked = Signal(int)
    layer_clicked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("The rows as each layer sees them")
        self.setMouseTracking(True)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.untangling: Untangling | None = None
        self.level = 0.0  # 0 is the inputs, and 1.5 is midway between layers 1 and 2
        self._pointed: int | None = None  # among the sample's rows

    def show_rows(self, untangling: Untangling | None, grouping: Grouping) -> None:
        self.untangling, self._grouping = untangling, grouping
        self._looks = tuple(
            (c, hollow) for c in group_colours(grouping) for hollow in (False, True)
        )
        if not untangling:
            self._pointed = None
        self.update()

    def set_level(self, level: float) -> None:
        self.level = level
        self.update()

    @property
    def points(self) -> np.ndarray:
        assert self.untangling
        planes = self.untangling.planes
        below = min(int(self.level), len(planes) - 2)
        way = min(self.level - below, 1)
        return (1 - way) * planes[below].points + way * planes[below + 1].points

    @property
    def frame(self) -> QRectF:
        line = theme.look.px(18)
        side = max(min(self.height() - 3 * line - 6, self.width() * 0.58), 20)
        return QRectF(line + 4, line + 2, side, side)

    def small_frames(self) -> list[QRectF]:
        assert self.untangling
        count, line, frame = len(self.untangling.planes), theme.look.px(18), self.frame
        room = QRectF(frame.right() + line, 2, self.width() - frame.right() - line, frame.bottom())

        def side_for(across: int) -> float:
            return min(room.width() / across - 8, room.height() / math.ceil(count / across) - line)

        across = max(range(1, count + 1), key=side_for)
        side = max(side_for(across), 4)
        left = room.center().x() - (across * (side + 8)) / 2
        return [
            QRectF(
                left + at % across * (side + 8), 2 + line + at // across * (side + line), side, side
            )
            for at in range(count)
        ]

    def paintEvent(self, event: QPaintEvent) -> None:
        look = theme.look
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(look.card))
            if not (found := self.untangling):
                return
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            nearest = min(round(self.level), len(found.planes) - 1)
            self._paint_plane(painter, self.frame, self.points, large=True)
            self._paint_labels(painter, self.frame, found.planes[nearest])
            for at, (plane, box) in enumerate(zip(found.planes, self.small_frames(), strict=True)):
                self._paint_plane(painter, box, plane.points, large=False, marked=at == nearest)
                painter.setFont(look.font(11, bold=at == nearest))
                title = QRectF(box.left(), box.top() - look.px(16), box.width(), look.px(16))
                write(painter, title, plane.title, look.text if at == nearest else look.muted)
            key = answer_swatches(self._grouping)
            if found.sample.held_out.any():
                key.append(Swatch("○ validation"))
            paint_swatches(painter, QRectF(self.rect()), key)

    def _paint_plane(
        self, painter: QPainter, box: QRectF, points: np.ndarray, large: bool, marked: bool = False
    ) -> None:
        assert self.untangling
        look, found, count = theme.look, self.untangling, len(self.untangling.groups)
        places = _on_screen(points, box)
        painter.save()
        painter.setClipRect(box)
        if large and len(grid := found.grid_in(places)):
            lines = PrimitiveArray(QLineF, 4)
            segments = np.concatenate([grid[:, :-1], grid[:, 1:]], axis=2).reshape(-1, 4)
            lines.resize(len(segments))
            lines.ndarray()[:] = segments
            painter.setPen(QPen(theme.faded(look.muted, 0.45), 0))
            painter.drawLines(*lines.drawargs())
        shown = slice(0, count, 1 if large else count // _MOST_SMALL_DOTS + 1)
        kinds = 2 * found.groups + (found.sample.held_out if large else 0)
        size = (11 if count < 10 else 5.5) * look.zoom * (1 if large else 0.7)
        paint_dots(painter, places[shown], kinds[shown], self._looks, size)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        if self._pointed is not None and self._pointed < count:
            painter.setPen(QPen(QColor(look.text), 1.5))
            painter.drawEllipse(QPointF(*places[self._pointed]), size, size)
        painter.restore()
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(QPen(QColor(look.text), 1.5) if marked else QPen(QColor(look.line)))
        painter.drawRoundedRect(box, 3, 3)

    def _paint_labels(self, painter: QPainter, box: QRectF, plane: Plane) -> None:
        look, line, classes = theme.look, theme.look.px(18), self._grouping.classes
        painter.setFont(look.font(12, bold=True))
        title = plane.title
        if plane.projected_from > 2:
            title += f", {plane.projected_from:,} numbers a row, seen flat"
        write(painter, QRectF(box.left(), 0, box.width(), line), title, look.text)
        painter.setFont(look.font(11))
        if not any(plane.axes):  # each class has its own direction
            for name, (x, y) in zip(
                short_names(classes)[:20], _on_screen(class_places(len(classes)), box), strict=False
            ):
                width = min(painter.fontMetrics().horizontalAdvance(name) + 6, box.width() / 3)
                tag = QRectF(x - width / 2, y - line * 0.4, width, line * 0.8)
                tag.moveLeft(min(max(tag.left(), box.left() + 1), box.right() - width - 1))
                painter.fillRect(tag, theme.faded(look.card, 0.8))
                write(painter, tag, name, look.text)
        for upright, name, ends in zip((False, True), plane.axes, plane.ends, strict=True):
            painter.save()
            painter.translate(box.bottomLeft())
            painter.rotate(-90 if upright else 0)
            strip = QRectF(0, -line if upright else 0, box.width(), line)
            write(
                painter,
                strip.adjusted(line * 2, 0, -line * 2, 0),
                f"{name} →" if name else "",
                look.muted,
            )
            if ends is not None:
                write(painter, strip, number(ends[0], 3), look.muted, Align.AlignLeft)
                write(painter, strip, number(ends[1], 3), look.muted, Align.AlignRight)
            painter.restore()

    def _point_at(self, index: int | None) -> None:
        if index != self._pointed and self.untangling:
            self._pointed = index
            self.row_pointed.emit(
                None if index is None else int(self.untangling.sample.rows.rows[index])
            )
            self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.untangling:
            places = _on_screen(self.points[: len(self.untangling.groups)], self.frame)
            gaps = np.hypot(*(places - event.position().toTuple()).T)
            near = gaps.min() < theme.look.px(_REACH) and self.frame.contains(event.position())
            self._point_at(int(gaps.argmin()) if near else None)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)
        if not self.untangling:
            return
        if self._pointed is not None:
            self.row_clicked.emit(int(self.untangling.sample.rows.rows[self._pointed]))
        for layer, box in enumerate(self.small_frames()):
            if box.contains(event.position()):
                self.layer_clicked.emit(layer)

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(None)

    def hideEvent(self, event: QEvent) -> None:
        self._point_at(None)
