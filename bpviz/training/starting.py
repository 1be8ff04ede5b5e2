"""A run's first weights. With `init=steps`, the data decide most of the first layer's."""

import itertools

import numpy as np

from bpviz.data.dataset import Dataset
from bpviz.data.matrices import busiest
from bpviz.engine.initialisers import initial_weights
from bpviz.engine.inputs import is_sparse
from bpviz.kernels.plan import aligned_copy
from bpviz.remembering import while_it_lives
from bpviz.settings import Settings
from bpviz.training.cuts import Cuts, find_cuts
from bpviz.training.optimizers import array_count
from bpviz.training.problem import Problem, coded
from bpviz.training.recipe import first_position
from bpviz.training.roughness import is_rough
from bpviz.training.snapshot import Snapshot

_STEPS, _SHARP = 0.8, 0.3  # shares of the layer's neurons, and of those steps
_SHARP_ROWS = 0.001  # the share of the rows on either side that a sharp step rises over
_STEEPEST = 400
_MOST_SPARSE_ROWS, _MOST_SPARSE_INPUTS = 16_000, 100
_FIRST_CORRECTIONS = 0.1
_SECOND_LAYER = 0.3  # steps are all near ±1, so the sums above them would start too large


@while_it_lives
def cuts_of(dataset: Dataset, dtype: str) -> Cuts:
    inputs, targets, places = _tried(dataset, dtype)
    cuts = find_cuts(inputs, targets)
    return cuts._replace(features=places)


@while_it_lives
def calls_for_steps(dataset: Dataset, dtype: str) -> bool:
    inputs, targets, _ = _tried(dataset, dtype)
    return is_rough(inputs, targets, cuts_of(dataset, dtype))


def _tried(dataset: Dataset, dtype: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The inputs in which to look for steps, the targets, and those inputs' places among all."""
    inputs, targets = coded(dataset, "train", dtype)
    if is_sparse(inputs):
        rows = slice(None, None, len(targets) // _MOST_SPARSE_ROWS + 1)
        inputs, targets = inputs[rows], targets[rows]
    values, places = busiest(inputs, _MOST_SPARSE_INPUTS)
    return values, targets, places


def first_moment(problem: Problem, settings: Settings, weights: np.ndarray) -> Snapshot:
    weights = aligned_copy(weights, problem.dtype)
    arrays = np.zeros((array_count(settings), len(weights)), problem.dtype)
    return Snapshot(weights, arrays, {}, first_position(settings), settings, problem.rows)


def first_weights(problem: Problem, settings: Settings) -> np.ndarray:
    weights = initial_weights(problem.layout, settings)
    if settings.initial_weights is not None:
        return weights
    if problem.dataset.series:  # so that a forecast starts from the smoothed course
        problem.layout.views(weights)[-1].W[...] *= _FIRST_CORRECTIONS
    if not problem.has_steps:
        return weights
    first, second, *_ = problem.layout.views(weights)
    cuts, function = (
        cuts_of(problem.dataset, problem.dtype),
        problem.architecture.layers[0].function,
    )
    count = int(_STEPS * len(first.b))
    steps = _sharp_steps(cuts, int(_SHARP * count))
    steps += _even_steps(cuts, count - len(steps), settings.init_scale)
    for neuron, (source, place, slope) in enumerate(steps):
        # Without bounds a neuron makes a bend and not a step, which needs no steepness.
        slope = min(slope * function.breadth, _STEEPEST) if function.bounded else 1
        first.W[neuron] = 0
        first.W[neuron, cuts.features[source]], first.b[neuron] = slope, -slope * place
    second.W[...] *= _SECOND_LAYER
    return weights


def _sharp_steps(cuts: Cuts, count: int) -> list[tuple[int, float, float]]:
    """At the most telling cuts. Each is an input, a place along it, and a slope."""
    steps = []
    for source, place in zip(cuts.inputs[:count], cuts.places, strict=False):
        column = cuts.columns[source]
        at, reach = int(np.searchsorted(column, place)), max(int(_SHARP_ROWS * len(column)), 1)
        width = column[min(at + reach, len(column)) - 1] - column[max(at - reach, 0)]
        steps.append((source, place, 2 / width if width else np.inf))
    return steps


def _even_steps(cuts: Cuts, count: int, steepness: float) -> list[tuple[int, float, float]]:
    """Each rises over an equal share of the rows. Inputs that tell more get more of them."""
    claims, steps = np.sqrt(np.bincount(cuts.inputs, cuts.gains)), []
    for source, own in enumerate((count * claims / (claims.sum() or 1)).astype(int)):
        column = cuts.columns[source]
        edges = np.unique(column[np.linspace(0, len(column) - 1, own + 1).astype(int)])
        if own > 1:
            steps += [
                (source, (low + high) / 2, 2 * steepness / (high - low))
                for low, high in itertools.pairwise(edges)
            ]
    return steps
