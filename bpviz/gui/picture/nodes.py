"""Painting neurons, their names and biases, the layers' headings and the key."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from bpviz.drawing.palette import NEGATIVE, POSITIVE, class_colour
from bpviz.gui import theme
from bpviz.gui.picture.edges import stroke
from bpviz.gui.picture.geometry import FOOTER, Geometry
from bpviz.gui.picture.scene import Scene
from bpviz.gui.widgets.basics import number
from bpviz.gui.widgets.heat import write

Align = Qt.AlignmentFlag
# What a button on the picture does to `hidden`: (grow, shrink, remove or insert; the position).
Edit = tuple[str, int]


def _fills(scene: Scene, letter: str, values: np.ndarray) -> np.ndarray:
    """Pale enough for a number to be read on them."""
    return theme.look.signed((values / scene.value_scales[letter]).clip(-1, 1) * 0.55)


def paint_units(
    painter: QPainter, geometry: Geometry, scene: Scene, ringed: set[tuple[int, int]]
) -> None:
    look = theme.look
    for index, placed in enumerate(geometry.placed):
        fills = _fills(scene, *scene.values[index]) if index in scene.values else None
        faces, filters, biases = (
            scene.faces.get(index),
            scene.filters.get(index),
            scene.biases[index],
        )
        tints = None if biases is None else look.signed(biases / scene.scale)
        for slot, unit in enumerate(placed.stack.shown.tolist()):
            box = placed.box(slot)
            outline = (
                QPen(QColor(look.accent), 2.5)
                if (index, unit) in ringed
                else QPen(QColor(look.muted), 1.1)
            )
            painter.setPen(outline)
            if faces or placed.stack.is_picture:
                painter.setBrush(Qt.BrushStyle.NoBrush)
                for images, area in (faces, box), (filters, box.translated(-placed.size - 3, 0)):
                    if images:
                        painter.setRenderHint(
                            QPainter.RenderHint.SmoothPixmapTransform,
                            images[slot].width() > 12 and images is faces,
                        )
                        painter.drawImage(area, images[slot])
                    if images or area is box:
                        painter.drawRoundedRect(area, 2, 2)
            else:
                painter.setBrush(
                    QColor(look.card) if fills is None else QColor(*fills[slot].tolist())
                )
                painter.drawEllipse(box)
            if tints is not None and placed.size >= 12:
                radius = min(placed.size * 0.09 + 1.3, look.px(4.5))
                painter.setPen(QPen(QColor(look.muted), 0.8))
                painter.setBrush(QColor(*tints[slot].tolist()))
                painter.drawRect(
                    QRectF(
                        placed.bias_point(slot) - QPointF(radius, radius),
                        placed.bias_point(slot) + QPointF(radius, radius),
                    )
                )
        if placed.stack.folded:
            painter.setFont(look.font(11))
            below = QRectF(
                placed.x - 60, placed.ys[-1] + placed.pitch / 2, 120, min(placed.pitch, look.px(24))
            )
            write(painter, below, f"+ {placed.stack.folded:,} more", look.muted)


def paint_names(painter: QPainter, geometry: Geometry, classes: bool) -> None:
    look = theme.look
    painter.setFont(look.font(12))
    for placed, room, is_output in zip(
        (geometry.placed[0], geometry.placed[-1]), geometry.label_rooms, (False, True), strict=True
    ):
        if not placed.stack.labels or placed.pitch < look.px(11):
            continue
        left = placed.x + placed.size / 2 + 8 if is_output else placed.x - placed.size / 2 - room
        for y, unit in zip(placed.ys, placed.stack.shown.tolist(), strict=True):
            box = QRectF(left, y - 10, room - 8, 20)
            if is_output and classes:
                painter.fillRect(
                    QRectF(left - 1, y - 6, 3, 12),
                    QColor(class_colour(unit + (placed.stack.layer.units == 1))),
                )
                box.adjust(6, 0, 0, 0)
            write(
                painter,
                box,
                placed.stack.labels[unit],
                look.text,
                Align.AlignLeft if is_output else Align.AlignRight,
            )


def paint_headings(
    painter: QPainter, geometry: Geometry, top: float, editable: bool, pointer: QPointF
) -> list[tuple[QRectF, Edit]]:
    """Each layer's size and function. Returns the buttons that change the hidden layers."""
    look, buttons, side = theme.look, [], theme.look.px(18)
    room, roomy = geometry.spacing - 6, geometry.spacing > theme.look.px(104)
    for index, placed in enumerate(geometry.placed):
        stack, hidden = placed.stack, 0 < index < len(geometry.placed) - 1
        painter.setFont(look.font(12, bold=True))
        title = (
            stack.title
            if painter.fontMetrics().horizontalAdvance(stack.title) < room
            else str(stack.layer.units)
            if stack.number is not None
            else "pool"
        )
        write(painter, QRectF(placed.x - room / 2, top + 2, room, side), title, look.text)
        painter.setFont(look.font(11))
        function = stack.layer.function.title if stack.number else ""
        half = min(painter.fontMetrics().horizontalAdvance(function) / 2 + 4, room / 2)
        if roomy or not (editable and hidden):
            write(
                painter,
                QRectF(placed.x - half, top + side + 3, 2 * half, side),
                function,
                look.muted,
            )
        if editable and hidden:
            half = half if roomy else 1
            buttons.append(
                (
                    QRectF(placed.x - half - side, top + side + 3, side, side),
                    ("shrink" if stack.number else "remove", index - 1),
                )
            )
            buttons += [
                (QRectF(placed.x + half, top + side + 3, side, side), ("grow", index - 1))
            ] * bool(stack.number)
        if editable and index and geometry.spacing > look.px(130) and not stack.layer.is_picture:
            middle = placed.x - geometry.spacing / 2
            buttons.append(
                (QRectF(middle - look.px(25), top + 2, look.px(50), side), ("insert", index - 1))
            )
    for box, (action, _) in buttons:
        under = box.contains(pointer)
        painter.setPen(
            Qt.PenStyle.NoPen if action == "insert" and not under else QPen(QColor(look.line))
        )
        painter.setBrush(
            QColor(look.tint if under else look.card if action == "insert" else look.field)
        )
        painter.drawRoundedRect(box, side / 2, side / 2)
        painter.setFont(look.font(11 if action == "insert" else 13))
        words = {"grow": "+", "insert": "+ layer"}.get(action, "−")
        write(painter, box, words, look.accent if under or action == "insert" else look.text)
    return buttons


