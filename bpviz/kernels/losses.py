"""The loss of a block of rows, and the output's error that starts the backward pass."""

import math
from typing import NamedTuple

from bpviz.kernels.machine.jit import Pointer, Record, inlined
from bpviz.kernels.machine.matrix import column
from bpviz.kernels.machine.simd import at, first, lanes, load, store, total
from bpviz.kernels.plan import Activation, Loss
from bpviz.kernels.views import Layer, Rows, some_cases, some_rows


class Score(NamedTuple):
    loss: float  # summed over the rows
    hits: int  # rows whose class is answered rightly


@inlined
def score(scoring: Record, output: Layer, rows: Rows) -> Score:
    """With class weights, each row's loss and error are multiplied by that of its class."""
    loss, hits, together = 0.0, 0, 1 if scoring.class_weights else rows.count
    for start in range(0, rows.count, together):
        own, some = some_cases(output, start, together), some_rows(rows, start, together)
        weight = _class_weight(scoring, own, some) if scoring.class_weights else 1.0
        loss += weight * _loss(scoring, own, some, weight)
        hits += _hits(own, some, scoring.class_boundary) if scoring.classify else 0
    return Score(loss, hits)


@inlined
def _class_weight(scoring: Record, output: Layer, row: Rows) -> float:
    t, units = _targets(output, row, 0), output.record.units
    own = _largest(t, units) if units > 1 else int(t[0] > scoring.class_boundary)
    return 1.0 * output.work[scoring.class_weights + own]


@inlined
def _loss(scoring: Record, output: Layer, rows: Rows, weight: float) -> float:
    if scoring.loss == Loss.cross_entropy:
        # Its ∂L/∂a times the output's slope comes to a − t. So that is written, and is δ already.
        _write_misses(output, rows, weight)
        if output.record.activation == Activation.softmax:
            loss = _softmax_cross_entropy(output, rows)
        else:
            loss = _sigmoid_cross_entropy(output, rows)
    else:  # L = ½ Σ (a − t)² and ∂L/∂a = a − t, or twice both
        steepness = 2.0 if scoring.loss == Loss.sum_squared else 1.0
        loss = 0.5 * steepness * _write_misses(output, rows, weight * steepness)
    return loss


@inlined
def _write_misses(output: Layer, rows: Rows, steepness: float) -> float:
    """error = steepness · (a − t). Returns Σ (a − t)²."""
    units, squares = output.record.units, load(output.a.zeros, 0)
    for case in range(rows.count):
        a, t = column(output.a, case), _targets(output, rows, case)
        for i in range(0, units, lanes(a)):
            miss = first(load(a, i) - load(t, i), units - i, 0)
            squares = squares + miss * miss
            store(column(output.error, case), i, steepness * miss)
    return total(squares)


# Cross-entropy is worked out from z and the larger probability, so that a confident mistake does
# not become ln 0. Probabilities are multiplied up, which spares most calls of log.


@inlined
def _softmax_cross_entropy(output: Layer, rows: Rows) -> float:
    """−Σ t ln a, where ln a = ln a[best] + z − z[best]."""
    loss, product = 0.0, 1.0
    for case in range(rows.count):
        z, t = column(output.z, case), _targets(output, rows, case)
        best = _largest(z, output.record.units)
        for unit in range(output.record.units):
            loss += t[unit] * (z[best] - z[unit])
        loss, product = _times(loss, product, column(output.a, case)[best])
    return loss - math.log(product)


@inlined
def _sigmoid_cross_entropy(output: Layer, rows: Rows) -> float:
    """−Σ [t ln a + (1 − t) ln(1 − a)] = Σ [max(z, 0) − t z − ln max(a, 1 − a)]"""
    loss, product = 0.0, 1.0
    for case in range(rows.count):
        z, a, t = column(output.z, case), column(output.a, case), _targets(output, rows, case)
        for unit in range(output.record.units):
            loss += max(z[unit], 0) - t[unit] * z[unit]
            loss, product = _times(loss, product, max(a[unit], 1 - a[unit]))
    return loss - math.log(product)


@inlined
def _hits(output: Layer, rows: Rows, boundary: float) -> int:
    """`boundary` lies between the codes for no and yes. A lone output answers by passing it."""
    hits, units = 0, output.record.units
    for case in range(rows.count):
        best, t = _largest(column(output.z, case), units), _targets(output, rows, case)
        hits += (t[best] > boundary) == (units > 1 or column(output.a, case)[0] > boundary)
    return hits


@inlined
def _targets(output: Layer, rows: Rows, case: int) -> Pointer:
    return at(rows.targets, rows.picks[case] * output.record.units)


@inlined
def _largest(values: Pointer, count: int) -> int:
    best, top = 0, values[0]
    for unit in range(1, count):
        best = unit if values[unit] > top else best
        top = max(top, values[unit])
    return best


@inlined
def _times(loss: float, product: float, probability: float) -> tuple[float, float]:
    """Multiply in one more probability, first moving a product that is too small into the loss."""
    if product < 1e-30:
        return loss - math.log(product), 1.0 * probability
    return loss, product * probability
