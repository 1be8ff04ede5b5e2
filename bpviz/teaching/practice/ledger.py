"""The numbers of a walk as they follow from a student's own, right or wrong."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bpviz.analysis.naming import Neuron, Weight
from bpviz.engine.engine import Signals
from bpviz.engine.layout import Weights, layout_of
from bpviz.network.activations import Activation
from bpviz.teaching.practice.arithmetic import evaluate
from bpviz.teaching.walkthrough.walk import Stage, Walk

SLOPE_AT_0 = 0.5  # GELU's is written with a/z, which has only a limit there
_STAGES = {"z": "sums", "a": "activations", "L": "loss", "δ": "deltas", "gradient": "gradients"}


class Place(NamedTuple):
    """One number of an update."""

    kind: str  # z, a, L, δ, gradient; then g, velocity, m, v, u and w in the update
    subject: Neuron | Weight  # for the loss, the first output

    @property
    def stage(self) -> Stage:
        return Stage(_STAGES.get(self.kind, "update"), self.subject.layer - 1)


def activation_markup(function: Activation, z: str) -> str:
    return function.formula.format(z=z, Z=z)


def slope_markup(function: Activation, z: str, a: str) -> str:
    return function.slope.format(Z=z, a=a)


@dataclass(frozen=True, eq=False)
class Ledger:
    """Of a dense network. Layers are counted from 1."""

    walk: Walk
    own: Mapping[Place, float] = field(default_factory=dict)  # in place of what was due

    def taking(self, place: Place, value: float) -> "Ledger":
        return Ledger(self.walk, {**self.own, place: value})

    @property
    def depth(self) -> int:
        return len(self.walk.architecture.layers)

    def function(self, layer: int) -> Activation:
        return self.walk.layer(layer - 1).function

    def weights(self, layer: int, flat: np.ndarray | None = None) -> Weights:
        views = layout_of(self.walk.architecture).views(self.walk.weights if flat is None else flat)
        return views[layer - 1]

    def z(self, layer: int) -> np.ndarray:
        return self._forwards[layer][0]

    def a(self, layer: int) -> np.ndarray:
        return self._forwards[layer][1]

    def mask(self, layer: int) -> np.ndarray | float:
        """What dropout multiplies a layer's activations by, and so its errors too."""
        kept = self.walk.kept.get(layer - 1)
        return 1.0 if kept is None else kept / (1 - self.walk.dropout)

    def passed_on(self, layer: int) -> np.ndarray:
        return self.a(layer) * self.mask(layer)

    @cached_property
    def _forwards(self) -> list[tuple[np.ndarray, np.ndarray]]:
        a = self.walk.x.astype(float)
        layers = [(a, a)]
        for layer in range(1, self.depth + 1):
            (W, b), function = self.weights(layer), self.function(layer)
            z = self._with_own("z", layer, W @ (a * self.mask(layer - 1)) + b)
            if function.joint:
                a = np.exp(z - np.logaddexp.reduce(z))
            else:
                a = evaluate(activation_markup(function, "‹0›"), [z])
            a = self._with_own("a", layer, a)
            layers.append((z, a))
        return layers

    @cached_property
    def signals(self) -> list[Signals]:
        walk, found = self.walk, list[Signals]()
        error = walk.row_weight * (walk.loss_kind.steepness or 1) * (self.a(self.depth) - walk.t)
        for layer in range(self.depth, 0, -1):
            z, a, function = self.z(layer), self.a(layer), self.function(layer)
            if found:
                passed = found[0].error if walk.exact else found[0].delta  # Rashid's rule, or not
                error = self.weights(layer + 1).W.T @ passed * self.mask(layer)
            if layer == self.depth and walk.loss_kind.of_probabilities:
                delta = error
            elif function.joint:
                delta = a * (error - a @ error)
            else:
                slope = evaluate(slope_markup(function, "‹0›", "‹1›"), [z, a])
                delta = error * np.where(np.isnan(slope) & (z == 0), SLOPE_AT_0, slope)
            found.insert(0, Signals(z, a, error, self._with_own("δ", layer, delta)))
        return found

    def _with_own(self, kind: str, layer: int, values: np.ndarray) -> np.ndarray:
        values = values.copy()
        for place, value in self.own.items():
            if (place.kind, place.subject.layer) == (kind, layer):
                values[place.subject[1]] = value
        return values
