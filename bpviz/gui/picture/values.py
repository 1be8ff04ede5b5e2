"""Painting one row's values on the neurons, or beside them."""

from dataclasses import replace

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from bpviz.gui import theme
from bpviz.gui.picture.geometry import Geometry, Placed
from bpviz.gui.picture.scene import Scene
from bpviz.gui.widgets.heat import write


def paint_values(painter: QPainter, geometry: Geometry, scene: Scene) -> list[QRectF]:
    """A layer's values are all written, or none where they would cover something.

    Returns where units and their values lie, for other labels to keep clear of.
    """
    look, last = theme.look, len(geometry.placed) - 1
    painter.setFont(look.font(11))
    covered = [each.box(slot) for each in geometry.placed for slot in range(len(each.ys))]
    focused = scene.focus[0] if scene.focus else last
    for index in sorted(scene.values, key=lambda index: abs(index - focused)):
        placed, (letter, values) = geometry.placed[index], scene.values[index]
        for digits in scene.digits, replace(scene.digits, decimals=2):
            # Only deltas matter when tiny.
            shown = values if letter == "δ" else values.astype(float).round(digits.decimals)
            texts = [digits(value) for value in shown]
            widths = [painter.fontMetrics().horizontalAdvance(text) for text in texts]
            if fits := max(widths) < placed.size - 3 and index not in scene.portrait.faces:
                break
        if fits:
            _write_inside(painter, placed, letter, texts)
            continue
        tags = [_tag(placed, slot, width, index == last) for slot, width in enumerate(widths)]
        clear = not any(tag.intersects(other) for tag in tags for other in covered)
        if clear and placed.pitch >= look.px(14):
            for tag, text in zip(tags, texts, strict=True):
                painter.fillRect(tag, theme.faded(look.card, 0.85))
                write(painter, tag, text, look.text)
            covered += tags
    return covered


def _write_inside(painter: QPainter, placed: Placed, letter: str, texts: list[str]) -> None:
    look, line = theme.look, theme.look.px(15)
    for slot, text in enumerate(texts):
        box = placed.box(slot)
        write(painter, box, text, look.text)
        if placed.pitch > placed.size + look.px(14):
            above = QRectF(box.left(), box.top() - line, box.width(), line)
            write(painter, above, letter, look.muted)


def _tag(placed: Placed, slot: int, width: float, to_the_left: bool) -> QRectF:
    box, tag = placed.box(slot), QRectF(0, 0, width + 6, theme.look.px(14))
    tag.moveCenter(box.center())
    if to_the_left:
        tag.moveRight(box.left() - 3)
    else:
        tag.moveLeft(box.right() + 3)
    return tag
