"""Which numbers are asked for: all those of a tiny network, or one path through a larger one."""

import numpy as np

from bpviz.analysis.naming import Neuron, Weight
from bpviz.errors import InputError
from bpviz.teaching.practice.ledger import Place
from bpviz.teaching.practice.updates import update_places
from bpviz.teaching.walkthrough.walk import Walk

_MOST_QUESTIONS = 40


def route_through(walk: Walk, selection: Neuron | Weight | None = None) -> list[Place]:
    """In the order of the stages. A path passes through the selection."""
    _check(walk)
    architecture = walk.architecture
    if architecture.weight_count <= _MOST_QUESTIONS:
        layers = list(enumerate(architecture.layers, 1))
        neurons = [Neuron(at, unit) for at, layer in layers for unit in range(layer.units)]
        weights = [
            Weight(*neuron, source)
            for neuron in neurons
            for source in (*range(walk.layer(neuron.layer - 1).inputs), None)
        ]
        if len(whole := _places(walk, neurons, weights)) <= _MOST_QUESTIONS:
            return whole
    units = _busiest_path(walk, selection)
    neurons = [Neuron(at, unit) for at, unit in enumerate(units) if at]
    weights = [Weight(*neuron, units[neuron.layer - 1]) for neuron in neurons]
    is_bias = isinstance(selection, Weight) and selection.source is None
    bias = Weight(*neurons[selection.layer - 1 if selection and is_bias else -1], None)
    return _places(walk, neurons, [*weights, bias])


def _check(walk: Walk) -> None:
    if walk.is_perceptron:
        raise InputError(
            "Your turn asks for the numbers of back-propagation, and a perceptron has no deltas "
            "or gradients. Choose another method, or use Next."
        )
    if walk.architecture.convolutional:
        raise InputError(
            "Your turn needs dense layers: a filter's gradient adds up too many terms to work by "
            "hand. Take out the convolution and pooling layers, or use Next."
        )
    if not (np.isfinite(walk.loss) and np.isfinite(walk.step.weights).all()):
        raise InputError("This network has diverged, so it has no numbers to work out. Reset it.")


def _busiest_path(walk: Walk, selection: Neuron | Weight | None) -> list[int]:
    """A unit of each layer, from the inputs on, that has something other than 0 to show."""
    sizes = [np.abs(walk.x), *(np.abs(s.delta) * (np.abs(s.a) + 0.01) for s in walk.signals)]
    sizes[-1] = np.abs(walk.signals[-1].delta)
    for index, kept in walk.kept.items():
        sizes[index + 1] = sizes[index + 1] + kept
    units = [int(each.argmax()) for each in sizes]
    if selection:
        units[selection.layer] = selection[1]
    if isinstance(selection, Weight) and selection.source is not None:
        units[selection.layer - 1] = selection.source
    return units


def _places(walk: Walk, neurons: list[Neuron], weights: list[Weight]) -> list[Place]:
    places = [Place(kind, neuron) for neuron in neurons for kind in "zaδ"]
    places.append(Place("L", Neuron(len(walk.signals), 0)))
    for weight in weights:
        exists = weight.source is not None or walk.architecture.bias
        if exists and weight not in walk.frozen:
            places += [Place("gradient", weight), *update_places(walk, weight)]
    return sorted(places, key=lambda place: walk.stages.index(place.stage))
