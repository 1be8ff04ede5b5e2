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
    delta = layer.delta
    if layer.record.train_weights:
        add_product(to=gradient_W(gradient, layer), left=delta, right=a_below.T)  # ∂L/∂W = δ aᵀ
    if layer.record.train_biases:
        add_product(to=gradient_b(gradient, layer), left=delta, right=layer.ones.T)  # ∂L/∂b = δ
