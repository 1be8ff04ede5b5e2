"""What all the variants of a worksheet share, and what cannot be set by hand."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from bpviz.data.wording import listed
from bpviz.engine.engine import Engine
from bpviz.errors import InputError
from bpviz.network.architecture import Architecture, build_architecture
from bpviz.settings import Settings, label, make_settings
from bpviz.training.optimizers import optimizer_name
from bpviz.training.run import Run

USUAL_SHAPE, TITLE = "2-2-1", "Back-propagation by hand"
MOST_WEIGHTS, MOST_ACROSS, MOST_HIDDEN = 50, 6, 3
MOST_VARIANTS, DECIMALS = 1000, range(3, 9)
METHODS = ("sgd", "momentum", "adam")
SETTINGS = (
    "activation", "output_activation", "loss", "bias", "optimizer", "learning_rate", "momentum",
    "rule", "freeze",
)  # fmt: skip
_LARGEST_RATE = 10
_LEFT_OUT = {
    "weight_decay": "weight decay", "l1": "L1", "dropout": "dropout",
    "class_weight": "class weights",
}  # fmt: skip


@dataclass(frozen=True)
class Exercise:
    architecture: Architecture
    settings: Settings  # without a learning rate, each variant has its own
    notice: str = ""

    def engine(self) -> Engine:
        settings = self.settings
        loss, freeze = settings.loss or "", settings.freeze or ()
        return Engine(self.architecture, "float64", loss, settings.rule, freeze)


def make_exercise(
    run: Run | None = None, network: str | Sequence[int] | None = None, **given: Any
) -> Exercise:
    """A `network` and the settings that are `given` take the place of the run's."""
    for name in given.keys() - set(SETTINGS):
        raise InputError(f"A worksheet has no setting '{name}'. It has {listed(SETTINGS, 20)}.")
    asked = make_settings(**given)
    if run and network is None:
        check_size(run.problem.architecture)
    sizes = _sizes(
        str(run.problem.architecture if run else USUAL_SHAPE) if network is None else network
    )
    chosen = (_taken_from(run, len(sizes) - 2) if run else {}) | asked.given()
    output = chosen.get("output_activation", "sigmoid")
    usual = {
        "activation": "sigmoid", "output_activation": output,
        "loss": "cross_entropy" if output == "softmax" else "squared",
        "optimizer": "momentum" if "momentum" in chosen else "sgd",
    }  # fmt: skip
    one_step = {"batch_size": 1, "dtype": "float64", "stop": "never", "schedule": "constant"}
    settings = make_settings(**usual | chosen, **one_step, epochs=1)
    hidden = [str(size) for size in sizes[1:-1]]
    architecture = build_architecture(
        sizes[0], sizes[-1], hidden, settings.activation or (), output, settings.bias
    )
    check_size(architecture)
    exercise = Exercise(architecture, settings, _notice(run.settings) if run else "")
    _check(exercise, asked)
    return exercise


def _sizes(network: str | Sequence[int]) -> list[int]:
    is_list = hasattr(network, "__iter__") and not isinstance(network, str)
    text = "-".join(map(str, network)) if is_list else str(network).strip()
    if not re.fullmatch(r"[0-9]{1,6}( *[-–,x×] *[0-9]{1,6})+", text):
        raise InputError(
            f"'{text:.40}' is not a network. Give the size of each layer from inputs to outputs, "
            f"as in {USUAL_SHAPE}."
        )
    return [int(size) for size in re.findall("[0-9]+", text)]


def _taken_from(run: Run, hidden: int) -> dict[str, Any]:
    """Its rate is left, since one that suits training makes a step too small to see."""
    settings, layers = run.settings, run.problem.architecture.weighted
    taken = {name: getattr(settings, name) for name in SETTINGS if settings.applies(name)}
    taken.pop("activation", None)
    taken.pop("learning_rate", None)
    if functions := [layer.activation for layer in layers[:-1]]:
        taken["activation"] = functions if len(functions) == hidden else functions[0]
    if settings.optimizer == "adamw":  # which without its decay is Adam
        taken["optimizer"] = "adam"
    return taken


def _notice(settings: Settings) -> str:
    used = [
        words for name, words in _LEFT_OUT.items() if settings.in_effect(name) not in (0, "none")
    ]
    return f"The questions leave out the run's {listed(used)}." if used else ""


def fits_by_hand(architecture: Architecture) -> bool:
    across = max(architecture.inputs, *(layer.units for layer in architecture.layers))
    return (
        not architecture.convolutional
        and architecture.weight_count <= MOST_WEIGHTS
        and across <= MOST_ACROSS
        and len(architecture.hidden) <= MOST_HIDDEN
    )


def check_size(architecture: Architecture) -> None:
    if not fits_by_hand(architecture):
        raise InputError(
            f"A {architecture} network, with {architecture.weight_count:,} weights, is too large "
            f"to work by hand. The limit is {MOST_WEIGHTS} weights and biases, {MOST_ACROSS} "
            f"inputs or neurons in a layer, and {MOST_HIDDEN} hidden layers, all dense. "
            f"Give a smaller network, such as {USUAL_SHAPE}."
        )


def _check(exercise: Exercise, asked: Settings) -> None:
    settings, output = exercise.settings, exercise.architecture.layers[-1]
    if optimizer_name(settings) not in METHODS:
        raise InputError(
            f"A worksheet cannot set a step of the method {optimizer_name(settings)}. "
            f"Choose the optimizer from {listed(METHODS)}."
        )
    if not output.function.passes_gradient:
        raise InputError(f"A {output.function.title} output passes no gradient. Choose another.")
    for name in asked.given():
        if not settings.applies(name):
            raise InputError(f"{label(name)} has no effect with {settings.optimizer}.")
    if (settings.learning_rate or 0) > _LARGEST_RATE:
        raise InputError(f"On a worksheet, the learning rate is at most {_LARGEST_RATE}.")
    if output.function.joint and (output.units < 2 or settings.loss != "cross_entropy"):
        raise InputError("On a worksheet, softmax needs two or more outputs and cross-entropy.")
    if not len(exercise.engine().layout.positions(settings.freeze or ())):
        raise InputError("Every weight is frozen, which leaves no update to work out.")
