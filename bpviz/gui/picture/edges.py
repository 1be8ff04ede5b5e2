"""Painting edges. They are drawn from arrays, one call for each pen."""

import itertools

import numpy as np
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from bpviz.analysis.naming import Neuron, Weight
from bpviz.drawing.palette import NEGATIVE, POSITIVE
from bpviz.gui import theme
from bpviz.gui.picture.geometry import Geometry
from bpviz.gui.picture.scene import Scene
from bpviz.gui.widgets.heat import write

_LEVELS = 8
_ROOM_FOR_LABELS = 105  # in a narrower gap they would be taken for the neurons' values
# A thick smooth stroke costs several times a hairline, so only the strongest edges get one.
MOST_THICK, MOST_DRAWN, _MOST_PULSES = 110, 700, 70
_COLOURS = (NEGATIVE, POSITIVE)


def stroke(share: float, crowd: float) -> float:
    """The width of an edge at that share of the scale, thinner in a crowd."""
    return theme.look.zoom * (0.8 + share * (5.0 if crowd <= 50 else 3.8 if crowd <= 150 else 2.0))


def lit_edges(geometry: Geometry, subject: Neuron | Weight | None) -> list[np.ndarray] | None:
    """A neuron lights its own edges. A weight lights every path from it to the outputs."""
    if subject is None:
        return None
    masks = [np.zeros(lines.shape[:2], bool) for lines in geometry.lines]
    stack = geometry.stack_of(subject.layer)
    if (slot := geometry.placed[stack].slot(subject[1])) is None:
        return None
    if stack < len(masks):
        masks[stack][:, slot] = True
    if isinstance(subject, Neuron):
        if stack:
            masks[stack - 1][slot] = True
        return masks
    below = geometry.placed[stack - 1]
    source = slice(None) if below.stack.is_picture else below.slot(subject.source)
    if source is not None and subject.source is not None:
        masks[stack - 1][slot, source] = True
    for mask in masks[stack + 1 :]:
        mask[:] = True
    return masks


def _draw(painter: QPainter, kind: type, coordinates: np.ndarray, pen: QPen) -> None:
    batch = PrimitiveArray(kind, coordinates.shape[1])
    batch.resize(len(coordinates))
    batch.ndarray()[:] = coordinates
    painter.setPen(pen)
    (painter.drawLines if kind is QLineF else painter.drawPoints)(*batch.drawargs())


def paint_edges(
    painter: QPainter, geometry: Geometry, shares: list[np.ndarray], lit: list[np.ndarray] | None
) -> int:
    """`shares` run from -1 to 1. Returns how many weak edges were left out."""
    lines = np.concatenate([gap.reshape(-1, 4) for gap in geometry.lines])
    share = np.concatenate([gap.ravel() for gap in shares])
    bundled = np.concatenate(
        [
            np.full(gap.size, p.stack.is_picture)
            for gap, p in zip(shares, geometry.placed, strict=False)
        ]
    )
    bright = np.concatenate([mask.ravel() for mask in lit]) if lit else np.ones(len(share), bool)
    size = np.abs(share)
    rank = np.empty(len(size), int)
    rank[np.argsort(-(size + bright), kind="stable")] = np.arange(len(size))
    level = np.rint(size * _LEVELS).astype(int)
    thick = (rank < MOST_THICK) & bright & ~bundled
    hue = np.where(bundled, 2, share > 0)
    keys = ((bright * 2 + thick) * (_LEVELS + 1) + level) * 3 + hue
    drawn = (rank < MOST_DRAWN) & ~(bundled & (size == 0))
    dim = 0.35 if len(size) <= 40 else 0.09
    for key in np.unique(keys[drawn]).tolist():
        rest, colour = divmod(key, 3)
        state, strength = rest // (_LEVELS + 1), rest % (_LEVELS + 1) / _LEVELS
        opacity = (dim + 0.1 * strength, 0, 0.16 + 0.6 * strength, 0.3 + 0.6 * strength)[state]
        ink = (
            theme.faded(theme.look.muted, 0.1 + opacity * 0.7)
            if colour == 2
            else theme.faded(_COLOURS[colour], opacity)
        )
        pen = QPen(
            ink, stroke(strength, geometry.crowd) if state == 3 else 0, c=Qt.PenCapStyle.FlatCap
        )
        _draw(painter, QLineF, lines[drawn & (keys == key)], pen)
    return max(len(size) - MOST_DRAWN, 0)


def paint_pulses(
    painter: QPainter,
    lines: np.ndarray,
    shares: np.ndarray,
    strength: np.ndarray,
    along: np.ndarray | float,
) -> None:
    """A bead on each of the strongest lines, `along` of the way from its start."""
    points = lines[:, :2] + (lines[:, 2:] - lines[:, :2]) * np.reshape(along, (-1, 1))
    levels = np.ceil(np.nan_to_num(strength).clip(0, 1) * 3 - 0.3).astype(int)
    levels[np.argsort(-strength)[_MOST_PULSES:]] = 0
    for level, positive in itertools.product((1, 2, 3), (False, True)):
        if (chosen := (levels == level) & ((shares > 0) == positive)).any():
            ink, width = QColor(_COLOURS[positive]), theme.look.zoom * (2.5 + 1.8 * level)
            _draw(painter, QPointF, points[chosen], QPen(ink, width, c=Qt.PenCapStyle.RoundCap))


def paint_edge_labels(
    painter: QPainter, geometry: Geometry, scene: Scene, covered: list[QRectF]
) -> None:
    """Values on the crossed gap: on all its edges if few, or else on those of the focused unit."""
    assert scene.crossing
    assert scene.edge_labels is not None
    gap, look = scene.crossing[0], theme.look
    if geometry.placed[gap].stack.is_picture or geometry.spacing < look.px(_ROOM_FOR_LABELS):
        return
    chosen = np.ones(scene.edge_labels.shape, bool)
    along = np.full(chosen.shape, 0.27 if len(chosen) > 1 else 0.45)
    if chosen.size > 6 and scene.focus:
        outwards = scene.focus[0] == gap
        slot = geometry.placed[scene.focus[0]].slot(scene.focus[1])
        chosen = np.indices(chosen.shape)[int(outwards)] == slot
        along[:] = 0.72 if outwards else 0.28
    painter.setFont(look.font(11))
    taken = list(covered)
    for line, value, share in zip(
        geometry.lines[gap][chosen], scene.edge_labels[chosen], along[chosen], strict=True
    ):
        text = scene.digits(value)
        box = QRectF(0, 0, painter.fontMetrics().horizontalAdvance(text) + 8, look.px(15))
        for shift in 0, 0.1, 0.2, 0.3, 0.4, -0.1, -0.2:
            box.moveCenter(QPointF(*(line[:2] + (line[2:] - line[:2]) * min(share + shift, 0.8))))
            if not any(box.intersects(other) for other in taken):
                taken.append(QRectF(box))
                painter.setPen(QColor(look.line))
                painter.setBrush(QColor(look.card))
                painter.drawRoundedRect(box, 4, 4)
                write(painter, box, text, look.text)
                break
