"""All that is known of each loss, besides its arithmetic in the kernels."""

from dataclasses import dataclass

from bpviz.errors import InputError
from bpviz.network.activations import Activation


@dataclass(frozen=True)
class Loss:
    """Formulas are in the walkthrough's markup."""

    name: str
    title: str
    formula: str
    # For a sum of squares: ∂L/∂a is this many times a − t, and L is half that times the sum.
    steepness: float = 0
    joint_formula: str = ""  # on a softmax, if that differs

    @property
    def of_probabilities(self) -> bool:
        """Such a loss cancels the output's slope, which leaves δ = a − t."""
        return not self.steepness

    def formula_on(self, output: Activation) -> str:
        return self.joint_formula if output.joint and self.joint_formula else self.formula

    def check(self, output: Activation) -> None:
        if self.of_probabilities and not output.gives_probabilities:
            raise InputError(
                f"Cross-entropy needs a softmax or sigmoid output, not {output.name}. "
                "Choose one of those, or the squared loss."
            )


LOSSES = {
    each.name: each
    for each in (
        Loss("squared", "half the squared error", "⟦1|2⟧ Σ_{j} (t_{j} − a_{j})^{2}", steepness=1),
        Loss("sum_squared", "the squared error", "Σ_{j} (t_{j} − a_{j})^{2}", steepness=2),
        Loss(
            "cross_entropy",
            "cross-entropy",
            "−Σ_{j} [t_{j} ln a_{j} + (1 − t_{j}) ln(1 − a_{j})]",
            joint_formula="−Σ_{j} t_{j} ln a_{j}",
        ),
    )
}
