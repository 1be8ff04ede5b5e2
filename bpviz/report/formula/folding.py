"""A network with its scaling multiplied into the weights."""

import math
from dataclasses import dataclass, replace

import numpy as np

from bpviz.data.answer_steps import AnswerStep, Levels, Rescale
from bpviz.export.inputs import titled
from bpviz.export.steps import Steps
from bpviz.model import Model
from bpviz.report.formula.variables import Names, Symbol, Variable, variables_of

_FEWEST_FIGURES, _MOST_FIGURES = 6, 17


@dataclass(frozen=True, eq=False)
class Sums:
    """A layer. Each neuron's value is `activation(W · sources + b)`."""

    sources: list[Symbol]
    neurons: list[Symbol]
    W: np.ndarray
    b: np.ndarray
    activation: str
    figures: int = _FEWEST_FIGURES  # that its numbers need in print


@dataclass(frozen=True, eq=False)
class Folded:
    """After the last layer come `rescale`, unless that too is folded in, and then `ending`."""

    steps: Steps
    columns: list[Variable]
    features: list[Variable]
    layers: list[Sums]
    rescale: Rescale | None
    ending: tuple[AnswerStep, ...]
    answers: list[Variable]


def fold(model: Model) -> Folded:
    steps, names = Steps.of(model), Names()
    network = steps.members[0]
    columns, features = variables_of(steps.inputs, steps.features, names)
    answers = _answers(steps, names)
    layers, sources = [], [feature.symbol for feature in features]
    for stage in network.stages:
        place = [stage.number] * (len(network.stages) > 2)
        neurons = [Symbol.numbered("h", *place, unit + 1) for unit in range(len(stage.b))]
        if stage is network.stages[-1]:
            scores = [Symbol.numbered("s", unit + 1) for unit in range(len(stage.b))]
            neurons = scores if steps.classifies else [answer.symbol for answer in answers]
        weights, biases = stage.W.astype(float), stage.b.astype(float)
        layers.append(Sums(sources, neurons, weights, biases, stage.layer.activation))
        sources = neurons

    scales, offsets = np.array([(each.scale, each.offset) for each in steps.features]).T
    weights = layers[0].W * scales
    layers[0] = replace(layers[0], W=weights, b=layers[0].b - (weights * offsets).sum(axis=1))
    largest = np.array([feature.largest for feature in features])
    layers = [_with_figures(layer, largest if layer is layers[0] else 1) for layer in layers]

    rescale, last = _rescale(network.ending, len(sources)), layers[-1]
    if rescale:
        scale, offset = np.array(rescale.scale), np.array(rescale.offset)
        last = replace(last, figures=max(last.figures, _figures(np.abs(offset / scale).max())))
        if last.activation == "linear":
            last = replace(last, W=last.W * scale[:, None], b=last.b * scale + offset)
            rescale = None
    layers[-1] = last
    return Folded(steps, columns, features, layers, rescale, network.ending[1:], answers)


def _answers(steps: Steps, names: Names) -> list[Variable]:
    if steps.classifies:
        return [
            Variable(
                names.symbol(f"p {name}", Symbol.numbered("p", at + 1)),
                f"the probability that {steps.model.encoder.targets[0]} is {name}",
            )
            for at, name in enumerate(steps.answers)
        ]
    several = len(steps.answers) > 1
    return [
        Variable(
            names.symbol(name, Symbol.numbered("y", *[at + 1] * several)),
            f"the predicted {titled(name, unit)}",
        )
        for at, (name, unit) in enumerate(zip(steps.answers, steps.answer_units, strict=True))
    ]


def _rescale(ending: tuple[AnswerStep, ...], outputs: int) -> Rescale | None:
    """Every ending starts with a straight line."""
    match ending:
        case (Levels(low=low, span=span), *_):
            return Rescale((-low / span,) * outputs, (1 / span,) * outputs)
        case (Rescale() as step, *_):
            return step
    return None


def _with_figures(layer: Sums, largest: np.ndarray | float) -> Sums:
    terms = np.append(layer.W * largest, layer.b)
    return replace(layer, figures=_figures(np.abs(terms).max()))


def _figures(size: float) -> int:
    """Large terms that cancel, as a year's does with the bias, need more digits."""
    return min(max(5 + int(math.log10(min(max(size, 1), 1e99))), _FEWEST_FIGURES), _MOST_FIGURES)
