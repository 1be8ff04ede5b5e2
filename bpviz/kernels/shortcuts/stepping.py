"""Updating part of a dense layer. Its gradient is used as it is made, while it is in the cache."""

from bpviz.kernels.dense import add_bias_gradient
from bpviz.kernels.learning import Learner
from bpviz.kernels.machine.jit import Pointer, inlined, kernel
from bpviz.kernels.machine.matrix import Matrix, Total, part_of, some_columns, some_units, sum_for
from bpviz.kernels.machine.product import compute, compute_past_zeros, compute_tiled, with_padding
from bpviz.kernels.machine.simd import at, new_list
from bpviz.kernels.machine.tiles import Product
from bpviz.kernels.sparse import add_sparse_product, find_cells
from bpviz.kernels.updates import Stretch, stretch_of, update
from bpviz.kernels.views import Gradient, Layer, Rows

_WEIGHTS_AT_ONCE = 4096
_DELTAS_IN_THE_CACHE = 2**15


@inlined
def _inputs_at_once(layer: Layer, batch: int) -> int:
    """Whole tiles of the product. A single row passes over its zeros only in a long stretch, and a
    large batch's deltas should serve many tiles while they are in the cache."""
    width = layer.record.width
    least = 96 if batch == 1 or batch * width > _DELTAS_IN_THE_CACHE else 24
    return max(min(_WEIGHTS_AT_ONCE // width // 24 * 24, 192), least)


@kernel
def update_weights(
    learner: Learner, rows: Rows, layer: Layer, below: Layer, start: int, stop: int, thread: int
) -> None:
    """Those of inputs `start` to `stop`."""
    W, plain, cursors = layer.W, learner.recipe.plain, new_list()
    is_first = not below.record.has_weights
    sparse = is_first and rows.inputs.sparse
    stride = (
        max(stop - start, 1)
        if sparse and plain
        else _inputs_at_once(layer, learner.recipe.batch_size)
    )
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
            compute_share(learner, sum_for(to, layer.delta, a.T), own.columns, is_first)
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
def compute_share(learner: Learner, product: Product, columns: int, of_inputs: bool) -> None:
    """A batch keeps to tiles, whose rounding does not depend on how many columns a thread has."""
    if learner.recipe.batch_size == 1:
        compute(product, columns)
    elif of_inputs and learner.recipe.hollow:
        compute_past_zeros(product, columns)
    else:
        compute_tiled(product, columns, 0)


@inlined
def _gradient(learner: Learner, thread: int) -> Pointer:
    return at(learner.whole.g, thread * learner.whole.count)


@kernel
def _step(learner: Learner, place: int, g: Matrix, decays: bool) -> None:
    """For the weights from `place` on. Whole columns lie in one stretch."""
    size, count = g.columns * g.column_step, with_padding(g.rows)
    count, stride = (size, size) if count == g.column_step else (count, g.column_step)
    for i in range(0, size, stride):
        w, _, mean, square, lasting, _ = stretch_of(learner.whole, place + i, place + i + count)
        stretch = Stretch(w, at(g.data, i), mean, square, lasting, count)
        update(learner.recipe, learner.position, stretch, decays)
