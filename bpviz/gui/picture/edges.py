"""Painting edges. They are drawn from arrays, one call for each pen."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from bpviz.analysis.naming import Neuron, Weight
from bpviz.drawing.palette import NEGATIVE, POSITIVE
from bpviz.gui import theme
from bpviz.gui.picture.geometry import Geometry, along
from bpviz.gui.picture.scene import Scene
from bpviz.gui.widgets.heat import write

_ROOM_FOR_LABELS = 105  # in a narrower gap they would be taken for the neurons' values
# A thick smooth stroke costs several times a hairline, so only edges that stand out get one.
_MOST_THICK, _MOST_HAIRLINES, _MOST_BEADS = 90, 170, 70
_STANDS_OUT, _FEW_LABELS = 0.08, 6
_COLOURS = (NEGATIVE, POSITIVE)


def stroke(share: float, spacing: float) -> float:
    """The width of an edge at that share of the scale. It is less where layers stand close."""
    return theme.look.zoom * (0.5 + 7.5 * share * min(spacing / theme.look.px(100), 1))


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


def prominence(shares: np.ndarray, emphasis: np.ndarray) -> np.ndarray:
    """Above 0 for the edges that are drawn, and at least `_STANDS_OUT` for the thick ones."""
    order = np.argsort(-(emphasis + 0.02 * np.abs(shares)), kind="stable")
    result = np.where(emphasis >= _STANDS_OUT, emphasis, _STANDS_OUT / 2)
    result[order[_MOST_THICK:]] = _STANDS_OUT / 2
    result[order[np.count_nonzero(result >= _STANDS_OUT) + _MOST_HAIRLINES :]] = 0
    return result


def paint_edges(
    painter: QPainter,
    geometry: Geometry,
    shares: np.ndarray,
    prominent: np.ndarray,
    presence: np.ndarray,
) -> None:
    """All three follow `geometry.all_lines`. `shares` run from -1 to 1. The boldest come last."""
    look, sizes = theme.look, [gap.size // 4 for gap in geometry.lines]
    bundled = np.repeat([placed.stack.is_picture for placed in geometry.placed[:-1]], sizes)
    drawn = np.flatnonzero((prominent > 0) & (presence > 0) & ~(bundled & (shares == 0)))
    drawn = drawn[np.argsort(prominent[drawn], kind="stable")]
    faint = 0.4 if len(shares) <= 40 else 0.16
    pen = QPen(QColor(), 0, c=Qt.PenCapStyle.FlatCap)
    rows = drawn, shares[drawn], prominent[drawn], bundled[drawn], presence[drawn]
    for edge, share, level, is_bundle, present in zip(
        *(part.tolist() for part in rows), strict=True
    ):
        colour, thick = look.muted if is_bundle else _COLOURS[share > 0], level >= _STANDS_OUT
        opacity = present * (0.12 + 0.78 * level if thick else faint)
        pen.setColor(theme.faded(colour, opacity * 0.6 if is_bundle else opacity))
        pen.setWidthF(
            stroke(abs(share) * (0.3 if is_bundle else 1), geometry.spacing) if thick else 0
        )
        painter.strokePath(geometry.path(edge), pen)


def paint_signal(painter: QPainter, lines: np.ndarray, shares: np.ndarray, way: float) -> None:
    """A bead on each of the strongest lines, `way` along it."""
    chosen = np.argsort(-np.abs(shares))[: min(np.count_nonzero(shares), _MOST_BEADS)]
    painter.setPen(Qt.PenStyle.NoPen)
    for (x, y), share in zip(
        along(lines[chosen], way).tolist(), shares[chosen].tolist(), strict=True
    ):
        painter.setBrush(QColor(_COLOURS[share > 0]))
        radius = theme.look.zoom * (2.5 + 3.5 * abs(share))
        painter.drawEllipse(QPointF(x, y), radius, radius)


def paint_change(painter: QPainter, centre: QPointF, growing: bool) -> None:
    """A bead that says whether an edge is growing or fading."""
    look, arm = theme.look, theme.look.zoom * 2.6
    painter.setPen(QPen(QColor(look.text), 1))
    painter.setBrush(QColor(look.text if growing else look.card))
    painter.drawEllipse(centre, 2 * arm, 2 * arm)
    painter.setPen(QPen(QColor(look.card if growing else look.text), 1.4))
    painter.drawLine(centre - QPointF(arm, 0), centre + QPointF(arm, 0))
    if growing:
        painter.drawLine(centre - QPointF(0, arm), centre + QPointF(0, arm))


def _clearest_first(lines: np.ndarray) -> np.ndarray:
    """For each line, ways along it, starting where the other lines are furthest off."""
    ways = np.array([0.5, 0.4, 0.6, 0.33, 0.67, 0.25, 0.75, 0.15, 0.85])
    heights = np.array([along(lines, way)[:, 1] for way in ways]).T
    apart = np.abs(heights[:, None] - heights)
    apart[np.diag_indices(len(lines))] = np.inf
    return ways[np.argsort(-apart.min(axis=1, initial=theme.look.px(30)), axis=1, kind="stable")]


def paint_edge_labels(
    painter: QPainter, geometry: Geometry, scene: Scene, covered: list[QRectF]
) -> None:
    """Values on all of a gap's edges if they are few, or else on those of the focused unit."""
    look, taken = theme.look, list(covered)
    painter.setFont(look.font(11))
    in_sight = scene.in_sight if scene.edge_labels else []
    for gap, values in scene.edge_labels.items():
        if geometry.placed[gap].stack.is_picture or geometry.spacing < look.px(_ROOM_FOR_LABELS):
            continue
        chosen = np.ones(values.shape, bool)
        if chosen.size > _FEW_LABELS and scene.focus:
            slot = geometry.placed[scene.focus[0]].slot(scene.focus[1])
            chosen = np.indices(chosen.shape)[int(scene.focus[0] == gap)] == slot
        chosen &= in_sight[gap]
        lines = geometry.lines[gap][chosen]
        for line, ways, value in zip(lines, _clearest_first(lines), values[chosen], strict=True):
            text = scene.digits(value)
            box = QRectF(0, 0, painter.fontMetrics().horizontalAdvance(text) + 8, look.px(15))
            for x, y in along(line[None], ways).tolist():
                box.moveCenter(QPointF(x, y))
                if not any(box.intersects(other) for other in taken):
                    taken.append(QRectF(box))
                    painter.setPen(QColor(look.line))
                    painter.setBrush(QColor(look.card))
                    painter.drawRoundedRect(box, 4, 4)
                    write(painter, box, text, look.text)
                    break
