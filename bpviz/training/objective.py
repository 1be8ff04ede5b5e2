"""The error over all training rows as a function of the free weights, for full-batch methods."""

from collections.abc import Callable

import numpy as np

from bpviz.engine.engine import Measurement
from bpviz.errors import Cancelled
from bpviz.kernels.plan import aligned_copy
from bpviz.settings import Settings
from bpviz.training.problem import Problem
from bpviz.training.threads import CORES, in_parallel

# Rows are taken in pieces of about this many products, between which a step can be interrupted.
_PIECE_PRODUCTS = 10**8
_JACOBIAN_VALUES = 2**20


class Objective:
    """`w` is a float64 vector of the weights that are not frozen."""

    def __init__(self, problem: Problem, settings: Settings, weights: np.ndarray) -> None:
        self.problem, self.threads = problem, settings.threads
        self.engine = problem.engine(freeze=settings.freeze)
        self.free = problem.layout.positions(settings.freeze or ())
        is_weight = np.zeros(problem.layout.size)
        for number, view in enumerate(problem.layout.views(is_weight), 1):
            view.W[...] = problem.decays(number)
        self.decay = (settings.weight_decay or 0) * is_weight[self.free]
        # For each weight into the first hidden layer, the number of its input; 0 for the rest.
        sources = np.zeros(problem.layout.size, np.intp)
        for view in problem.layout.views(sources)[:-1][:1]:
            view.W[...] = 1 + np.arange(view.W.shape[1])
        self.sources = sources[self.free]
        # A class is one observation, however many outputs spell it.
        self.observations = problem.rows * (1 if problem.classify else problem.architecture.outputs)
        self.interrupted: Callable[[], bool] = lambda: False
        self._data = problem.coded("train")
        self._flat = aligned_copy(weights, problem.dtype)
        self._last: Measurement | None = None

    def measure(self, w: np.ndarray, with_gradient: bool = False) -> Measurement:
        """Remembers its last answer, since a step starts where the one before ended."""
        self._move_to(w)
        if self._last is None or (with_gradient and not len(self._last.gradient)):
            self._last = Measurement(
                *self._summed(
                    lambda picks: self.engine.measure(
                        self._flat, *self._data, picks, with_gradient
                    ),
                    _PIECE_PRODUCTS // (self.problem.architecture.products + 1000),
                )
            )
        return self._last

    def error(self, w: np.ndarray) -> float:
        """The mean loss, plus the penalty of weight decay."""
        return self.measure(w).loss / self.problem.rows + 0.5 * float(np.sum(self.decay * w * w))

    def gradient(self, w: np.ndarray) -> np.ndarray:
        return self.measure(w, True).gradient[self.free] / self.problem.rows + self.decay * w

    def squares(self, w: np.ndarray) -> float:
        """The sum of squared residuals."""
        return self.measure(w).loss * (2 / self.problem.loss.steepness)

    def normal_equations(self, w: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """JᵀJ, accumulated in blocks of rows, and Jᵀe with e = output - target."""

        def block(picks: np.ndarray) -> tuple[np.ndarray]:
            j = self.engine.jacobian(self._flat, self._data.inputs, picks, self.free)
            j = j.astype(np.float64, copy=False)
            return (j.T @ j,)

        slope = self.measure(w, True).gradient[self.free].astype(np.float64)
        row_values = len(self.free) * self.problem.architecture.outputs
        (curvature,) = self._summed(block, _JACOBIAN_VALUES // row_values)
        return curvature, slope / self.problem.loss.steepness

    def _move_to(self, w: np.ndarray) -> None:
        rounded = w.astype(self._flat.dtype)
        if not np.array_equal(rounded, self._flat[self.free]):
            self._flat[self.free], self._last = rounded, None

    def _summed(self, compute: Callable[[np.ndarray], tuple], piece: int) -> list:
        """Add up `compute` over pieces of the rows, in an order that threads do not change."""
        rows, piece = self.problem.rows, max(piece, 1)
        starts = range(0, rows, piece)
        sums: list = []
        while starts:
            if self.interrupted():
                raise Cancelled
            threads = self.threads or CORES.free
            pieces = [np.arange(s, min(s + piece, rows)) for s in starts[:threads]]
            parts, starts = in_parallel(compute, pieces), starts[threads:]
            for part in parts:
                sums = [a + b for a, b in zip(sums, part, strict=True)] if sums else list(part)
        return sums
