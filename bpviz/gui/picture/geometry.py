"""Where everything lies in the picture, and what is under the pointer."""

import itertools
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QFontMetricsF, QPainterPath

from bpviz.analysis.naming import Neuron, Weight
from bpviz.drawing.diagram import Diagram, Stack
from bpviz.gui import theme

HEADER, FOOTER = 42, 38
LEAST_PITCH, MOST_UNITS = 22, 48
FILTER_SIZE = 0.55  # beside that of its map
_ROOM_FOR_BARS, _ROOM_FOR_FIGURES = 140, 88
CAPTION_LINE = 15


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
        return QPointF(self.x - self.size / 2 - 2, self.ys[slot] + self.size * 0.36)

    def filter_box(self, slot: int) -> QRectF:
        side = self.size * FILTER_SIZE
        return QRectF(self.left, self.ys[slot] - side / 2, side, side)

    def slot(self, unit: int | None) -> int | None:
        found = np.flatnonzero(self.stack.shown == unit)
        return int(found[0]) if len(found) else None


def along(lines: np.ndarray, shares: np.ndarray | float) -> np.ndarray:
    """The points so far along edges, which leave and arrive level."""
    t = np.reshape(shares, (-1, 1))
    eased = np.hstack([1.5 * t * (1 - t) + t**3, t * t * (3 - 2 * t)])
    return lines[:, :2] + (lines[:, 2:] - lines[:, :2]) * eased


class Geometry:
    def __init__(
        self,
        diagram: Diagram,
        area: QRectF,
        largest: float,
        with_bars: bool = False,
        slots: list[np.ndarray] | None = None,
    ) -> None:
        """`largest` is the size of a unit where there is room to spare. `slots` are the units'
        places in their stacks, while they glide from one to another."""
        look, stacks = theme.look, diagram.stacks
        top, height = area.top() + look.px(HEADER), area.height() - look.px(HEADER + FOOTER)
        counts = [len(stack.shown) + (0.6 if stack.folded else 0) for stack in stacks]
        widest = area.width() / len(stacks) / 2.4
        most = [min(look.px(largest * (1.5 if s.is_picture else 1)), widest) for s in stacks]
        # Beneath the outputs, a line says which rows their captions speak of.
        heights = [height] * (len(stacks) - 1) + [height - with_bars * look.px(CAPTION_LINE)]
        pitches = [
            min(room / count, size * 2.1)
            for room, count, size in zip(heights, counts, most, strict=True)
        ]
        sizes = [min(pitch * 0.86, size) for pitch, size in zip(pitches, most, strict=True)]
        if stacks[0].is_picture:
            sizes[0] = min(look.px(largest) * 2.6, area.width() / len(stacks) * 0.8)
        before = _label_room(stacks[0], area.width() * 0.2)
        if with_bars and not stacks[0].is_picture:
            before = max(before + look.px(_ROOM_FOR_FIGURES), look.px(_ROOM_FOR_BARS))
            before = min(before, area.width() * 0.3)
        after = _label_room(stacks[-1], area.width() * 0.2)
        if with_bars and pitches[-1] < 2 * look.px(CAPTION_LINE):  # captions go beside the names
            after += look.px(36)
        self.label_rooms = (before, max(after, look.px(84)))
        first = area.left() + max(before + sizes[0] / 2 + 4, look.px(48))
        last = area.right() - self.label_rooms[1] - sizes[-1] / 2
        self.spacing = (last - first) / (len(stacks) - 1)
        self.placed = []
        for index, stack in enumerate(stacks):
            x, size, pitch = first + index * self.spacing, sizes[index], pitches[index]
            places = slots[index] if slots else np.arange(len(stack.shown))
            ys = top + heights[index] / 2 + (places - (counts[index] - 1) / 2) * pitch
            filter_room = size * FILTER_SIZE + 3 if stack.layer.shares_weights else 0
            self.placed.append(Placed(stack, x, ys, size, pitch, x - size / 2 - filter_room))
        # For each gap, (to, from, 4): x and y of the start, then of the end.
        self.lines = [
            np.stack(np.broadcast_arrays(a.x + a.size / 2, a.ys, b.left, b.ys[:, None]), axis=-1)
            for a, b in itertools.pairwise(self.placed)
        ]
        self.all_lines = np.concatenate([gap.reshape(-1, 4) for gap in self.lines])
        self._paths: dict[int, QPainterPath] = {}

    def path(self, edge: int) -> QPainterPath:
        """`edge` counts through `all_lines`."""
        if edge not in self._paths:
            x1, y1, x2, y2 = self.all_lines[edge].tolist()
            self._paths[edge] = path = QPainterPath(QPointF(x1, y1))
            path.cubicTo((x1 + x2) / 2, y1, (x1 + x2) / 2, y2, x2, y2)
        return self._paths[edge]

    def stack_of(self, layer: int) -> int:
        return next(
            index for index, placed in enumerate(self.placed) if placed.stack.number == layer
        )

    def unit_at(self, point: QPointF) -> tuple[int, int] | None:
        """Its stack and its slot."""
        for index, placed in enumerate(self.placed):
            slot = int(np.abs(placed.ys - point.y()).argmin())
            box = placed.box(slot).adjusted(0, -2, 2, 2)
            box.setLeft(placed.left - (2 if index else self.label_rooms[0]))
            if box.contains(point):
                return index, slot
        return None

    def thing_at(
        self, point: QPointF, has_bias: bool, prominence: np.ndarray | None = None
    ) -> Neuron | Weight | None:
        """Of edges that lie close, the more prominent wins. One that is not drawn never does."""
        for placed in self.placed if has_bias else ():
            slot = int(np.abs(placed.ys - point.y()).argmin())
            if placed.stack.number and (placed.bias_point(slot) - point).manhattanLength() < 7:
                return Weight(placed.stack.number, int(placed.stack.shown[slot]), None)
        if not (found := self.unit_at(point)):
            return self._edge_at(point, prominence)
        stack = self.placed[found[0]].stack
        if stack.number is None or (stack.number == 0 and stack.is_picture):
            return None
        return Neuron(stack.number, int(stack.shown[found[1]]))

    def _edge_at(self, point: QPointF, prominence: np.ndarray | None) -> Weight | None:
        start = 0
        for lines, below, above in zip(self.lines, self.placed, self.placed[1:], strict=False):
            flat, start = lines.reshape(-1, 4), start + lines.size // 4
            share = (point.x() - flat[0, 0]) / max(flat[0, 2] - flat[0, 0], 1)
            if below.stack.is_picture or not above.stack.number or not 0 < share < 1:
                continue
            steps = np.linspace(0, 1, 21)
            t = np.interp(share, along(np.array([[0, 0, 1, 1.0]]), steps)[:, 0], steps)
            here, ahead = along(flat, t), along(flat, t + 0.01)
            distance = (
                np.abs(here[:, 1] - point.y()) * (ahead - here)[:, 0] / np.hypot(*(ahead - here).T)
            )
            if prominence is not None:
                own = prominence[start - len(flat) : start]
                distance = np.where(own > 0, distance - 2 * own, np.inf)
            to, source = divmod(nearest := int(distance.argmin()), lines.shape[1])
            if distance[nearest] < 4:
                units = int(above.stack.shown[to]), int(below.stack.shown[source])
                return Weight(above.stack.number, *units)
        return None


def _label_room(stack: Stack, most: float) -> float:
    measure = QFontMetricsF(theme.look.font(12, bold=True)).horizontalAdvance
    names = (stack.labels[unit] for unit in stack.shown) if stack.labels else ()
    return min(max(map(measure, names), default=0) + theme.look.px(14), most)
