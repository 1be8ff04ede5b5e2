"""The L1 penalty λ Σ |w|, as a pull towards zero that follows the optimizer's step.

Added to the gradient, λ · sign(w) would carry a weight to and fro across zero for ever.
"""

from bpviz.kernels.machine.jit import Lanes, Pointer, inlined
from bpviz.kernels.machine.simd import load, magnitude, maximum, store, where_positive
from bpviz.kernels.plan import ADAM_EPSILON, L1_MEMORY


@inlined
def adam_pull(l1: float, size: Lanes) -> Lanes:
    """Adam divides by the gradient's `size`. One of l1 alone would have that size itself."""
    return l1 / maximum(size + ADAM_EPSILON, l1)


@inlined
def pulled(old: Lanes, new: Lanes, g: Lanes, lasting: Pointer, l1: float, pull: Lanes) -> Lanes:
    """`new`, nearer to zero by `pull` but not past it. Zero is the best place for a weight while
    |g| ≤ λ. One batch's g is too noisy for that test, so a slow average takes it."""
    average = L1_MEMORY * load(lasting, 0) + (1 - L1_MEMORY) * g
    store(lasting, 0, average)
    shrunk = where_positive(pull - magnitude(new), 0, new - where_positive(new, pull, 0 - pull))
    return where_positive(
        magnitude(old), shrunk, where_positive(magnitude(average) - l1, shrunk, 0)
    )
