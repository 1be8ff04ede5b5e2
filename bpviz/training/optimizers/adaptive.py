"""Hagan's variable learning rate."""

import numpy as np

from bpviz.settings import Settings
from bpviz.training.objective import Objective
from bpviz.training.optimizers.base import Optimizer, State

TOLERATED_RISE, SLOWER, FASTER = 1.04, 0.7, 1.05


def step(objective: Objective, state: State, settings: Settings) -> State:
    # A factor on the setting, so that the rate can still be changed by hand mid-run.
    factor = state.memory.get("factor", 1.0)
    rate = factor * (settings.learning_rate or 0)
    velocity = settings.momentum * state.vectors[0] + rate * objective.gradient(state.w)
    before, w = objective.error(state.w), state.w - velocity
    after = objective.error(w)
    if not after <= TOLERATED_RISE * before:
        w, velocity, change = state.w, np.zeros_like(velocity), SLOWER
    else:
        change = FASTER if after < before else 1.0
    return State(w, velocity[None], {"factor": factor * change, "rate": rate * change})


ADAPTIVE = Optimizer(
    "Variable learning rate",
    "v = m·v + η·g,  Δw = −v, undone if the error rises over 4%",
    step=step,
    vectors=1,
    learning_rate=0.02,
    epochs=3000,
    shown={"rate": "Rate"},
)
