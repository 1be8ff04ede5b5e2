"""A network whose weights never change."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bpviz.engine.engine import Engine, Signals
from bpviz.engine.layout import Weights, layout_of
from bpviz.network.architecture import Architecture


@dataclass(frozen=True, eq=False)
class FixedNetwork:
    architecture: Architecture
    weights: np.ndarray  # flat, as `Layout` arranges it

    def __post_init__(self) -> None:
        self.weights.flags.writeable = False

    @property
    def dtype(self) -> str:
        return self.weights.dtype.name

    @property
    def layers(self) -> list[Weights]:
        """Views of W[to][from] and b for each of `architecture.weighted`."""
        return layout_of(self.architecture).views(self.weights)

    def outputs(self, coded: np.ndarray) -> np.ndarray:
        return self._engine.outputs(self.weights, coded)

    def signals(self, coded: np.ndarray) -> list[Signals]:
        return self._engine.signals(self.weights, coded)

    def row_signals(self, x: np.ndarray) -> list[Signals]:
        return self._engine.row_signals(self.weights, x)

    def traced(self, coded: np.ndarray, directions: np.ndarray) -> list[Signals]:
        """Signals whose errors say how fast each row's last sums move along its direction."""
        *hidden, last = self.architecture.layers
        open_ended = (*hidden, replace(last, activation="linear"))
        engine = Engine(replace(self.architecture, layers=open_ended), self.weights.dtype)
        sums = engine.outputs(self.weights, coded)
        return engine.signals(self.weights, coded, sums - directions)

    def input_slopes(self, coded: np.ndarray, outputs: np.ndarray, pulls: np.ndarray) -> np.ndarray:
        """Of Σ pulls · outputs, by each input of a dense network: (rows, inputs).

        Under the squared loss the output's error is a − t, so t = a − pulls sends the pulls back.
        The passes stop at the first layer's δ, which leaves one more Wᵀ δ."""
        # Pulls far smaller than the outputs would be lost in that subtraction.
        sizes = np.abs(pulls).max(axis=1, keepdims=True).clip(min=1e-300)
        sizes = sizes / np.abs(outputs).max(axis=1, keepdims=True).clip(min=1).astype(float)
        delta = self._engine.signals(self.weights, coded, outputs - pulls / sizes)[0].delta
        return sizes * np.einsum("rj,ji->ri", delta, self.layers[0].W)

    @cached_property
    def _engine(self) -> Engine:
        return Engine(self.architecture, self.weights.dtype)
