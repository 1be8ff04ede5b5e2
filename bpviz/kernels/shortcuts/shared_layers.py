"""Threads share a dense network's batch twice: by rows for the deltas, and by weights for the
gradient and the update. Neither splits a sum, so the bits do not depend on the shares.

A first layer that holds most of the weights is also cut into parts by its inputs. A thread then
keeps its parts' weights in its own cache, and only sums and deltas pass between threads. Each
part has a work buffer of its own. All else is in the first buffer.
"""

from typing import Any

from bpviz.kernels.dense import add_bias_gradient
from bpviz.kernels.dropout import drop
from bpviz.kernels.learning import Learner, dropout_of
from bpviz.kernels.machine.jit import Pointer, inlined, kernel
from bpviz.kernels.machine.matrix import Total, column, part_of, product_for, sum_for
from bpviz.kernels.machine.product import compute, compute_past_zeros
from bpviz.kernels.machine.simd import at, new_list
from bpviz.kernels.machine.tiles import Product
from bpviz.kernels.machine.vectors import add_scaled, copy
from bpviz.kernels.passes import propagate
from bpviz.kernels.shortcuts.shared_rows import share_of
from bpviz.kernels.sparse import add_sparse_product, find_cells, sparse_sums
from bpviz.kernels.updates import Stretch, stretch_of, update
from bpviz.kernels.views import Gradient, Layer, Net, Rows, layer_of, some_rows

_WEIGHTS_AT_ONCE = 4096  # their gradient is used as it is made, while it is still in the cache


@inlined
def _of_part(net: Net, part: int, work_size: int) -> Net:
    return Net(net.records, net.weights, at(net.work, part * work_size))


@kernel
def first_sums(learner: Learner, rows: Rows, thread: int, work_size: int) -> None:
    """Each of this thread's parts' terms of z = W a + b. The bias is part 0's."""
    parts = learner.recipe.parts
    first_part, last_part = share_of(parts, thread, learner.recipe.threads)
    for part in range(first_part, last_part):
        net = _of_part(learner.net, part, work_size)
        a, layer = layer_of(net, 0, rows.count).a, layer_of(net, 1, rows.count)
        (start, stop), W, b = share_of(a.rows, part, parts), layer.W, layer.b
        b = part_of(b, b.data if part == 0 else b.zeros, b.rows, 1)
        if rows.inputs.sparse:
            sparse_sums(layer, rows, b.data, start, stop)
            continue
        for case in range(rows.count):
            x = at(rows.inputs.values, rows.picks[case] * a.rows + start)
            copy(column(a, case), x, stop - start)
        own = part_of(W, column(W, start), W.rows, stop - start)
        _compute(product_for(layer.z, own, a, b), rows.count, learner.recipe.hollow != 0)


@kernel
def deltas(learner: Learner, rows: Rows, crew: Any, thread: int, work_size: int) -> None:
    """`crew` has each thread's layer records. They put its rows in their place in the batch's
    buffer, leave the gradient out, and pass over first sums that are made already."""
    start, stop = _first_case(crew, thread, rows.count), _first_case(crew, thread + 1, rows.count)
    net = Net(crew[thread], learner.net.weights, learner.net.work)
    layer = layer_of(net, 1, stop - start)
    for part in range(1, learner.recipe.parts):
        z = layer.z.data
        add_scaled(z, at(z, part * work_size), 1.0, layer.cases * layer.record.width)
    own, wanted = some_rows(rows, start, stop - start), Gradient(learner.whole.g, 1.0, True)
    dropout = dropout_of(learner, start)
    propagate(learner.scoring, net, own, wanted, dropout)
    for number in range(1, len(net.records) if dropout.share else 0):
        layer = layer_of(net, number, own.count)
        if layer.record.drops:  # the gradient needs a as the layer above got it
            drop(layer, number, dropout, layer.error)


@inlined
def _first_case(crew: Any, thread: int, count: int) -> int:
    """In a short last batch no thread gets one row alone, whose product rounds otherwise."""
    first = crew[thread, 0].first_case if thread < len(crew) else count
    return count if thread and first > count - 2 else first


@kernel
def update_layers(learner: Learner, rows: Rows, thread: int, work_size: int) -> None:
    net, recipe = learner.net, learner.recipe
    g = at(learner.whole.g, thread * learner.whole.count)
    for number in range(1, len(net.records)):
        layer = layer_of(net, number, rows.count)
        inputs, stride = layer.record.inputs, _inputs_at_once(learner, layer)
        if not layer.record.train_weights:
            pass
        elif number == 1 and recipe.parts > 1:
            first_part, last_part = share_of(recipe.parts, thread, recipe.threads)
            for part in range(first_part, last_part):
                below = layer_of(_of_part(net, part, work_size), 0, rows.count)
                start, stop = share_of(inputs, part, recipe.parts)
                _update(learner, rows, layer, below, start, start, stop, g)
        else:
            first, last = share_of((inputs + stride - 1) // stride, thread, recipe.threads)
            below, stop = layer_of(net, number - 1, rows.count), min(last * stride, inputs)
            _update(learner, rows, layer, below, 0, first * stride, stop, g)
        if number % recipe.threads == thread and layer.record.train_biases:
            add_bias_gradient(layer, Gradient(g, 1 / rows.count, True))
            biases = layer.record.biases
            _step(learner, biases, layer.record.width, at(g, biases), False)


@inlined
def _inputs_at_once(learner: Learner, layer: Layer) -> int:
    """Whole tiles of the product. A single row passes over its zeros only in a long stretch."""
    least = 96 if learner.recipe.batch_size == 1 else 24
    return max(min(_WEIGHTS_AT_ONCE // layer.record.width // 24 * 24, 192), least)


@kernel
def _update(
    learner: Learner, rows: Rows, layer: Layer, below: Layer, origin: int, start: int, stop: int,
    g: Pointer,
) -> None:  # fmt: skip
    """The weights of inputs `start` to `stop`. `below` holds those from `origin` on."""
    a, W, plain, cursors = below.a, layer.W, learner.recipe.plain, new_list()
    is_first = not below.record.has_weights
    sparse = is_first and rows.inputs.sparse
    stride = max(stop - start, 1) if sparse and plain else _inputs_at_once(learner, layer)
    g = at(g, layer.record.weights)  # in the layer's own place, whose padding stays zero
    if sparse:
        find_cells(rows, start, cursors)
    for first in range(start, stop, stride):
        count = min(stride, stop - first)
        if plain:  # the step goes straight into the weights
            to = Total(
                part_of(W, column(W, first), W.rows, count),
                -learner.position.rate / rows.count,
                False,
            )
        else:
            to = Total(part_of(W, g, W.rows, count), 1 / rows.count, True)
        if sparse:
            add_sparse_product(to, layer.delta, rows, first, cursors)
        else:
            own = part_of(a, at(a.data, first - origin), count, a.columns)
            _compute(
                sum_for(to, layer.delta, own.T), count, is_first and learner.recipe.hollow != 0
            )
        if not plain:
            place = layer.record.weights + first * W.column_step
            _step(learner, place, count * W.column_step, g, layer.record.decays != 0)


@kernel
def _compute(product: Product, columns: int, hollow: bool) -> None:
    if hollow:
        compute_past_zeros(product, columns)
    else:
        compute(product, columns)


@inlined
def _step(learner: Learner, place: int, count: int, g: Pointer, decays: bool) -> None:
    w, _, mean, square, lasting, _ = stretch_of(learner.whole, place, place + count)
    update(learner.recipe, learner.position, Stretch(w, g, mean, square, lasting, count), decays)
