"""Pointing at one neuron or weight, and what users call it."""

import re
from typing import NamedTuple

from bpviz.data.encoder import Encoder
from bpviz.engine.layout import layout_of
from bpviz.network.architecture import Architecture


class Neuron(NamedTuple):
    """`layer` counts layers with weights from 1; the inputs are layer 0."""

    layer: int
    unit: int


class Weight(NamedTuple):
    """W[to][source] of a layer counted from 1. A bias has no source."""

    layer: int
    to: int
    source: int | None

    def position(self, architecture: Architecture) -> int:
        """Where it lies in the flat array."""
        return layout_of(architecture).position(self.layer - 1, self.to, self.source)

    def __str__(self) -> str:
        if self.source is None:
            return f"b{self.layer}[{self.to + 1}]"
        return f"W{self.layer}[{self.to + 1},{self.source + 1}]"


def symbol(thing: Neuron | Weight) -> str:
    return str(thing) if isinstance(thing, Weight) else f"a{thing.layer}[{thing.unit + 1}]"


def named(text: str) -> Neuron | Weight | None:
    """What has this `symbol`."""
    if not (
        found := re.fullmatch(r"([Wba])(\d{1,3})\[([1-9]\d{0,8})(?:, ?([1-9]\d{0,8}))?]", text)
    ):
        return None
    layer, unit, source = int(found[2]), int(found[3]) - 1, int(found[4] or 1) - 1
    if found[1] == "a":
        return Neuron(layer, unit)
    return Weight(layer, unit, source if found[1] == "W" else None) if layer else None


def exists(thing: Neuron | Weight, architecture: Architecture) -> bool:
    layers = architecture.weighted
    if thing.layer == 0 or thing.layer > len(layers):
        return thing.layer == 0 and thing[1] < architecture.inputs
    layer = layers[thing.layer - 1]
    if isinstance(thing, Neuron):
        return thing.unit < layer.units
    has_source = architecture.bias if thing.source is None else thing.source < layer.inputs
    return thing.to < layer.units and has_source


def output_labels(encoder: Encoder) -> tuple[str, ...]:
    """A lone output for two classes says which it stands for."""
    prefix = f"{encoder.targets[0]} = " if encoder.single else ""
    return tuple(prefix + name for name in encoder.output_names)


def neuron_name(neuron: Neuron, architecture: Architecture, encoder: Encoder) -> str:
    if neuron.layer == 0:
        return encoder.features[neuron.unit].name
    if neuron.layer == len(architecture.weighted):
        return output_labels(encoder)[neuron.unit]
    name = f"{architecture.weighted[neuron.layer - 1].noun} {neuron.unit + 1}"
    return f"{name} of layer {neuron.layer}" if len(architecture.weighted) > 2 else name


def source_name(weight: Weight, architecture: Architecture, encoder: Encoder) -> str:
    """What a weight multiplies."""
    if weight.source is None:
        return "bias"
    layer = architecture.weighted[weight.layer - 1]
    if layer.shares_weights:
        cell, channel = divmod(weight.source, layer.inputs // layer.size**2)
        where = f"row {cell // layer.size + 1}, column {cell % layer.size + 1}"
        return f"{where}, channel {channel + 1}" if layer.inputs > layer.size**2 else where
    if not has_neurons_below(weight.layer, architecture):
        return f"map value {weight.source + 1}"
    return neuron_name(Neuron(weight.layer - 1, weight.source), architecture, encoder)


def has_neurons_below(number: int, architecture: Architecture) -> bool:
    """Whether a layer's sources are the inputs or a dense layer's neurons, one to one."""
    if number == 1:
        return not architecture.convolutional
    return not architecture.weighted[number - 2].is_picture


def weight_name(weight: Weight, architecture: Architecture, encoder: Encoder) -> str:
    to = neuron_name(Neuron(weight.layer, weight.to), architecture, encoder)
    return f"{source_name(weight, architecture, encoder)} → {to}"
