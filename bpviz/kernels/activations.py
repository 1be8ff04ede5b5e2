"""Activation functions, and their slopes written in terms of the output `a`."""

import math

from bpviz.kernels import plan
from bpviz.kernels.jit import Lanes, Pointer, Record, inlined, kernel
from bpviz.kernels.simd import (
    at,
    exp,
    first,
    lanes,
    largest,
    load,
    magnitude,
    maximum,
    store,
    total,
    where_positive,
)


@inlined
def function(activation: int, z: Lanes) -> Lanes:
    if activation == plan.SIGMOID:
        return 1 / (1 + exp(0 - z))
    if activation == plan.TANH:
        return 1 - 2 / (1 + exp(z + z))
    if activation == plan.RELU:
        return maximum(z, 0)
    if activation == plan.LEAKY_RELU:
        return where_positive(z, z, plan.LEAK * z)
    if activation == plan.SOFTSIGN:
        return z / (1 + magnitude(z))
    return z


@inlined
def times_slope(activation: int, a: Lanes, error: Lanes) -> Lanes:
    if activation == plan.SIGMOID:
        return error * (a * (1 - a))
    if activation == plan.TANH:
        return error * (1 - a * a)
    if activation == plan.RELU:
        return where_positive(a, error, 0)
    if activation == plan.LEAKY_RELU:
        return where_positive(a, error, plan.LEAK * error)
    if activation == plan.SOFTSIGN:
        return error * ((1 - magnitude(a)) * (1 - magnitude(a)))
    return error


@inlined
def activate(layer: Record, work: Pointer, rows: int) -> None:
    """a = f(z)"""
    z, a, activation = at(work, layer.z), at(work, layer.a), layer.activation
    if activation == plan.SOFTMAX:
        _softmax(layer, work, rows)
    elif activation == plan.RELU:  # so quick that choosing it within the loop would show
        for i in range(0, rows * layer.stride, lanes(work)):
            store(a, i, function(plan.RELU, load(z, i)))
    else:
        for i in range(0, rows * layer.stride, lanes(work)):
            store(a, i, function(activation, load(z, i)))


@inlined
def error_to_delta(layer: Record, work: Pointer, rows: int) -> None:
    """delta = error · f'(z)"""
    a, error, delta = at(work, layer.a), at(work, layer.error), at(work, layer.delta)
    activation = layer.activation
    if activation == plan.SOFTMAX:
        _softmax_delta(layer, work, rows)
    else:
        for i in range(0, rows * layer.stride, lanes(work)):
            store(delta, i, times_slope(activation, load(a, i), load(error, i)))


@kernel
def _softmax(layer: Record, work: Pointer, rows: int) -> None:
    units, width, step = layer.units, layer.width, lanes(work)
    for row in range(rows):
        z, a = at(work, layer.z + row * width), at(work, layer.a + row * width)
        tops = first(load(z, 0), units, -math.inf)
        for i in range(step, width, step):
            tops = maximum(tops, first(load(z, i), units - i, -math.inf))
        top, sums = largest(tops), load(work, plan.ZEROS)
        for i in range(0, width, step):
            powers = first(exp(load(z, i) - top), units - i, 0)
            sums = sums + powers
            store(a, i, powers)
        whole = total(sums)
        for i in range(0, width, step):
            store(a, i, load(a, i) / whole)


@kernel
def _softmax_delta(layer: Record, work: Pointer, rows: int) -> None:
    for start in range(0, rows * layer.width, layer.width):
        a, error = at(work, layer.a + start), at(work, layer.error + start)
        sums = load(work, plan.ZEROS)
        for i in range(0, layer.width, lanes(work)):
            sums = sums + load(a, i) * load(error, i)
        for i in range(0, layer.width, lanes(work)):
            store(work, layer.delta + start + i, load(a, i) * (load(error, i) - total(sums)))
