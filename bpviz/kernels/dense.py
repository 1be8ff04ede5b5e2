"""The three products of a fully connected layer. Convolution applies them to patches."""

from bpviz.kernels.machine.jit import inlined
from bpviz.kernels.machine.matrix import Matrix, add_product, multiply
from bpviz.kernels.views import Gradient, Layer, gradient_b, gradient_W


@inlined
def weighted_sums(layer: Layer, a_below: Matrix) -> None:
    multiply(out=layer.z, left=layer.W, right=a_below, plus=layer.b)  # z = W a + b


@inlined
def pass_back(layer: Layer, delta: Matrix, error_below: Matrix) -> None:
    multiply(out=error_below, left=layer.W.T, right=delta)  # error = Wᵀ δ


@inlined
def add_gradient(layer: Layer, a_below: Matrix, gradient: Gradient) -> None:
    """Summed over the cases. What is frozen gets none."""
    if layer.record.train_weights:  # ∂L/∂W = δ aᵀ
        add_product(to=gradient_W(gradient, layer), left=layer.delta, right=a_below.T)
    add_bias_gradient(layer, gradient)


@inlined
def add_bias_gradient(layer: Layer, gradient: Gradient) -> None:
    if layer.record.train_biases:  # ∂L/∂b = δ
        add_product(to=gradient_b(gradient, layer), left=layer.delta, right=layer.ones.T)
