"""Each kind of layer: how it is spelt, named and shaped. A picture is (row, column, channel)."""

import re
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from bpviz.errors import InputError
from bpviz.network.activations import ACTIVATIONS, Activation


@dataclass(frozen=True)
class Layer:
    kind: ClassVar[str]
    spelling: ClassVar[str] = ""  # in the `hidden` setting, with {} for each number
    noun: ClassVar[str] = "neuron"  # for one of its units
    has_weights: ClassVar[bool] = False
    is_picture: ClassVar[bool] = False  # its units are channels, with a value at each position
    shares_weights: ClassVar[bool] = False  # between those positions

    units: int
    inputs: int = 0  # values that feed each unit through a weight
    activation: str = "linear"
    size: int = 0  # the side of a filter or of a pooling window
    shape: tuple[int, int] = (1, 1)  # the height and width of the output picture

    @classmethod
    def on(cls, below: "Layer", numbers: list[int], activation: str) -> "Layer":
        """The layer that those numbers spell, shaped to follow `below`."""
        raise NotImplementedError

    @property
    def numbers(self) -> tuple[int, ...]:
        return (self.units,)

    @property
    def word(self) -> str:
        """Empty for a layer that users neither write nor see."""
        return self.spelling.format(*self.numbers)

    @property
    def title(self) -> str:
        return f"{self.units} {self.noun}" if self.units == 1 else f"{self.units} {self.noun}s"

    @property
    def function(self) -> Activation:
        return ACTIVATIONS[self.activation]

    @property
    def positions(self) -> int:
        return self.shape[0] * self.shape[1]

    @property
    def step(self) -> int:
        """From one window of the picture below to the next."""
        return 1

    @property
    def fan_out(self) -> int:
        """The weights that one incoming value meets."""
        return self.units

    @property
    def output_shape(self) -> tuple[int, ...]:
        return (*self.shape, self.units) if self.is_picture else (self.units,)

    def patches(self, below: np.ndarray) -> np.ndarray:
        """What the weights multiply, as (rows, positions, inputs)."""
        return below.reshape(len(below), 1, -1)

    def by_channel(self, weights: np.ndarray, channels: int) -> np.ndarray:
        """Rows of W that follow a picture, as (units, its channels, weights from each)."""
        return weights.reshape(len(weights), channels, -1)


class Inputs(Layer):
    kind, noun = "inputs", "input"


class Picture(Layer):
    """Inputs that are the pixels of one grey picture."""

    kind, is_picture = "inputs", True

    @property
    def title(self) -> str:
        return f"{self.shape[0]}×{self.shape[1]} picture"


class Dense(Layer):
    kind, spelling, has_weights = "dense", "{}", True

    @classmethod
    def on(cls, below: Layer, numbers: list[int], activation: str) -> Layer:
        return cls(numbers[0], below.units * below.positions, activation)


class Flatten(Layer):
    """Lists a picture's values by channel, then row, then column."""

    kind = "flatten"


class Convolution(Layer):
    kind, spelling, noun = "conv", "conv{}x{}", "filter"
    has_weights = is_picture = shares_weights = True

    @classmethod
    def on(cls, below: Layer, numbers: list[int], activation: str) -> Layer:
        filters, size = numbers
        height, width = _picture_for(cls.spelling.format(*numbers), size, below)
        shape = (height - size + 1, width - size + 1)
        return cls(filters, size * size * below.units, activation, size, shape)

    @property
    def numbers(self) -> tuple[int, ...]:
        return self.units, self.size

    @property
    def title(self) -> str:
        return f"{super().title} {self.size}×{self.size}"

    @property
    def fan_out(self) -> int:
        return self.units * self.size**2

    def patches(self, below: np.ndarray) -> np.ndarray:
        windows = sliding_window_view(below, (self.size, self.size), (1, 2))
        return windows.transpose(0, 1, 2, 4, 5, 3).reshape(len(below), -1, self.inputs)

    def by_channel(self, weights: np.ndarray, channels: int) -> np.ndarray:
        return weights.reshape(len(weights), -1, channels).transpose(0, 2, 1)


class Pooling(Layer):
    summary: ClassVar[str]  # what a window shrinks to
    noun, is_picture = "map", True

    @classmethod
    def on(cls, below: Layer, numbers: list[int], activation: str) -> Layer:
        (size,) = numbers
        height, width = _picture_for(cls.spelling.format(size), size, below)
        return cls(below.units, size=size, shape=(height // size, width // size))

    @property
    def numbers(self) -> tuple[int, ...]:
        return (self.size,)

    @property
    def title(self) -> str:
        return f"{self.summary} pool {self.size}×{self.size}"

    @property
    def step(self) -> int:
        return self.size


class MeanPooling(Pooling):
    kind, spelling, summary = "meanpool", "meanpool{}", "mean"


class MaxPooling(Pooling):
    kind, spelling, summary = "maxpool", "maxpool{}", "max"


KINDS: tuple[type[Layer], ...] = (Inputs, Dense, Convolution, MeanPooling, MaxPooling, Flatten)


def parse_layer(word: str) -> tuple[type[Layer], list[int]]:
    for kind in KINDS:
        match = re.fullmatch(kind.spelling.replace("{}", "([0-9]{1,9})"), word)
        if word and match and all(numbers := [int(number) for number in match.groups()]):
            return kind, numbers
    raise InputError(
        f"'{word:.40}' is not a layer. Write a size such as 16, or for images conv20x9 "
        "(20 filters of 9x9), meanpool2 or maxpool2."
    )


def _picture_for(word: str, size: int, below: Layer) -> tuple[int, int]:
    if isinstance(below, Dense):
        raise InputError(f"{word} cannot follow a dense layer: put image layers first.")
    if not below.is_picture:
        raise InputError(f"{word} needs rows that are pictures. If they are, set image, as 28x28.")
    height, width = below.shape
    if size > min(height, width):
        raise InputError(f"{word} does not fit the {height}x{width} picture that reaches it.")
    return height, width
