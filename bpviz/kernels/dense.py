"""The three products of a fully connected layer. Convolution applies them to image patches.

`inputs` is (pointer, rows, terms): where the layer's inputs are, and the stride or table of
offsets from one row to the next and from one input to the next.
"""

from typing import Any

from bpviz.kernels import plan
from bpviz.kernels.jit import Pointer, Record, inlined
from bpviz.kernels.matrices import multiply, transpose
from bpviz.kernels.simd import at


@inlined
def weighted_sums(layer: Record, weights: Pointer, inputs: Any, z: Pointer, rows: int) -> None:
    """z = W a + b"""
    a, by_row, by_term = inputs
    w = at(weights, layer.weights)
    b = at(w, layer.inputs * layer.width)
    multiply((z, b, 0, 1.0, a, by_row, by_term, w, layer.inputs, layer.width), rows)


@inlined
def pass_back(
    layer: Record, weights: Pointer, work: Pointer, delta: Pointer, error: Pointer, rows: int
) -> None:
    """error = Wᵀ delta, in rows as long as the layer's inputs once padded."""
    zeros, transposed = at(work, plan.ZEROS), at(work, layer.scratch)
    width = (layer.inputs + plan.PAD - 1) & -plan.PAD
    transpose(transposed, width, at(weights, layer.weights), layer.inputs, layer.width, zeros)
    multiply((error, zeros, 0, 1.0, delta, layer.width, 1, transposed, layer.units, width), rows)


@inlined
def add_gradient(
    layer: Record, work: Pointer, inputs: Any, delta: Pointer, rows: int, out: Pointer,
    scale: float, fresh: bool,
) -> None:  # fmt: skip
    """Add scale · delta aᵀ to `out`, or overwrite it if `fresh`. A bias's input is 1."""
    a, by_row, by_term = inputs
    width, zeros = layer.width, at(work, plan.ZEROS)
    w = at(out, layer.weights)
    b = at(w, layer.inputs * width)
    step = 0 if fresh else width
    if layer.train_weights:
        start = zeros if fresh else w
        multiply((w, start, step, scale, a, by_term, by_row, delta, rows, width), layer.inputs)
    if layer.train_biases:
        start = zeros if fresh else b
        multiply((b, start, step, scale, at(work, plan.ONE), 0, 0, delta, rows, width), 1)
