"""The network picture as a widget: motion, zoom, hover and clicks."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QMouseEvent,
    QPaintEngine,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QToolTip, QWidget

from bpviz.analysis.naming import Neuron, Weight
from bpviz.gui import theme
from bpviz.gui.picture import edges, headings, nodes
from bpviz.gui.picture.backdrop import Backdrop
from bpviz.gui.picture.card import paint_card
from bpviz.gui.picture.geometry import Geometry, along, capacity
from bpviz.gui.picture.key import paint_key
from bpviz.gui.picture.motion import Motion
from bpviz.gui.picture.patches import paint_patch
from bpviz.gui.picture.scene import Scene
from bpviz.gui.picture.values import paint_values
from bpviz.gui.widgets.basics import tip

Subject = Neuron | Weight | None
_CROSSING_SECONDS, _PULSE_SECONDS = 0.7, 1.6
_MOST_ZOOM, _FEW_LIT = 6.0, 40
_NOWHERE = QPointF(-1e4, -1e4)
_HINTS = {
    "grow": "Add neurons",
    "shrink": "Remove neurons, and with the last of them the layer",
    "remove": "Remove this layer",
    "insert": "Add a hidden layer here",
    "inputs": "Switch inputs on and off, with their squares, products, sines and logarithms",
}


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
        self.with_bars = False  # leave room for them beside the inputs
        self.buttons: list[headings.Button] = []
        self._motion, self._crossing_since = Motion(), 0.0
        self._zoom, self._pan = 1.0, QPointF()
        self._pointer, self._grabbed, self._dragged = _NOWHERE, _NOWHERE, False
        self._hovered: Subject = None
        self._geometry: tuple[object, Geometry] | None = None
        # What was last painted while the network was moving, and the strokes that it shows.
        self._edge_backdrop, self._unit_backdrop = Backdrop(), Backdrop()
        self._strokes, self._strokes_painted = (np.empty(0), np.empty(0), np.empty(0)), 0
        self._prominence = np.empty(0)

    def capacity(self, pitch: float) -> int:
        return capacity(self.height() * self._zoom, pitch)

    @property
    def in_use(self) -> bool:
        """Whether the pointer is on something, which should then stay where it is."""
        return self._hovered is not None

    def show_scene(self, scene: Scene, selection: Subject, animate_crossing: bool = False) -> None:
        if not self.scene or self.scene.diagram is not scene.diagram:
            self._hovered = None
        self.scene, self.selection = scene, selection
        self._motion.aim_at(scene)
        if animate_crossing:
            self._crossing_since = time.perf_counter()
        self.update()

    def animate(self) -> None:
        """Called each frame. A picture at rest repaints nothing."""
        crossing = time.perf_counter() < self._crossing_since + _CROSSING_SECONDS + 0.1
        if self.scene and (self.scene.moving or crossing or not self._motion.settled):
            self._motion.advance()
            self.update()

    @property
    def places(self) -> Geometry:
        assert self.scene
        area, slots = QRectF(self._pan, self.size().toSizeF() * self._zoom), self._motion.slots
        key = (self.scene.diagram, area, theme.look, slots and time.perf_counter())
        if self._geometry is None or self._geometry[0] != key:
            size = self.unit_size * self._zoom**0.6
            self._geometry = key, Geometry(self.scene.diagram, area, size, self.with_bars, slots)
        return self._geometry[1]

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.look.card))
            if scene := self.scene:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                self._paint(painter, scene, self.places)

    def _paint(self, painter: QPainter, scene: Scene, places: Geometry) -> None:
        paint_edges = partial(self._paint_edges, scene=scene, places=places)
        paint_units = partial(self._paint_units, scene=scene, places=places)
        if scene.moving and painter.paintEngine().type() == QPaintEngine.Type.Raster:
            # Painting both in every frame would leave too little of it, so they take turns.
            fixed = places, self._hovered, self.selection, scene.quantity
            marks = scene.zeros, [out.tobytes() for out in scene.dropped.values()]
            units = (
                fixed,
                scene.portrait,
                self._pointer,
                self.edit,
                marks,
                scene.edge_labels and scene,
            )
            if not self._unit_backdrop.is_stale(units) or scene.edge_labels:
                self._note_strokes()
            self._edge_backdrop.show(
                painter, self.size(), (fixed, self._strokes_painted), paint_edges
            )
            self._paint_motion(painter, scene, places)
            self._unit_backdrop.show(painter, self.size(), units, paint_units)
        else:
            paint_edges(painter)
            self._paint_motion(painter, scene, places)
            paint_units(painter)
        self._paint_card(painter, scene, places)

    def _note_strokes(self) -> None:
        """Have the edges painted again if that would show."""
        now = self._motion.shares, self._motion.emphasis, self._motion.presence
        if self._strokes[0].shape != now[0].shape or any(
            np.abs(new - old).max() > least
            for new, old, least in zip(now, self._strokes, (0.02, 0.1, 0.04), strict=True)
        ):
            self._strokes, self._strokes_painted = now, self._strokes_painted + 1

    def _paint_edges(self, painter: QPainter, scene: Scene, places: Geometry) -> None:
        subject, shares = self._hovered or self.selection, self._motion.shares
        lit = edges.lit_edges(places, subject)
        if scene.crossing and not isinstance(subject, Weight):
            crossed = [
                np.full(gap.shape, at == scene.crossing[0]) for at, gap in enumerate(scene.edges)
            ]
            lit = edges.lit_edges(places, self._hovered) or crossed
        stands_out = self._motion.emphasis
        if lit:
            chosen = np.concatenate(lit, axis=None)
            least = 0.45 if chosen.sum() <= _FEW_LIT else 0
            stands_out = np.where(chosen, np.maximum(stands_out, least), 0)
        self._prominence = edges.prominence(shares, stands_out)
        edges.paint_edges(painter, places, shares, self._prominence, self._motion.presence)

    def _paint_units(self, painter: QPainter, scene: Scene, places: Geometry) -> None:
        ringed = {(places.stack_of(s.layer), s[1]) for s in (self._hovered, self.selection) if s}
        nodes.paint_units(
            painter, places, scene, ringed | ({scene.focus} if scene.focus else set())
        )
        covered = paint_values(painter, places, scene)
        nodes.paint_inputs(painter, places, scene.portrait)
        nodes.paint_outputs(painter, places, scene.portrait, self.classes)
        edges.paint_edge_labels(painter, places, scene, covered)
        top = self._pan.y() + 2
        headings.paint_headings(painter, places, top, scene.portrait.bars_title, bool(self.edit))
        self.buttons = (
            headings.paint_buttons(painter, places, top, self._pointer) if self.edit else []
        )
        left_out = int(np.count_nonzero((self._prominence == 0) & (self._motion.presence > 0)))
        paint_key(painter, QRectF(self.rect()), scene, places.spacing, left_out)

    def _paint_motion(self, painter: QPainter, scene: Scene, places: Geometry) -> None:
        now = time.perf_counter()
        for edge, growing in self._motion.changing() if scene.moving and scene.steady else ():
            way = 1 - (now / _PULSE_SECONDS + edge * 0.618) % 1  # backwards, as errors go
            centre = QPointF(*along(places.all_lines[edge, None], way)[0])
            edges.paint_change(painter, centre, growing)
        way = (now - self._crossing_since) / _CROSSING_SECONDS
        if scene.crossing and scene.crossing[1] and way < 1:
            gap, direction = scene.crossing
            lines, shares = places.lines[gap].reshape(-1, 4), scene.shares(scene.drawn[gap]).ravel()
            shares = shares * scene.in_sight[gap].ravel()
            edges.paint_signal(painter, lines, shares, way if direction > 0 else 1 - way)

    def _paint_card(self, painter: QPainter, scene: Scene, places: Geometry) -> None:
        if not (place := places.unit_at(self._pointer)):
            return
        (stack, slot), area, portrait = place, QRectF(self.rect()), scene.portrait
        if stack and places.placed[stack].stack.is_picture and stack in portrait.faces:
            paint_patch(painter, area, places, scene, place, self._pointer)
        elif isinstance(self._hovered, Neuron):
            faces = portrait.faces.get(stack, [])[slot : slot + 1]
            state = portrait.states[stack][slot] if stack in portrait.states else ""
            lines = self.describe(self._hovered).split("\n")
            paint_card(painter, area, places.placed[stack].box(slot), lines, faces, state)

    def _thing_at(self, point: QPointF) -> Subject:
        if not self.scene:
            return None
        places, drawn = self.places, self._prominence
        known = drawn if len(drawn) == len(places.all_lines) else None
        return places.thing_at(point, self.scene.diagram.architecture.bias, known)

    def _button_at(self, point: QPointF) -> headings.Edit | None:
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
        text = _HINTS[pressable[0]] if pressable else ""
        if isinstance(self._hovered, Weight):
            text = self.describe(self._hovered)
        shapes = Qt.CursorShape
        self.setCursor(shapes.PointingHandCursor if text or self._hovered else shapes.ArrowCursor)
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
