"""The network picture as a widget: motion, zoom, hover and clicks."""

import time
from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QToolTip, QWidget

from bpviz.analysis.frozen import Frozen
from bpviz.analysis.naming import Neuron, Weight
from bpviz.gui import theme
from bpviz.gui.picture import edges, nodes
from bpviz.gui.picture.geometry import Geometry, capacity
from bpviz.gui.picture.scene import Scene
from bpviz.gui.picture.values import paint_values
from bpviz.gui.widgets.basics import tip

Subject = Neuron | Weight | None
_CROSSING_SECONDS, _PULSE_SECONDS = 0.7, 1.1
_MOST_ZOOM = 6.0
_NOWHERE = QPointF(-1e4, -1e4)
_HINTS = {
    "grow": "Add neurons",
    "shrink": "Remove neurons, and with the last of them the layer",
    "remove": "Remove this layer",
    "insert": "Add a hidden layer here",
}


def _notes(scene: Scene, left_out: int) -> str:
    notes = [scene.note] if scene.note else []
    if scene.frozen.layers:
        notes.append(f"{Frozen(scene.frozen.layers).names} frozen")
    if any(stack.folded for stack in scene.diagram.stacks):
        notes.append("strongest neurons shown; scroll to zoom")
    if left_out:
        notes.append(f"{left_out:,} weak edges hidden")
    if scene.diagram.stacks[0].is_picture:
        notes.append("grey: a bundle of weights")
    return "  ·  ".join(notes)


