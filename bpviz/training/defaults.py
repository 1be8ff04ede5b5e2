"""What each automatic setting resolves to, and the combinations that are refused."""

import math
from collections.abc import Sequence
from typing import Any

from bpviz.data.dataset import Dataset
from bpviz.data.limits import TINY
from bpviz.errors import InputError
from bpviz.network.activations import ACTIVATIONS, Activation
from bpviz.network.losses import LOSSES
from bpviz.settings import Settings
from bpviz.training import perceptron
from bpviz.training.bottleneck import autoencoder_layers
from bpviz.training.optimizers import DEFAULT_OPTIMIZER, optimizer_name, optimizer_of
from bpviz.training.problem import architecture_for
from bpviz.training.recipe import batch_rows
from bpviz.training.starting import calls_for_steps

# JᵀJ and its factor take 16 bytes x weights², and a step takes time in proportion to weights³.
MAX_LEAST_SQUARES_WEIGHTS = 4000
_QUICK_LEAST_SQUARES_WEIGHTS = 800
_FEW_ROWS, _MANY_ROWS, _FEW_INPUTS = 500, 5000, 8
_TABLE_ROWS, _TABLE_INPUTS = 120, 3
_SHAPE_THE_NETWORK = {
    "hidden", "activation", "init", "initial_weights", "bias", "scaling", "optimizer", "momentum",
    "rule",
}  # fmt: skip
_SMOOTH = ("gelu",)
_PATIENT_UPDATES = 3000
_ROUNDING = 1e-9
_FIRST_WEIGHTS, _NARROWEST = 700_000, 16


def resolve(asked: Settings, dataset: Dataset) -> Settings:
    """`asked`, with every automatic network and training setting filled in."""
    if asked.is_perceptron:
        asked = _filled(asked, perceptron.automatic(dataset))
    settings = _filled(asked, _network(asked, dataset))
    settings = _filled(settings, _training(settings, dataset))
    perceptron.check(settings, dataset)
    _check(settings, dataset)
    return settings


def _filled(settings: Settings, automatic: dict[str, Any]) -> Settings:
    return settings.changed(
        **{name: value for name, value in automatic.items() if getattr(settings, name) is None}
    )


def _network(asked: Settings, dataset: Dataset) -> dict[str, Any]:
    encoder, optimizer, rows = dataset.encoder, optimizer_of(asked), len(dataset.rows["train"])
    output = asked.output_activation or _output_activation(asked, dataset)
    probable = encoder.task == "classify" and ACTIVATIONS[output].gives_probabilities
    exact = not optimizer.least_squares and asked.rule == "exact"
    # Smooth units fit a quantity from few rows better, and full-batch methods rely on smoothness.
    smooth = optimizer.step or rows < (TINY if encoder.task == "classify" else _MANY_ROWS)
    curve = smooth and len(encoder.features) == 1 and asked.activation is None
    layers: dict[str, Any] = {
        "hidden": _hidden(asked, dataset),
        "activation": ("tanh",) if smooth else ("relu",),
        "init": "nguyen_widrow" if curve else "glorot",
    }
    if encoder.autoencodes:
        layers = autoencoder_layers(asked, encoder, optimizer.least_squares)
    elif encoder.framing and not asked.given().keys() & _SHAPE_THE_NETWORK:
        width = 16 if rows < _FEW_ROWS else 32
        if _has_little_to_add(dataset):
            layers = {"hidden": (width,), "activation": ("tanh",), "init": "glorot"}
        else:
            layers = {"hidden": (width, width), "activation": _SMOOTH, "init": "glorot"}
    elif _is_left_to_us(asked, dataset):
        if calls_for_steps(dataset, asked.dtype or "float32"):
            layers = {"hidden": (128, 48), "activation": ("tanh", "relu"), "init": "steps"}
        elif encoder.task == "regress":
            layers |= {"hidden": (48, 48), "activation": _SMOOTH}
    if encoder.sparse and layers.get("hidden"):
        layers["hidden"] = affordable(layers["hidden"], len(encoder.features))
    return layers | {
        "output_activation": output,
        "loss": "cross_entropy" if probable and exact else "squared",
        "dtype": "float64" if optimizer.step else "float32",
    }


