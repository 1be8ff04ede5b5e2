"""Each optimizer's own arithmetic for one weight.

A rule gives its lines of working, and then the step as a term to follow the old weight.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bpviz.kernels.plan import ADAM_BETA1, ADAM_BETA2, ADAM_EPSILON
from bpviz.teaching.walkthrough.document import Block, Digits, Formula, Text, sentences
from bpviz.teaching.walkthrough.walk import Walk
from bpviz.training.optimizers import optimizer_name, optimizer_of
from bpviz.training.snapshot import Snapshot

Working = tuple[list[Block], str]


class _Update(NamedTuple):
    g: float
    old: np.ndarray  # the optimizer's numbers for this weight, before and after
    new: np.ndarray
    start: Snapshot
    end: Snapshot


def working(walk: Walk, position: int, g: float, n: Digits) -> Working:
    step, optimizer = walk.step, optimizer_of(walk.settings)
    name, start, end = optimizer_name(walk.settings), step.start, step.end
    if name == "sgd" or not (start and end):
        return [], f"− {n.given(step.rate)}·{n.factor(g)}"
    old, new = (each.optimizer_arrays[: optimizer.vectors, position] for each in (start, end))
    update = _Update(g, old, new, start, end)
    if not optimizer.step:
        return _RULES[name](update, n)
    if np.array_equal(start.weights, end.weights):
        return [Text("No step is taken, since none that was tried lowers the error.")], "+ 0"
    change = float(end.weights[position]) - float(start.weights[position])
    lines, term = _RULES[name](update, n) if name in _RULES else ([], f"+ {n.factor(change)}")
    state = [
        f"{label} {n(end.memory[key])}"
        for key, label in optimizer.shown.items()
        if key in end.memory
    ]
    words = "The step is taken on all training rows at once."
    return [sentences(words, f"After it: {'; '.join(state)}." if state else ""), *lines], term


def _velocity(update: _Update, n: Digits, momentum: float, rate: float) -> Working:
    kept, pushed = n.factor(update.old[0]), n.factor(update.g)
    line = f"v ← {n.given(momentum)}·{kept} + {n.given(rate)}·{pushed} = {n(update.new[0])}"
    return [Formula(line)], f"− {n.factor(update.new[0])}"


def _momentum(update: _Update, n: Digits) -> Working:
    return _velocity(update, n, update.end.position["momentum"], update.end.position["rate"])


def _adaptive(update: _Update, n: Digits) -> Working:
    settings = update.start.settings
    rate = update.start.memory.get("factor", 1.0) * (settings.learning_rate or 0)
    return _velocity(update, n, settings.momentum, rate)


def adam_steps(moment: Snapshot) -> int:
    """Adam may have taken over in mid-run, so its own count is read from its power of β."""
    power = moment.position["beta2_power"]
    return round(math.log(power, ADAM_BETA2)) if power else moment.updates


def _adam(update: _Update, n: Digits) -> Working:
    (old_m, old_v), (m, v), now = update.old, update.new, update.end.position
    m_hat, v_hat = m / (1 - now["beta1_power"]), v / (1 - now["beta2_power"])
    t, g = adam_steps(update.end), n.factor(update.g)
    lines: list[Block] = [
        Formula(f"m ← {ADAM_BETA1}·{n.factor(old_m)} + {n.given(1 - ADAM_BETA1)}·{g} = {n(m)}"),
        Formula(
            f"v ← {ADAM_BETA2}·{n.square(old_v)} + {n.given(1 - ADAM_BETA2)}·({n(update.g)})^{{2}} "
            f"= {n.square(v)}"
        ),
        Text(f"Both averages began at zero, so they are corrected for Adam's step t = {t:,}."),
        Formula(f"m̂ = ⟦{n(m)}|1 − {ADAM_BETA1}^{{{t}}}⟧ = {n(m_hat)}"),
        Formula(f"v̂ = ⟦{n.square(v)}|1 − {ADAM_BETA2}^{{{t}}}⟧ = {n.square(v_hat)}"),
    ]
    below = f"√{{{n.square(v_hat)}}} + {n.given(ADAM_EPSILON)}"
    return lines, f"− {n.given(now['rate'])}·⟦{n(m_hat)}|{below}⟧"


def _rprop(update: _Update, n: Digits) -> Working:
    sign, size = update.new
    words = f"This weight's step size is now {n(size)}."
    if update.g and not sign:
        words += " Its gradient has changed sign, so it rests for one step."
    return [Text(words)], f"− {n.factor(sign)}·{n(size)}"


def _conjugate_gradient(update: _Update, n: Digits) -> Working:
    direction, length = update.new[1], update.end.memory["length"]
    words = f"This weight's part of the direction d is {n(direction)}."
    return [Text(words)], f"+ {n(length)}·{n.factor(direction)}"


# The other methods solve for all weights together, so one weight has no working of its own.
_RULES: dict[str, Callable[[_Update, Digits], Working]] = {
    "momentum": _momentum,
    "adam": _adam,
    "adamw": _adam,
    "adaptive": _adaptive,
    "rprop": _rprop,
    "cg": _conjugate_gradient,
}
