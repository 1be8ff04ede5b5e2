"""The layers of a network, and the syntax that describes them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from bpviz.errors import InputError
from bpviz.kernels import plan

MAX_WEIGHTS = 20_000_000
MAX_LAYERS = 64
MAX_VALUES = 20_000_000  # numbers that one row needs on its way through a layer

_WORD = re.compile(r"(?:conv(\d{1,9})x(\d{1,9})|(meanpool|maxpool)(\d{1,9})|(\d{1,9}))", re.ASCII)


@dataclass(frozen=True)
class Layer:
    kind: str  # dense, conv, meanpool, maxpool or flatten
    units: int  # neurons, or channels of a picture
    inputs: int = 0  # values that feed each unit; 0 for a layer without weights
    activation: str = "linear"
    size: int = 0  # the side of a filter or of a pooling window
    shape: tuple[int, int] = (1, 1)  # the height and width of the output picture

    @property
    def positions(self) -> int:
        return self.shape[0] * self.shape[1]

    @property
    def word(self) -> str:
        """The layer as the `hidden` setting spells it."""
        if self.kind == "conv":
            return f"conv{self.units}x{self.size}"
        return str(self.units) if self.kind == "dense" else f"{self.kind}{self.size}"


@dataclass(frozen=True)
class Architecture:
    """Flattening lists a picture's values by channel, then row, then column."""

    inputs: int
    layers: tuple[Layer, ...]
    bias: bool = True
    image: tuple[int, int] | None = None

    @property
    def outputs(self) -> int:
        return self.layers[-1].units

    @property
    def weighted(self) -> tuple[Layer, ...]:
        """The layers that users count: W1 belongs to the first of these."""
        return tuple(layer for layer in self.layers if layer.inputs)

    @property
    def hidden(self) -> tuple[str, ...]:
        return tuple(layer.word for layer in self.layers[:-1] if layer.kind != "flatten")

    @property
    def convolutional(self) -> bool:
        return self.layers[0].kind != "dense"

    @property
    def weight_count(self) -> int:
        return sum((layer.inputs + self.bias) * layer.units for layer in self.weighted)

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
    wanted = sum("pool" not in word for word in hidden)
    if wanted and len(activation) not in (1, wanted):
        raise InputError(
            f"There are {len(activation)} activations for {wanted} hidden layers: "
            "give one for all, or one for each."
        )
    functions = iter([*(list(activation) * wanted)[:wanted], output_activation])
    picture = (int(image[0]), int(image[1])) if image else None
    below = Layer("input", 1, shape=picture) if picture else Layer("input", inputs)
    layers: list[Layer] = []
    for word in [*hidden, str(outputs)]:
        layer = _parse(word, below, "linear" if "pool" in word else next(functions))
        if layer.kind == "dense" and below.size:
            layers.append(Layer("flatten", layer.inputs))
        layers.append(below := layer)
    architecture = Architecture(inputs, tuple(layers), bias, picture)
    _check(architecture)
    return architecture


def _parse(word: str, below: Layer, activation: str) -> Layer:
    match = _WORD.fullmatch(word)
    if not match or 0 in [int(part) for part in match.groups() if part and part.isdigit()]:
        raise InputError(
            f"'{word:.40}' is not a layer. Write a size such as 16, or for images conv20x9 "
            "(20 filters of 9x9), meanpool2 or maxpool2."
        )
    if match[5]:
        return Layer("dense", int(match[5]), below.units * below.positions, activation)
    if below.kind == "dense":
        raise InputError(f"{word} cannot follow a dense layer: put image layers first.")
    if below.kind == "input" and below.positions == 1:
        raise InputError(f"{word} needs rows that are pictures. If they are, set image, as 28x28.")
    size, (height, width) = int(match[2] or match[4]), below.shape
    if size > min(height, width):
        raise InputError(f"{word} does not fit the {height}x{width} picture that reaches it.")
    if match[3]:
        return Layer(match[3], below.units, size=size, shape=(height // size, width // size))
    shape = (height - size + 1, width - size + 1)
    return Layer("conv", int(match[1]), size * size * below.units, activation, size, shape)


def _check(architecture: Architecture) -> None:
    names = [layer.activation for layer in architecture.layers]
    if not set(names) <= set(plan.ACTIVATIONS) or "softmax" in names[:-1]:
        known = ", ".join(plan.ACTIVATIONS[:-1])
        raise InputError(f"An activation must be one of {known}, or softmax for the output.")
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
