"""A layer that is cut into parts by its inputs, so that each thread keeps weights to itself.

Moving numbers between cores is slow. Here only the layer's sums and deltas move. The cut layer is
the first or the second. In the second, a thread also has the first layer's neurons that feed its
parts. Each part has a work buffer, and a thread works in that of its first part.
"""

from typing import NamedTuple

from bpviz.kernels.activations import activate, error_to_delta
from bpviz.kernels.dense import weighted_sums
from bpviz.kernels.learning import Learner
from bpviz.kernels.machine.jit import Pointer, inlined, kernel
from bpviz.kernels.machine.matrix import (
    column,
    multiply,
    part_of,
    product_for,
    some_columns,
    some_units,
)
from bpviz.kernels.machine.processor import take_over
from bpviz.kernels.machine.simd import at
from bpviz.kernels.machine.vectors import add_scaled, copy
from bpviz.kernels.shortcuts.shared_rows import share_of
from bpviz.kernels.shortcuts.stepping import compute_share, update_biases, update_weights
from bpviz.kernels.sparse import sparse_sums
from bpviz.kernels.views import Layer, Net, Rows, layer_of


class Cut(NamedTuple):
    bounds: Pointer  # each part's first input, and the last one's end
    neurons: Pointer  # for each thread, a record of the first layer with only its own neurons
    work_size: int  # from one work buffer to the next


@inlined
def _layer(learner: Learner, cut: Cut, part: int, number: int, cases: int) -> Layer:
    """In that part's buffer."""
    records, weights, work = learner.net
    return layer_of(Net(records, weights, at(work, part * cut.work_size)), number, cases)


@inlined
def _own_neurons(cut: Cut, layer: Layer, thread: int) -> Layer:
    return Layer(at(cut.neurons, thread), layer.weights, layer.work, 0, layer.cases)


@kernel
def partial_sums(learner: Learner, cut: Cut, rows: Rows, thread: int) -> None:
    """This thread's terms of z = W a + b. The bias is part 0's."""
    recipe, cases = learner.recipe, rows.count
    first, last = share_of(recipe.parts, thread, recipe.threads)
    x, below = (
        _layer(learner, cut, first, 0, cases).a,
        _layer(learner, cut, first, recipe.cut - 1, cases),
    )
    start, stop = (cut.bounds[first], cut.bounds[last]) if recipe.cut == 1 else (0, x.rows)
    for case in range(0 if rows.inputs.sparse else cases):
        row = at(rows.inputs.values, rows.picks[case] * x.rows)
        copy(at(column(x, case), start), at(row, start), stop - start)
    if recipe.cut == 2:
        weighted_sums(_own_neurons(cut, below, thread), x)
        activate(_own_neurons(cut, below, thread))
    for part in range(first, last):
        layer = _layer(learner, cut, part, recipe.cut, cases)
        start, stop, b = cut.bounds[part], cut.bounds[part + 1], layer.b
        b = part_of(b, b.data if part == 0 else b.zeros, b.rows, 1)
        if rows.inputs.sparse:
            sparse_sums(layer, rows, b.data, start, stop)
        else:
            W, a = some_columns(layer.W, start, stop), some_units(below.a, start, stop)
            compute_share(learner, product_for(layer.z, W, a, b), cases, recipe.cut == 1)
    _add_up(cut, _layer(learner, cut, first, recipe.cut, cases), last - first, 1)


@inlined
def gather_sums(learner: Learner, cut: Cut, layer: Layer) -> None:
    """All the threads' terms, for the cases in view in the first buffer."""
    parts, threads = learner.recipe.parts, learner.recipe.threads
    for part in range(0, parts if threads > 1 else 0, parts // threads):
        take_over(at(layer.z.data, part * cut.work_size), layer.cases * layer.record.width)
    _add_up(cut, layer, parts, parts // threads)


@kernel
def _add_up(cut: Cut, layer: Layer, parts: int, summed: int) -> None:
    """Add to z those of the next buffers, which are `summed` so many at a time already. They go in
    pairs, then pairs of pairs, so the order is the same whichever thread begins."""
    step = summed + 0
    while step < parts:
        for part in range(0, parts, 2 * step):
            z = at(layer.z.data, part * cut.work_size)
            add_scaled(z, at(z, step * cut.work_size), 1.0, layer.cases * layer.record.width)
        step *= 2


@kernel
def update_parts(learner: Learner, cut: Cut, rows: Rows, thread: int) -> None:
    """This thread's weights, in the cut layer and below it."""
    recipe, cases = learner.recipe, rows.count
    first, last = share_of(recipe.parts, thread, recipe.threads)
    layer, below = (
        layer_of(learner.net, recipe.cut, cases),
        _layer(learner, cut, first, recipe.cut - 1, cases),
    )
    if recipe.cut == 2:
        own, x = _own_neurons(cut, below, thread), _layer(learner, cut, first, 0, cases)
        W = some_columns(
            _layer(learner, cut, first, 2, cases).W, cut.bounds[first], cut.bounds[last]
        )
        multiply(out=own.error, left=W.T, right=layer.delta)
        error_to_delta(own)
        update_weights(learner, rows, own, x, 0, own.record.inputs, thread)
        update_biases(learner, own, thread)
    for part in range(first, last):
        update_weights(learner, rows, layer, below, cut.bounds[part], cut.bounds[part + 1], thread)
    if first == 0:
        update_biases(learner, layer, thread)
