"""One stage of a walk, seen from the neuron or weight that its working is written out for."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bpviz.analysis.frozen import Frozen
from bpviz.analysis.naming import Neuron, Weight, neuron_name, weight_name
from bpviz.engine.engine import Signals
from bpviz.engine.layout import Weights, layout_of
from bpviz.network.layers import Layer
from bpviz.teaching.walkthrough.document import Block, Digits, NumberTable, Text, largest
from bpviz.teaching.walkthrough.walk import Stage, Walk

# Blog posts number a tiny network's weights w1, w2, … through all the layers.
_MOST_NUMBERED_WEIGHTS = 24


@dataclass(frozen=True, eq=False)
class Focus:
    walk: Walk
    stage: Stage
    selection: Neuron | Weight | None
    digits: Digits

    @property
    def layer(self) -> Layer:
        return self.walk.layer(self.stage.index)

    @property
    def number(self) -> int:
        return self.walk.number(self.stage.index)

    @property
    def is_output(self) -> bool:
        return self.stage.index == len(self.walk.architecture.layers) - 1

    @property
    def slope_cancels(self) -> bool:
        return self.is_output and self.walk.loss_kind.of_probabilities

    @property
    def signals(self) -> Signals:
        return self.walk.signals[self.stage.index]

    @property
    def below(self) -> np.ndarray:
        return self.walk.below(self.stage.index)

    @property
    def frozen(self) -> Frozen:
        return self.walk.frozen.within(self.number)

    def view(self, flat: np.ndarray, up: int = 0) -> Weights:
        return layout_of(self.walk.architecture).views(flat)[self.number - 1 + up]

    @property
    def _blame(self) -> np.ndarray:
        """The size of each delta. Pooling has none: there it is the error times the value, since
        a window of zeros would make a poor example."""
        own = self.signals
        return np.nan_to_num(np.abs(own.delta if self.layer.has_weights else own.error * own.a))

    @cached_property
    def unit(self) -> int:
        """The selected neuron; otherwise the first, or of many the one with the largest delta."""
        if self.selection and self.selection.layer == self.number:
            return self.selection[1]
        sizes = self._blame.reshape(-1, self.layer.units).sum(axis=0)
        return 0 if self.layer.units <= 3 and sizes[0] else int(sizes.argmax())

    @cached_property
    def cell(self) -> tuple[int, ...]:
        """Where the unit lies in the layer's arrays. In a picture: where its delta is largest."""
        if not self.layer.is_picture:
            return (self.unit,)
        sizes = self._blame[..., self.unit]
        return (*map(int, np.unravel_index(sizes.argmax(), sizes.shape)), self.unit)

    @cached_property
    def weight(self) -> Weight:
        if isinstance(self.selection, Weight) and self.selection.layer == self.number:
            return self.selection
        if self.walk.is_perceptron:  # one that a wrong answer would move
            only_bias = self.walk.architecture.bias and not self.walk.x.any()
            return Weight(1, 0, None if only_bias else int(np.abs(self.walk.x).argmax()))
        sizes = np.nan_to_num(np.abs(self.view(self.walk.gradient).W[self.unit]))
        return Weight(
            self.number, self.unit, 0 if len(sizes) <= 3 and sizes[0] else int(sizes.argmax())
        )

    def symbol(self, letter: str, index: object = None, up: int = 0) -> str:
        """Such as a with a unit below and a layer above. The inputs are x."""
        below = "" if index == "" else f"_{{{self.unit + 1 if index is None else index}}}"
        return f"x{below}" if self.number + up == 0 else f"{letter}{below}^{{({self.number + up})}}"

    @property
    def kept(self) -> np.ndarray | None:
        """Dropout's mask on this layer, if it has one."""
        return self.walk.kept.get(self.stage.index)

    def entering(self, index: object) -> str:
        """The symbol for what comes from the layer below, which is ã after dropout."""
        return self.symbol("ã" if self.stage.index - 1 in self.walk.kept else "a", index, -1)

    def signal(self, letter: str, unit: object = None) -> str:
        """A sum, activation or delta of this layer. A filter has one at each position p."""
        unit = self.unit + 1 if unit is None else unit
        return self.symbol(letter, f"{unit},p" if self.layer.is_picture else unit)

    def weight_symbol(self) -> str:
        _, to, source = self.weight
        return (
            self.symbol("b", to + 1)
            if source is None
            else self.symbol("w", f"{to + 1},{source + 1}")
        )

    def unit_name(self, unit: int | None = None) -> str:
        neuron = Neuron(self.number, self.unit if unit is None else unit)
        return neuron_name(neuron, self.walk.architecture, self.walk.encoder)

    def cell_name(self) -> str:
        if not (place := self.cell[:-1]):
            return self.unit_name()
        return f"{self.unit_name()}, at position p: row {place[0] + 1}, column {place[1] + 1}"

    def weight_label(self, weight: Weight) -> str:
        label = self._numbered(weight)
        return f"{label}, frozen" if weight in self.walk.frozen else label

    def _numbered(self, weight: Weight) -> str:
        layers = self.walk.architecture.weighted
        sizes = [layer.inputs * layer.units for layer in layers]
        if weight.source is None or sum(sizes) > _MOST_NUMBERED_WEIGHTS:
            return str(weight)
        before = sum(sizes[: weight.layer - 1]) + weight.to * self.layer.inputs
        return f"{weight} (w{before + weight.source + 1})"

    def weight_title(self) -> str:
        name = weight_name(self.weight, self.walk.architecture, self.walk.encoder)
        return f"{self._numbered(self.weight)}: {name}"

    def unit_table(self, columns: dict[str, np.ndarray]) -> list[Block]:
        """A row for each neuron, or for those where the last column is largest."""
        arrays = [values[self.cell[:-1]] for values in columns.values()]
        shown = largest(arrays[-1], self.unit)
        rows = [[self.unit_name(unit), *(self.digits(a[unit]) for a in arrays)] for unit in shown]
        subjects = [Neuron(self.number, int(unit)) for unit in shown]
        table = NumberTable(["", *columns], rows, subjects, Neuron(self.number, self.unit))
        return [table, *self._left_out(shown, self.layer.units)]

    def weight_table(self, columns: dict[str, np.ndarray], rank: np.ndarray) -> list[Block]:
        """A row for each weight of the layer, or for those where `rank` is largest."""
        view, inputs, units = self.view(rank), self.layer.inputs, self.layer.units
        biases = units if self.walk.architecture.bias else 0
        sizes = np.concatenate([view.W.ravel(), view.b[:biases]])
        _, to, source = self.weight
        shown = largest(sizes, units * inputs + to if source is None else to * inputs + source)
        weights = [
            Weight(self.number, *divmod(i, inputs))
            if i < units * inputs
            else Weight(self.number, i - units * inputs, None)
            for i in shown.tolist()
        ]
        places = [weight.position(self.walk.architecture) for weight in weights]
        rows = [
            [self.weight_label(weight), *(self.digits(flat[place]) for flat in columns.values())]
            for weight, place in zip(weights, places, strict=True)
        ]
        return [
            NumberTable(["", *columns], rows, weights, self.weight),
            *self._left_out(shown, len(sizes)),
        ]

    @staticmethod
    def _left_out(shown: Sequence[int] | np.ndarray, total: int) -> list[Block]:
        if len(shown) < total:
            return [Text(f"The {len(shown)} largest of {total:,} are listed.")]
        return []
