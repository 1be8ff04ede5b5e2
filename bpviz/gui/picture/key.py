"""Painting the key: a line for the neurons, and a line for the edges."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from bpviz.analysis.frozen import Frozen
from bpviz.data.wording import counted
from bpviz.drawing.palette import NEGATIVE, POSITIVE, as_hex
from bpviz.gui import theme
from bpviz.gui.picture.edges import paint_change, stroke
from bpviz.gui.picture.geometry import FOOTER
from bpviz.gui.picture.nodes import paint_dropped, paint_face, value_fills
from bpviz.gui.picture.scene import Scene, Swatch
from bpviz.gui.widgets.basics import number
from bpviz.gui.widgets.heat import write

_BETWEEN = " · "


class _Line:
    """Writes from left to right, and stops where the room ends."""

    def __init__(self, painter: QPainter, area: QRectF, y: float) -> None:
        self.painter, self.x, self.y, self.end = painter, area.left() + 6, y, area.right() - 4

    def take(self, width: float, height: float = 16) -> QRectF:
        box = QRectF(self.x, self.y - height / 2, max(min(width, self.end - self.x), 0), height)
        self.x += width + 3
        return box

    def fits(self, text: str, more: float = 0) -> bool:
        return self.x + more + self.painter.fontMetrics().horizontalAdvance(text) <= self.end

    def words(self, text: str, gap: float = 7) -> None:
        box = self.take(self.painter.fontMetrics().horizontalAdvance(text))
        write(self.painter, box, text, theme.look.muted, Qt.AlignmentFlag.AlignLeft)
        self.x += theme.look.px(gap)

    def swatches(self, swatches: list[Swatch]) -> None:
        """A colour is named in full or left out, and classes that are left out are counted."""
        for at, swatch in enumerate(swatches):
            left = sum(each.counted for each in swatches[at:])
            reserved = f"  + {left} more" if swatch.counted and left > 1 else ""
            colours = _side(swatch) * len(swatch.colours) + 4
            if at and not self.fits(swatch.words + reserved, colours):
                self.words(f"+ {left} more" if left else "")
                return
            for colour in swatch.colours:
                self.painter.fillRect(self.take(_side(swatch), theme.look.px(9)), QColor(colour))
                self.x -= 3
            self.x += 4 if swatch.colours else 0
            self.words(swatch.words, 4)


def _side(swatch: Swatch) -> float:
    return theme.look.px(9) / (1 if len(swatch.colours) < 4 else 2)


def paint_key(painter: QPainter, area: QRectF, scene: Scene, spacing: float, left_out: int) -> None:
    look, height = theme.look, theme.look.px(FOOTER)
    top = area.bottom() - height + 3
    painter.fillRect(QRectF(area.left(), top, area.width(), height), QColor(look.card))
    painter.setFont(look.font(11))
    _neurons(_Line(painter, area, top + height * 0.24), scene)
    _edges(_Line(painter, area, top + height * 0.68), scene, spacing, left_out)


def paint_swatches(painter: QPainter, area: QRectF, swatches: list[Swatch]) -> None:
    """A key of one line."""
    painter.setFont(theme.look.font(11))
    _Line(painter, area, area.bottom() - theme.look.px(10)).swatches(swatches)


def _neurons(line: _Line, scene: Scene) -> None:
    if scene.dropped:
        side = theme.look.px(11)
        paint_dropped(line.painter, line.take(side, side), is_round=bool(scene.value_scales))
        line.words(scene.dropped_words, 10)
    line.swatches(scene.portrait.key)
    if scene.values:
        letter, _ = scene.values[max(scene.values)]
        scale = scene.value_scales[letter]
        fills = value_fills(scene, letter, np.linspace(-scale, scale, 7))
        high = Swatch(number(scale, 2), tuple(as_hex(*fill) for fill in fills))
        line.swatches([Swatch(f"{letter}  {number(-scale, 2)}"), high])
    for state in sorted(
        {state for states in scene.portrait.states.values() for state in states if state}
    ):
        line.x += 6
        if not line.fits(state, theme.look.px(14)):
            break
        paint_face(line.painter, line.take(theme.look.px(11), theme.look.px(11)), None, state)
        line.words(state)


def _edges(line: _Line, scene: Scene, spacing: float, left_out: int) -> None:
    look, painter = theme.look, line.painter
    line.words(scene.quantity, 3)
    for value in scene.scale * np.array([-1, 0.2, 1, 5] if scene.steady else [-1, 0.3, 1]):
        share, box = float(scene.shares(value)), line.take(look.px(15))
        ink = theme.faded(POSITIVE if share > 0 else NEGATIVE, 0.85)
        painter.setPen(QPen(ink, stroke(abs(share), spacing), c=Qt.PenCapStyle.FlatCap))
        painter.drawLine(QPointF(box.left(), line.y), QPointF(box.right(), line.y))
        line.words(number(value, 2), 3)
    if scene.diagram.architecture.bias:
        line.x += 3
        painter.setPen(QPen(QColor(look.muted), 0.8))
        painter.setBrush(theme.faded(POSITIVE, 0.5))
        painter.drawRect(line.take(look.px(6), look.px(6)))
        line.words("bias, frozen" if scene.frozen.biases else "bias")
    if scene.moving and scene.steady:
        for growing, words in (True, "growing"), (False, "fading"):
            paint_change(painter, line.take(look.px(12)).center(), growing)
            line.words(words, 4)
    notes = _notes(scene, left_out)
    while notes and not line.fits(_BETWEEN.join(notes)):
        notes.pop(0)
    line.words(_BETWEEN.join(notes))


def _notes(scene: Scene, left_out: int) -> list[str]:
    """The first are the first to go, where there is no room."""
    notes = [scene.note] if scene.note else []
    if scene.frozen.layers:
        notes.append(f"{Frozen(scene.frozen.layers).names} frozen")
    if scene.diagram.stacks[0].is_picture:
        notes.append("grey: many weights")
    if left_out:
        notes.append(f"{counted(left_out, 'weak edge')} hidden")
    if scene.steep is not None:
        notes.append("steps drawn thinner")
    if scene.zeros:
        notes.append(scene.zeros)
    return notes
