"""Painting neurons, with their biases and their names."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from bpviz.drawing.palette import NEGATIVE, POSITIVE, class_colour
from bpviz.gui import theme
from bpviz.gui.picture.faces import Face
from bpviz.gui.picture.geometry import Geometry, Placed
from bpviz.gui.picture.scene import DEAD, SATURATED, InputLabel, Portrait, Scene
from bpviz.gui.widgets.heat import write

Align = Qt.AlignmentFlag
_FIGURE_ROOM = 40
_KEEP_ENDS = Qt.TextElideMode.ElideMiddle  # a name ends in its level, or in the row's value


def value_fills(scene: Scene, letter: str, values: np.ndarray) -> np.ndarray:
    """Pale enough for a number to be read on them."""
    return theme.look.signed((values / scene.value_scales[letter]).clip(-1, 1) * 0.55)


def paint_face(
    painter: QPainter, box: QRectF, face: Face | None, state: str = "", ringed: bool = False
) -> None:
    """A dead neuron is crossed out. A saturated one is pressed against bars above and below."""
    look = theme.look
    painter.fillRect(box, QColor(look.field if state == DEAD else look.card))
    if state == DEAD:
        cross = box.adjusted(*np.array([1, 1, -1, -1]) * box.width() * 0.3)
        painter.setPen(QPen(QColor(look.muted), 1.2))
        painter.drawLine(cross.topLeft(), cross.bottomRight())
        painter.drawLine(cross.topRight(), cross.bottomLeft())
    elif face:
        face.paint(painter, box)
    if state == SATURATED:
        painter.setPen(QPen(QColor(look.text), 3, c=Qt.PenCapStyle.FlatCap))
        painter.drawLine(box.topLeft(), box.topRight())
        painter.drawLine(box.bottomLeft(), box.bottomRight())
    painter.setPen(_outline(ringed))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(box, 2.5, 2.5)


def _outline(ringed: bool) -> QPen:
    look = theme.look
    return QPen(QColor(look.text), 2.5) if ringed else QPen(theme.faded(look.muted, 0.75), 1)


def paint_units(
    painter: QPainter, geometry: Geometry, scene: Scene, ringed: set[tuple[int, int]]
) -> None:
    look, portrait = theme.look, scene.portrait
    for index, placed in enumerate(geometry.placed):
        fills = value_fills(scene, *scene.values[index]) if index in scene.values else None
        faces, filters = portrait.faces.get(index), portrait.filters.get(index)
        states, round_units = portrait.states.get(index), bool(scene.value_scales)
        for slot, unit in enumerate(placed.stack.shown.tolist()):
            box, has_ring = placed.box(slot), (index, unit) in ringed
            if faces or placed.stack.is_picture or not round_units:
                face, state = faces[slot] if faces else None, states[slot] if states else ""
                paint_face(painter, box, face, state, has_ring)
            else:
                painter.setPen(_outline(has_ring))
                painter.setBrush(
                    QColor(look.card) if fills is None else QColor(*fills[slot].tolist())
                )
                painter.drawEllipse(box)
            if filters:
                paint_face(painter, placed.filter_box(slot), filters[slot])
        if (biases := scene.biases[index]) is not None and placed.size >= 12:
            _paint_biases(painter, placed, scene.shares(biases))
        if placed.stack.folded:
            more = f"+ {placed.stack.folded:,} more{portrait.folded.get(index, '')}"
            room = geometry.spacing - 4 if index else 2 * geometry.label_rooms[0]
            top = placed.ys.max() + placed.size / 2 + 2
            painter.setFont(look.font(11))
            if painter.fontMetrics().horizontalAdvance(more) > room:
                more = f"+{placed.stack.folded:,}"
            write(painter, QRectF(placed.x - room / 2, top, room, look.px(15)), more, look.muted)


def _paint_biases(painter: QPainter, placed: Placed, shares: np.ndarray) -> None:
    look = theme.look
    radius = min(placed.size * 0.05 + 1.3, look.px(4))
    painter.setPen(QPen(theme.faded(look.muted, 0.75), 0.8))
    for slot, tint in enumerate(look.signed(shares * 1.5).tolist()):
        corner = placed.bias_point(slot) - QPointF(radius, radius)
        painter.setBrush(QColor(*tint))
        painter.drawRect(QRectF(corner.x(), corner.y(), 2 * radius, 2 * radius))


def paint_inputs(painter: QPainter, geometry: Geometry, portrait: Portrait) -> None:
    """Each name, on a bar that gives its importance or its push."""
    look, placed = theme.look, geometry.placed[0]
    if not placed.stack.labels or placed.pitch < look.px(11):
        return
    labels = portrait.inputs or [
        InputLabel(placed.stack.labels[unit]) for unit in placed.stack.shown
    ]
    right, height = placed.x - placed.size / 2 - 3, min(placed.pitch - 3, look.px(20))
    left = right - geometry.label_rooms[0] + 5
    figures = look.px(_FIGURE_ROOM) if portrait.inputs else 0
    for y, label in zip(placed.ys.tolist(), labels, strict=True):
        room = QRectF(left + figures, y - height / 2, right - left - figures, height)
        if label.bar:
            colour = (
                (POSITIVE if label.bar > 0 else NEGATIVE) if portrait.signed_bars else look.muted
            )
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.faded(colour, 0.42))
            painter.drawRoundedRect(
                room.adjusted(room.width() * (1 - abs(label.bar)), 0, 0, 0), 3, 3
            )
        painter.setFont(look.font(12, bold=abs(label.bar) > 0.5))
        ink = look.muted if label.minor else look.text
        name = painter.fontMetrics().elidedText(label.name, _KEEP_ENDS, int(room.width()) - 6)
        write(painter, room.adjusted(2, 0, -4, 0), name, ink, Align.AlignRight)
        painter.setFont(look.font(11, bold=abs(label.bar) > 0.5))
        ink = look.text if abs(label.bar) > 0.15 else look.muted
        write(
            painter,
            QRectF(left, room.top(), figures - 3, height),
            label.figure,
            ink,
            Align.AlignRight,
        )


def paint_outputs(painter: QPainter, geometry: Geometry, portrait: Portrait, classes: bool) -> None:
    look, placed = theme.look, geometry.placed[-1]
    if placed.pitch < look.px(11):
        return
    left, line = placed.x + placed.size / 2 + 7, look.px(15)
    width, two_lines = geometry.label_rooms[1] - 8, portrait.captions and placed.pitch >= 2 * line
    painter.setFont(look.font(10.5))
    foot = placed.ys[-1] + min(placed.pitch / 2, line) + (line if placed.stack.folded else 0)
    write(
        painter,
        QRectF(left, foot, width, line),
        portrait.captions_title,
        look.muted,
        Align.AlignLeft,
    )
    for slot, unit in enumerate(placed.stack.shown.tolist()):
        box = QRectF(left, placed.ys[slot] - (line if two_lines else line / 2), width, line)
        if classes:
            colour = QColor(class_colour(unit if placed.stack.layer.units > 1 else 1))
            painter.fillRect(QRectF(left - 5, placed.box(slot).top(), 3, placed.size), colour)
            box.adjust(2, 0, 0, 0)
        name = placed.stack.labels[unit]
        if portrait.captions and not two_lines:
            name += f"  {portrait.captions[slot].removesuffix(' found').removesuffix(' likely')}"
        painter.setFont(look.font(12, bold=bool(two_lines)))
        write(painter, box, name, look.text, Align.AlignLeft)
        if two_lines:
            painter.setFont(look.font(11))
            write(
                painter,
                box.translated(0, line),
                portrait.captions[slot],
                look.muted,
                Align.AlignLeft,
            )
