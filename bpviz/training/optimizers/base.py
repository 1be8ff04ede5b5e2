"""What the trainer needs to know about a method."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from bpviz.settings import Settings
from bpviz.training.objective import Objective


class State(NamedTuple):
    """A full-batch method's whole memory. A step returns a new one and changes nothing."""

    w: np.ndarray
    vectors: np.ndarray  # (Optimizer.vectors, weights), zeros at first
    memory: Mapping[str, float]  # empty at first


# Returns None once no step lowers the error.
Step = Callable[[Objective, State, Settings], State | None]


@dataclass(frozen=True)
class Optimizer:
    title: str
    formula: str  # the update in one line, for the walkthrough
    step: Step | None = None  # none for a per-batch method, whose rule is in kernels/updates.py
    vectors: int = 0
    learning_rate: float | None = None
    epochs: int = 1000  # the default for a full-batch method
    least_squares: bool = False  # needs a squared loss, and a matrix of weights x weights
    shown: Mapping[str, str] = field(default_factory=dict)  # labels for entries of its memory
