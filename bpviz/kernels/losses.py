"""The loss of a block of rows, and the output layer's error that starts the backward pass."""

import math

from bpviz.kernels import plan
from bpviz.kernels.jit import Pointer, Record, inlined
from bpviz.kernels.simd import at, first, lanes, load, store, total


@inlined
def score(
    recipe: Record, layer: Record, work: Pointer, targets: Pointer, picks: Pointer, rows: int
) -> tuple[float, int]:
    """Write the output error for target rows `picks`. Return the summed loss and the hits."""
    loss, product, hits = 0.0, 1.0, 0
    units, width = layer.units, layer.width
    factor = 2.0 if recipe.loss == plan.SUM_SQUARED else 1.0
    squares = load(work, plan.ZEROS)
    for row in range(rows):
        z, a = at(work, layer.z + row * width), at(work, layer.a + row * width)
        t, error = at(targets, picks[row] * units), at(work, layer.error + row * width)
        for i in range(0, width, lanes(work)):
            difference = first(load(a, i) - load(t, i), units - i, 0)
            squares = squares + difference * difference
            store(error, i, factor * difference)
        winner = 0
        if recipe.classify or layer.activation == plan.SOFTMAX:
            top = z[0]
            for unit in range(1, units):
                winner = unit if z[unit] > top else winner
                top = max(top, z[unit])
            hits += (t[winner] > recipe.threshold) == (units > 1 or a[0] > recipe.threshold)
        # Cross-entropy comes from z and the largest probability, so that a confident mistake does
        # not become log(0). Probabilities are multiplied up, which spares most calls of log.
        if recipe.loss == plan.CROSS_ENTROPY and layer.activation == plan.SOFTMAX:
            for unit in range(units):
                loss += t[unit] * (z[winner] - z[unit])
            loss, product = _multiplied(loss, product, a[winner])
        elif recipe.loss == plan.CROSS_ENTROPY:
            for unit in range(units):
                loss += max(z[unit], 0) - t[unit] * z[unit]
                loss, product = _multiplied(loss, product, max(a[unit], 1 - a[unit]))
    if recipe.loss == plan.CROSS_ENTROPY:
        return loss - math.log(product), hits
    return 0.5 * factor * total(squares), hits


@inlined
def _multiplied(loss: float, product: float, probability: float) -> tuple[float, float]:
    if product < 1e-30:
        return loss - math.log(product), 1.0 * probability
    return loss, product * probability
