"""The perceptron's pages, in its own letters: one neuron needs no layer numbers."""

from collections.abc import Callable

import numpy as np

from bpviz.network.activations import TIE
from bpviz.teaching.walkthrough.document import Block, Formula, Matrix, Page, Text, sentences
from bpviz.teaching.walkthrough.focus import Focus
from bpviz.teaching.walkthrough.walk import Walk
from bpviz.training.optimizers import optimizer_of


def _untied(values: np.ndarray) -> np.ndarray:
    """Without the crumbs that rounding leaves where the arithmetic by hand gives 0."""
    return np.where(np.abs(values) > TIE, values, 0)


def _z(walk: Walk) -> float:
    return float(_untied(walk.signals[0].z)[0])


def _y(walk: Walk) -> int:
    return int(walk.signals[0].a[0])


def _t(walk: Walk) -> int:
    return int(walk.t[0])


def _sum(focus: Focus, walk: Walk) -> list[Block]:
    n, view = focus.digits, focus.view(_untied(walk.weights))
    terms, note = n.products(view.W[0], walk.x)
    terms += f" + {n.factor(view.b[0])}" * walk.architecture.bias
    return [Formula(f"z = {terms} = «{n(_z(walk))}»"), *[Text(note)] * bool(note)]


def _step(focus: Focus, walk: Walk) -> Formula:
    return Formula(f"y = [{focus.digits(_z(walk))} > 0] = «{_y(walk)}»")


def sums(focus: Focus) -> Page:
    bias = focus.walk.architecture.bias
    blocks = [
        Text(f"The neuron weighs its inputs{', and adds its bias' * bias}."),
        Formula(f"z = Σ_{{i}} w_{{i}} x_{{i}}{' + b' * bias}", general=True),
        *_sum(focus, focus.walk),
        Text("The line on the decision map is where z is 0."),
    ]
    return Page("The weighted sum", blocks)


def answer(focus: Focus) -> Page:
    no, yes = focus.walk.encoder.classes
    blocks: list[Block] = [
        Text("The step gives 1 if the sum is above 0, and otherwise 0."),
        Formula("y = [z > 0]", general=True),
        _step(focus, focus.walk),
    ]
    if (no, yes) != ("0", "1"):
        blocks.append(Text(f"1 stands for {yes}, and 0 for {no}."))
    return Page("The answer", blocks)


def error(focus: Focus) -> Page:
    t, y = _t(focus.walk), _y(focus.walk)
    verdict = {
        0: "The answer is right, so nothing will change.",
        1: "The answer should have been 1, so the sum has to rise.",
        -1: "The answer should have been 0, so the sum has to fall.",
    }
    blocks: list[Block] = [
        Text("The error is the target less the answer: 1, 0 or −1."),
        Formula(f"t − y = {t} − {y} = «{focus.digits(t - y)}»"),
        Text(verdict[t - y]),
    ]
    return Page("The error", blocks)


def update(focus: Focus) -> Page:
    walk, n, source = focus.walk, focus.digits, focus.weight.source
    position, miss = focus.weight.position(walk.architecture), _t(walk) - _y(walk)
    before, after = _untied(walk.weights), _untied(walk.step.weights)
    words = "This row is right, so t − y is 0 and every weight stays."
    if miss:
        words = f"This row is wrong, so η times its inputs is {_MOVES[miss]} the weights."
    general = optimizer_of(walk.settings).formula + ",  b ← b + η·(t − y)" * walk.architecture.bias
    name, x = ("b", "") if source is None else (f"w_{{{source + 1}}}", n.factor(walk.x[source]))
    step = "·".join(filter(None, [n.given(walk.step.rate), f"({_t(walk)} − {_y(walk)})", x]))
    blocks: list[Block] = [
        sentences(words, focus.frozen.sentence),
        Formula(general, general=True),
        Text(focus.weight_title(), heading=True),
        Text(f"It is frozen, and stays at {n(before[position])}.")
        if focus.weight in walk.frozen
        else Formula(f"{name} ← {n(before[position])} + {step} = «{n(after[position])}»"),
        *focus.weight_table(
            {"before": before, "Δw": after - before, "after": after}, after - before
        ),
    ]
    return Page("The perceptron's rule", blocks)


def after(focus: Focus) -> Page:
    walk = focus.walk
    verdict = "It is still wrong, and will move the line again when its turn comes."
    if _y(walk.after) == _t(walk):
        verdict = "It is right, as before." if _y(walk) == _t(walk) else "It is right now."
    blocks = [
        Text("The same row goes through the updated weights."),
        *_sum(focus, walk.after),
        _step(focus, walk.after),
        Text(verdict),
    ]
    return Page("The row after the update", blocks)


def terms(focus: Focus) -> list[Matrix | str]:
    """A stage as an equation between matrices."""
    kind = focus.stage.kind
    walk = focus.walk.after if kind == "after" else focus.walk
    view, x = focus.view(_untied(walk.weights)), walk.x[:, None]

    def one(name: str, value: float) -> Matrix:
        return Matrix(name, np.array([[value]], float))

    z, y, miss = one("z", _z(walk)), one("y", _y(walk)), one("t − y", _t(walk) - _y(walk))
    w = Matrix("w", view.W)
    if kind == "activations":
        return [y, "= step", z]
    if kind == "loss":
        return [miss, "=", one("t", _t(walk)), "−", y]
    if kind == "update":
        new = Matrix("new w", focus.view(_untied(walk.step.weights)).W)
        rate = 0 if walk.frozen.layers else walk.step.rate
        return [new, "=", w, "+", one("η", rate), "×", miss, "×", Matrix("x ᵀ", x.T)]
    parts: list[Matrix | str] = [z, "=", w, "×", Matrix("x", x)]
    return [*parts, "+", one("b", view.b[0])] if walk.architecture.bias else parts


_MOVES = {1: "added to", -1: "taken from"}
PAGES: dict[str, Callable[[Focus], Page]] = {
    "sums": sums,
    "activations": answer,
    "loss": error,
    "update": update,
    "after": after,
}
