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

    @cached_property
    def _engine(self) -> Engine:
        return Engine(self.architecture, self.weights.dtype)
