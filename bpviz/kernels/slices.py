"""A first layer that holds most of the weights, divided by inputs and not by rows of the batch.

Each part keeps its slice of the weights and of the optimizer's arrays in its own cache, and only
sums and deltas pass between threads. A slice's gradient is used a few rows at a time, as it is
made, so even one thread gains.
"""

from typing import Any

from bpviz.kernels import plan
from bpviz.kernels.jit import Pointer, Record, inlined, kernel
from bpviz.kernels.matrices import add_scaled, copy, multiply
from bpviz.kernels.simd import at
from bpviz.kernels.updates import update_range

_ROWS_AT_ONCE = 24


@inlined
def _slice(layer: Record, part: int, parts: int) -> tuple[int, int]:
    return layer.inputs * part // parts, layer.inputs * (part + 1) // parts


@kernel
def slice_sums(recipe: Record, net: Any, data: Any, rows: int, part: int) -> None:
    """This part's terms of z = W a + b, into its own work buffer. The bias is part 0's."""
    (layers, weights, work), layer = net, net.layers[1]
    start, stop = _slice(layer, part, recipe.parts)
    a, stride, width = at(work, layers[0].a), layers[0].stride, layer.width
    for row in range(rows):
        copy(
            at(a, row * stride),
            at(data.inputs, data.picks[row] * layer.inputs + start),
            stop - start,
        )
    w = at(weights, layer.weights)
    b = at(w, layer.inputs * width) if part == 0 else at(work, plan.ZEROS)
    multiply(
        (at(work, layer.z), b, 0, 1.0, a, stride, 1, at(w, start * width), stop - start, width),
        rows,
    )


@inlined
def gather_sums(layer: Record, works: Any, rows: int) -> None:
    for part in range(1, len(works)):
        other = at(works, part * works.shape[1] + layer.z)
        add_scaled(at(works, layer.z), other, 1.0, rows * layer.width)


@kernel
def slice_update(
    recipe: Record, position: Record, net: Any, delta: Pointer, rows: int, moments: Pointer,
    gradient: Pointer, size: int, part: int,
) -> None:  # fmt: skip
    (layers, weights, work), layer = net, net.layers[1]
    start, stop = _slice(layer, part, recipe.parts)
    stride, width, zeros = layers[0].stride, layer.width, at(work, plan.ZEROS)
    for first in range(start, stop, _ROWS_AT_ONCE):
        count, a = min(_ROWS_AT_ONCE, stop - first), at(work, layers[0].a + first - start)
        multiply((gradient, zeros, 0, 1 / rows, a, 1, stride, delta, rows, width), count)
        place = layer.weights + first * width
        arrays = (at(weights, place), at(moments, place), gradient)
        update_range(recipe, position, arrays, count * width, size, 1, 1.0)
