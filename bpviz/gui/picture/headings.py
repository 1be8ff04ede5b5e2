"""Painting each layer's size and function, and the buttons that change the hidden layers."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from bpviz.gui import theme
from bpviz.gui.picture.geometry import Geometry, Placed
from bpviz.gui.widgets.heat import write

# What a button does to `hidden`: (grow, shrink, remove or insert; the position). Or "inputs".
Edit = tuple[str, int]
Button = tuple[QRectF, Edit]

_SIDE = 18
_ROOM_FOR_ALL, _ROOM_FOR_BUTTONS, _ROOM_FOR_WORDS = 104, 44, 130


def paint_headings(
    painter: QPainter, geometry: Geometry, top: float, bars_title: str, editable: bool
) -> None:
    """Words that would collide with a neighbour's are shortened, or left out."""
    look, side, room = theme.look, theme.look.px(_SIDE), geometry.spacing - 6
    for index, placed in enumerate(geometry.placed):
        stack, box = placed.stack, QRectF(placed.x - room / 2, top, room, side)
        below = stack.layer.function.title if stack.number else ""
        if not index and bars_title:
            box = QRectF(placed.x - geometry.label_rooms[0], top, geometry.label_rooms[0], side)
            box.translate(-placed.size / 2 + look.px(16), 0)
            painter.setFont(look.font(11))
            write(painter, box.translated(0, side + 1), bars_title, look.muted)
        painter.setFont(look.font(12, bold=True))
        short = "pool" if stack.number is None else str(stack.layer.units)
        fitting = (text for text in (stack.title, short) if _fits(painter, text, box))
        write(painter, box, next(fitting, ""), look.text)
        painter.setFont(look.font(11))
        has_buttons = editable and 0 < index < len(geometry.placed) - 1
        if not (has_buttons and geometry.spacing < look.px(_ROOM_FOR_ALL)) and _fits(
            painter, below, box
        ):
            write(painter, box.translated(0, side + 1), below, look.muted)


def _fits(painter: QPainter, text: str, box: QRectF) -> bool:
    return painter.fontMetrics().horizontalAdvance(text) <= box.width()


def paint_buttons(
    painter: QPainter, geometry: Geometry, top: float, pointer: QPointF
) -> list[Button]:
    """In a deep network, only the layer under the pointer has room for its buttons."""
    look, side, buttons = theme.look, theme.look.px(_SIDE), []
    painter.setFont(look.font(11))
    for index, placed in enumerate(geometry.placed[1:]):
        near = abs(pointer.x() - placed.x) < geometry.spacing / 2
        if placed is not geometry.placed[-1] and (
            near or geometry.spacing > look.px(_ROOM_FOR_BUTTONS)
        ):
            buttons += _resizing(painter, placed, index, top + side + 1, geometry.spacing)
        if geometry.spacing > look.px(_ROOM_FOR_ALL) and not placed.stack.is_picture:
            width = look.px(48) if geometry.spacing > look.px(_ROOM_FOR_WORDS) else side
            left = placed.x - (geometry.spacing + width) / 2
            buttons.append((QRectF(left, top, width, side), ("insert", index)))
    if not (first := geometry.placed[0]).stack.is_picture and pointer.y() > top:
        box = QRectF(first.x - look.px(10), top + side + 1, look.px(36), side)
        buttons.append((box, ("inputs", 0)))  # only while the pointer is over the picture
    for box, (action, _) in buttons:
        under, plain = box.contains(pointer), action == "insert"
        painter.setPen(Qt.PenStyle.NoPen if plain and not under else QColor(look.line))
        painter.setBrush(QColor(look.tint if under else look.card))
        painter.drawRoundedRect(box, side / 2, side / 2)
        painter.setFont(look.font(11 if plain or action == "inputs" else 13))
        insert = "+ layer" if box.width() > 2 * side else "+"
        words = {"grow": "+", "insert": insert, "inputs": "+ x²"}.get(action, "−")
        write(painter, box, words, look.text if under else look.muted)
    return buttons


def _resizing(
    painter: QPainter, placed: Placed, position: int, top: float, spacing: float
) -> list[Button]:
    side, half = theme.look.px(_SIDE), 1.0
    if placed.stack.number is None:
        return [(QRectF(placed.x - side / 2, top, side, side), ("remove", position))]
    if spacing >= theme.look.px(_ROOM_FOR_ALL):
        half = painter.fontMetrics().horizontalAdvance(placed.stack.layer.function.title) / 2 + 4
    return [
        (QRectF(placed.x - half - side, top, side, side), ("shrink", position)),
        (QRectF(placed.x + half, top, side, side), ("grow", position)),
    ]
