"""The numbers that can be shown for the weights in view."""

import numpy as np

from bpviz.analysis.landscape import mean_gradient, typical_gradient
from bpviz.workbench.state import View

# Each with what it is, where its name does not say.
QUANTITIES = {
    "Weight": "",
    "Gradient": "size on a typical row, sign of the mean",
    "Mean gradient": "over the training rows, which may cancel",
    "Recent change": "over the last twentieth of training",
}
_RECENT = 0.05  # of the training so far


def training_error(view: View) -> float:
    """The mean loss over all training rows."""
    problem = view.run.problem
    loss = problem.engine().measure(view.snapshot.weights, *problem.coded("train")).loss
    return loss / problem.rows


def error_on_curve(view: View, split: str = "train") -> float:
    """The last one recorded up to the cursor, which costs nothing."""
    curve = view.run.history.curve
    errors = curve[f"{split}_error"][: curve["seen"].searchsorted(view.snapshot.seen, "right")]
    return errors[-1] if len(errors) else np.nan


def per_weight(view: View, quantity: str) -> np.ndarray:
    """Flat, like the weights. All but the weights themselves take time and need the kernels."""
    now = view.snapshot
    if quantity == "Gradient":
        problem = view.run.problem
        return np.copysign(
            typical_gradient(problem, now.weights), mean_gradient(problem, now.weights)
        )
    if quantity == "Mean gradient":
        return mean_gradient(view.run.problem, now.weights)
    if quantity == "Recent change":
        earlier = view.run.at(min(now.seen * (1 - _RECENT), now.seen - 1), within=0.005)
        earlier = (
            earlier if earlier.seen < now.seen else view.run.history.before(now.seen - now.rows)
        )
        with np.errstate(all="ignore"):
            return now.weights - earlier.weights
    return now.weights
