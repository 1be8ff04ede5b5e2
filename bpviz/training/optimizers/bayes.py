"""Levenberg-Marquardt with MacKay's evidence update of the weight penalty (Foresee and Hagan).

The cost is β·Σe² + α·Σw². Only the ratio α/β moves the minimum, so that is what is kept.
"""

import numpy as np

from bpviz.settings import Settings
from bpviz.training.objective import Objective
from bpviz.training.optimizers.base import Optimizer, State
from bpviz.training.optimizers.levenberg_marquardt import FIRST_MU, cholesky, damped_step

FIRST_PENALTY = 0.001
# While the fit is poor its error looks like noise, and a penalty to match would flatten the net.
FASTEST_RISE = 1.5


def step(objective: Objective, state: State, settings: Settings) -> State | None:
    from scipy.linalg.lapack import dtrtri

    penalty, mu = state.memory.get("penalty", FIRST_PENALTY), state.memory.get("mu", FIRST_MU)
    equations = objective.normal_equations(state.w)
    if not (found := damped_step(objective, state.w, equations, penalty, mu)):
        return None
    w, mu = found
    effective = state.memory.get("effective", float(len(w)))
    if (factor := cholesky(equations[0], penalty)) is not None:
        inverse = dtrtri(factor.T)[0]  # the trace of a matrix's inverse is the sum of its squares
        effective = max(len(w) - penalty * float(np.sum(inverse * inverse)), 1.0)
        noise = objective.squares(w) / max(objective.observations - effective, 1.0)
        penalty = max(min(noise * effective / float(w @ w), FASTEST_RISE * penalty), 1e-12)
    return State(w, state.vectors, {"mu": mu, "penalty": penalty, "effective": effective})


BAYES = Optimizer(
    "Bayesian regularisation",
    "(JᵀJ + (α/β + μ)I)·Δw = −(Jᵀe + α/β·w)",
    step=step,
    epochs=300,
    least_squares=True,
    shown={"mu": "μ", "effective": "Effective parameters"},
)