class NetworkView(QWidget):
    room_changed = Signal()

    def __init__(self, picked: Callable[[Subject], object], unit_size: float = 44) -> None:
        super().__init__()
        self.setAccessibleName("Network picture")
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(220, 160)
        self.picked, self.unit_size = picked, unit_size
        self.edit: Callable[[str, int], object] | None = None
        self.describe: Callable[[Neuron | Weight], str] = str
        self.scene: Scene | None = None
        self.selection: Subject = None
        self.classes = False
        self.buttons: list[tuple[QRectF, nodes.Edit]] = []
        self._shares: list[np.ndarray] = []  # the strokes on screen, which follow the scene's
        self._settled, self._crossing_since = True, 0.0
        self._zoom, self._pan = 1.0, QPointF()
        self._pointer, self._grabbed, self._dragged = _NOWHERE, _NOWHERE, False
        self._hovered: Subject = None
        self._geometry: tuple[object, Geometry] | None = None

    def capacity(self, pitch: float) -> int:
        return capacity(self.height() * self._zoom, pitch)

    def show_scene(self, scene: Scene, selection: Subject, animate_crossing: bool = False) -> None:
        same = self.scene is not None and self.scene.diagram is scene.diagram
        self.scene, self.selection, self._settled = scene, selection, False
        if not same:
            self._shares, self._hovered = self._targets(), None
        if animate_crossing:
            self._crossing_since = time.monotonic()
        self.update()

    def animate(self) -> None:
        """Called each frame. A picture at rest repaints nothing."""
        crossing = time.monotonic() < self._crossing_since + _CROSSING_SECONDS + 0.1
        if self.scene is None or (self._settled and not crossing and self.scene.activity is None):
            return
        targets = self._targets()
        gap = max(float(np.abs(a - b).max()) for a, b in zip(targets, self._shares, strict=True))
        self._settled = gap < 0.02
        self._shares = (
            targets
            if self._settled
            else [s + 0.3 * (t - s) for t, s in zip(targets, self._shares, strict=True)]
        )
        self.update()

    @property
    def places(self) -> Geometry:
        assert self.scene
        area = QRectF(self._pan, self.size().toSizeF() * self._zoom)
        key = (self.scene.diagram, area, theme.look)
        if self._geometry is None or self._geometry[0] != key:
            self._geometry = (
                key,
                Geometry(self.scene.diagram, area, self.unit_size * self._zoom**0.6),
            )
        return self._geometry[1]

    def _targets(self) -> list[np.ndarray]:
        assert self.scene
        return [np.nan_to_num(gap / self.scene.scale).clip(-1, 1) for gap in self.scene.edges]

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.look.card))
            if scene := self.scene:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                self._paint(painter, scene, self.places)

    def _paint(self, painter: QPainter, scene: Scene, places: Geometry) -> None:
        subject = self._hovered or self.selection
        lit = edges.lit_edges(places, subject)
        if scene.crossing and not isinstance(subject, Weight):
            own, gap = edges.lit_edges(places, self._hovered), scene.crossing[0]
            lit = own or [np.full(s.shape, index == gap) for index, s in enumerate(self._shares)]
        left_out = edges.paint_edges(painter, places, self._shares, lit)
        self._paint_motion(painter, scene, places)
        ringed = {(places.stack_of(s.layer), s[1]) for s in (self._hovered, self.selection) if s}
        nodes.paint_units(
            painter, places, scene, ringed | ({scene.focus} if scene.focus else set())
        )
        covered = paint_values(painter, places, scene)
        nodes.paint_names(painter, places, self.classes)
        if scene.edge_labels is not None:
            edges.paint_edge_labels(painter, places, scene, covered)
        self.buttons = nodes.paint_headings(
            painter, places, self._pan.y(), self.edit is not None, self._pointer
        )
        nodes.paint_key(painter, QRectF(self.rect()), scene, places.crowd, _notes(scene, left_out))

    def _paint_motion(self, painter: QPainter, scene: Scene, places: Geometry) -> None:
        now = time.monotonic()
        if scene.activity is not None:
            lines = np.concatenate([gap.reshape(-1, 4) for gap in places.lines])
            along = 1 - (now / _PULSE_SECONDS + np.arange(len(lines)) * 0.618) % 1  # as errors go
            shares, activity = (
                np.concatenate(each, axis=None) for each in (self._shares, scene.activity)
            )
            edges.paint_pulses(painter, lines, shares, activity, along)
        share = (now - self._crossing_since) / _CROSSING_SECONDS
        if scene.crossing and scene.crossing[1] and share < 1:
            gap, direction = scene.crossing
            strength = np.abs(self._shares[gap]).ravel()
            strength = np.where(strength > 0, 0.5 + strength, 0)
            edges.paint_pulses(
                painter,
                places.lines[gap].reshape(-1, 4),
                self._shares[gap].ravel(),
                strength,
                share if direction > 0 else 1 - share,
            )

    def _thing_at(self, point: QPointF) -> Subject:
        return (
            self.places.thing_at(point, self.scene.diagram.architecture.bias)
            if self.scene
            else None
        )

    def _button_at(self, point: QPointF) -> nodes.Edit | None:
        return next((edit for box, edit in self.buttons if box.contains(point)), None)

    def _move_to(self, zoom: float, pan: QPointF) -> None:
        changed, self._zoom = zoom != self._zoom, zoom
        x = min(max(pan.x(), self.width() * (1 - zoom)), 0)
        self._pan = QPointF(x, min(max(pan.y(), self.height() * (1 - zoom)), 0))
        if changed:
            self.room_changed.emit()
        self.update()

    def zoom_by(self, factor: float, around: QPointF | None = None) -> None:
        around = QRectF(self.rect()).center() if around is None else around
        zoom = min(max(self._zoom * factor, 1), _MOST_ZOOM)
        self._move_to(zoom, around - (around - self._pan) * (zoom / self._zoom))

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom_by(1.0015 ** event.angleDelta().y(), event.position())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._move_to(self._zoom, self._pan)
        self.room_changed.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grabbed, self._dragged = event.position(), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointer = point = event.position()
        if event.buttons() & Qt.MouseButton.LeftButton:
            if self._dragged or (point - self._grabbed).manhattanLength() > 5:
                self._move_to(self._zoom, self._pan + point - self._grabbed)
                self._grabbed, self._dragged = point, True
            return
        self._hovered, pressable = self._thing_at(point), self._button_at(point)
        text = (
            _HINTS[pressable[0]]
            if pressable
            else self.describe(self._hovered)
            if self._hovered
            else ""
        )
        self.setCursor(Qt.CursorShape.PointingHandCursor if text else Qt.CursorShape.ArrowCursor)
        QToolTip.showText(event.globalPosition().toPoint(), text and tip(text), self)
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._dragged or event.button() != Qt.MouseButton.LeftButton:
            return
        if self.edit and (pressed := self._button_at(event.position())):
            self.edit(*pressed)
        else:
            self.picked(self._thing_at(event.position()))

    def leaveEvent(self, event: QEvent) -> None:
        self._pointer, self._hovered = _NOWHERE, None
        self.update()
