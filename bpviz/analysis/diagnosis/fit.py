"""Networks that fit too little, too much, or only the commonest class."""

import functools
import math
from dataclasses import replace
from typing import Any

import numpy as np

from bpviz.analysis.diagnosis.case import SAMPLE_ROWS, Case, Fit
from bpviz.analysis.diagnosis.finding import Finding
from bpviz.analysis.score_text import number
from bpviz.data.limits import TINY
from bpviz.training.problem import Problem
from bpviz.training.snapshot import epoch_text

_LEVELLED_OFF = 0.9  # the error now, over the error half-way through
_FAIR_UPDATES = 2000  # a shorter run may not have left its first plateau
_RISEN, _WIDE_GAP = 1.2, 0.15


def underfitting(case: Case) -> Finding | None:
    """A poor fit is the network's fault only if what it misses is a pattern, and not noise."""
    # Without a hidden layer there is one minimum, so no plateau is worth waiting out.
    linear = all(
        layer.activation == "linear" for layer in case.run.problem.architecture.layers[:-1]
    )
    if not (case.struggling and (case.settled or (linear and case.now.updates >= _FAIR_UPDATES))):
        return None
    if not _leaves_a_pattern(case):
        return None
    before, now = (_mean_between(case, "train_error", *span) for span in ((0.4, 0.6), (0.8, 1)))
    error = f"The training error is {case.train.error:.0%} of what guessing gives"
    enough = _FAIR_UPDATES if case.usual_rate and not linear else _FAIR_UPDATES / 20
    if now < _LEVELLED_OFF * before or (case.now.updates < enough and case.now.stopped == "epochs"):
        return _unfinished(case, error) if case.now.stopped == "epochs" else None
    sentence = "The network is too small for this data"
    if linear:
        sentence += ": without a hidden layer that bends, it can only draw straight lines"
    evidence = f"{error} and has levelled off, yet its mistakes follow a pattern."
    return Finding("too_small", f"{sentence}.", evidence, *_larger(case))


def too_much_decay(case: Case) -> Finding | None:
    decay = case.settings.weight_decay
    if not (decay and case.usual_rate and case.struggling and case.settled):
        return None
    lower = float(f"{min(decay / 100, 1e-3):.2g}")
    if (error := case.better_with(weight_decay=lower)) is None:
        return None
    return Finding(
        "too_much_decay",
        f"A weight decay of {decay:g} holds the weights too close to zero.",
        f"The training error is {case.train.error:.0%} of what guessing gives; a short trial with "
        f"{lower:g} reached {error:.0%}.",
        {"weight_decay": lower},
        "Lower the weight decay",
        0,
    )


def overfitting(case: Case) -> Finding | None:
    curve, settings = case.curve, case.settings
    if (
        not case.run.problem.validation_rows
        or not settings.applies("weight_decay")
        or len(curve) < 10
    ):
        return None
    best = curve[np.argmin(np.nan_to_num(curve["validation_error"], nan=np.inf))]
    train, held = (_mean_between(case, f"{s}_error", 0.9, 1) for s in ("train", "validation"))
    if not (held > _RISEN * best["validation_error"] and train < best["train_error"] / _RISEN):
        return None
    # A stop rule ends every run a little past its best, and then goes back to it.
    judged = case.now
    if settings.stop in ("patience", "rise"):
        judged = case.run.at(best["seen"], within=0.02)
    known, new = (Fit.of(case.run, judged, split) for split in ("train", "validation"))
    doubt = 2 * new.errors.std() / len(new.errors) ** 0.5
    if new.error - doubt < max(known.error + _WIDE_GAP, 1.5 * known.error):
        return None
    rows = case.run.problem.rows
    decay = float(f"{max(10 * (settings.weight_decay or 0), min(3 / rows, 0.05)):.1g}")
    return Finding(
        "overfitting",
        "The network is overfitting: it memorises its training rows and gets worse on others.",
        f"Since epoch {epoch_text(best['seen'] / rows)} the training error fell from "
        f"{number(best['train_error'])} to {number(train)}, while the validation error rose from "
        f"{number(best['validation_error'])} to {number(held)}.",
        {"weight_decay": decay, "stop": "patience"},
        "Add weight decay",
        int(best["seen"]),
        (("training", train), ("validation", held), ("best validation", best["validation_error"])),
        "Error",
    )


def majority(case: Case, cause: Finding | None) -> Finding | None:
    """`cause` is another finding that explains this one, and lends it its remedy."""
    if not (case.run.problem.classify and case.settled):
        return None
    found, names = Fit.of(case.run, case.in_use, "train").found, case.run.dataset.encoder.classes
    answered, actual = (
        np.bincount(c, minlength=len(names)) for c in (found.predicted, found.actual)
    )
    top, rows = int(answered.argmax()), len(found.rows)
    others = rows - actual[top]
    if not others or rows - answered[top] > 0.02 * others:
        return None
    kind = "the commonest class, " if actual[top] == actual.max() else ""
    finding = Finding(
        "majority",
        f"The network answers {kind}'{names[top]}', whatever the inputs are.",
        f"It does so for {answered[top]:,} of {rows:,} training rows, of which {actual[top]:,} are "
        "that class." + ("" if cause else " The inputs may say too little about the others."),
        *_larger(case),
        bars=tuple((names[at], answered[at] / rows) for at in np.argsort(-actual)[:10]),
        bars_title="Share of the answers",
    )
    if cause:
        return replace(finding, remedy=cause.remedy, action=cause.action, rewind_to=cause.rewind_to)
    return finding


def _unfinished(case: Case, error: str) -> Finding:
    return Finding(
        "unfinished",
        "Training ended while the network was still learning.",
        f"{error} after {case.now.updates:,} updates.",
        {"epochs": min(math.ceil(case.now.epoch + 1) * 10, 10**9)},
        "Train for longer",
        case.now.seen,
    )


def _larger(case: Case) -> tuple[dict[str, Any], str]:
    problem = case.run.problem
    hidden, least = problem.architecture.hidden, 8 if problem.rows < TINY else 32
    wider = [str(max(2 * int(word), least)) if word.isdigit() else word for word in hidden]
    remedy: dict[str, Any] = {"hidden": tuple(wider), "initial_weights": None}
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


@functools.lru_cache(maxsize=1)
def _neighbours(problem: Problem) -> np.ndarray:
    """For each sampled training row, the nearest one that is not a repeat of it."""
    rows = problem.coded("train").inputs[problem.sample("train", SAMPLE_ROWS)].astype(float)
    rows -= rows.mean(axis=0)
    squares = np.sum(rows**2, axis=1)
    gaps = squares[:, None] + squares - 2 * rows @ rows.T
    gaps[gaps <= 1e-10 * squares.mean()] = np.inf
    return gaps.argmin(axis=1)


def _mean_between(case: Case, name: str, start: float, stop: float) -> float:
    """A curve's mean over part of the run so far, given in shares of its length."""
    moments = np.linspace(start, stop, 32) * case.now.seen
    return float(np.interp(moments, case.curve["seen"], case.curve[name]).mean())
