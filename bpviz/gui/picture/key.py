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
from bpviz.gui.picture.nodes import paint_face, value_fills
from bpviz.gui.picture.scene import Scene, Swatch
from bpviz.gui.widgets.basics import number
from bpviz.gui.widgets.heat import write


class _Line:
    """Writes from left to right, and stops where the room ends."""

    def __init__(self, painter: QPainter, area: QRectF, y: float) -> None:
        self.painter, self.x, self.y, self.end = painter, area.left() + 6, y, area.right() - 4

    def take(self, width: float, height: float = 16) -> QRectF:
        box = QRectF(self.x, self.y - height / 2, max(min(width, self.end - self.x), 0), height)
        self.x += width + 3
        return box

    def words(self, text: str, gap: float = 7) -> None:
        box = self.take(self.painter.fontMetrics().horizontalAdvance(text))
        write(self.painter, box, text, theme.look.muted, Qt.AlignmentFlag.AlignLeft)
        self.x += theme.look.px(gap)

    def swatch(self, swatch: Swatch) -> None:
        side = theme.look.px(9)
        for colour in swatch.colours:
            self.painter.fillRect(
                self.take(side if len(swatch.colours) < 4 else side / 2, side), QColor(colour)
            )
            self.x -= 3
        self.x += 4 if swatch.colours else 0
        self.words(swatch.words, 4)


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
    line = _Line(painter, area, area.bottom() - theme.look.px(10))
    for swatch in swatches:
        line.swatch(swatch)


def _neurons(line: _Line, scene: Scene) -> None:
    for swatch in scene.portrait.key:
        line.swatch(swatch)
    if scene.values:
        letter, _ = scene.values[max(scene.values)]
        scale = scene.value_scales[letter]
        fills = value_fills(scene, letter, np.linspace(-scale, scale, 7))
        line.swatch(Swatch(f"{letter}  {number(-scale, 2)}"))
        line.swatch(Swatch(number(scale, 2), tuple(as_hex(*fill) for fill in fills)))
    for state in sorted(
        {state for states in scene.portrait.states.values() for state in states if state}
    ):
        line.x += 6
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
    line.words(_notes(scene, left_out))


def _notes(scene: Scene, left_out: int) -> str:
    notes = [scene.note] if scene.note else []
    if scene.frozen.layers:
        notes.append(f"{Frozen(scene.frozen.layers).names} frozen")
    if scene.diagram.stacks[0].is_picture:
        notes.append("grey: many weights")
    if left_out:
        notes.append(f"{counted(left_out, 'weak edge')} hidden")
    return "  ·  ".join(notes)
