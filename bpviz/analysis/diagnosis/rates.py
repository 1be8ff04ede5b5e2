"""Steps that are too long or too short."""

from typing import Any

import numpy as np

from bpviz.analysis.diagnosis.case import Case
from bpviz.analysis.diagnosis.finding import Finding
from bpviz.analysis.score_text import number
from bpviz.training.snapshot import epoch_text

UNUSUAL = 5  # times the method's usual rate, either way
_LARGE_VALUES = 5  # a root mean square; scaled values have about 1


def diverged(case: Case) -> Finding:
    errors, rate = case.curve["train_error"], case.settings.learning_rate
    last = number(errors[-1]) if len(errors) and np.isfinite(errors[-1]) else "an overflow"
    evidence = (
        f"The error went from {number(case.now.position['first_error'])} to {last} "
        f"by epoch {epoch_text(case.now.epoch)}."
    )
    if scaling := scaling_remedy(case):
        sentence = "Training diverged: the data's values are too large to use unscaled."
        return Finding("diverged", sentence, evidence, scaling | calmer(case), "Scale the data")
    if not case.usual_rate or not rate:
        remedy = {"optimizer": "adam", "learning_rate": None}
        return Finding("diverged", "Training diverged.", evidence, remedy, "Use Adam", 0)
    sentence = f"Training diverged: a learning rate of {rate:g} makes each step overshoot."
    lower = _rounded(min(rate / 10, case.usual_rate))
    return Finding("diverged", sentence, evidence, {"learning_rate": lower}, "Lower the rate", 0)


def too_high(case: Case) -> Finding | None:
    rate, usual = case.settings.learning_rate, case.usual_rate
    if not (rate and usual and (calmer(case) or case.settled)):
        return None
    sentence = f"The learning rate of {rate:g} is too high: the steps overshoot."
    remedy = {"learning_rate": _rounded(min(rate / 10, usual))}
    return Finding("rate_too_high", sentence, "", remedy, "Lower the rate", 0)


def too_low(case: Case) -> Finding | None:
    rate, usual = case.settings.learning_rate, case.usual_rate
    if not (rate and usual) or calmer(case):
        return None
    # Almost any run would get ahead with longer steps while it is young.
    if rate * UNUSUAL > usual and not (case.settled and case.now.updates >= 1000):
        return None
    sentence = f"The learning rate of {rate:g} is too low: the error falls very slowly."
    remedy = {"learning_rate": _rounded(max(rate * 10, usual))}
    return Finding("rate_too_low", sentence, "", remedy, "Raise the rate", 0)


def calmer(case: Case) -> dict[str, Any]:
    """The usual rate, if this run's is far above it."""
    rate, usual = case.settings.learning_rate, case.usual_rate
    return {"learning_rate": usual} if rate and usual and rate >= UNUSUAL * usual else {}


def scaling_remedy(case: Case) -> dict[str, Any]:
    """Scaling for the inputs and targets that reach the network as large numbers."""
    problem = case.run.problem
    targets = problem.coded("train").targets[problem.sample("train", len(case.inputs))]
    return {
        name: "standard"
        for name, values in (("scaling", case.inputs), ("target_coding", targets))
        if getattr(case.settings, name) == "none"
        and np.mean(values.astype(float) ** 2, axis=0).max() > _LARGE_VALUES**2
    }


def _rounded(rate: float) -> float:
    return float(f"{rate:.2g}")
