"""What the L1 penalty adds to the page of the update."""

import math

from bpviz.kernels.plan import ADAM_EPSILON, L1_MEMORY
from bpviz.teaching.walkthrough.document import Block, Formula, Text
from bpviz.teaching.walkthrough.focus import Focus

_ADAM = "η·⟦λ_{1}|max(√{v̂} + ε, λ_{1})⟧"
_AT_ZERO = "A weight at zero stays there until ḡ, a slow average of g, outweighs λ₁."
_PULLS = {"sgd": "η·λ_{1}", "momentum": "⟦η·λ_{1}|1 − m⟧", "adam": _ADAM, "adamw": _ADAM}


def words(focus: Focus) -> str:
    if not focus.walk.l1:
        return ""
    if not focus.walk.l1_on(focus.weight):
        return "L1 leaves biases and steps alone."
    return "Then the L1 penalty λ₁ pulls the weight towards zero by s, but never past it."


def rule(focus: Focus) -> list[Block]:
    if not focus.walk.l1_on(focus.weight):
        return []
    pull = _PULLS[focus.walk.settings.optimizer or ""]
    return [Formula(f"u = w + Δw,  s = {pull},  w ← sign(u)·max(∣u∣ − s, 0)", general=True)]


def working(focus: Focus, stepped: str, g: float) -> tuple[list[Block], str]:
    """The lines that follow the optimizer's step, and the sum that gives the new weight, if any."""
    walk, n, step = focus.walk, focus.digits, focus.walk.step
    assert step.start
    assert step.end
    assert step.unpulled is not None
    position = focus.weight.position(walk.architecture)
    u = float(step.unpulled[position])
    lines: list[Block] = [Formula(f"u = {stepped} = {n(u)}")]
    if walk.weights[position] == 0:
        old, new = (moment.optimizer_arrays[-1, position] for moment in (step.start, step.end))
        stays, fresh = abs(new) <= walk.l1, n.given(1 - L1_MEMORY)
        verdict = "within ±{}, so it stays" if stays else "beyond ±{}, so it may move"
        lines += [
            Text(_AT_ZERO, is_rule=True),
            Formula(f"ḡ ← {L1_MEMORY}·{n.factor(old)} + {fresh}·{n.factor(g)} = {n(new)}"),
            Text(f"This weight's ḡ is {verdict.format(n.given(walk.l1))}."),
        ]
        if stays:
            return lines, ""
    worked, pull = pull_on(focus, position)
    lines.append(Formula(f"s = {worked} = {n(pull)}"))
    if step.weights[position] == 0:
        return lines, f"max({n(abs(u))} − {n(pull)}, 0)"
    return lines, f"{n(u)} {'−' if u > 0 else '+'} {n(pull)}"


def pull_on(focus: Focus, position: int) -> tuple[str, float]:
    """Written out, and its value."""
    walk, n, end = focus.walk, focus.digits, focus.walk.step.end
    assert end
    rate, l1, method = walk.step.rate, walk.l1, walk.settings.optimizer
    plain = f"{n.given(rate)}·{n.given(l1)}"
    if method == "sgd":
        return plain, rate * l1
    if method == "momentum":
        momentum = end.position["momentum"]
        return f"⟦{plain}|1 − {n.given(momentum)}⟧", rate * l1 / (1 - momentum)
    square = end.optimizer_arrays[1, position] / (1 - end.position["beta2_power"])
    below = f"max(√{{{n.square(square)}}} + {n.given(ADAM_EPSILON)}, {n.given(l1)})"
    return f"⟦{plain}|{below}⟧", rate * l1 / max(math.sqrt(square) + ADAM_EPSILON, l1)
