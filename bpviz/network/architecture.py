"""The layers of a network, in order."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from bpviz.errors import InputError
from bpviz.network.activations import ACTIVATIONS, HIDDEN_ACTIVATIONS
from bpviz.network.layers import Flatten, Inputs, Layer, Picture, parse_layer

MAX_WEIGHTS = 20_000_000
MAX_LAYERS = 64
MAX_VALUES = 20_000_000  # numbers that one row needs on its way through a layer


@dataclass(frozen=True)
class Architecture:
    inputs: int
    layers: tuple[Layer, ...]
    bias: bool = True
    image: tuple[int, int] | None = None

    @property
    def input_layer(self) -> Layer:
        return Picture(1, shape=self.image) if self.image else Inputs(self.inputs)

    @property
    def outputs(self) -> int:
        return self.layers[-1].units

    @property
    def weighted(self) -> tuple[Layer, ...]:
        """The layers that users count: W1 belongs to the first of these."""
        return tuple(layer for layer in self.layers if layer.has_weights)

    @property
    def hidden(self) -> tuple[str, ...]:
        return tuple(layer.word for layer in self.layers[:-1] if layer.word)

    @property
    def convolutional(self) -> bool:
        return self.layers[0].is_picture

    @property
    def weight_count(self) -> int:
        biases = 1 if self.bias else 0
        return sum((layer.inputs + biases) * layer.units for layer in self.weighted)

    @property
    def products(self) -> int:
        """Multiplications in one row's forward pass."""
        return sum(layer.positions * layer.inputs * layer.units for layer in self.layers)

    def to_json(self) -> dict[str, Any]:
        """The arguments of `build_architecture`."""
        return {
            "inputs": self.inputs,
            "outputs": self.outputs,
            "hidden": self.hidden,
            "activation": [layer.activation for layer in self.weighted[:-1]],
            "output_activation": self.layers[-1].activation,
            "bias": self.bias,
            "image": self.image,
        }

    def __str__(self) -> str:
        return "-".join([str(self.inputs), *self.hidden, str(self.outputs)])


def build_architecture(
    inputs: int,
    outputs: int,
    hidden: Sequence[str],
    activation: Sequence[str],
    output_activation: str,
    bias: bool = True,
    image: Sequence[int] | None = None,
) -> Architecture:
    """Check a description and work out every layer's shape, allocating nothing."""
    if len(hidden) > MAX_LAYERS:
        raise InputError(f"{len(hidden)} hidden layers are more than the limit of {MAX_LAYERS}.")
    if min(inputs, outputs) < 1:
        raise InputError("A network needs at least one input and one output.")
    spelt = [parse_layer(word) for word in [*hidden, str(outputs)]]
    wanted = sum(kind.has_weights for kind, _ in spelt[:-1])
    if wanted and len(activation) not in (1, wanted):
        raise InputError(
            f"There are {len(activation)} activations for {wanted} hidden layers: "
            "give one for all, or one for each."
        )
    functions = iter([*(list(activation) * wanted)[:wanted], output_activation])
    picture = (int(image[0]), int(image[1])) if image else None
    below = Architecture(inputs, (), bias, picture).input_layer
    layers: list[Layer] = []
    for kind, numbers in spelt:
        layer = kind.on(below, numbers, next(functions) if kind.has_weights else "")
        if layers and below.is_picture and not layer.is_picture:
            layers.append(Flatten(layer.inputs))
        layers.append(below := layer)
    architecture = Architecture(inputs, tuple(layers), bias, picture)
    _check(architecture)
    return architecture


def _check(architecture: Architecture) -> None:
    *hidden, output = (layer.activation for layer in architecture.layers)
    if output not in ACTIVATIONS or not set(hidden) <= set(HIDDEN_ACTIVATIONS):
        known = ", ".join(HIDDEN_ACTIVATIONS)
        raise InputError(
            f"An activation must be one of {known}, or step or softmax for the output."
        )
    if architecture.image and architecture.image[0] * architecture.image[1] != architecture.inputs:
        raise InputError(f"The picture's size does not match its {architecture.inputs} inputs.")
    if architecture.weight_count > MAX_WEIGHTS:
        raise InputError(
            f"A {architecture} network has {architecture.weight_count:,} weights, and the limit "
            f"is {MAX_WEIGHTS:,}. Use smaller layers."
        )
    for layer in architecture.layers:
        if layer.positions * max(layer.units, layer.inputs) > MAX_VALUES:
            raise InputError(f"{layer.word} is too large for its picture. Use fewer filters.")
