"""The networks that a model is made of: its members, and the one that sizes its intervals."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bpviz.data.answer_steps import AnswerStep, Logarithm, NonNegative
from bpviz.model import Member, Model
from bpviz.model.error_bars import LEVEL
from bpviz.network.architecture import Architecture
from bpviz.network.layers import Layer

WIDTH = "width"


def member_names(count: int) -> list[str]:
    """A lone network has none, so that its parts are plain `W1` and `b1`."""
    return [f"member{n + 1}" for n in range(count)] if count > 1 else [""]


def prefix_of(name: str) -> str:
    return name and f"{name}_"


@dataclass(frozen=True, eq=False)
class Stage:
    """A layer with weights, numbered from 1. Without biases, `b` is all zero."""

    number: int
    layer: Layer
    W: np.ndarray
    b: np.ndarray


class Quantity(NamedTuple):
    """With a `shift`, the offset and scale are those of log(quantity + shift)."""

    name: str
    offset: float
    scale: float
    shift: float | None
    non_negative: bool


@dataclass(frozen=True, eq=False)
class Network:
    """Run `stages` on the features, and then apply `ending` in float64."""

    name: str
    member: Member
    architecture: Architecture
    stages: tuple[Stage, ...]
    ending: tuple[AnswerStep, ...]  # each to be taken backward, in this order

    @classmethod
    def of(cls, name: str, member: Member) -> "Network":
        architecture = member.network.architecture
        pairs = enumerate(zip(architecture.weighted, member.network.layers, strict=True), 1)
        stages = tuple(Stage(n, layer, *weights) for n, (layer, weights) in pairs)
        return cls(name, member, architecture, stages, member.ending)

    @property
    def prefix(self) -> str:
        """Of the names of its parts."""
        return prefix_of(self.name)

    def titled(self, words: str) -> str:
        return f"{self.name} {words}" if self.name else words

    @property
    def quantities(self) -> list[Quantity]:
        encoder = self.member.encoder
        if encoder.task == "classify":
            return []
        shifts = encoder.log_shift or [None] * len(encoder.targets)
        parts = encoder.target_offset, encoder.target_scale, shifts, encoder.floor.columns
        return list(map(Quantity, encoder.targets, *parts))

    @property
    def unit_names(self) -> list[list[str]]:
        """The features, then each dense layer's neurons. `h2.5` is hidden layer 2, neuron 5."""
        hidden = [
            [f"h{stage.number}.{unit + 1}" for unit in range(stage.layer.units)]
            for stage in self.stages[:-1]
        ]
        encoder = self.member.encoder
        return [[f.name for f in encoder.features], *hidden, list(encoder.output_names)]


@dataclass(frozen=True, eq=False)
class Interval:
    """Take the answer's `logarithm`, if there is one. Subtract and add `factors` times `width`'s
    answer, and then take `low_ending` and `high_ending` backward."""

    width: Network
    level: float
    factors: tuple[float, ...]  # for each target
    logarithm: Logarithm | None
    floor: NonNegative

    @classmethod
    def of(cls, model: Model) -> "Interval | None":
        if not (bars := model.error_bars):
            return None
        if not (np.isfinite(bars.width.network.weights).all() and np.isfinite(bars.factors).all()):
            return None
        encoder, factors = model.encoder, tuple(bars.factor(LEVEL).tolist())
        logarithm = Logarithm(encoder.log_shift) if encoder.log_shift else None
        return cls(Network.of(WIDTH, bars.width), LEVEL, factors, logarithm, encoder.floor)

    @property
    def high_ending(self) -> tuple[AnswerStep, ...]:
        return (self.logarithm,) if self.logarithm else ()

    @property
    def low_ending(self) -> tuple[AnswerStep, ...]:
        return (*self.high_ending, self.floor) if any(self.floor.columns) else self.high_ending
