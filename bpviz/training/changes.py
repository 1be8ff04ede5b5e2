"""Changing the settings of a run that is under way."""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from bpviz.data.dataset import Dataset
from bpviz.errors import InputError
from bpviz.settings import Settings, as_text, label, place
from bpviz.training.defaults import resolve
from bpviz.training.optimizers import array_count, optimizer_of
from bpviz.training.revising import outdated
from bpviz.training.snapshot import Snapshot

EDITED = "weights edited"
IN_TURN, OUT_OF_TURN = "one update by hand", "an extra update by hand"
_FOLLOW_THE_METHOD = ("learning_rate", "momentum", "batch_size", "weight_decay", "schedule", "rule")


def differences(one: Settings, other: Settings) -> list[str]:
    """The names of the settings that differ and matter to `other`."""
    return [name for name in one.differing(other) if other.applies(name)]


def describe(before: Settings, after: Settings) -> str:
    values = {name: getattr(after, name) for name in differences(before, after)}
    return ", ".join(
        f"{label(name).lower()} {as_text(() if value is None else value):.40}"
        for name, value in values.items()
    )


def knock_on(before: Settings, after: Settings, given: Iterable[str]) -> list[str]:
    """The resolved settings that changed with those given, each with its two values."""
    return [
        f"{label(name).lower()} from {as_text(getattr(before, name))} to {as_text(value)}"
        for name in differences(before, after)
        if name not in given
        and name in _FOLLOW_THE_METHOD
        and before.applies(name)
        and (value := getattr(after, name)) is not None
    ]


def continued(
    asked: Settings, given: Iterable[str], latest: Snapshot, dataset: Dataset
) -> Settings:
    """Resolve settings for a network that exists already, so that only what was asked changes."""
    current = latest.settings
    for name in given:
        if outdated(current, current.changed(**{name: getattr(asked, name)})).run:
            raise InputError(f"{label(name)} cannot change in mid-run. Start a new run instead.")
    same_method = optimizer_of(asked) is optimizer_of(current)
    kept = {
        name: value
        for name, value in current.given().items()
        if place(name).group not in ("training", "answering") or (same_method and name not in given)
    }
    settings = resolve(asked.changed(**kept), dataset)
    if same_method or asked.epochs is not None:
        return settings
    # Another method's automatic allowance counts from here, or it might be used up already.
    return settings.changed(epochs=math.ceil(latest.epoch) + (settings.epochs or 0))


def asked_at(asked: Settings, latest: Settings, then: Settings) -> Settings:
    """What the user's settings were at an earlier moment."""
    names = (name for name in differences(latest, then) if place(name).group != "answering")
    return asked.changed(**{name: getattr(then, name) for name in names})


def carried_over(snapshot: Snapshot, settings: Settings) -> Snapshot:
    """The same moment under other settings, ready to train even if a rule had stopped it."""
    before = snapshot.settings
    snapshot = replace(snapshot, settings=settings)
    if snapshot.stopped:
        waited = 0 if snapshot.stopped == "patience" else snapshot.position["waited"]
        snapshot = snapshot.repositioned(stopped=0, waited=waited)
    if (settings.learning_rate, settings.schedule) != (before.learning_rate, before.schedule):
        snapshot = snapshot.repositioned(plateau_factor=1, stalled=0)
    arrays = np.zeros((array_count(settings), len(snapshot.weights)), snapshot.weights.dtype)
    if settings.optimizer == before.optimizer:
        common = min(len(arrays), len(snapshot.optimizer_arrays))  # L1's may come or go
        arrays[:common] = snapshot.optimizer_arrays[:common]
        return replace(snapshot, optimizer_arrays=arrays)
    snapshot = replace(snapshot, optimizer_arrays=arrays, memory={})
    return snapshot.repositioned(beta1_power=1, beta2_power=1)
