"""Polak and Ribière's conjugate gradient, with Powell's restarts."""

import warnings

import numpy as np

from bpviz.settings import Settings
from bpviz.training.objective import Objective
from bpviz.training.optimizers.base import Optimizer, State


def step(objective: Objective, state: State, settings: Settings) -> State | None:
    previous, direction = state.vectors
    g = objective.gradient(state.w)
    directions = [-g]
    if previous.any() and abs(g @ previous) < 0.2 * (g @ g):
        conjugate = g @ (g - previous) / (previous @ previous) * direction - g
        directions.insert(0, conjugate)
    for direction in directions:
        if length := _line_search(objective, state, g, direction):
            memory = {"length": length, "error": objective.error(state.w)}
            return State(state.w + length * direction, np.array([g, direction]), memory)
    return None


def _line_search(objective: Objective, state: State, g: np.ndarray, direction: np.ndarray) -> float:
    from scipy.optimize import line_search

    if not g @ direction < 0:
        return 0.0
    error = objective.error(state.w)
    with warnings.catch_warnings(action="ignore"):
        length = line_search(
            objective.error, objective.gradient, state.w, direction, g, error,
            state.memory.get("error"), c2=0.1,
        )[0]  # fmt: skip
    # At a ReLU's kink no length may satisfy Wolfe's conditions; any descent will then do.
    lengths = [length or 1.0, *(0.25 ** np.arange(1, 16))]
    return next(
        (float(t) for t in lengths if objective.error(state.w + t * direction) < error), 0.0
    )


CONJUGATE_GRADIENT = Optimizer(
    "Conjugate gradient",
    "d = −g + β·d,  Δw = t·d with t from a line search",
    step=step,
    vectors=2,
    shown={"length": "Step length"},
)
