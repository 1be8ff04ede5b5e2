"""Which neurons and edges a picture of the network shows. It knows nothing of pixels."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bpviz.data.encoder import Encoder
from bpviz.network.architecture import Architecture, Layer
from bpviz.network.layout import layout_of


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


@dataclass(frozen=True, eq=False)
class Stack:
    """One column of the picture. The units of an image layer are its channels."""

    layer: Layer
    index: int  # in `architecture.layers`; -1 for the inputs
    number: int | None  # as `Neuron.layer`; None for pooling
    title: str
    shown: np.ndarray
    labels: tuple[str, ...] = ()  # of every unit, for inputs and outputs

    @property
    def is_picture(self) -> bool:
        return self.layer.kind not in ("input", "dense")

    @property
    def folded(self) -> int:
        return self.layer.units - len(self.shown)


@dataclass(frozen=True, eq=False)
class Diagram:
    architecture: Architecture
    stacks: tuple[Stack, ...]

    def edges(self, flat: np.ndarray) -> list[np.ndarray]:
        """For each gap, the values of `flat` as [shown to][shown from].

        An edge that leaves a picture stands for many weights, and holds their root mean square.
        Pooling has no weights: its matrix is 1 where a channel goes straight through.
        """
        views, result = layout_of(self.architecture).views(flat), []
        for below, stack in zip(self.stacks, self.stacks[1:], strict=False):
            if stack.number is None:
                result.append((stack.shown[:, None] == below.shown).astype(float))
                continue
            rows = views[stack.number - 1].W[stack.shown].astype(float)
            if below.is_picture:
                rows = np.sqrt(np.mean(_by_channel(rows, below, stack) ** 2, axis=2))
            result.append(rows[:, below.shown])
        return result

    def biases(self, flat: np.ndarray) -> list[np.ndarray | None]:
        """For each stack, those of its shown units, if it has any."""
        views, used = layout_of(self.architecture).views(flat), self.architecture.bias
        return [views[s.number - 1].b[s.shown] if s.number and used else None for s in self.stacks]


def _by_channel(rows: np.ndarray, below: Stack, stack: Stack) -> np.ndarray:
    if stack.layer.kind == "conv":
        return rows.reshape(len(rows), -1, below.layer.units).transpose(0, 2, 1)
    return rows.reshape(len(rows), below.layer.units, -1)


def units_shown(units: int, capacity: int, is_output: bool) -> int:
    """A layer is squeezed a little before it is folded, and the outputs more than that."""
    return units if units <= max(capacity * 4 // 3, 12 * is_output) else max(capacity - 1, 1)


def make_diagram(
    architecture: Architecture,
    encoder: Encoder,
    weights: np.ndarray,
    capacity: int,
    keep: Collection[Neuron] = (),
) -> Diagram:
    """A layer well over `capacity` is folded to its strongest units, and those to `keep`."""
    views = layout_of(architecture).views(weights)

    def strongest(number: int, units: int) -> np.ndarray:
        count = units_shown(units, capacity, number == len(views))
        if count == units:
            return np.arange(units)
        matrix = views[number - 1].W if number else views[0].W.T
        strength = np.nan_to_num(np.abs(matrix).sum(axis=1).astype(float))
        strength[[n.unit for n in keep if n.layer == number and n.unit < units]] = np.inf
        return np.sort(np.argsort(-strength, kind="stable")[:count])

    if image := architecture.image:
        title = f"{image[0]}×{image[1]} picture"
        stacks = [Stack(Layer("picture", 1, shape=image), -1, 0, title, np.arange(1))]
    else:
        count, names = architecture.inputs, tuple(feature.name for feature in encoder.features)
        title = f"{count} input{'s' * (count > 1)}"
        stacks = [Stack(Layer("input", count), -1, 0, title, strongest(0, count), names)]
    number = 0
    for index, layer in enumerate(architecture.layers):
        if layer.inputs:
            number += 1
            labels = output_labels(encoder) if index == len(architecture.layers) - 1 else ()
            shown = strongest(number, layer.units)
            stacks.append(Stack(layer, index, number, _title(layer, bool(labels)), shown, labels))
        elif layer.kind != "flatten":
            stacks.append(Stack(layer, index, None, _title(layer, False), stacks[-1].shown))
    return Diagram(architecture, tuple(stacks))


def _title(layer: Layer, is_output: bool) -> str:
    if layer.kind == "conv":
        return f"{layer.units} filters {layer.size}×{layer.size}"
    if layer.kind != "dense":
        return f"{layer.kind.removesuffix('pool')} pool {layer.size}×{layer.size}"
    return f"{layer.units} {'output' if is_output else 'neuron'}{'s' * (layer.units > 1)}"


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
    return tuple(
        f"{encoder.targets[0]} = " * encoder.single + name for name in encoder.output_names
    )


def neuron_name(neuron: Neuron, architecture: Architecture, encoder: Encoder) -> str:
    if neuron.layer == 0:
        return encoder.features[neuron.unit].name
    if neuron.layer == len(architecture.weighted):
        return output_labels(encoder)[neuron.unit]
    kind = "filter" if architecture.weighted[neuron.layer - 1].kind == "conv" else "neuron"
    return f"{kind} {neuron.unit + 1}" + f" of layer {neuron.layer}" * (
        len(architecture.weighted) > 2
    )


def source_name(weight: Weight, architecture: Architecture, encoder: Encoder) -> str:
    """What a weight multiplies."""
    if weight.source is None:
        return "bias"
    layer = architecture.weighted[weight.layer - 1]
    if layer.kind == "conv":
        cell, channel = divmod(weight.source, layer.inputs // layer.size**2)
        where = f"row {cell // layer.size + 1}, column {cell % layer.size + 1}"
        return where + f", channel {channel + 1}" * (layer.inputs > layer.size**2)
    if not has_neurons_below(weight.layer, architecture):
        return f"map value {weight.source + 1}"
    return neuron_name(Neuron(weight.layer - 1, weight.source), architecture, encoder)


def has_neurons_below(number: int, architecture: Architecture) -> bool:
    """Whether a layer's sources are the inputs or a dense layer's neurons, one to one."""
    if number == 1:
        return not architecture.convolutional
    return architecture.weighted[number - 2].kind == "dense"


def weight_name(weight: Weight, architecture: Architecture, encoder: Encoder) -> str:
    to = neuron_name(Neuron(weight.layer, weight.to), architecture, encoder)
    return f"{source_name(weight, architecture, encoder)} → {to}"
