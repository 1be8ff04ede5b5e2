"""What moves in the picture: strokes that follow the weights, and neurons that change places."""

import time

import numpy as np

from bpviz.drawing.diagram import Diagram
from bpviz.drawing.strokes import emphasis
from bpviz.gui.picture.scene import Scene

_FOLLOW = 0.3  # of the way to its target that a stroke goes in a frame
_FADE = 0.2  # and of its way in or out of sight
# Two averages of each width, one quick and one slow. Their gap is real change, and not jitter.
_QUICK, _SLOW, _CHANGING = 0.08, 0.025, 0.008
_MOST_CHANGING = 9
_GLIDE_SECONDS = 0.5


class Motion:
    """Arrays follow `Geometry.all_lines`."""

    def __init__(self) -> None:
        self.shares = self.emphasis = self.presence = np.empty(0)
        self.settled = True
        self._diagram: Diagram | None = None
        self._origins: list[np.ndarray] = []
        self._glide_started = 0.0

    def aim_at(self, scene: Scene) -> None:
        shares = [scene.shares(gap) for gap in scene.drawn]
        stands_out = [emphasis(np.abs(gap)) for gap in scene.strengths or scene.drawn]
        self._targets = [
            np.concatenate(gaps, axis=None) for gaps in (shares, stands_out, scene.presence)
        ]
        self.settled = False
        if scene.diagram is not self._diagram:
            self._start_gliding(scene.diagram)
            self.shares, self.emphasis, self.presence = self._targets
        if scene.diagram is not self._diagram or not scene.moving:
            self._quick = self._slow = np.abs(self._targets[0])
        self._diagram = scene.diagram

    def advance(self) -> None:
        shares, stands_out, presence = self._targets
        self._quick = self._quick + _QUICK * (np.abs(shares) - self._quick)
        self._slow = self._slow + _SLOW * (np.abs(shares) - self._slow)
        gap = max(np.abs(shares - self.shares).max(), np.abs(stands_out - self.emphasis).max() / 3)
        follow = 1 if gap < 0.02 else _FOLLOW
        fade = 1 if np.abs(presence - self.presence).max() < 0.05 else _FADE
        self.settled = follow == fade == 1 and self.slots is None
        self.presence = self.presence + fade * (presence - self.presence)
        self.shares = self.shares + follow * (shares - self.shares)
        self.emphasis = self.emphasis + follow * (stands_out - self.emphasis)

    def changing(self) -> list[tuple[int, bool]]:
        """The bold edges that are changing most, each with whether it is growing."""
        change = self._quick - self._slow
        size = np.abs(change) * (self.emphasis * self.presence > 0.25)
        most = np.argsort(-size)[:_MOST_CHANGING]
        return [(edge, bool(change[edge] > 0)) for edge in most[size[most] > _CHANGING].tolist()]

    @property
    def slots(self) -> list[np.ndarray] | None:
        """Each unit's place in its stack, while they are on their way."""
        way = (time.perf_counter() - self._glide_started) / _GLIDE_SECONDS
        if way >= 1:
            return None
        eased = way * way * (3 - 2 * way)
        return [start + eased * (np.arange(len(start)) - start) for start in self._origins]

    def _start_gliding(self, diagram: Diagram) -> None:
        old, self._glide_started = self._diagram, 0.0
        if not old or old.architecture != diagram.architecture:
            return
        pairs = [
            (a.shown.tolist(), b.shown.tolist())
            for a, b in zip(old.stacks, diagram.stacks, strict=True)
        ]
        if all(len(before) == len(after) for before, after in pairs):
            self._origins = [
                np.array(
                    [
                        before.index(unit) if unit in before else slot
                        for slot, unit in enumerate(after)
                    ]
                )
                for before, after in pairs
            ]
            if any((start != np.arange(len(start))).any() for start in self._origins):
                self._glide_started = time.perf_counter()
