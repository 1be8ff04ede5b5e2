"""The card that enlarges the neuron under the pointer, and says in words what it does."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from bpviz.drawing.names import cut
from bpviz.gui import theme
from bpviz.gui.picture.faces import Face
from bpviz.gui.picture.nodes import paint_face
from bpviz.gui.widgets.basics import one_line
from bpviz.gui.widgets.heat import write

Align = Qt.AlignmentFlag
_WIDTH, _FACE, _LINE, _MARGIN = 232, 112, 15, 9


def paint_card(
    painter: QPainter,
    area: QRectF,
    beside: QRectF,
    lines: Sequence[str],
    faces: Sequence[Face],
    state: str = "",
) -> list[QRectF]:
    """The first line is the title. Returns where the faces lie."""
    look, margin, line = theme.look, theme.look.px(_MARGIN), theme.look.px(_LINE)
    inner, flags = look.px(_WIDTH) - 2 * margin, Qt.TextFlag.TextWordWrap
    # A title that is cut is given again in full.
    title_fits = QFontMetricsF(look.font(12, bold=True)).horizontalAdvance(lines[0]) <= inner
    text = "\n".join(cut(one_line(each), 200) for each in lines[int(title_fits) :])
    words = QFontMetricsF(look.font(11.5)).boundingRect(QRectF(0, 0, inner, 1e4), flags, text)
    side = min(look.px(_FACE), (inner + 8) / max(len(faces), 1) - 8)
    picture = side + 2 * line + 4 if faces else 0
    box = QRectF(0, 0, inner + 2 * margin, line + 4 + picture + words.height() + 2 * margin)
    box.moveCenter(beside.center())
    if beside.center().x() < area.center().x():
        box.moveLeft(beside.right() + 14)
    else:
        box.moveRight(beside.left() - 14)
    box.moveTop(max(min(box.top(), area.bottom() - box.height() - 2), area.top() + 2))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(0, 0, 0, 36))
    painter.drawRoundedRect(box.adjusted(-1, 1, 2, 3), 9, 9)
    painter.setPen(QColor(look.muted))
    painter.setBrush(QColor(look.card))
    painter.drawRoundedRect(box, 7, 7)
    left, top = box.left() + margin, box.top() + margin
    painter.setFont(look.font(12, bold=True))
    write(painter, QRectF(left, top, inner, line), lines[0], look.text, Align.AlignLeft)
    top += line + 4
    start = box.center().x() - (len(faces) * (side + 8) - 8) / 2
    places = [QRectF(start + at * (side + 8), top + line, side, side) for at in range(len(faces))]
    for face, place in zip(faces, places, strict=True):
        paint_face(painter, place, face, state)
        _label(painter, face, place, inner / len(faces))
    painter.setFont(look.font(11.5))
    painter.setPen(QColor(look.text))
    painter.drawText(QRectF(left, top + picture, inner, words.height()), flags, text)
    return places


def _label(painter: QPainter, face: Face, place: QRectF, width: float) -> None:
    look, line = theme.look, theme.look.px(_LINE)
    painter.setFont(look.font(10.5))
    above = QRectF(place.center().x() - width / 2, place.top() - line, width, line)
    below, spare = above.translated(0, place.height() + line), (width - place.width()) / 2
    write(painter, above, face.up, look.muted)
    write(
        painter,
        below.adjusted(spare + 8, 0, -spare - 8, 0) if any(face.ends) else below,
        face.across,
        look.muted,
    )
    write(
        painter,
        QRectF(below.left(), below.top(), spare + 6, line),
        face.ends[0],
        look.muted,
        Align.AlignRight,
    )
    write(
        painter,
        QRectF(place.right() - 6, below.top(), spare + 6, line),
        face.ends[1],
        look.muted,
        Align.AlignLeft,
    )
