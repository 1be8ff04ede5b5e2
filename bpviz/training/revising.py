"""The one rule for what a changed setting makes stale: other settings, and work already done."""

from dataclasses import dataclass
from typing import Any

from bpviz.network.layers import parse_layer
from bpviz.settings import Settings, make_settings, names_in, place
from bpviz.training.optimizers import optimizer_of
from bpviz.training.perceptron import OF_ONE_KIND
from bpviz.training.presets import PRESETS, preset_named

_DECIDE_FIRST_WEIGHTS = {
    "hidden", "bias", "init", "init_scale", "seed", "target", "ignore", "use", "task",
    "horizon", "lags", "season", "known", "features",
}  # fmt: skip
_FOLLOW_THE_TARGET = (
    "task", "output_activation", "loss", "target_coding", "target_transform", "class_weight",
    "threshold", "ceiling",
)  # fmt: skip
_OF_A_FORECAST = ("horizon", "lags", "season", "known")
# What a preset chose for its own method. The second lot carries over between per-batch methods,
# for which an epoch is the same amount of work.
_OF_THE_STEP = (
    "learning_rate", "momentum", "momentum_start", "momentum_switch", "schedule", "schedule_every",
    "schedule_factor",
)  # fmt: skip
_OF_THE_PACE = ("batch_size", "epochs", "patience", "rule")
_OF_ANY_RUN = (*_OF_THE_STEP, *_OF_THE_PACE, "stop", "init", "shuffle", "weight_decay")
_SPLITTING = {"validation", "test", "split", "group", "time", "split_seed"}
# These change what the first weights do, but not what they are.
_SPARE_FIRST_WEIGHTS = {"activation", "output_activation", "loss", "class_weight", "dtype"}


def revised(asked: Settings, **given: Any) -> Settings:
    """`asked` with changes, and without the settings that only made sense before."""
    after = asked.changed(**given)
    if asked.is_perceptron and "optimizer" not in given and _outgrows_a_perceptron(after):
        return revised(asked, **given, optimizer=None)
    moved, stale = set(asked.differing(after)), dict[str, Any]()
    if moved & _DECIDE_FIRST_WEIGHTS:
        stale["initial_weights"] = None
    if moved & {"target", "task"}:
        stale |= dict.fromkeys(_FOLLOW_THE_TARGET)
    if "task" in moved and after.task != "forecast":
        stale |= dict.fromkeys(_OF_A_FORECAST)
    if moved & set(_OF_A_FORECAST) and after.task != "forecast" and "task" not in moved:
        stale |= dict.fromkeys(("task", "class_weight", "threshold", "loss", "output_activation"))
    if "target" in moved and asked.task == "forecast":
        del stale["task"]
    if "target" in moved and "task" not in moved and asked.task == "autoencode":
        stale = {}  # it is only the label
    if "hidden" in moved:
        stale |= _fitted_to_layers(after)
    if "task" in moved and "autoencode" in (asked.task, after.task):
        stale |= dict.fromkeys(_unsuited_to_task(asked))
    leaves_steps = asked.is_perceptron and "optimizer" in given and not after.optimizer
    if asked.is_perceptron != after.is_perceptron or leaves_steps:
        stale |= dict.fromkeys((*OF_ONE_KIND, *_of_the_preset(asked, _OF_ANY_RUN)))
    elif optimizer_of(asked) is not optimizer_of(after):
        stale |= dict.fromkeys(_unsuited_to_method(asked, after))
    return after.changed(**{name: value for name, value in stale.items() if name not in given})


def with_preset(asked: Settings) -> Settings:
    """`asked`, laid over the settings of the preset that it names."""
    if not asked.preset:
        return asked
    # A preset is meant to be given data, so saying which changes nothing else in it.
    given = asked.given()
    data = {name: given[name] for name in given if place(name).group == "data"}
    if asked.task == "autoencode":  # but its network does not suit another job
        del data["task"]
    return revised(make_settings(**preset_named(asked.preset).settings | data), **given)


def _fitted_to_layers(settings: Settings) -> dict[str, Any]:
    """Settings that go layer by layer stay if they still fit."""
    count = sum(parse_layer(word)[0].has_weights for word in settings.hidden or ())
    activation, freeze = settings.activation, settings.freeze or ()
    return {
        "activation": activation if len(activation or ()) in (0, count) else (activation or ())[:1],
        "freeze": [word for word in freeze if not word.isdigit() or int(word) <= count + 1] or None,
    }


def _unsuited_to_task(before: Settings) -> list[str]:
    """An autoencoder shares no layers with other networks, nor what a preset chose for those."""
    inherited = _of_the_preset(before, (*names_in("network"), *names_in("training")))
    return [*inherited, "hidden", "activation", "freeze", "features"]


def _unsuited_to_method(before: Settings, after: Settings) -> list[str]:
    whole = optimizer_of(before).step or optimizer_of(after).step
    inherited = _of_the_preset(before, _OF_THE_STEP + _OF_THE_PACE if whole else _OF_THE_STEP)
    return [*inherited, "rule"] if whole else inherited


def _of_the_preset(asked: Settings, names: tuple[str, ...]) -> list[str]:
    preset = make_settings(**PRESETS[asked.preset].settings if asked.preset in PRESETS else {})
    return [
        name
        for name in names
        if name in preset.model_fields_set and getattr(asked, name) == getattr(preset, name)
    ]


def _outgrows_a_perceptron(settings: Settings) -> bool:
    return bool(settings.hidden) or settings.output_activation not in (None, "step")


@dataclass(frozen=True)
class Outdated:
    """What has to be made again after a change of settings."""

    table: bool  # the file has to be read again
    split: bool
    coding: bool  # the columns' roles, or the encoder
    first_weights: bool
    run: bool  # training cannot simply go on

    @property
    def dataset(self) -> bool:
        return self.split or self.coding


def outdated(before: Settings, after: Settings) -> Outdated:
    """For the first weights the answer is exact only if both are resolved."""
    groups = {name: place(name).group for name in before.differing(after)}
    was = before.of_dataset()
    of_dataset = {name for name, value in after.of_dataset().items() if value != was[name]}
    of_network = {name for name, group in groups.items() if group == "network"}
    return Outdated(
        table=bool({"reading", "example"} & {*groups.values()}),
        split=bool(of_dataset & _SPLITTING),
        coding=bool(of_dataset - _SPLITTING),
        first_weights=bool(of_network - _SPARE_FIRST_WEIGHTS) or "seed" in groups,
        run=any(group not in ("training", "answering") for group in groups.values())
        or before.is_perceptron != after.is_perceptron,
    )
