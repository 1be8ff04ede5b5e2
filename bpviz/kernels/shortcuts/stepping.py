"""Updating part of a dense layer. Its gradient is used as it is made, while it is in the cache."""

from bpviz.kernels.dense import add_bias_gradient
from bpviz.kernels.learning import Learner
from bpviz.kernels.machine.jit import Pointer, inlined, kernel
from bpviz.kernels.machine.matrix import Matrix, Total, part_of, some_columns, some_units, sum_for
from bpviz.kernels.machine.product import compute, compute_past_zeros
from bpviz.kernels.machine.simd import at, new_list
from bpviz.kernels.machine.tiles import Product
from bpviz.kernels.plan import PAD
from bpviz.kernels.sparse import add_sparse_product, find_cells
from bpviz.kernels.updates import Stretch, stretch_of, update
from bpviz.kernels.views import Gradient, Layer, Rows

_WEIGHTS_AT_ONCE = 4096


@inlined
def inputs_at_once(learner: Learner, layer: Layer) -> int:
    """Whole tiles of the product. A single row passes over its zeros only in a long stretch."""
    least = 96 if learner.recipe.batch_size == 1 else 24
    return max(min(_WEIGHTS_AT_ONCE // layer.record.width // 24 * 24, 192), least)


@kernel
def update_weights(
    learner: Learner, rows: Rows, layer: Layer, below: Layer, start: int, stop: int, thread: int
) -> None:
    """Those of inputs `start` to `stop`."""
    W, plain, cursors = layer.W, learner.recipe.plain, new_list()
    is_first = not below.record.has_weights
    sparse, hollow = is_first and rows.inputs.sparse, is_first and learner.recipe.hollow != 0
    stride = max(stop - start, 1) if sparse and plain else inputs_at_once(learner, layer)
    g = at(_gradient(learner, thread), layer.record.weights)  # where the padding stays zero
    if sparse:
        find_cells(rows, start, cursors)
    for first in range(start, stop if layer.record.train_weights else start, stride):
        own = some_columns(W, first, min(first + stride, stop))
        if plain:  # the step goes straight into the weights
            to = Total(own, -learner.position.rate / rows.count, False)
        else:
            to = Total(part_of(W, g, W.rows, own.columns), 1 / rows.count, True)
        if sparse:
            add_sparse_product(to, layer.delta, rows, first, cursors)
        else:
            a = some_units(below.a, first, first + own.columns)
            compute_with(hollow, sum_for(to, layer.delta, a.T), own.columns)
        if not plain:
            place = layer.record.weights + first * W.column_step
            _step(learner, place, to.matrix, layer.record.decays != 0)


@kernel
def update_biases(learner: Learner, layer: Layer, thread: int) -> None:
    if layer.record.train_biases:
        g, place = _gradient(learner, thread), layer.record.biases
        add_bias_gradient(layer, Gradient(g, 1 / layer.cases, True))
        _step(learner, place, part_of(layer.b, at(g, place), layer.b.rows, 1), False)


@kernel
def compute_with(hollow: bool, product: Product, columns: int) -> None:
    if hollow:
        compute_past_zeros(product, columns)
    else:
        compute(product, columns)


@inlined
def _gradient(learner: Learner, thread: int) -> Pointer:
    return at(learner.whole.g, thread * learner.whole.count)


@kernel
def _step(learner: Learner, place: int, g: Matrix, decays: bool) -> None:
    """For the weights from `place` on. Whole columns lie in one stretch."""
    size, count = g.columns * g.column_step, (g.rows + PAD - 1) & -PAD
    count, stride = (size, size) if count == g.column_step else (count, g.column_step)
    for i in range(0, size, stride):
        w, _, mean, square, lasting, _ = stretch_of(learner.whole, place + i, place + i + count)
        stretch = Stretch(w, at(g.data, i), mean, square, lasting, count)
        update(learner.recipe, learner.position, stretch, decays)
