"""The forward pass and the backward pass. Training, prediction and every view use these."""

from collections import namedtuple
from typing import Any

from bpviz.kernels import plan
from bpviz.kernels.activations import activate, error_to_delta
from bpviz.kernels.dense import add_gradient, pass_back, weighted_sums
from bpviz.kernels.images import add_filter_gradient, image_backward, image_forward
from bpviz.kernels.jit import Pointer, Record, inlined, kernel
from bpviz.kernels.losses import score
from bpviz.kernels.matrices import copy
from bpviz.kernels.simd import at

# The layer records, and pointers to the flat weights and to a work buffer that the caller owns.
Net = namedtuple("Net", "layers weights work")
# Pointers to the inputs and targets of all rows, and to the numbers of the rows to take; and
# whether the first layer's sums for them are in the work buffer already.
Rows = namedtuple("Rows", "inputs targets picks summed")


@inlined
def forward(net: Any, inputs: Pointer, picks: Pointer, rows: int, summed: bool) -> None:
    layers, weights, work = net
    count, stride = layers[0].inputs, layers[0].stride
    for row in range(0 if summed else rows):
        copy(at(work, layers[0].a + row * stride), at(inputs, picks[row] * count), count)
    for index in range(1, len(layers)):
        below, layer = layers[index - 1], layers[index]
        if layer.kind != plan.DENSE:
            image_forward(below, layer, weights, work, rows)
        elif index > 1 or not summed:
            a = (at(work, below.a), below.stride, 1)
            weighted_sums(layer, weights, a, at(work, layer.z), rows)
        if layer.kind <= plan.CONV:
            activate(layer, work, rows)


@inlined
def backward(recipe: Record, net: Any, rows: int, out: Pointer, scale: float, fresh: bool) -> None:
    """From the output error, add scale · gradient to `out`, which may be the weights themselves."""
    layers, weights, work = net
    last = len(layers) - 1
    for index in range(last, 0, -1):
        below, layer = layers[index - 1], layers[index]
        delta = at(work, layer.delta)
        if index == last and recipe.loss == plan.CROSS_ENTROPY:  # the slope cancels: delta = a - t
            copy(delta, at(work, layer.error), rows * layer.stride)
        elif layer.kind <= plan.CONV:
            error_to_delta(layer, work, rows)
        # The error goes down before this layer's weights change.
        if layer.kind == plan.DENSE:
            if index > 1:
                source = at(work, layer.error) if recipe.rashid else delta
                pass_back(layer, weights, work, source, at(work, below.error), rows)
            inputs = (at(work, below.a), below.stride, 1)
            add_gradient(layer, work, inputs, delta, rows, out, scale, fresh)
        else:
            if index > 1:
                image_backward(below, layer, weights, work, rows)
            if layer.kind == plan.CONV:
                add_filter_gradient(below, layer, work, rows, out, scale, fresh)


@kernel
def run_rows(
    recipe: Record, net: Any, data: Any, count: int, out: Pointer, scale: float, fresh: bool
) -> tuple[float, int]:
    """The summed loss and hits of `count` rows and, unless scale is 0, their gradient."""
    loss, hits, done = 0.0, 0, 0
    output = net.layers[len(net.layers) - 1]
    while done < count:
        picks, rows = at(data.picks, done), min(recipe.block, count - done)
        forward(net, data.inputs, picks, rows, data.summed)
        block_loss, block_hits = score(recipe, output, net.work, data.targets, picks, rows)
        if scale != 0:
            backward(recipe, net, rows, out, scale, fresh and done == 0)
        loss, hits, done = loss + block_loss, hits + block_hits, done + rows
    return loss, hits
