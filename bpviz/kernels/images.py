"""Convolution, pooling and flattening. A picture is stored as (row, column, channel).

Patches are never copied out. A layer's two tables give the offset of each patch's corner in the
picture below, and of each term within a patch.
"""

from typing import Any

from bpviz.kernels import plan
from bpviz.kernels.dense import add_gradient, pass_back, weighted_sums
from bpviz.kernels.jit import Pointer, Record, inlined, kernel
from bpviz.kernels.simd import as_table, at, first, lanes, load, maximum, store, where_positive


@inlined
def _patches(layer: Record, work: Pointer, picture: Pointer) -> Any:
    corners = as_table(at(work, layer.tables))
    return picture, corners, at(corners, layer.positions)


@kernel
def image_forward(below: Record, layer: Record, weights: Pointer, work: Pointer, rows: int) -> None:
    for row in range(rows):
        picture, corners, terms = _patches(layer, work, at(work, below.a + row * below.stride))
        z = at(work, layer.z + row * layer.stride)
        if layer.kind == plan.CONV:
            weighted_sums(layer, weights, (picture, corners, terms), z, layer.positions)
        elif layer.kind == plan.FLATTEN:
            for unit in range(layer.units):
                z[unit] = picture[terms[unit]]
        else:
            _pool(layer, (picture, corners, terms), z)


@kernel
def image_backward(
    below: Record, layer: Record, weights: Pointer, work: Pointer, rows: int
) -> None:
    """Write the error of the layer below."""
    for row in range(rows):
        error, corners, terms = _patches(layer, work, at(work, below.error + row * below.stride))
        delta = at(work, layer.delta + row * layer.stride)
        if layer.kind == plan.CONV:
            _unconvolve(below, layer, weights, work, delta, (error, corners, terms))
        elif layer.kind == plan.FLATTEN:
            for unit in range(layer.units):
                error[terms[unit]] = delta[unit]
        else:  # what no window covers keeps the zero that the buffer starts with
            picture = at(work, below.a + row * below.stride)
            pooled = at(work, layer.a + row * layer.stride)
            _unpool(layer, picture, pooled, delta, (error, corners, terms))


@kernel
def add_filter_gradient(
    below: Record, layer: Record, work: Pointer, rows: int, out: Pointer, scale: float, fresh: bool
) -> None:
    for row in range(rows):
        patches = _patches(layer, work, at(work, below.a + row * below.stride))
        delta = at(work, layer.delta + row * layer.stride)
        add_gradient(layer, work, patches, delta, layer.positions, out, scale, fresh and row == 0)


@inlined
def _unconvolve(
    below: Record, layer: Record, weights: Pointer, work: Pointer, delta: Pointer, patches: Any
) -> None:
    error, corners, terms = patches
    stride = (layer.inputs + plan.PAD - 1) & -plan.PAD
    errors = at(work, layer.scratch + layer.width * stride)
    pass_back(layer, weights, work, delta, errors, layer.positions)
    for i in range(0, below.stride, lanes(work)):
        store(error, i, 0)
    for position in range(layer.positions):
        for term in range(0, layer.inputs, below.units):
            pixel, part = (
                at(error, corners[position] + terms[term]),
                at(errors, position * stride + term),
            )
            for i in range(0, below.units, lanes(work)):
                store(pixel, i, load(pixel, i) + first(load(part, i), below.units - i, 0))


@inlined
def _pool(layer: Record, windows: Any, pooled: Pointer) -> None:
    picture, corners, cells = windows
    count, width, is_max = layer.side * layer.side, layer.width, layer.kind == plan.MAXPOOL
    share = 1.0 if is_max else 1 / count
    for position in range(layer.positions):
        for i in range(0, width, lanes(picture)):
            window = at(picture, corners[position] + i)
            result = load(window, 0)
            for cell in range(1, count):
                value = load(window, cells[cell])
                result = maximum(result, value) if is_max else result + value
            store(pooled, position * width + i, result * share)


@inlined
def _unpool(layer: Record, picture: Pointer, pooled: Pointer, delta: Pointer, windows: Any) -> None:
    error, corners, cells = windows
    count, width, is_max = layer.side * layer.side, layer.width, layer.kind == plan.MAXPOOL
    for position in range(layer.positions):
        for i in range(0, width, lanes(picture)):
            owed, top = load(delta, position * width + i), load(pooled, position * width + i)
            share = owed * (1 / count)
            for cell in range(count):
                place = corners[position] + cells[cell] + i
                if is_max:  # all to the first of the largest
                    share = where_positive(top - load(picture, place), 0, owed)
                    owed = owed - share
                store(error, place, share)
