"""Painting neurons, with their biases and their names."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QFontMetricsF, QPainter, QPen

from bpviz.drawing.palette import NEGATIVE, POSITIVE, class_colour
from bpviz.gui import theme
from bpviz.gui.picture.faces import Face
from bpviz.gui.picture.geometry import CAPTION_LINE, Geometry, Placed
from bpviz.gui.picture.scene import DEAD, SATURATED, InputLabel, Portrait, Scene
from bpviz.gui.widgets.heat import write

Align = Qt.AlignmentFlag
_FIGURE_ROOM = 40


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


def paint_dropped(painter: QPainter, box: QRectF, is_round: bool, ringed: bool = False) -> None:
    """Over a neuron: it pales, within a broken outline."""
    look, radius = theme.look, box.width() / 2 if is_round else 2.5
    painter.setPen(QPen(QColor(look.card), 3 if ringed else 2))
    painter.setBrush(theme.faded(look.card, 0.86))
    painter.drawRoundedRect(box, radius, radius)
    pen = _outline(ringed)
    pen.setDashPattern([2, 2] if ringed else [3, 3])
    painter.setPen(pen)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(box, radius, radius)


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
            if index in scene.dropped and scene.dropped[index][slot]:
                paint_dropped(painter, box, round_units and not faces, has_ring)
            if filters:
                paint_face(painter, placed.filter_box(slot), filters[slot])
        if (biases := scene.biases[index]) is not None and placed.size >= 12:
            _paint_biases(painter, placed, scene.shares(biases))
        if placed.stack.folded:
            count, remark = f"{placed.stack.folded:,}", portrait.folded.get(index, "")
            room = geometry.spacing - 4 if index else 2 * geometry.label_rooms[0]
            top = placed.ys.max() + placed.size / 2 + 2
            painter.setFont(look.font(11))
            measure = painter.fontMetrics().horizontalAdvance
            wordings = f"+ {count} more{remark}", f"+{count}{remark}"
            more = next((words for words in wordings if measure(words) <= room), f"+{count}")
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
    measure = QFontMetricsF(look.font(11, bold=True)).horizontalAdvance
    widest = max(measure(label.figure) for label in labels) + 6
    figures = max(look.px(_FIGURE_ROOM), widest) if portrait.inputs else 0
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
        words = room.adjusted(2, 0, -4, 0)
        painter.setFont(look.font(12, bold=abs(label.bar) > 0.5))
        words.setRight(words.right() - _write_detail(painter, words, label))
        name = _fitted(painter.fontMetrics(), label.name, int(words.width()))
        write(painter, words, name, look.text, Align.AlignRight)
        painter.setFont(look.font(11, bold=abs(label.bar) > 0.5))
        ink = look.text if abs(label.bar) > 0.15 else look.muted
        write(
            painter,
            QRectF(left, room.top(), figures - 3, height),
            label.figure,
            ink,
            Align.AlignRight,
        )


def _write_detail(painter: QPainter, box: QRectF, label: InputLabel) -> float:
    """At the right of the box. Returns the width that it takes from the name. Only words are cut,
    since a part of a number reads as another number."""
    if not label.detail:
        return 0
    look, name_width = theme.look, painter.fontMetrics().horizontalAdvance(label.name) + 6
    painter.save()
    painter.setFont(look.font(11))
    width: float = painter.fontMetrics().horizontalAdvance(label.detail) + 1
    if any(map(str.isalpha, label.detail.replace("e", ""))):
        width = min(width, box.width() - min(name_width, box.width() * 0.6))
    own = box.adjusted(box.width() - width, 0, 0, 0)
    write(painter, own, label.detail, look.muted if label.minor else look.text, Align.AlignRight)
    painter.restore()
    return width + 4


def paint_outputs(painter: QPainter, geometry: Geometry, portrait: Portrait, classes: bool) -> None:
    look, placed = theme.look, geometry.placed[-1]
    if placed.pitch < look.px(11):
        return
    left, line = placed.x + placed.size / 2 + 7, look.px(CAPTION_LINE)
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
        if portrait.captions and not two_lines:
            figure = portrait.captions[slot].removesuffix(" found").removesuffix(" likely")
            painter.setFont(look.font(11))
            write(painter, box, figure, look.muted, Align.AlignRight)
            box.setRight(box.right() - painter.fontMetrics().horizontalAdvance(figure) - 4)
        painter.setFont(look.font(12, bold=bool(two_lines)))
        write(painter, box, placed.stack.labels[unit], look.text, Align.AlignLeft)
        if two_lines:
            painter.setFont(look.font(11))
            write(
                painter,
                box.translated(0, line),
                portrait.captions[slot],
                look.muted,
                Align.AlignLeft,
            )


def _fitted(metrics: QFontMetrics, name: str, room: int) -> str:
    """In `load, 3 hours ago` it is the part after the comma that tells inputs apart."""
    head, comma, tail = name.rpartition(", ")
    if head and (left := room - metrics.horizontalAdvance(comma + tail)) >= 0:
        head = metrics.elidedText(head, Qt.TextElideMode.ElideRight, left)
        return head + comma + tail if head.strip("…") else tail
    return metrics.elidedText(tail if head else name, Qt.TextElideMode.ElideMiddle, room)
