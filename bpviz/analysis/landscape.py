"""Weights and their gradients, over the course of a run."""

import numpy as np

from bpviz.analysis.naming import Weight
from bpviz.data.matrices import dense
from bpviz.data.table import Progress
from bpviz.network.layers import Layer
from bpviz.training.problem import Problem
from bpviz.training.run import Run
from bpviz.training.threads import serial_blas

_MOMENTS = 80


def affordable_rows(problem: Problem, products: float) -> np.ndarray:
    """Training rows, evenly spread, whose forward pass takes about that many products."""
    return problem.sample("train", max(int(products / (problem.architecture.products + 2000)), 16))


def mean_gradient(problem: Problem, weights: np.ndarray) -> np.ndarray:
    """Over all training rows, or over a sample where they are many."""
    picks = affordable_rows(problem, 3e7)
    return problem.engine().measure(weights, *problem.coded("train"), picks, True).gradient / len(
        picks
    )


def typical_gradient(problem: Problem, weights: np.ndarray) -> np.ndarray:
    """The size of each weight's gradient on one row: the root mean square over the rows.

    Rows cancel in the mean gradient, which on a plateau is tiny in every layer alike.
    """
    picks, architecture = affordable_rows(problem, 1e7), problem.architecture
    x, t = (dense(values[picks]) for values in problem.coded("train"))
    below = x.reshape(len(x), *architecture.image or (), -1) if architecture.convolutional else x
    squares = np.zeros(len(weights))
    views = iter(problem.layout.views(squares))
    with np.errstate(all="ignore"), serial_blas():
        every = problem.engine().signals(weights, x, t)
        for layer, signals in zip(architecture.layers, every, strict=True):
            if layer.has_weights:
                view = next(views)
                view.W[...], view.b[...] = _summed_squares(
                    layer, signals.delta.astype(float), below
                )
            below = signals.a
    return np.sqrt(squares / len(picks))


def _summed_squares(
    layer: Layer, delta: np.ndarray, below: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's squared gradient, summed over the rows: for the weights, and for the biases."""
    patches = layer.patches(below).astype(float)
    delta = delta.reshape(len(delta), -1, layer.units).transpose(0, 2, 1)
    if not layer.shares_weights:
        # A dense layer's gradient is δ·a, so its square is δ²·a², and one matrix product sums that
        # over the rows.
        return delta[..., 0].T ** 2 @ patches[:, 0] ** 2, (delta[..., 0] ** 2).sum(axis=0)
    return ((delta @ patches) ** 2).sum(axis=0), (delta.sum(axis=2) ** 2).sum(axis=0)


def weight_paths(
    run: Run, weights: list[Weight], progress: Progress
) -> tuple[np.ndarray, np.ndarray]:
    """Epochs, and each weight's value at them."""
    positions, rows = [weight.position(run.problem.architecture) for weight in weights], []
    for snapshot in run.timeline(_MOMENTS, within=0.012):
        rows.append([snapshot.epoch, *snapshot.weights[positions]])
        progress(len(rows) / _MOMENTS)
    table = np.array(rows, float)
    return table[:, 0], table[:, 1:].T


def gradient_sizes(run: Run, progress: Progress) -> tuple[np.ndarray, np.ndarray]:
    """Epochs, and for each layer the root mean square of its `typical_gradient` at them."""
    rows = []
    for snapshot in run.timeline(_MOMENTS, within=0.012):
        views = run.problem.layout.views(typical_gradient(run.problem, snapshot.weights))
        rows.append([snapshot.epoch, *(np.sqrt(np.mean(view.W**2)) for view in views)])
        progress(len(rows) / _MOMENTS)
    table = np.array(rows)
    return table[:, 0], table[:, 1:].T


def most_travelled(run: Run) -> list[Weight]:
    """The two weights that training has moved furthest, or the first two."""
    moved = np.nan_to_num(np.abs(run.cursor.weights - run.history.snapshots[0].weights))
    candidates = []
    for number, view in enumerate(run.problem.layout.views(moved), 1):
        for place in np.argsort(-view.W, axis=None, kind="stable")[:3].tolist():
            to, source = divmod(place, view.W.shape[1])
            candidates.append((float(view.W[to, source]), Weight(number, to, source)))
    found = [weight for _, weight in sorted(candidates, key=lambda pair: -pair[0])]
    if run.problem.architecture.outputs == 2 and run.problem.classify:
        # Weights from one source to two classes mirror each other, so every path is one line.
        first, last = found[0], len(run.problem.architecture.weighted)
        if first.layer == last:
            found = [w for w in found if w != first._replace(to=1 - first.to)]
    return [*found, Weight(1, 0, None)][:2]
