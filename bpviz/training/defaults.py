"""What each automatic setting resolves to, and the combinations that are refused."""

import math
from typing import Any

from bpviz.data.dataset import Dataset
from bpviz.errors import InputError
from bpviz.settings import Settings
from bpviz.training.optimizers import optimizer_of
from bpviz.training.problem import architecture_for

# JᵀJ and its factor take 16 bytes x weights², and a step takes time in proportion to weights³.
MAX_LEAST_SQUARES_WEIGHTS = 4000


def resolve(asked: Settings, dataset: Dataset) -> Settings:
    """`asked`, with every automatic network and training setting filled in."""
    settings = _filled(asked, _network(asked, dataset))
    settings = _filled(settings, _training(settings, dataset))
    _check(settings, dataset)
    return settings


def _filled(settings: Settings, automatic: dict[str, Any]) -> Settings:
    return settings.changed(
        **{name: value for name, value in automatic.items() if getattr(settings, name) is None}
    )


def _network(asked: Settings, dataset: Dataset) -> dict[str, Any]:
    encoder, optimizer = dataset.encoder, optimizer_of(asked)
    activation = asked.activation or (("tanh",) if optimizer.step else ("relu",))
    output = asked.output_activation
    if output is None and encoder.task == "regress":
        output = "linear"
    elif output is None and encoder.low < 0:
        output = "tanh"
    elif output is None:
        separate = encoder.single or encoder.low > 0 or asked.rule == "rashid"
        output = "sigmoid" if separate else "softmax"
    probable = encoder.task == "classify" and output in ("softmax", "sigmoid")
    exact = not optimizer.least_squares and asked.rule == "exact"
    return {
        "hidden": (16,) if optimizer.step else (128,) if encoder.image else (32, 32),
        "activation": activation,
        "output_activation": output,
        "loss": "cross_entropy" if probable and exact else "squared",
        "init": "glorot",
        "dtype": "float64" if optimizer.step else "float32",
    }


def _training(settings: Settings, dataset: Dataset) -> dict[str, Any]:
    optimizer, rows = optimizer_of(settings), len(dataset.rows["train"])
    batch = 16 if rows < 500 else 32 if rows < 10_000 else 128
    updates_in_epoch = math.ceil(rows / batch)
    validated = len(dataset.rows["validation"]) > 0
    patience = min(max(2000 // updates_in_epoch, 5), 100)
    return {
        "optimizer": "adam",
        "learning_rate": optimizer.learning_rate,
        "batch_size": min(batch, rows),
        "epochs": optimizer.epochs if optimizer.step else min(20 * patience, 2000),
        "weight_decay": 0,
        "stop": "goal" if settings.goal is not None else "patience" if validated else "never",
        "patience": (12 if optimizer.least_squares else 100) if optimizer.step else patience,
        "schedule": "constant",
        "schedule_every": max(patience // 3, 1) if settings.schedule == "plateau" else 10,
    }


def _check(settings: Settings, dataset: Dataset) -> None:
    optimizer, name = optimizer_of(settings), settings.optimizer
    architecture = architecture_for(dataset, settings)
    if settings.output_activation == "softmax" and (
        architecture.outputs == 1 or dataset.encoder.task == "regress"
    ):
        raise InputError("A softmax output needs classes, with one output for each.")
    if (
        settings.loss == "cross_entropy"
        and dataset.encoder.task == "classify"
        and dataset.encoder.low < 0
    ):
        raise InputError("Cross-entropy needs targets from 0 to 1. Choose another target coding.")
    if settings.rule == "rashid" and (optimizer.step or settings.loss == "cross_entropy"):
        raise InputError("Rashid's rule needs a squared loss, and sgd, momentum or adam.")
    if settings.stop == "goal" and settings.goal is None:
        raise InputError("To stop at a goal, set goal to the training error that is good enough.")
    if optimizer.least_squares and settings.loss == "cross_entropy":
        raise InputError(f"{name} fits squared errors. Set loss to squared, or use cg or adam.")
    if optimizer.least_squares and (count := architecture.weight_count) > MAX_LEAST_SQUARES_WEIGHTS:
        raise InputError(
            f"{name} handles up to {MAX_LEAST_SQUARES_WEIGHTS:,} weights. This {architecture} "
            f"network has {count:,}, which would need {16 * count**2 / 1e9:,.1f} GB. "
            "Use adam, cg or rprop, or a smaller network."
        )
