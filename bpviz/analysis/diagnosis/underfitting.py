"""Networks that are too small, are stopped too soon, or answer only one class."""

import math
from typing import Any

import numpy as np

from bpviz.analysis.diagnosis.case import Case
from bpviz.analysis.diagnosis.finding import Finding
from bpviz.analysis.diagnosis.trials import SAMPLE_ROWS
from bpviz.data.limits import TINY
from bpviz.data.matrices import dense
from bpviz.engine.inputs import is_sparse
from bpviz.remembering import while_it_lives
from bpviz.training.defaults import resolve
from bpviz.training.problem import Problem
from bpviz.training.snapshot import epoch_text

_FAIR_UPDATES = 2000  # a shorter run may not have left its first plateau


def too_small(case: Case) -> Finding | None:
    """A poor fit is the network's fault only if what it misses is a pattern, and not noise."""
    # Without a hidden layer there is one minimum, so no plateau is worth waiting out.
    linear = not any(layer.function.bends for layer in case.run.problem.architecture.layers[:-1])
    if not (case.settled or (linear and case.now.updates >= _FAIR_UPDATES)):
        return None
    if not _leaves_a_pattern(case):
        return None
    sentence = "The network is too small for this data"
    if linear:
        sentence += ": without a hidden layer that bends, it can only draw straight lines"
    return Finding("too_small", f"{sentence}.", "Its mistakes follow a pattern.", *_larger(case))


def unfinished(case: Case, rows: int) -> Finding:
    """For a run that did clearly better when it was given `rows` rows and no stop rule."""
    settings, epochs = case.settings, math.ceil(rows / case.run.problem.rows)
    remedy: dict[str, Any] = {"epochs": max(epochs, settings.epochs or 0)}
    if case.now.stopped != "epochs":
        usual = resolve(settings.changed(patience=None), case.run.dataset).patience or 0
        remedy |= {"stop": "patience", "patience": max(usual, epochs // 2)}
    cause = {
        "patience": f"A patience of {settings.patience}",
        "rise": "A passing rise of the error",
        "goal": f"The goal of {settings.goal}",
    }.get(case.now.stopped or "", "The limit on epochs")
    sentence = "Training ended while the network was still learning."
    evidence = f"{cause} ended it at epoch {epoch_text(case.now.epoch)}."
    return Finding("unfinished", sentence, evidence, remedy, "Train for longer", case.now.seen)


def majority(case: Case, cause: Finding) -> Finding | None:
    """`cause` is the finding that explains this one, and lends it its remedy."""
    if not (case.run.problem.classify and case.settled):
        return None
    found, names = case.train.found, case.run.dataset.encoder.classes
    answered, actual = (
        np.bincount(c, minlength=len(names)) for c in (found.predicted, found.actual)
    )
    top, rows = int(answered.argmax()), len(found.rows)
    others = rows - actual[top]
    if not others or rows - answered[top] > 0.02 * others:
        return None
    kind = "the commonest class, " if actual[top] == actual.max() else ""
    return Finding(
        "majority",
        f"The network answers {kind}'{names[top]}', whatever the inputs are.",
        f"It does so for {answered[top]:,} of {rows:,} training rows, of which {actual[top]:,} are "
        "that class.",
        cause.remedy,
        cause.action,
        cause.rewind_to,
        tuple((names[at], answered[at] / rows) for at in np.argsort(-actual)[:10]),
        "Share of the answers",
    )


def _larger(case: Case) -> tuple[dict[str, Any], str]:
    problem = case.run.problem
    hidden, least = problem.architecture.hidden, 8 if problem.rows < TINY else 32
    wider = [str(max(2 * int(word), least)) if word.isdigit() else word for word in hidden]
    remedy: dict[str, Any] = {"hidden": tuple(wider)}
    if set(case.settings.activation or ()) == {"linear"}:
        return remedy | {"hidden": tuple(wider) or (str(least),), "activation": "tanh"}, "Use tanh"
    if any(word.isdigit() for word in hidden):
        return remedy, "Use more neurons"
    remedy["hidden"] = (*wider, str(least))
    return remedy | {"activation": (case.settings.activation or ("tanh",))[0]}, "Add a hidden layer"


def _leaves_a_pattern(case: Case) -> bool:
    """Whether a row's residual foretells its nearest neighbour's; in XOR it is the opposite."""
    residuals = case.train.residuals
    alike = abs(np.sum(residuals * residuals[_neighbours(case.run.problem)]) / np.sum(residuals**2))
    by_chance = min(3 / len(residuals) ** 0.5, 0.7)
    return bool(alike > max(by_chance, 0.4) and alike * case.train.error > 0.1)


@while_it_lives
def _neighbours(problem: Problem) -> np.ndarray:
    """For each sampled training row, the nearest one that is not a repeat of it."""
    rows = problem.coded("train").inputs[problem.sample("train", SAMPLE_ROWS)].astype(float)
    if not is_sparse(rows):
        rows -= rows.mean(axis=0)
    products = dense(rows @ rows.T)
    squares = products.diagonal()
    gaps = squares[:, None] + squares - 2 * products
    gaps[gaps <= 1e-10 * squares.mean()] = np.inf
    return gaps.argmin(axis=1)
