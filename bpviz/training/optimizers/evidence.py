"""MacKay's evidence for weight penalties, and a search for stronger ones that have more."""

import math

import numpy as np

from bpviz.data.limits import TINY
from bpviz.training.objective import Objective
from bpviz.training.optimizers.levenberg_marquardt import FIRST_MU, cholesky, damped_step

FIRST_PENALTY = 0.001
_EXACT = 1e-4  # the noise variance of classes that are taken to be right
_STEPS_A_DOUBLING, _MOST_DOUBLINGS = 5, 24
_CLEAR_GAIN, _HOPELESS_LOSS = 2, 20  # in the logarithm of the evidence


def noise_variance(objective: Objective, w: np.ndarray, effective: float) -> float:
    if objective.problem.classify:
        return _class_noise(objective)
    return objective.squares(w) / max(objective.observations - effective, 1.0)


def determined(factor: np.ndarray, penalties: np.ndarray) -> np.ndarray:
    """How far the data decide each weight, from 0 to 1. `factor` is that of JᵀJ + penalties."""
    from scipy.linalg.lapack import dtrtri

    return 1 - penalties * np.sum(dtrtri(factor.T)[0] ** 2, axis=1)


def misfit(objective: Objective, w: np.ndarray, penalties: np.ndarray) -> float:
    """Minus the logarithm of the weights' posterior density, up to a constant."""
    cost = objective.squares(w) + float(penalties[objective.sources] @ w**2)
    if objective.problem.classify:
        return cost / (2 * _class_noise(objective))
    return objective.observations / 2 * float(np.log(cost))


def log_evidence(objective: Objective, w: np.ndarray, penalties: np.ndarray) -> float:
    """In Laplace's approximation, up to a constant."""
    each = penalties[objective.sources]
    if (factor := cholesky(objective.normal_equations(w)[0], each)) is None:
        return -math.inf
    complexity = float(np.sum(np.log(np.diag(factor) / np.sqrt(each))))
    share = float(determined(factor, each).mean())
    return _log_copies(objective, share) - misfit(objective, w, penalties) - complexity


def stronger_penalties(
    objective: Objective, w: np.ndarray, penalties: np.ndarray
) -> tuple[np.ndarray, np.ndarray] | None:
    """Double the penalties and refit, over and over. Return the weights and penalties that have
    the most evidence, unless those are the given ones."""
    best, most = None, log_evidence(objective, w, penalties)
    for _ in range(_MOST_DOUBLINGS):
        penalties, mu = penalties * max(2, FIRST_PENALTY / penalties.min()), FIRST_MU
        each = penalties[objective.sources]
        for _ in range(_STEPS_A_DOUBLING):
            if found := damped_step(objective, w, objective.normal_equations(w), each, mu):
                w, mu = found
        evidence = log_evidence(objective, w, penalties)
        if evidence > most + _CLEAR_GAIN:
            best, most = (w, penalties), evidence
        # A penalty as large as the number of observations leaves nothing more to remove.
        if evidence < most - _HOPELESS_LOSS or each.min() > objective.observations:
            break
    return best


def _log_copies(objective: Objective, share: float) -> float:
    """Swapping and mirroring the `share` of neurons in use gives equal fits, and each counts."""
    sizes = [layer.units for layer in objective.problem.architecture.weighted[:-1]]
    return sum(
        share * size * math.log(2) + math.lgamma(size + 1) - math.lgamma((1 - share) * size + 1)
        for size in sizes
    )


def _class_noise(objective: Objective) -> float:
    """The variance under which guessing among equal classes costs just its entropy.
    An estimate would fall to 0 as soon as the outputs saturate on the training rows."""
    if objective.problem.rows < TINY:
        return _EXACT  # so few rows are a truth table or an exercise, and are meant as they stand
    encoder, outputs = objective.problem.dataset.encoder, objective.problem.architecture.outputs
    classes = max(len(encoder.classes), 2)
    guessing = outputs * (encoder.high - encoder.low) ** 2 * (classes - 1) / classes**2
    return guessing / (2 * math.log(classes))
