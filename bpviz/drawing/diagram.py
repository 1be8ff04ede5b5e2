"""Which neurons and edges a picture of the network shows. It knows nothing of pixels."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from bpviz.analysis.naming import Neuron, output_labels
from bpviz.data.encoder import Encoder
from bpviz.data.wording import counted
from bpviz.drawing.names import short_names
from bpviz.engine.layout import layout_of
from bpviz.network.architecture import Architecture
from bpviz.network.layers import Layer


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
        return self.layer.is_picture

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
                bundles = stack.layer.by_channel(rows, below.layer.units)
                rows = np.sqrt(np.mean(bundles**2, axis=2))
            result.append(rows[:, below.shown])
        return result

    def with_output(self, unit: int, worth: np.ndarray) -> "Diagram":
        """That output in sight, if need be in the place of the shown one of least `worth`."""
        last = self.stacks[-1]
        if unit in last.shown:
            return self
        shown = last.shown.copy()
        shown[worth[shown].argmin()] = unit
        return replace(self, stacks=(*self.stacks[:-1], replace(last, shown=shown)))

    def biases(self, flat: np.ndarray) -> list[np.ndarray | None]:
        """For each stack, those of its shown units, if it has any."""
        views, used = layout_of(self.architecture).views(flat), self.architecture.bias
        return [views[s.number - 1].b[s.shown] if s.number and used else None for s in self.stacks]


def units_shown(layer: Layer, capacity: int, is_output: bool) -> int:
    """A layer is squeezed a little before it is folded, and the outputs more than that. A feature
    map takes the room of two neurons, so that it can be read."""
    units, capacity = layer.units, capacity // 2 if layer.is_picture else capacity
    most = max(capacity * 4 // 3, 12 if is_output else 0)
    return units if units <= most else max(capacity - 1, 1)


def make_diagram(
    architecture: Architecture,
    encoder: Encoder,
    weights: np.ndarray,
    capacity: int,
    keep: Collection[Neuron] = (),
) -> Diagram:
    """A layer well over `capacity` is folded to its strongest units, and those to `keep`."""
    views = layout_of(architecture).views(weights)

    def strongest(number: int, layer: Layer) -> np.ndarray:
        units, count = layer.units, units_shown(layer, capacity, number == len(views))
        if count == units:
            return np.arange(units)
        matrix = views[number - 1].W if number else views[0].W.T
        strength = np.nan_to_num(np.abs(matrix).sum(axis=1).astype(float))
        strength[[n.unit for n in keep if n.layer == number and n.unit < units]] = np.inf
        return np.sort(np.argsort(-strength, kind="stable")[:count])

    first = architecture.input_layer
    if first.is_picture:
        stacks = [Stack(first, -1, 0, first.title, np.arange(1))]
    else:
        stacks = [Stack(first, -1, 0, first.title, strongest(0, first), encoder.feature_names)]
    number = 0
    for index, layer in enumerate(architecture.layers):
        if layer.has_weights:
            number += 1
            is_output = index == len(architecture.layers) - 1
            labels = short_names(output_labels(encoder)) if is_output else ()
            shown = strongest(number, layer)
            title = counted(layer.units, "output") if labels else layer.title
            stacks.append(Stack(layer, index, number, title, shown, labels))
        elif layer.word:
            stacks.append(Stack(layer, index, None, layer.title, stacks[-1].shown))
    return Diagram(architecture, tuple(stacks))
