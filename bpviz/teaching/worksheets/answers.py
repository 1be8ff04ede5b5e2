"""What a sheet asks for, part by part."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from bpviz.analysis.naming import Weight
from bpviz.teaching.walkthrough.walk import Walk
from bpviz.teaching.worksheets.blocks import Answer
from bpviz.teaching.worksheets.tolerances import drifts_of, tolerance


class Task(NamedTuple):
    letter: str
    words: str  # as in `Prose`
    groups: list[list[Answer]]  # each is set out on a line


def weights_of(walk: Walk, number: int) -> list[list[Weight]]:
    """Those into each neuron of a layer, with its bias last."""
    layer = walk.layer(walk.index(number))
    sources = [*range(layer.inputs), *[None] * walk.architecture.bias]
    return [[Weight(number, to, source) for source in sources] for to in range(layer.units)]


def free_weights(walk: Walk, numbers: Iterable[int]) -> list[list[Weight]]:
    """Those of these layers that are not frozen, by neuron."""
    frozen, groups = walk.frozen, (own for number in numbers for own in weights_of(walk, number))
    return [free for own in groups if (free := [weight for weight in own if weight not in frozen])]


def symbol_of(weight: Weight, letter: str = "") -> str:
    layer, to, source = weight
    if source is None:
        return f"{letter or 'b'}_{{{to + 1}}}^{{({layer})}}"
    return f"{letter or 'w'}_{{{to + 1},{source + 1}}}^{{({layer})}}"


def symbol_in(walk: Walk, weight: Weight, letter: str = "") -> str:
    """A perceptron's one neuron needs no number."""
    if not walk.is_perceptron:
        return symbol_of(weight, letter)
    return "b" if weight.source is None else f"w_{{{weight.source + 1}}}"


def gradient_symbol(walk: Walk, weight: Weight) -> str:
    """Only the exact rule's is a derivative."""
    return symbol_of(weight, "g") if walk.exact else f"∂L/∂{symbol_of(weight)}"


def tasks_of(walk: Walk, decimals: int | None = None) -> list[Task]:
    """Of a dense network. Given the `decimals` that a student keeps, answers have tolerances."""
    drifts = drifts_of(walk) if decimals else None
    numbers = range(1, len(walk.signals) + 1)

    def allowed(name: str, *place: int) -> float:
        if not (drifts and decimals):
            return 0
        drift = getattr(drifts, name)
        for at in place:
            drift = drift[at]
        return round(float(tolerance(drift)) * 10.0**-decimals, decimals)

    def of_neurons(name: str, letter: str, number: int) -> list[Answer]:
        return [
            Answer(
                f"{letter}_{{{unit + 1}}}^{{({number})}}",
                f"{name}{number}[{unit + 1}]",
                float(value),
                allowed(name, number - 1, unit),
            )
            for unit, value in enumerate(getattr(walk.signals[number - 1], name))
        ]

    def of_weights(
        name: str, flat: np.ndarray, word: str, symbol: Callable[[Weight], str]
    ) -> list[list[Answer]]:
        def answer(weight: Weight) -> Answer:
            at = weight.position(walk.architecture)
            return Answer(symbol(weight), f"{word} {weight}", flat[at], allowed(name, at))

        return [list(map(answer, own)) for own in free]

    forwards = [
        list(chain(*zip(of_neurons("z", "z", number), of_neurons("a", "a", number), strict=True)))
        for number in numbers
    ]
    deltas = [[answer for number in numbers[::-1] for answer in of_neurons("delta", "δ", number)]]
    frozen, free = walk.frozen, free_weights(walk, numbers[::-1])
    gradients = of_weights("gradient", walk.gradient, "gradient", partial(gradient_symbol, walk))
    after = of_weights("after", walk.step.weights, "new", symbol_of)
    which = "weight and bias" if walk.architecture.bias and not frozen.biases else "weight"
    which += " that is not frozen" * bool(frozen.layers)
    delta, g = ("$δ$", "$g$") if walk.exact else ("$δ = ∂L/∂z$", "the gradient $g$ of $L$")
    return [
        Task("a", "Find the weighted sum $z$ and the activation $a$ of each neuron.", forwards),
        Task("b", "Find the loss.", [[Answer("L", "L", walk.loss, allowed("loss"))]]),
        Task("c", f"Find {delta} for each neuron.", deltas),
        Task("d", f"Find {g} for each {which}.", gradients),
        Task("e", f"Find the value of each {which} after the update.", after),
    ]
