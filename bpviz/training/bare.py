"""Training a network on numbers that are no table's: another model's answers, or its errors."""

from bpviz.data.matrices import ready
from bpviz.engine.engine import Engine
from bpviz.engine.fixed import FixedNetwork
from bpviz.engine.initialisers import initial_weights
from bpviz.engine.inputs import Inputs, filled_cells
from bpviz.engine.layout import layout_of
from bpviz.network.architecture import Architecture
from bpviz.settings import Settings
from bpviz.training.problem import Coded, Problem
from bpviz.training.starting import first_moment
from bpviz.training.trainer import Interrupt, Trainer, never


class BareProblem(Problem):
    def __init__(self, architecture: Architecture, data: Coded, settings: Settings) -> None:
        self.architecture, self.layout = architecture, layout_of(architecture)
        self.dtype, self._loss = settings.dtype or "", settings.loss or ""
        self.rows, self.validation_rows, self.points = len(data.targets), 0, 1
        self._data = Coded(*(ready(values, self.dtype) for values in data))

    def coded(self, split: str) -> Coded:
        inputs, targets = self._data
        return self._data if split == "train" else Coded(inputs[:0], targets[:0])

    def filled(self, split: str) -> Inputs:
        return filled_cells(self.coded(split).inputs, self.dtype)

    def engine(self, *_: object, **__: object) -> Engine:
        return Engine(self.architecture, self.dtype, self._loss)


def fitted(
    architecture: Architecture, data: Coded, settings: Settings, interrupted: Interrupt = never
) -> FixedNetwork:
    """`settings` are resolved, and have no stop rule."""
    problem = BareProblem(architecture, data, settings)
    first = first_moment(problem, settings, initial_weights(problem.layout, settings))
    trainer = Trainer(problem, first.repositioned(first_error=1e9))
    for epoch in range(settings.epochs or 0):
        trainer.advance((epoch + 1) * problem.rows, interrupted)
    return FixedNetwork(architecture, trainer.weights)
