"""How long training takes: measured for the user, and estimated for decisions that must not
depend on a clock."""

import time

from bpviz.settings import Settings
from bpviz.training.optimizers import array_count, optimizer_of
from bpviz.training.problem import Problem
from bpviz.training.recipe import batch_rows

_PRODUCTS_PER_SECOND = 5e10


class Stopwatch:
    def __init__(self) -> None:
        self.seconds = 0.0
        self._started = 0.0

    def __enter__(self) -> None:
        self._started = time.perf_counter()

    def __exit__(self, *_: object) -> None:
        self.seconds += time.perf_counter() - self._started


def seconds_per_row(problem: Problem, settings: Settings) -> float:
    """Right to within a few times on a current processor."""
    optimizer, architecture = optimizer_of(settings), problem.architecture
    weights = architecture.weight_count
    row = 3 * architecture.products + 1000 * len(architecture.layers)
    update: float = weights * (3 + 6 * array_count(settings))
    if settings.in_effect("dropout"):
        row += 150 * sum(layer.units for layer in architecture.layers)
    if optimizer.step:
        row, update = 3 * row, 5e6 + 1000 * weights
    if optimizer.least_squares:
        row, update = row + architecture.outputs * (row + weights**2), 4 * update + weights**3
    return (row + update / batch_rows(settings, problem.rows)) / _PRODUCTS_PER_SECOND
