"""All that is known of each activation function, besides its arithmetic in the kernels."""

import math
from dataclasses import dataclass

LEAK = 0.01
# GELU in its tanh form, which a spreadsheet can also compute.
GELU_GAIN, GELU_CUBE = math.sqrt(2 / math.pi), 0.044715
# A step takes a sum this near 0 for 0. So 0.1 + 0.2 − 0.3 gives what it does by hand, in every
# export alike, in whatever order the terms are added.
TIE = 1e-9


@dataclass(frozen=True)
class Activation:
    """Formulas are in the walkthrough's markup. `{z}` stands for the sum, `{Z}` for the sum as a
    factor, which has brackets if it is negative, and `{a}` for the output as a factor."""

    name: str
    title: str
    formula: str
    slope: str
    low: float = -math.inf
    high: float = math.inf
    # Where to put a quantity that it is to output: short of any bound, which takes endless weights.
    reach: tuple[float, float] | None = None
    flat_beyond: float = math.inf  # the size of sum at which its slope is 2% of the steepest
    breadth: float = 1  # of its steep part, beside that of tanh
    dead_below: float = -math.inf  # no gradient to speak of passes at a sum under this
    bends: bool = True
    joint: bool = False  # each output depends on every sum, so it serves the last layer only
    passes_gradient: bool = True

    @property
    def bounded(self) -> bool:
        return math.isfinite(self.high)

    @property
    def symmetric(self) -> bool:
        """Whether it runs from -1 to 1."""
        return self.bounded and self.low == -self.high

    @property
    def gives_probabilities(self) -> bool:
        return (self.low, self.high) == (0, 1)


ACTIVATIONS = {
    each.name: each
    for each in (
        Activation(
            "sigmoid", "sigmoid", "⟦1|1 + e^{{−{Z}}}⟧", "{a}·(1 − {a})",
            low=0, high=1, reach=(0.1, 0.9), flat_beyond=5.3, breadth=2,
        ),
        Activation(
            "tanh", "tanh", "tanh({z})", "(1 − {a}·{a})",
            low=-1, high=1, reach=(-0.8, 0.8), flat_beyond=2.65,
        ),
        Activation(
            "relu", "ReLU", "max(0, {z})", "[{a} > 0]", low=0, reach=(0.1, 0.9), dead_below=0,
        ),
        Activation(
            "leaky_relu", "leaky ReLU", f"max({LEAK}·{{Z}}, {{Z}})", f"max({LEAK}, [{{a}} > 0])",
        ),
        Activation(
            "gelu", "GELU", "⟦{z}|2⟧·(1 + tanh(√{{2/π}}·({z} + 0.044715·{Z}^{{3}})))",
            "(⟦{a}|{Z}⟧ + 2·{a}·(1 − ⟦{a}|{Z}⟧)·√{{2/π}}·(1 + 3·0.044715·{Z}^{{2}}))",
            low=-0.17, reach=(0.1, 0.9), dead_below=-4,
        ),
        Activation(
            "softsign", "softsign", "⟦{z}|1 + ∣{z}∣⟧", "(1 − ∣{a}∣)^{{2}}",
            low=-1, high=1, reach=(-0.8, 0.8), flat_beyond=6.1,
        ),
        Activation("linear", "linear", "{z}", "1", bends=False),
        Activation("step", "step", "[{z} > 0]", "0", low=0, high=1, passes_gradient=False),
        Activation(
            "softmax", "softmax", "⟦e^{{z_{{j}}}}|Σ_{{k}} e^{{z_{{k}}}}⟧", "",
            low=0, high=1, joint=True,
        ),
    )
}  # fmt: skip
SEPARATE_ACTIVATIONS = tuple(name for name, each in ACTIVATIONS.items() if not each.joint)
HIDDEN_ACTIVATIONS = tuple(n for n in SEPARATE_ACTIVATIONS if ACTIVATIONS[n].passes_gradient)
