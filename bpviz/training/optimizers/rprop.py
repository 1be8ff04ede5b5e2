"""Riedmiller and Braun's resilient back-propagation, without weight backtracking."""

import numpy as np

from bpviz.settings import Settings
from bpviz.training.objective import Objective
from bpviz.training.optimizers.base import Optimizer, State

GROW, SHRINK, SMALLEST, LARGEST = 1.2, 0.5, 1e-9, 50.0


def step(objective: Objective, state: State, settings: Settings) -> State:
    previous, sizes = state.vectors
    sign = np.sign(objective.gradient(state.w))
    agreement = sign * previous
    sizes = np.where(sizes == 0, settings.learning_rate or 0, sizes)
    sizes *= np.where(agreement > 0, GROW, np.where(agreement < 0, SHRINK, 1))
    sizes = np.clip(sizes, SMALLEST, LARGEST)
    sign[agreement < 0] = 0  # a weight that overshot rests for one step
    return State(state.w - sign * sizes, np.array([sign, sizes]), {"step": float(sizes.mean())})


RPROP = Optimizer(
    "Resilient (Rprop)",
    "Δw = −sign(g) · the weight's own step size",
    step=step,
    vectors=2,
    learning_rate=0.02,
    shown={"step": "Mean step"},
)
