"""What a perceptron settles for itself, and what it refuses."""

from typing import Any

from bpviz.data.dataset import Dataset
from bpviz.data.limits import TINY
from bpviz.errors import InputError
from bpviz.network.losses import LOSSES
from bpviz.settings import Settings

# Under this loss the mean error is the share of rows that are wrong.
_NETWORK = {"hidden": (), "output_activation": "step", "loss": "sum_squared", "dtype": "float64"}
# They suit a perceptron or a network, but not both.
OF_ONE_KIND = (
    "hidden", "activation", "output_activation", "loss", "target_coding", "class_weight",
    "threshold", "initial_weights", "freeze",
)  # fmt: skip
_UPDATES = 1_000_000


def automatic(dataset: Dataset) -> dict[str, Any]:
    rows = len(dataset.rows["train"])
    epochs = 200 if rows < TINY else min(max(round(_UPDATES / rows, -1), 20), 1000)
    return _NETWORK | {"batch_size": 1, "epochs": int(epochs)}


def check(settings: Settings, dataset: Dataset) -> None:
    encoder = dataset.encoder
    if not settings.is_perceptron:
        if settings.output_activation == "step":
            raise InputError(
                f"A step has no slope, so {settings.optimizer} cannot train it. "
                "Choose the perceptron as the method, or another output."
            )
        return
    if (count := len(encoder.classes)) != 2:
        has = f"has {count:,}" if count else "is a quantity"
        raise InputError(
            f"A perceptron tells two classes apart, and '{encoder.targets[0]}' {has}. "
            "Choose a target with two classes, or another method."
        )
    if settings.hidden or settings.output_activation != "step":
        raise InputError(
            "A perceptron is one neuron with a step output and no hidden layer. "
            "Leave the layers automatic, or choose another method."
        )
    if not encoder.single or LOSSES[settings.loss or ""].of_probabilities:
        raise InputError("A perceptron answers 0 or 1. Leave the loss and target coding automatic.")
    if settings.threshold not in (None, 0.5) or settings.class_weight != "none":
        raise InputError(
            "A perceptron has no probabilities, and counts all rows alike. "
            "Leave the threshold and class weights out."
        )
