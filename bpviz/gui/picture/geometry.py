"""Where everything lies in the picture, and what is under the pointer."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QFontMetricsF

from bpviz.analysis.naming import Neuron, Weight
from bpviz.drawing.diagram import Diagram, Stack
from bpviz.gui import theme

HEADER, FOOTER = 46, 24
LEAST_PITCH, MOST_UNITS = 22, 48


def capacity(height: float, pitch: float = LEAST_PITCH) -> int:
    """How many units of a layer there is room for."""
    return int(
        min(max((height - theme.look.px(HEADER + FOOTER)) / theme.look.px(pitch), 3), MOST_UNITS)
    )


@dataclass(frozen=True, eq=False)
class Placed:
    stack: Stack
    x: float
    ys: np.ndarray
    size: float  # of a unit
    pitch: float
    left: float  # where edges arrive

    def box(self, slot: int) -> QRectF:
        return QRectF(self.x - self.size / 2, self.ys[slot] - self.size / 2, self.size, self.size)

    def bias_point(self, slot: int) -> QPointF:
        return QPointF(self.x - self.size * 0.5, self.ys[slot] + self.size * 0.38)

    def slot(self, unit: int | None) -> int | None:
        found = np.flatnonzero(self.stack.shown == unit)
        return int(found[0]) if len(found) else None


class Geometry:
    def __init__(self, diagram: Diagram, area: QRectF, largest: float) -> None:
        """`largest` is the size of a unit where there is room to spare."""
        look, stacks = theme.look, diagram.stacks
        metrics = QFontMetricsF(look.font(12))
        top, height = area.top() + look.px(HEADER), area.height() - look.px(HEADER + FOOTER)
        slots = [len(stack.shown) + bool(stack.folded) for stack in stacks]
        largest = min(look.px(largest), area.width() / len(stacks) / 2.4)
        pitches = [min(height / count, largest * 2.3) for count in slots]
        sizes = [min(pitch * 0.78, largest) for pitch in pitches]
        if stacks[0].is_picture:
            sizes[0] = min(largest * 2.2, area.width() / len(stacks) * 0.7)

        def label_room(stack: Stack) -> float:
            names = (stack.labels[unit] for unit in stack.shown) if stack.labels else ()
            return min(
                max(map(metrics.horizontalAdvance, names), default=0) + look.px(18),
                area.width() * 0.2,
            )

        self.label_rooms = (label_room(stacks[0]), label_room(stacks[-1]))
        first = area.left() + max(self.label_rooms[0] + sizes[0] / 2, look.px(48))
        last = area.right() - max(self.label_rooms[1] + sizes[-1] / 2, look.px(48))
        self.spacing = (last - first) / (len(stacks) - 1)
        self.placed = []
        for index, (stack, count, pitch, size) in enumerate(
            zip(stacks, slots, pitches, sizes, strict=True)
        ):
            x = first + index * self.spacing
            ys = top + height / 2 + (np.arange(len(stack.shown)) - (count - 1) / 2) * pitch
            left = x - size / 2 - (size + 3) * (stack.layer.shares_weights)
            self.placed.append(Placed(stack, x, ys, size, pitch, left))
        # For each gap, (to, from, 4): x and y of the start, then of the end.
        self.lines = [
            np.stack(
                np.broadcast_arrays(a.x + a.size / 2, a.ys[None], b.left, b.ys[:, None]), axis=-1
            )
            for a, b in zip(self.placed, self.placed[1:], strict=False)
        ]

    @property
    def crowd(self) -> float:
        """Edges in the fullest gap, for a gap of the usual width."""
        return max(gap.size / 4 for gap in self.lines) * theme.look.px(200) / max(self.spacing, 1)

    def stack_of(self, layer: int) -> int:
        return next(
            index for index, placed in enumerate(self.placed) if placed.stack.number == layer
        )

    def thing_at(self, point: QPointF, has_bias: bool) -> Neuron | Weight | None:
        for placed in self.placed:
            number = placed.stack.number
            if number is None or (number == 0 and placed.stack.is_picture):
                continue
            slot = int(np.abs(placed.ys - point.y()).argmin())
            unit = int(placed.stack.shown[slot])
            if number and has_bias and (placed.bias_point(slot) - point).manhattanLength() < 8:
                return Weight(number, unit, None)
            if (
                placed.box(slot)
                .adjusted(placed.left - placed.x + placed.size / 2 - 2, -2, 2, 2)
                .contains(point)
            ):
                return Neuron(number, unit)
        return self._edge_at(point.x(), point.y())

    def _edge_at(self, x: float, y: float) -> Weight | None:
        for lines, below, above in zip(self.lines, self.placed, self.placed[1:], strict=False):
            x1, y1, x2, y2 = np.moveaxis(lines, -1, 0)
            if below.stack.is_picture or not above.stack.number or not x1[0, 0] < x < x2[0, 0]:
                continue
            distance = np.abs((y2 - y1) * (x - x1) - (x2 - x1) * (y - y1)) / np.hypot(
                x2 - x1, y2 - y1
            )
            to, source = np.unravel_index(distance.argmin(), distance.shape)
            if distance[to, source] < 5:
                return Weight(
                    above.stack.number, int(above.stack.shown[to]), int(below.stack.shown[source])
                )
        return None
