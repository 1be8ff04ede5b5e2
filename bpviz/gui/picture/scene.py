"""What the picture is asked to show. Lists follow the diagram's stacks, or the gaps between."""

from dataclasses import dataclass, field

import numpy as np
from PySide6.QtGui import QImage

from bpviz.analysis.diagram import Diagram


@dataclass(eq=False)
class Scene:
    diagram: Diagram
    edges: list[np.ndarray]
    biases: list[np.ndarray | None]
    scale: float  # the value of the thickest edge
    quantity: str = "weight"
    # Per stack: a picture for each shown unit, and a second one (a filter) to its left.
    faces: dict[int, list[QImage]] = field(default_factory=dict)
    filters: dict[int, list[QImage]] = field(default_factory=dict)
    # Per stack: the letter and values to write on its units.
    values: dict[int, tuple[str, np.ndarray]] = field(default_factory=dict)
    # How much each edge is changing now, from 0 to 1.
    activity: list[np.ndarray] | None = None
    # The gap that the signal is crossing, and 1 for forwards, -1 for backwards, or 0 for at rest.
    crossing: tuple[int, int] | None = None
    edge_labels: np.ndarray | None = None  # values to write in that gap
    focus: tuple[int, int] | None = None  # (stack, unit) that the working is about
