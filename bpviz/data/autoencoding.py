"""A table for an autoencoder: its number columns go in and come out, and a label stays apart."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from bpviz.data.encoder import Encoder
from bpviz.data.further import asked_terms
from bpviz.data.guessing.identifiers import CONSTANT
from bpviz.data.guessing.images import guess_shape
from bpviz.data.guessing.profile import Profile
from bpviz.data.guessing.targets import guess_targets
from bpviz.data.guessing.tasks import holds_classes
from bpviz.data.table import Table
from bpviz.data.wording import quoted
from bpviz.errors import InputError
from bpviz.network.activations import ACTIVATIONS
from bpviz.settings import Settings

NOT_NUMBERS = "not numbers, which are all that an autoencoder rebuilds"
NO_BEST_FIT = "Best fit. A sweep compares layers of your choice"
NO_FOLDS = "cross-validation. Its held-out rows give its score"


def guess_label(
    profiles: Sequence[Profile], free: Sequence[int], passed: Mapping[int, str]
) -> list[int]:
    """The column of classes, if there is one. A quantity stays an input."""
    if guess_shape([profiles[at] for at in free if passed.get(at, CONSTANT) == CONSTANT]):
        return []
    with suppress(InputError):
        first = profiles[guess_targets(profiles, free, passed, "classify")[0]]
        is_beside_pixels = guess_shape([profiles[at] for at in free if at != first.position])
        if holds_classes(first, bool(is_beside_pixels)):
            return [first.position]
    return [at for at in free if at not in passed and profiles[at].labelled][-1:]


def check_autoencoder(table: Table, inputs: Sequence[int], settings: Settings) -> None:
    if len(inputs) < 2:
        raise InputError(
            f"An autoencoder needs two or more columns of numbers, and {table.name} has "
            f"{len(inputs)} left; ignore fewer, or choose another task."
        )
    if asked_terms(table, settings) or settings.target_transform == "log":
        raise InputError(
            "An autoencoder rebuilds its columns as they are, so it takes no further inputs and "
            "learns no logarithm. Leave those out."
        )


def label_notices(table: Table, labels: Sequence[int], reasons: Mapping[int, str]) -> list[str]:
    notices = ["The network is to rebuild its own inputs."]
    if labels:
        notices[0] += (
            f" It never sees {quoted([table.names[at] for at in labels])}, which only colours the "
            "map. Set target or use to change."
        )
    if others := [table.names[at] for at, why in reasons.items() if why == NOT_NUMBERS]:
        notices.append(f"Left out {quoted(others)}: an autoencoder rebuilds only numbers.")
    return notices


def as_autoencoder(encoder: Encoder, label: str | None, settings: Settings) -> Encoder:
    """Each target equals its input, unless the settings call for another coding. Inputs such as
    `age missing` have no column to be rebuilt as, so they go."""
    features = tuple(feature for feature in encoder.features if feature.op == "value")
    encoder = replace(encoder, features=features, autoencodes=True, label=label)
    is_bounded = ACTIVATIONS[settings.output_activation or "linear"].reach
    if settings.target_coding or (is_bounded and not (encoder.image and settings.scaling is None)):
        return encoder
    offsets, scales = encoder.inputs_coding
    return replace(encoder, target_offset=offsets, target_scale=scales)


def refuse_autoencoder(encoder: Encoder, lacks: str) -> None:
    if encoder.autoencodes:
        raise InputError(f"An autoencoder has no {lacks}.")
