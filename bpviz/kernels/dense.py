"""The three products of a fully connected layer. Convolution applies them to image patches."""

from bpviz.kernels import plan
from bpviz.kernels.jit import Pointer, Record, inlined
from bpviz.kernels.matrices import multiply
from bpviz.kernels.simd import at


@inlined
def weighted_sums(
    layer: Record, weights: Pointer, inputs: Pointer, stride: int, z: Pointer, rows: int
) -> None:
    """z = W a + b, for rows of inputs that lie `stride` apart."""
    w = at(weights, layer.weights)
    b = at(w, layer.inputs * layer.width)
    multiply((z, b, 0, 1.0, inputs, stride, 1, w, layer.inputs, layer.width), rows)


@inlined
def pass_back(
    layer: Record, work: Pointer, transposed: Pointer, delta: Pointer, error: Pointer,
    stride: int, rows: int,
) -> None:  # fmt: skip
    """error = Wᵀ delta, given Wᵀ."""
    zeros = at(work, plan.ZEROS)
    multiply((error, zeros, 0, 1.0, delta, layer.width, 1, transposed, layer.units, stride), rows)


@inlined
def add_gradient(
    layer: Record, work: Pointer, inputs: Pointer, stride: int, delta: Pointer, rows: int,
    out: Pointer, scale: float, fresh: bool,
) -> None:  # fmt: skip
    """Add scale · delta aᵀ to `out`, or overwrite it if `fresh`. A bias's input is 1."""
    width, zeros = layer.width, at(work, plan.ZEROS)
    w = at(out, layer.weights)
    b = at(w, layer.inputs * width)
    step = 0 if fresh else width
    if layer.train_weights:
        start = zeros if fresh else w
        multiply((w, start, step, scale, inputs, 1, stride, delta, rows, width), layer.inputs)
    if layer.train_biases:
        start = zeros if fresh else b
        multiply((b, start, step, scale, at(work, plan.ONE), 0, 0, delta, rows, width), 1)
