"""A run's past, within a budget of bytes.

Snapshots and curve points lie on a grid that widens with the step number, so what is kept does
not depend on pace, and the early epochs, where most happens, stay dense. Any moment between two
snapshots can be had again by training from the earlier one.

One thread writes. Others may read at any time, since lists and arrays are replaced whole or only
appended to.
"""

import bisect
import math
from typing import NamedTuple

import numpy as np

from bpviz.kernels import plan
from bpviz.training.snapshot import Snapshot

# The grid has 2^density cells between each step number and its double.
SNAPSHOT_DENSITY = 5
_CURVE_DENSITY = 13


class Change(NamedTuple):
    """Something done by hand, which training from an earlier snapshot would not repeat."""

    seen: int
    text: str


def _cell_width(steps: np.ndarray | float, density: int) -> np.ndarray:
    return np.ldexp(1.0, np.maximum(np.frexp(steps)[1] - 1 - density, 0))


def _cell(steps: np.ndarray, density: int) -> np.ndarray:
    width = _cell_width(steps, density)
    return steps // width * width


class History:
    def __init__(self, first: Snapshot, point_rows: float) -> None:
        self.snapshots = [first]
        self.changes: list[Change] = []
        self.density = SNAPSHOT_DENSITY
        self.point_rows = point_rows
        self.curve = self._buffer = np.empty(0, plan.POINT)

    @property
    def nbytes(self) -> int:
        return sum(snapshot.nbytes for snapshot in self.snapshots) + self._buffer.nbytes

    def restore_curve(self, curve: np.ndarray) -> None:
        """Start from these points. They are copied before any more are added."""
        curve.flags.writeable = False
        self.curve = self._buffer = curve

    def add_points(self, points: np.ndarray, best_seen: int = -1) -> None:
        if not len(points):
            return
        if points["seen"][-1] / self.point_rows > 2 ** (_CURVE_DENSITY + 1):
            seen = np.append(self.curve["seen"][-1:], points["seen"])
            cells = _cell(seen / self.point_rows, _CURVE_DENSITY)
            keep = np.diff(cells, prepend=-1)[-len(points) :] > 0
            points = points[keep | (points["seen"] == best_seen) | np.isnan(points["train_error"])]
        count, total = len(self.curve), len(self.curve) + len(points)
        if total > len(self._buffer) or not self._buffer.flags.writeable:
            self._buffer = np.empty(total * 3 // 2, plan.POINT)
            self._buffer[:count] = self.curve
        self._buffer[count:total] = points
        curve = self._buffer[:total]
        curve.flags.writeable = False
        self.curve = curve

    def next_due(self, seen: int, spacing: float) -> int:
        """When to take the next snapshot, if they are at least `spacing` rows apart."""
        steps = seen / spacing
        width = float(_cell_width(steps, self.density))
        return max(math.ceil((steps // width + 1) * width * spacing), seen + 1)

    def keep(self, snapshot: Snapshot, change: str = "") -> None:
        """Add a snapshot in its place. It replaces any other of the same moment."""
        if change:
            self.changes = [*self.changes, Change(snapshot.seen, change)]
        seen = snapshot.seen
        start = bisect.bisect_left(self.snapshots, seen, key=lambda other: other.seen)
        replaces = start < len(self.snapshots) and self.snapshots[start].seen == seen
        stop = start + 1 if replaces else start
        self.snapshots = [*self.snapshots[:start], snapshot, *self.snapshots[stop:]]

    def before(self, seen: float) -> Snapshot:
        """The last snapshot at or before a moment."""
        snapshots = self.snapshots
        return snapshots[max(bisect.bisect_right(snapshots, seen, key=lambda s: s.seen) - 1, 0)]

    def can_replay(self, start: Snapshot, seen: int) -> bool:
        return not any(start.seen < change.seen <= seen for change in self.changes)

    def thin(self, budget: float, spacing: float, best_seen: int) -> None:
        """Widen the grid until the budget holds. The first, the best and the last always stay,
        and each change stays until nothing else is left to drop."""
        if self.nbytes <= budget:
            return
        needed = {0, self.before(best_seen).seen, self.snapshots[-1].seen}
        changed = needed | {change.seen for change in self.changes}
        while self.nbytes > budget and self.density > 0:
            self.density -= 1
            cells = _cell(np.array([s.seen for s in self.snapshots]) / spacing, self.density)
            opens = np.diff(cells, prepend=-1) > 0
            pairs = zip(self.snapshots, opens, strict=True)
            self.snapshots = [s for s, first in pairs if first or s.seen in changed]
        excess = self.nbytes - budget
        for spare in sorted(self.snapshots, key=lambda s: s.seen in changed):
            if excess > 0 and spare.seen not in needed:
                self.snapshots = [s for s in self.snapshots if s is not spare]
                excess -= spare.nbytes

    def until(self, last: Snapshot) -> "History":
        """A history that shares this one's past and ends with `last`."""
        past = History(last, self.point_rows)
        past.snapshots = [*(s for s in self.snapshots if s.seen < last.seen), last]
        past.changes = [change for change in self.changes if change.seen <= last.seen]
        past.density = self.density
        curve = self.curve
        past.restore_curve(curve[: np.searchsorted(curve["seen"], last.seen, "right")])
        return past
