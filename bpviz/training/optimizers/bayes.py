"""Levenberg-Marquardt with MacKay's evidence update of the weight penalties.

The cost is β·Σe² + Σα·w². Only the ratio α/β moves the minimum, so that is what is kept. Each
input's weights have a penalty of their own, so that useless inputs fade; the rest share one.

The update takes the neurons as given, so it cannot see that stronger penalties would switch off
those that only fit noise. Once the fit has settled, stronger ones are therefore tried out.
"""

import numpy as np

from bpviz.settings import Settings
from bpviz.training.objective import Objective
from bpviz.training.optimizers.base import Optimizer, State
from bpviz.training.optimizers.evidence import (
    FIRST_PENALTY,
    determined,
    misfit,
    noise_variance,
    stronger_penalties,
)
from bpviz.training.optimizers.levenberg_marquardt import FIRST_MU, cholesky, damped_step

# While the fit is poor its error looks like noise, and a penalty to match would flatten the net.
FASTEST_RISE = 1.5
_SMALLEST_PENALTY, _LARGEST_PENALTY, _ROUNDING = 1e-12, 1e9, 1e-14
_POOLING = 0.1
_STEPS_BETWEEN_SEARCHES = 30
_SETTLED_GAIN = 0.5  # of one step, in the logarithm of the posterior


def step(objective: Objective, state: State, settings: Settings) -> State | None:
    moved = _updated(objective, state)
    if moved is None:
        return _searched(objective, state)
    if moved.memory["steps"] < _STEPS_BETWEEN_SEARCHES:
        return moved
    penalties = _penalties(objective, state)
    gain = misfit(objective, state.w, penalties) - misfit(objective, moved.w, penalties)
    if gain > _SETTLED_GAIN:
        return moved
    moved = moved._replace(memory={**moved.memory, "steps": 0})
    return _searched(objective, moved) or moved


def _updated(objective: Objective, state: State) -> State | None:
    """One step of the weights, and then of the penalties."""
    memory, penalties, sources = state.memory, _penalties(objective, state), objective.sources
    curvature, _ = equations = objective.normal_equations(state.w)
    mu = memory.get("mu", FIRST_MU)
    if not (found := damped_step(objective, state.w, equations, penalties[sources], mu)):
        return None
    w, mu = found
    effective = memory.get("effective", float(len(w)))
    if (factor := cholesky(curvature, penalties[sources])) is not None:
        counts = np.bincount(sources, determined(factor, penalties[sources]))
        effective = max(float(counts.sum()), 1.0)
        precisions = _pooled(counts) / _pooled(np.bincount(sources, w * w))
        # Keeping the noise off zero, and not each penalty, leaves their proportions alone.
        least = max(_SMALLEST_PENALTY, _ROUNDING * np.trace(curvature))
        noise = max(noise_variance(objective, w, effective), least / precisions.min())
        wanted = np.fmin(noise * precisions, FASTEST_RISE * penalties)
        # The update would undo what a search found, so after one the penalties may only rise.
        penalties = np.clip(wanted, penalties if memory.get("raised") else least, _LARGEST_PENALTY)
    news = {"mu": mu, "effective": effective, "steps": memory.get("steps", 0) + 1}
    return State(w, state.vectors, {**memory, **news, **_named(penalties)})


def _searched(objective: Objective, state: State) -> State | None:
    """The state under stronger penalties, if those have more evidence."""
    if not (found := stronger_penalties(objective, state.w, _penalties(objective, state))):
        return None
    w, penalties = found
    news = {"mu": FIRST_MU, "steps": 0, "raised": 1}
    state = State(w, state.vectors, {**state.memory, **news, **_named(penalties)})
    return _updated(objective, state) or state


def _pooled(sums: np.ndarray) -> np.ndarray:
    """Each group's sum with a share of the mean, since a few weights give a shaky estimate."""
    return sums + _POOLING * sums.mean()


def _penalties(objective: Objective, state: State) -> np.ndarray:
    """The shared penalty, then each input's, which starts from the shared one."""
    shared = state.memory.get("penalty", FIRST_PENALTY)
    inputs = range(1, objective.sources.max() + 1)
    return np.array([shared, *(state.memory.get(f"penalty {n}", shared) for n in inputs)])


def _named(penalties: np.ndarray) -> dict[str, float]:
    shared, *inputs = penalties.tolist()
    return {"penalty": shared} | {f"penalty {n}": own for n, own in enumerate(inputs, 1)}


BAYES = Optimizer(
    "Bayesian regularisation",
    "(JᵀJ + (α/β + μ)I)·Δw = −(Jᵀe + α/β·w)",
    step=step,
    epochs=300,
    least_squares=True,
    shown={"mu": "μ", "effective": "Effective parameters"},
)
