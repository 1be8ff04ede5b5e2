"""Running a network on rows of coded numbers. Safe to share between threads."""

import copy
import functools
from dataclasses import dataclass
from types import ModuleType
from typing import NamedTuple

import numpy as np

from bpviz.engine.inputs import CodedRows, Inputs, as_given, is_sparse
from bpviz.engine.layout import layout_of
from bpviz.errors import InputError
from bpviz.kernels import plan
from bpviz.kernels.plan import aligned
from bpviz.network.architecture import Architecture
from bpviz.network.losses import LOSSES


@functools.cache
def kernels() -> ModuleType:
    """Numba takes a third of a second to import, so it waits until it is needed."""
    from bpviz.kernels import entry

    return entry


class Measurement(NamedTuple):
    loss: float  # summed over rows
    hits: int
    gradient: np.ndarray  # flat, of the summed loss; empty unless asked for


@dataclass(frozen=True)
class Signals:
    """One layer's numbers, as (rows, units) or, for a picture, (rows, height, width, channels)."""

    z: np.ndarray
    a: np.ndarray
    error: np.ndarray  # dL/da, or what Rashid's rule passes down in its place
    delta: np.ndarray  # dL/dz


class Engine:
    def __init__(
        self,
        architecture: Architecture,
        dtype: object = "float64",
        loss: str = "squared",
        rule: str = "exact",
        freeze: tuple[str, ...] = (),
        class_boundary: float | None = None,
        class_weights: tuple[float, ...] = (),
        dropout: plan.Dropout = plan.NO_DROPOUT,
    ) -> None:
        """With a `class_boundary` between the codes for off and on, right answers are counted.
        With `dropout`, the rows that it is given lose neurons as those of that batch do."""
        LOSSES[loss].check(architecture.layers[-1].function)
        if rule == "rashid" and (architecture.convolutional or LOSSES[loss].of_probabilities):
            raise InputError("Rashid's rule is defined for dense layers and a squared loss only.")
        self.architecture, self.layout, self.dtype = architecture, layout_of(architecture), dtype
        self.layers = self.layout.frozen(freeze)
        self.scorings = np.zeros(1, plan.SCORING)
        scoring = self.scorings[0]
        scoring.block = self.layout.block
        scoring.loss, scoring.rule = getattr(plan.Loss, loss), getattr(plan.Rule, rule)
        scoring.classify, scoring.class_boundary = class_boundary is not None, class_boundary or 0
        scoring.dropout, scoring.seed, scoring.update, scoring.place = dropout
        self.class_weights = class_weights
        scoring.class_weights = self.layout.work_size if class_weights else 0
        self._no_outputs = aligned((0, 0), dtype)
        self._no_gradient = aligned(0, dtype)

    def holding(self, rows: int) -> "Engine":
        """The same, with room for at least so many rows in a work buffer."""
        if rows <= self.layout.block:
            return self
        wider = copy.copy(self)
        wider.layout, wider.scorings = layout_of(self.architecture, rows), self.scorings.copy()
        wider.layers = wider.layout.records.copy()
        for name in "train_weights", "train_biases", "decays":
            wider.layers[name] = self.layers[name]
        wider.scorings["block"] = rows
        wider.scorings["class_weights"] = wider.layout.work_size if self.class_weights else 0
        return wider

    def work(self, count: int = 1) -> np.ndarray:
        """Work buffers, one for each thread."""
        size, weights = self.layout.work_size, self.class_weights
        buffers = aligned((count, size + plan.padded(len(weights))), self.dtype)
        buffers[:, size : size + len(weights)] = weights
        buffers[:, plan.ONE] = 1
        for start, table in self.layout.tables.items():
            buffers[:, start:].view(np.int32)[:, : len(table)] = table
        return buffers

    def ready(self, values: np.ndarray) -> np.ndarray:
        """`values` as the kernels need them; the same array if it already is."""
        return plan.for_kernels(values, self.dtype)

    def taken(self, rows: CodedRows) -> Inputs:
        """A picture's patches need all its pixels."""
        in_full = is_sparse(rows) and self.architecture.convolutional
        return as_given(rows.toarray() if in_full else rows, self.dtype)

    def outputs(self, weights: np.ndarray, inputs: CodedRows) -> np.ndarray:
        result = aligned((inputs.shape[0], self.architecture.outputs), self.dtype)
        self._run(weights, inputs, result, None, self.work()[0], self._no_gradient, result)
        return result

    def measure(
        self,
        weights: np.ndarray,
        inputs: CodedRows,
        targets: np.ndarray,
        picks: np.ndarray | None = None,
        with_gradient: bool = False,
    ) -> Measurement:
        gradient = aligned(self.layout.size, self.dtype) if with_gradient else self._no_gradient
        work = self.work()[0]
        loss, hits = self._run(weights, inputs, targets, picks, work, gradient, self._no_outputs)
        return Measurement(loss, hits, gradient)

    def signals(
        self, weights: np.ndarray, inputs: CodedRows, targets: np.ndarray | None = None
    ) -> list[Signals]:
        """Every layer's numbers for a few rows. Errors and deltas need `targets`.
        With those, `a` is f(z) even for a neuron that dropout takes."""
        gradient = self._no_gradient if targets is None else aligned(self.layout.size, self.dtype)
        count = inputs.shape[0]
        if targets is None:
            targets = aligned((count, self.architecture.outputs), self.dtype)
        weights, targets = self.ready(weights), self.ready(targets)
        inputs = inputs if is_sparse(inputs) else self.ready(inputs)
        work, block = self.work()[0], self.layout.block
        names, layers = ("z", "a", "error", "delta"), self.architecture.layers
        shapes = [layer.output_shape for layer in layers]
        result = [Signals(*np.zeros((4, count, *shape), weights.dtype)) for shape in shapes]
        for start in range(0, count, block):
            picks = np.arange(start, min(start + block, count))
            self._run(weights, inputs, targets, picks, work, gradient, self._no_outputs)
            for record, shape, signals in zip(self.layers[1:], shapes, result, strict=True):
                for name in names if len(gradient) else names[:2]:
                    values = work[record[name] :][: len(picks) * record.stride]
                    values = values.reshape(len(picks), -1)[:, : record.positions * record.width]
                    values = values.reshape(len(picks), *shape[:-1], -1)[..., : record.units]
                    getattr(signals, name)[start : start + block] = values
        return result

    def row_signals(
        self, weights: np.ndarray, x: np.ndarray, t: np.ndarray | None = None
    ) -> list[Signals]:
        """`signals` for one row, without the axis of rows."""
        every = self.signals(weights, x[None], None if t is None else t[None])
        return [Signals(s.z[0], s.a[0], s.error[0], s.delta[0]) for s in every]

    def jacobian(
        self, weights: np.ndarray, inputs: CodedRows, picks: np.ndarray, wanted: np.ndarray
    ) -> np.ndarray:
        """Each output's derivative by the weights at `wanted`: (rows x outputs, weights)."""
        out = np.empty((len(picks) * self.architecture.outputs, len(wanted)), weights.dtype)
        gradient, work = aligned(self.layout.size, self.dtype), self.work()[0]
        net = self.scorings, self.layers, self.ready(weights), work
        kernels().jacobian(*net, *self.taken(inputs), picks, gradient, wanted, out)
        return out

    def _run(
        self,
        weights: np.ndarray,
        inputs: CodedRows,
        targets: np.ndarray,
        picks: np.ndarray | None,
        work: np.ndarray,
        gradient: np.ndarray,
        outputs: np.ndarray,
    ) -> tuple[float, int]:
        # The kernels check no bounds.
        expected = (self.architecture.inputs,), (inputs.shape[0], self.architecture.outputs)
        if (inputs.shape[1:], targets.shape) != expected or weights.shape != (self.layout.size,):
            raise InputError(f"These rows do not fit a {self.architecture} network.")
        picks = np.arange(inputs.shape[0]) if picks is None else picks
        net = self.scorings, self.layers, self.ready(weights), work
        rows = *self.taken(inputs), self.ready(targets), picks
        return kernels().measure(*net, *rows, gradient, float(len(gradient) > 0), True, outputs)
