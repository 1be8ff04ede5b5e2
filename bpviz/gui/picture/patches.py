"""Pointing at one cell of a feature map: the patch that it sees, and the sum that gives it."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from bpviz.gui import theme
from bpviz.gui.picture.card import paint_card
from bpviz.gui.picture.faces import Face, ImageFace, signed_faces, tinted
from bpviz.gui.picture.geometry import Geometry
from bpviz.gui.picture.scene import PictureRow, Scene
from bpviz.network.layers import Layer, Pooling
from bpviz.teaching.walkthrough.document import Digits

Patch = tuple[int, int, int]  # its top, its left and its side, in cells
_DIGITS = Digits(3)


def cell_at(box: QRectF, layer: Layer, point: QPointF) -> Patch:
    height, width = layer.shape
    down, across = (point.y() - box.top()) / box.height(), (point.x() - box.left()) / box.width()
    return int(np.clip(down * height, 0, height - 1)), int(np.clip(across * width, 0, width - 1)), 1


def patch_below(patch: Patch, layer: Layer) -> Patch:
    top, left, side = patch
    return top * layer.step, left * layer.step, (side - 1) * layer.step + layer.size


def working(
    row: PictureRow, scene: Scene, stack: int, unit: int, cell: Patch
) -> tuple[list[str], list[Face]]:
    """The lines and the pictures of the card."""
    own, n = scene.diagram.stacks[stack], _DIGITS
    layer, signals, (y, x, _) = own.layer, row.signals[own.index], cell
    below = (
        row.signals[own.index - 1].a
        if own.index
        else row.x.reshape(*scene.diagram.stacks[0].layer.shape, 1)
    )
    top, left, side = patch_below(cell, layer)
    patch, a = below[top : top + side, left : left + side], signals.a[y, x, unit]
    title = f"{layer.noun.capitalize()} {unit + 1}, row {y + 1}, column {x + 1}"

    def shown(values: np.ndarray) -> Face:
        shares = (values - below.min()) / (np.ptp(below) or 1)
        return ImageFace(tinted(shares, theme.look.text), False, up="patch")

    if isinstance(layer, Pooling):
        listed = ", ".join(map(n, patch[..., unit].ravel()[:9])) + (", …" if side > 3 else "")
        return [title, f"{layer.summary}({listed}) = {n(a)}"], [shown(patch[..., unit])]
    assert own.number
    weights, biases = row.layers[own.number - 1]
    kernel = weights[unit].reshape(patch.shape)
    lines = [
        title,
        f"Σ patch × filter = {n(np.sum(patch * kernel))}",
        f"plus bias {n(biases[unit])}: z = {n(signals.z[y, x, unit])}",
        f"{layer.function.title}(z) = {n(a)}",
    ]
    if patch.shape[2] > 1:
        lines.append(f"The tiles are means over {patch.shape[2]} channels.")
    (filter_face,) = signed_faces(kernel.mean(axis=2)[None])
    return lines, [shown(patch.mean(axis=2)), replace(filter_face, up="filter")]


def paint_patch(
    painter: QPainter,
    area: QRectF,
    geometry: Geometry,
    scene: Scene,
    place: tuple[int, int],
    point: QPointF,
) -> None:
    assert scene.portrait.picture
    stack, slot = place
    placed = geometry.placed[stack]
    patch = cell = cell_at(placed.box(slot), placed.stack.layer, point)
    for each in geometry.placed[stack::-1]:
        # A filter sees every map below it, and a pool only its own.
        all_maps = each is not placed and any(
            p.stack.layer.has_weights
            for p in geometry.placed[geometry.placed.index(each) + 1 : stack + 1]
        )
        for shown in range(len(each.ys)) if all_maps or len(each.ys) == 1 else [slot]:
            _outline(painter, each.box(shown), each.stack.layer, patch)
        patch = patch_below(patch, each.stack.layer)
    unit = int(placed.stack.shown[slot])
    lines, faces = working(scene.portrait.picture, scene, stack, unit, cell)
    faces.append(replace(scene.portrait.faces[stack][slot], up="map"))
    # Always to the right, which keeps the picture and its outline in sight.
    wide = area.adjusted(0, 0, 1e4, 0)
    places = paint_card(painter, wide, placed.box(slot), lines, faces)
    _outline(painter, places[-1], placed.stack.layer, cell)


def _outline(painter: QPainter, box: QRectF, layer: Layer, patch: Patch) -> None:
    top, left, side = patch
    height, width = box.height() / layer.shape[0], box.width() / layer.shape[1]
    frame = QRectF(box.left() + left * width, box.top() + top * height, side * width, side * height)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for colour, thickness in (theme.look.card, 3.5), (theme.look.error, 1.6):
        painter.setPen(QPen(QColor(colour), thickness))
        painter.drawRect(frame)
