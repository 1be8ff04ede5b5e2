"""What the picture is asked to show. Lists follow the diagram's stacks, or the gaps between."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from bpviz.analysis.frozen import Frozen
from bpviz.drawing.diagram import Diagram
from bpviz.drawing.strokes import weight_shares
from bpviz.engine.engine import Signals
from bpviz.engine.layout import Weights
from bpviz.gui.picture.faces import Face
from bpviz.teaching.walkthrough.document import Digits

DEAD, SATURATED = "dead", "saturated"
_STEP_WIDTH = 0.5  # of the scale
_GHOST = 0.09  # what is left to see of a dropped neuron's edges
_FADING = 0.06  # the share of the full width under which L1's edges fade


class InputLabel(NamedTuple):
    name: str
    figure: str = ""
    bar: float = 0  # from -1 to 1
    minor: bool = False  # a further level of the category above it
    detail: str = ""  # after the name: this neuron's level, or the row's value


class Swatch(NamedTuple):
    """A part of the key: words, after any colours that they name."""

    words: str
    colours: tuple[str, ...] = ()
    counted: bool = False  # one of a list, whose end is counted if there is no room for it


class PictureRow(NamedTuple):
    """One picture on its way through the network."""

    x: np.ndarray
    signals: list[Signals]
    layers: list[Weights]


@dataclass(eq=False)
class Portrait:
    """All that is drawn on and beside the neurons. Dicts go by stack, and lists by shown unit."""

    faces: dict[int, list[Face]] = field(default_factory=dict)
    filters: dict[int, list[Face]] = field(default_factory=dict)  # to the left of their maps
    states: dict[int, list[str]] = field(default_factory=dict)  # DEAD, SATURATED or empty
    folded: dict[int, str] = field(default_factory=dict)  # a remark on the units out of sight
    inputs: list[InputLabel] = field(default_factory=list)
    bars_title: str = ""
    signed_bars: bool = False
    captions: list[str] = field(default_factory=list)  # of the outputs
    captions_title: str = ""  # the rows that they speak of
    key: list[Swatch] = field(default_factory=list)
    picture: PictureRow | None = None


@dataclass(eq=False)
class Scene:
    diagram: Diagram
    edges: list[np.ndarray]
    biases: list[np.ndarray | None]
    scale: float  # the value of an edge of half the width if `steady`, or else of the full width
    frozen: Frozen
    quantity: str = "weight"
    steady: bool = True
    note: str = ""  # what that quantity is
    strengths: list[np.ndarray] | None = None  # what makes an edge stand out, if not its size
    portrait: Portrait = field(default_factory=Portrait)
    moving: bool = False  # the next scene is on its way
    # Per stack: the letter and values to write on its units.
    values: dict[int, tuple[str, np.ndarray]] = field(default_factory=dict)
    # Per letter: the value of the strongest colour, which is the same in every layer.
    value_scales: dict[str, float] = field(default_factory=dict)
    digits: Digits = field(default_factory=lambda: Digits(3))
    # The gap that the signal is crossing, and 1 for forwards, -1 for backwards, or 0 for at rest.
    crossing: tuple[int, int] | None = None
    edge_labels: dict[int, np.ndarray] = field(default_factory=dict)  # values to write, by gap
    focus: tuple[int, int] | None = None  # (stack, unit) that the working is about
    steep: np.ndarray | None = None  # a mask of the first gap's edges that are steps
    # Per stack: a mask of the shown units that dropout takes, and in the key what they are.
    dropped: dict[int, np.ndarray] = field(default_factory=dict)
    dropped_words: str = ""
    zeros: str = ""  # under L1, how many weights are at zero

    def mark_dropped(self, kept: dict[int, np.ndarray], words: str) -> None:
        """From masks on whole layers, by their index in `architecture.layers`."""
        stacks = enumerate(self.diagram.stacks)
        self.dropped = {at: ~kept[s.index][s.shown] for at, s in stacks if s.index in kept}
        self.dropped_words = words

    @property
    def presence(self) -> list[np.ndarray]:
        """How much of each edge is there to see, from 0 to 1."""
        gaps = []
        for at, values in enumerate(self.edges):
            own = np.ones(values.shape)
            if self.zeros:
                own = np.sqrt(np.abs(self.shares(values)) / _FADING).clip(0, 1)
            out = np.logical_or.outer(*(self._out(stack) for stack in (at + 1, at)))
            gaps.append(np.where(out, _GHOST * own, own))
        return gaps

    @property
    def in_sight(self) -> list[np.ndarray]:
        return [gap > _GHOST for gap in self.presence]

    def _out(self, stack: int) -> np.ndarray:
        return self.dropped.get(stack, np.zeros(len(self.diagram.stacks[stack].shown), bool))

    def mark_steps(self, steep: np.ndarray | None) -> None:
        """From a mask on all the first layer's weights."""
        if steep is not None and self.steady:
            self.steep = steep[np.ix_(self.diagram.stacks[1].shown, self.diagram.stacks[0].shown)]

    @property
    def drawn(self) -> list[np.ndarray]:
        """The edges' values as they are drawn. At their true width, steps would hide the rest."""
        if self.steep is None:
            return self.edges
        first, most = self.edges[0], _STEP_WIDTH * self.scale
        return [np.where(self.steep, first.clip(-most, most), first), *self.edges[1:]]

    def shares(self, values: np.ndarray) -> np.ndarray:
        """Values as widths, from -1 to 1."""
        if self.steady:
            return weight_shares(values, self.scale)
        return np.nan_to_num(values / self.scale).clip(-1, 1)
