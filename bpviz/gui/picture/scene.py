"""What the picture is asked to show. Lists follow the diagram's stacks, or the gaps between."""

from dataclasses import dataclass, field

import numpy as np
from PySide6.QtGui import QImage

from bpviz.analysis.frozen import Frozen
from bpviz.drawing.diagram import Diagram
from bpviz.teaching.walkthrough.document import Digits


@dataclass(eq=False)
class Scene:
    diagram: Diagram
    edges: list[np.ndarray]
    biases: list[np.ndarray | None]
    scale: float  # the value of the thickest edge
    frozen: Frozen
    quantity: str = "weight"
    note: str = ""  # what that quantity is
    # Per stack: a picture for each shown unit, and a second one (a filter) to its left.
    faces: dict[int, list[QImage]] = field(default_factory=dict)
    filters: dict[int, list[QImage]] = field(default_factory=dict)
    # Per stack: the letter and values to write on its units.
    values: dict[int, tuple[str, np.ndarray]] = field(default_factory=dict)
    # Per letter: the value of the strongest colour, which is the same in every layer.
    value_scales: dict[str, float] = field(default_factory=dict)
    digits: Digits = field(default_factory=lambda: Digits(3))
    # How much each edge is changing now, from 0 to 1.
    activity: list[np.ndarray] | None = None
    # The gap that the signal is crossing, and 1 for forwards, -1 for backwards, or 0 for at rest.
    crossing: tuple[int, int] | None = None
    edge_labels: np.ndarray | None = None  # values to write in that gap
    focus: tuple[int, int] | None = None  # (stack, unit) that the working is about
