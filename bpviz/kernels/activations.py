"""Each activation function a = f(z), with its slope f′ directly under it.

They work on a register of numbers at once, so `where_positive` takes the place of `if`.
"""

from bpviz.kernels.machine.jit import Lanes, inlined, kernel
from bpviz.kernels.machine.matrix import applying, column, scaling_by
from bpviz.kernels.machine.simd import (
    exp,
    first,
    lanes,
    load,
    magnitude,
    maximum,
    ones_like,
    store,
    total,
    where_positive,
)
from bpviz.kernels.machine.vectors import dot, largest_of
from bpviz.kernels.plan import Activation
from bpviz.kernels.views import Layer
from bpviz.network.activations import GELU_CUBE, GELU_GAIN, LEAK, SEPARATE_ACTIVATIONS, TIE


@inlined
def sigmoid(z: Lanes) -> Lanes:
    return 1 / (1 + exp(0 - z))


@inlined
def sigmoid_slope(z: Lanes, a: Lanes) -> Lanes:
    return a * (1 - a)


@inlined
def tanh(z: Lanes) -> Lanes:
    return 1 - 2 / (1 + exp(z + z))


@inlined
def tanh_slope(z: Lanes, a: Lanes) -> Lanes:
    return 1 - a * a


@inlined
def relu(z: Lanes) -> Lanes:
    return maximum(z, 0)


@inlined
def relu_slope(z: Lanes, a: Lanes) -> Lanes:
    return where_positive(a, 1, 0)


@inlined
def leaky_relu(z: Lanes) -> Lanes:
    return where_positive(z, z, LEAK * z)


@inlined
def leaky_relu_slope(z: Lanes, a: Lanes) -> Lanes:
    return where_positive(a, 1, LEAK)


@inlined
def gelu(z: Lanes) -> Lanes:
    return 0.5 * z * (1 + tanh(GELU_GAIN * (z + GELU_CUBE * z * z * z)))


@inlined
def gelu_slope(z: Lanes, a: Lanes) -> Lanes:
    t = tanh(GELU_GAIN * (z + GELU_CUBE * z * z * z))
    return 0.5 * (1 + t + z * (1 - t * t) * GELU_GAIN * (1 + 3 * GELU_CUBE * z * z))


@inlined
def softsign(z: Lanes) -> Lanes:
    return z / (1 + magnitude(z))


@inlined
def softsign_slope(z: Lanes, a: Lanes) -> Lanes:
    return (1 - magnitude(a)) * (1 - magnitude(a))


@inlined
def linear(z: Lanes) -> Lanes:
    return z


@inlined
def linear_slope(z: Lanes, a: Lanes) -> Lanes:
    return ones_like(z)


@inlined
def step(z: Lanes) -> Lanes:
    return where_positive(z - TIE, 1, 0)


@inlined
def step_slope(z: Lanes, a: Lanes) -> Lanes:
    return 0 * a


@kernel
def softmax(layer: Layer) -> None:
    """a = e^z / Σ e^z. Taking the largest z from all of them keeps the powers finite."""
    units, width = layer.record.units, lanes(layer.work)
    for case in range(layer.cases):
        z, a = column(layer.z, case), column(layer.a, case)
        top, sums = largest_of(z, units), load(layer.z.zeros, 0)
        for i in range(0, units, width):
            powers = first(exp(load(z, i) - top), units - i, 0)
            sums = sums + powers
            store(a, i, powers)
        for i in range(0, units, width):
            store(a, i, load(a, i) / total(sums))


@kernel
def softmax_delta(layer: Layer) -> None:
    """δ = a ⊙ (error − a · error), since each sum moves every output."""
    for case in range(layer.cases):
        a, error = column(layer.a, case), column(layer.error, case)
        mean = dot(a, error, layer.record.units)
        for i in range(0, layer.record.units, lanes(a)):
            store(column(layer.delta, case), i, load(a, i) * (load(error, i) - mean))


# Each record in network/activations.py names its pair above. Its place in the list is its code.
FUNCTIONS = [globals()[name] for name in SEPARATE_ACTIVATIONS]
SLOPES = [globals()[f"{name}_slope"] for name in SEPARATE_ACTIVATIONS]
_apply, _times_slope = applying(FUNCTIONS), scaling_by(SLOPES)


@inlined
def activate(layer: Layer) -> None:
    if layer.record.activation == Activation.softmax:
        softmax(layer)
    else:
        _apply(layer.record.activation, (layer.a, layer.z))  # a = f(z)


@inlined
def error_to_delta(layer: Layer) -> None:
    if layer.record.activation == Activation.softmax:
        softmax_delta(layer)
    else:  # δ = error ⊙ f′(z)
        _times_slope(layer.record.activation, (layer.delta, layer.error, layer.z, layer.a))