def paint_key(painter: QPainter, area: QRectF, scene: Scene, crowd: float, note: str) -> None:
    look = theme.look
    height, x = look.px(FOOTER), area.left() + 8
    painter.fillRect(
        QRectF(area.left(), area.bottom() - height + 2, area.width(), height), QColor(look.card)
    )
    painter.setFont(look.font(11))
    y = area.bottom() - height / 2

    def words(text: str) -> None:
        nonlocal x
        width = min(painter.fontMetrics().horizontalAdvance(text), area.right() - x)
        write(painter, QRectF(x, y - 8, width, 16), text, look.muted, Align.AlignLeft)
        x += width + 8

    words(f"{scene.quantity}  {number(-scene.scale, 2)}")
    for share in -1, -0.5, -0.1, 0.1, 0.5, 1:
        ink = theme.faded(POSITIVE if share > 0 else NEGATIVE, 0.3 + 0.6 * abs(share))
        painter.setPen(QPen(ink, stroke(abs(share), crowd), c=Qt.PenCapStyle.FlatCap))
        painter.drawLine(QPointF(x, y), QPointF(x + look.px(12), y))
        x += look.px(12)
    x += 8
    words(number(scene.scale, 2))
    if scene.values:
        letter, _ = scene.values[max(scene.values)]
        scale = scene.value_scales[letter]
        x += 6
        words(f"{letter}  {number(-scale, 2)}")
        for fill in _fills(scene, letter, np.linspace(-scale, scale, 3)).tolist():
            painter.setPen(QPen(QColor(look.muted), 0.8))
            painter.setBrush(QColor(*fill))
            painter.drawEllipse(QRectF(x - 2, y - 4, 8, 8))
            x += 10
        x += 2
        words(number(scale, 2))
    if scene.diagram.architecture.bias:
        painter.setPen(QPen(QColor(look.muted), 0.8))
        painter.setBrush(theme.faded(POSITIVE, 0.5))
        painter.drawRect(QRectF(x + 6, y - 4, 8, 8))
        x += 19
        words("bias, frozen" if scene.frozen.biases else "bias")
    if note:
        words(f"·  {note}")