def affordable(hidden: Sequence[int], inputs: int) -> tuple[int, ...]:
    """With a first layer so narrow that updates are quick, and history can hold snapshots."""
    most = max(_FIRST_WEIGHTS // inputs // _NARROWEST, 1) * _NARROWEST
    return min(hidden[0], most), *hidden[1:]


def _has_little_to_add(dataset: Dataset) -> bool:
    """To a smoothed series, from its own past. What is left is mostly noise."""
    framing = dataset.encoder.framing
    return bool(framing and framing.is_smoothed and not framing.others)


def _is_left_to_us(asked: Settings, dataset: Dataset) -> bool:
    """A table of some size, with no word on its network. Where later rows are predicted, the
    plain network stays, since it is the one that carries a trend on."""
    encoder, chosen = dataset.encoder, asked.given().keys() & _SHAPE_THE_NETWORK
    is_table = not encoder.image and len(encoder.inputs) >= _TABLE_INPUTS
    enough = len(dataset.rows["train"]) >= _TABLE_ROWS and len(encoder.output_names) <= 32
    return is_table and enough and not chosen and not dataset.division.looks_ahead


def _output_activation(asked: Settings, dataset: Dataset) -> str:
    encoder = dataset.encoder
    if encoder.task == "regress":
        return "linear"
    if encoder.low < 0:
        return "tanh"
    return "sigmoid" if encoder.single or encoder.low > 0 or asked.rule == "rashid" else "softmax"


def _hidden(asked: Settings, dataset: Dataset) -> tuple[int, ...]:
    """As small as fits well, so that the picture of a small problem can be read."""
    encoder, rows = dataset.encoder, len(dataset.rows["train"])
    inputs, outputs = len(encoder.features), len(encoder.output_names)
    if encoder.image:
        width, depth = (64 if rows < _MANY_ROWS else 128), 1
    elif rows < TINY:
        width, depth = (8 if inputs <= _FEW_INPUTS else 16), 1
    elif rows < _FEW_ROWS and inputs <= _FEW_INPUTS:
        width, depth = 16, 2
    else:
        width, depth = (32 if rows < _MANY_ROWS else 64), 2
    width = max(width, min(outputs, 256))
    if optimizer_of(asked).least_squares:
        width, depth = min(max(_QUICK_LEAST_SQUARES_WEIGHTS // (inputs + outputs), 4), width, 16), 1
    named = len(asked.activation or ())
    return (width,) * (named if named > 1 else depth)


def _training(settings: Settings, dataset: Dataset) -> dict[str, Any]:
    optimizer, rows = optimizer_of(settings), len(dataset.rows["train"])
    if settings.batch_size is not None:
        batch = batch_rows(settings, rows)
    elif rows < _FEW_ROWS:
        batch = min(16, rows)
    elif rows < 2 * _MANY_ROWS:
        batch = min(32, rows)
    else:
        batch = min(128, rows)
    validated = len(dataset.rows["validation"]) > 0
    if optimizer.step:
        epochs, patience = optimizer.epochs, 12 if optimizer.least_squares else 100
    else:
        patience = min(max(_PATIENT_UPDATES // math.ceil(rows / batch), 6), 150)
        epochs = patience * (20 if validated or rows < TINY else 5)
    # Whoever names a method gets it as the textbook has it, with no decay and no schedule.
    free_hand = settings.optimizer is None and optimizer_name(settings) == DEFAULT_OPTIMIZER
    long_run = rows >= _MANY_ROWS or settings.init == "steps" or settings.activation == _SMOOTH
    annealed = free_hand and long_run and settings.learning_rate is None
    schedule = settings.schedule or ("plateau" if annealed else "constant")
    return {
        "optimizer": optimizer_name(settings),
        "learning_rate": _learning_rate(settings, dataset, batch),
        "batch_size": batch,
        "epochs": epochs,
        "weight_decay": _weight_decay(settings, dataset) if free_hand else 0,
        "stop": _stop_rule(settings, validated),
        "patience": patience,
        "schedule": schedule,
        "schedule_every": max(patience // 3, 1) if schedule == "plateau" else 10,
    }


def _stop_rule(settings: Settings, validated: bool) -> str:
    """Giving a rule's value chooses that rule. A perceptron's error jumps about to the end."""
    named = (rule for rule in ("goal", "rise", "patience") if rule in settings.model_fields_set)
    return next(named, "patience" if validated and not settings.is_perceptron else "never")


def _learning_rate(settings: Settings, dataset: Dataset, batch: int) -> float | None:
    optimizer, inputs = optimizer_of(settings), len(dataset.encoder.features)
    rate, rows = optimizer.learning_rate, len(dataset.rows["train"])
    if rate is None or optimizer.step or settings.is_perceptron:
        return rate
    rate *= (batch / min(rows, 16)) ** 0.5 if batch < 16 else 1  # a small batch is noisy
    if optimizer_name(settings) in ("adam", "adamw"):
        framing = dataset.encoder.framing
        left_smooth = settings.activation == _SMOOTH and settings.optimizer is None
        if inputs > 100 or _has_little_to_add(dataset):
            rate *= 1 / 3
        elif not (framing and framing.is_smoothed) and (rows < TINY or left_smooth):
            rate *= 3
    elif not ACTIVATIONS[settings.output_activation or ""].bounded:
        # The error's curvature grows with the number of inputs, and too long a step diverges.
        rate *= min(0.5, 10 / inputs)
    return _rounded(rate)


def _weight_decay(settings: Settings, dataset: Dataset) -> float:
    """A fixed prior on the weights, which counts for less as rows are added."""
    rows, framing = len(dataset.rows["train"]), dataset.encoder.framing
    if framing and settings.goal is None:
        return 0.02 if framing.is_smoothed else _rounded(1 / rows)
    if rows < TINY or settings.goal is not None:
        return 0
    of_quantities = 0.15 if settings.init == "steps" else 0.05
    if dataset.encoder.sparse:  # an input that few rows fill would otherwise learn their noise
        of_quantities = 10
    return _rounded((1 if LOSSES[settings.loss or ""].of_probabilities else of_quantities) / rows)


def _rounded(value: float) -> float:
    return float(f"{value:.1g}")


def _check(settings: Settings, dataset: Dataset) -> None:
    optimizer, name = optimizer_of(settings), settings.optimizer
    architecture = architecture_for(dataset, settings)
    output, loss = architecture.layers[-1].function, LOSSES[settings.loss or ""]
    if output.joint and (architecture.outputs == 1 or dataset.encoder.task == "regress"):
        raise InputError("A softmax output needs classes, with one output for each.")
    if loss.of_probabilities and output.gives_probabilities:
        _check_probabilities(output, dataset)
    if settings.rule == "rashid" and (optimizer.step or loss.of_probabilities):
        raise InputError("Rashid's rule needs a squared loss, and sgd, momentum or adam.")
    if settings.threshold is not None and len(dataset.encoder.classes) != 2:
        raise InputError("A threshold needs a target with two classes. Leave it out.")
    if settings.class_weight == "balanced":
        if not dataset.encoder.classes:
            raise InputError("Class weights need a target with classes. Leave them out.")
        if optimizer.least_squares:
            raise InputError(f"{name} counts all rows alike. For class weights, use cg or adam.")
    if settings.stop == "goal" and settings.goal is None:
        raise InputError("To stop at a goal, set goal to the training error that is good enough.")
    if optimizer.least_squares and loss.of_probabilities:
        raise InputError(f"{name} fits squared errors. Set loss to squared, or use cg or adam.")
    if optimizer.least_squares and (count := architecture.weight_count) > MAX_LEAST_SQUARES_WEIGHTS:
        raise InputError(
            f"{name} handles up to {MAX_LEAST_SQUARES_WEIGHTS:,} weights. This {architecture} "
            f"network has {count:,}, which would need {16 * count**2 / 1e9:,.1f} GB. "
            "Use adam, cg or rprop, or a smaller network."
        )


def _check_probabilities(output: Activation, dataset: Dataset) -> None:
    encoder = dataset.encoder
    low, high = encoder.low, encoder.high
    if encoder.task == "regress":
        targets = dataset.targets("train")
        low, high = targets.min(), targets.max()
    if low < -_ROUNDING or high > 1 + _ROUNDING:
        raise InputError("Cross-entropy needs targets from 0 to 1. Choose another target coding.")
    total = high + low * (len(encoder.classes) - 1)
    if output.joint and abs(total - 1) > _ROUNDING:
        raise InputError(
            "Cross-entropy on a softmax needs targets that add up to 1. "
            "Choose the one_hot coding, or a sigmoid output."
        )
