"""Levenberg-Marquardt."""

import numpy as np

from bpviz.errors import Cancelled
from bpviz.settings import Settings
from bpviz.training.objective import Objective
from bpviz.training.optimizers.base import Optimizer, State

FIRST_MU, MU_FACTOR, SMALLEST_MU, LARGEST_MU = 1e-3, 10.0, 1e-20, 1e10


def cholesky(curvature: np.ndarray, diagonal: np.ndarray | float) -> np.ndarray | None:
    """The lower factor of curvature + diagonal; None if rounding left that indefinite."""
    matrix = curvature.copy()
    matrix[np.diag_indices_from(matrix)] += diagonal
    try:
        return np.linalg.cholesky(matrix)
    except np.linalg.LinAlgError:
        return None


def damped_step(
    objective: Objective,
    w: np.ndarray,
    equations: tuple[np.ndarray, np.ndarray],
    penalty: np.ndarray | float,
    mu: float,
) -> tuple[np.ndarray, float] | None:
    """Raise μ until a step lowers Σe² + Σ penalty·w². Return the new weights and a lower μ."""
    from scipy.linalg import cho_solve

    def cost(w: np.ndarray) -> float:
        return objective.squares(w) + float(np.sum(penalty * w * w))

    curvature, slope = equations
    before = cost(w)
    while mu <= LARGEST_MU:
        if objective.interrupted():
            raise Cancelled
        if (factor := cholesky(curvature, penalty + mu)) is not None:
            trial = w - cho_solve((factor.T, False), slope + penalty * w, check_finite=False)
            if cost(trial) < before:
                return trial, max(mu / MU_FACTOR, SMALLEST_MU)
        mu *= MU_FACTOR
    return None


def step(objective: Objective, state: State, settings: Settings) -> State | None:
    penalty = objective.decay * objective.problem.rows / objective.problem.loss.steepness
    mu = state.memory.get("mu", FIRST_MU)
    found = damped_step(objective, state.w, objective.normal_equations(state.w), penalty, mu)
    return State(found[0], state.vectors, {"mu": found[1]}) if found else None


LEVENBERG_MARQUARDT = Optimizer(
    "Levenberg-Marquardt",
    "(JᵀJ + μI)·Δw = −Jᵀe",
    step=step,
    epochs=300,
    least_squares=True,
    shown={"mu": "μ"},
)
