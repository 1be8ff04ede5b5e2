"""Convolution, pooling and flattening. A picture is stored as (row, column, channel)."""

from bpviz.kernels import plan
from bpviz.kernels.dense import add_gradient, pass_back, weighted_sums
from bpviz.kernels.jit import Pointer, Record, inlined, kernel
from bpviz.kernels.matrices import copy, transpose
from bpviz.kernels.simd import at, lanes, load, maximum, store, where_positive


@kernel
def image_forward(below: Record, layer: Record, weights: Pointer, work: Pointer, rows: int) -> None:
    for row in range(rows):
        picture = at(work, below.a + row * below.stride)
        z = at(work, layer.z + row * layer.stride)
        if layer.kind == plan.CONV:
            patches = at(work, layer.scratch)
            _cut_patches(below, layer, picture, patches)
            weighted_sums(layer, weights, patches, _patch_stride(layer), z, layer.positions)
        elif layer.kind == plan.FLATTEN:
            for position in range(below.positions):
                for channel in range(below.units):
                    z[channel * below.positions + position] = picture[
                        position * below.width + channel
                    ]
        else:
            _pool(below, layer, picture, z)


@kernel
def image_backward(
    below: Record, layer: Record, weights: Pointer, work: Pointer, rows: int
) -> None:
    """Write the error of the layer below."""
    for i in range(0, rows * below.stride, lanes(work)):
        store(work, below.error + i, 0)
    for row in range(rows):
        error = at(work, below.error + row * below.stride)
        delta = at(work, layer.delta + row * layer.stride)
        if layer.kind == plan.CONV:
            _unconvolve(below, layer, weights, work, delta, error)
        elif layer.kind == plan.FLATTEN:
            for position in range(below.positions):
                for channel in range(below.units):
                    error[position * below.width + channel] = delta[
                        channel * below.positions + position
                    ]
        else:
            picture = at(work, below.a + row * below.stride)
            _unpool(below, layer, picture, at(work, layer.a + row * layer.stride), delta, error)


@kernel
def add_filter_gradient(
    below: Record, layer: Record, work: Pointer, rows: int, out: Pointer, scale: float, fresh: bool
) -> None:
    patches, stride = at(work, layer.scratch), _patch_stride(layer)
    for row in range(rows):
        _cut_patches(below, layer, at(work, below.a + row * below.stride), patches)
        delta, first = at(work, layer.delta + row * layer.stride), fresh and row == 0
        add_gradient(layer, work, patches, stride, delta, layer.positions, out, scale, first)


@inlined
def _patch_stride(layer: Record) -> int:
    return (layer.inputs + plan.PAD - 1) // plan.PAD * plan.PAD


@kernel
def _cut_patches(below: Record, layer: Record, picture: Pointer, patches: Pointer) -> None:
    """One row for each position of the filter. Each copy overwrites the overrun of the last."""
    size, channels, pixel, stride = layer.side, below.units, below.width, _patch_stride(layer)
    line = below.columns * pixel
    for y in range(layer.positions // layer.columns):
        for x in range(layer.columns):
            patch, corner = (
                at(patches, (y * layer.columns + x) * stride),
                at(picture, y * line + x * pixel),
            )
            if pixel == channels:
                for dy in range(size):
                    copy(at(patch, dy * size * pixel), at(corner, dy * line), size * pixel)
            else:
                for cell in range(size * size):
                    source = at(corner, cell // size * line + cell % size * pixel)
                    copy(at(patch, cell * channels), source, channels)


@kernel
def _unconvolve(
    below: Record, layer: Record, weights: Pointer, work: Pointer, delta: Pointer, error: Pointer
) -> None:
    size, stride = layer.side, _patch_stride(layer)
    patches = at(work, layer.scratch)
    transposed, zeros = at(patches, layer.positions * stride), at(work, plan.ZEROS)
    transpose(transposed, stride, at(weights, layer.weights), layer.inputs, layer.width, zeros)
    pass_back(layer, work, transposed, delta, patches, stride, layer.positions)
    for position in range(layer.positions):
        corner = position // layer.columns * below.columns + position % layer.columns
        for cell in range(size * size):
            pixel = at(error, (corner + cell // size * below.columns + cell % size) * below.width)
            for channel in range(below.units):
                pixel[channel] += patches[position * stride + cell * below.units + channel]


@inlined
def _pool(below: Record, layer: Record, picture: Pointer, pooled: Pointer) -> None:
    size, width, line = layer.side, layer.width, below.columns * layer.width
    for y in range(layer.positions // layer.columns):
        for x in range(layer.columns):
            for i in range(0, width, lanes(picture)):
                window = at(picture, (y * line + x * width) * size + i)
                top = load(window, 0)
                sums = top - top
                for dy in range(size):
                    for dx in range(size):
                        value = load(window, dy * line + dx * width)
                        top, sums = maximum(top, value), sums + value
                result = top if layer.kind == plan.MAXPOOL else sums * (1 / (size * size))
                store(pooled, (y * layer.columns + x) * width + i, result)


@inlined
def _unpool(
    below: Record, layer: Record, picture: Pointer, pooled: Pointer, delta: Pointer, error: Pointer
) -> None:
    size, width, line = layer.side, layer.width, below.columns * layer.width
    for y in range(layer.positions // layer.columns):
        for x in range(layer.columns):
            for i in range(0, width, lanes(picture)):
                here, corner = (
                    (y * layer.columns + x) * width + i,
                    (y * line + x * width) * size + i,
                )
                owed = load(delta, here)
                for dy in range(size):
                    for dx in range(size):
                        cell = corner + dy * line + dx * width
                        if layer.kind == plan.MAXPOOL:  # all to the first of the largest
                            share = where_positive(
                                load(pooled, here) - load(picture, cell), 0, owed
                            )
                            owed = owed - share
                        else:
                            share = owed * (1 / (size * size))
                        store(error, cell, share)
