"""What each column is for: the user's choices, and guesses for the rest."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from bpviz.data import stored
from bpviz.data.encoder import Encoder, Task
from bpviz.data.features import positions, without_codes
from bpviz.data.guessing.images import find_image
from bpviz.data.guessing.notices import (
    ignored_notices,
    image_notices,
    sentinel_notices,
    target_notices,
)
from bpviz.data.guessing.profile import Profile, profiles_of
from bpviz.data.guessing.restating import restating
from bpviz.data.guessing.sentinels import find_sentinels
from bpviz.data.guessing.surveys import survey_notes
from bpviz.data.guessing.targets import guess_targets
from bpviz.data.guessing.tasks import choose_task
from bpviz.data.guessing.unusable import CONSTANT, MAX_CATEGORIES, ROW_NUMBER, why_unusable
from bpviz.data.matching import as_category
from bpviz.data.selection import select
from bpviz.data.table import Column, Table
from bpviz.data.wording import listed, quoted
from bpviz.errors import InputError
from bpviz.settings import Settings

_CHOSEN, _GROUP = "left out by choice", "the groups for the split"


@dataclass(frozen=True)
class Roles:
    """Columns are given by position. `replacement` stands in for sentinels; None means missing."""

    __pydantic_config__ = stored.FINITE

    task: Task
    targets: tuple[int, ...]
    inputs: tuple[int, ...]
    reasons: dict[int, str] = field(default_factory=dict)
    sentinels: dict[int, tuple[float, ...]] = field(default_factory=dict)
    image: tuple[int, int] | None = None
    notices: tuple[str, ...] = ()
    replacement: float | None = None

    def role(self, position: int) -> Literal["input", "target", "ignored"]:
        if position in self.targets:
            return "target"
        return "ignored" if position in self.reasons else "input"

    def grouped_by(self, position: int) -> "Roles":
        """A group is no input: every held-out row has a value that training never saw."""
        inputs = tuple(at for at in self.inputs if at != position)
        return replace(self, inputs=inputs, reasons=self.reasons | {position: _GROUP})

    def to_json(self) -> dict[str, Any]:
        return stored.dump(self)

    @classmethod
    def from_json(cls, data: Any) -> "Roles":
        roles = stored.load(cls, data, "column roles")
        every = sorted([*roles.targets, *roles.inputs, *roles.reasons])
        if not (roles.targets and roles.inputs) or every != list(range(len(every))):
            raise stored.damaged("column roles", "each column must have one role")
        return roles


def understand(table: Table, settings: Settings) -> Roles:
    if len(table.columns) < 2 or not len(table):
        raise InputError(
            f"{table.name} needs at least one row and two columns, an input and a target; "
            "check the separator."
        )
    targets, used, reasons = _choices(table, settings)
    profiles = profiles_of(table)
    unusable = {
        at: reason
        for at, profile in enumerate(profiles)
        if at not in reasons and at not in used and (reason := why_unusable(profile))
    }
    guessed = not targets
    if guessed:
        free = [at for at in range(len(profiles)) if at not in reasons and at not in used]
        targets = guess_targets(profiles, free, unusable, settings.task)
    for at in targets:
        unusable.pop(at, None)

    inputs = [at for at in range(len(profiles)) if at not in reasons and at not in targets]
    image, pixels = find_image(profiles, inputs, unusable, settings.image)
    sentinels = {}
    if settings.sentinels != "keep":
        skipped = {*reasons, *unusable, *pixels}
        sentinels = find_sentinels({at: p for at, p in enumerate(profiles) if at not in skipped})
    for at, codes in sentinels.items():
        profiles[at] = profiles[at].without(codes)
    task = choose_task([profiles[at] for at in targets], settings.task, bool(image))

    # Inputs "as given" keep their constants, as in a textbook's example.
    if image or settings.scaling == "none":
        unusable = {at: why for at, why in unusable.items() if why != CONSTANT}
    unusable = {at: why for at, why in unusable.items() if at not in pixels}
    if not image:
        unusable = _with_leaks(profiles, targets, inputs, used, unusable, task)
    known = {code for codes in sentinels.values() for code in codes}
    for at, why in unusable.items():
        if why == CONSTANT and profiles[at].number and (code := profiles[at].extent[0]) in known:
            unusable[at] = f"no readings, only the code {code:g}"
    reasons = dict(sorted((reasons | unusable).items()))
    inputs = [at for at in inputs if at not in reasons]
    _check_inputs(table, inputs, unusable)

    sentinels = {at: codes for at, codes in sentinels.items() if at not in reasons}
    replacement = None if isinstance(settings.sentinels, str) else settings.sentinels
    notices = (
        *target_notices(table, targets, task, guessed, not settings.task),
        *ignored_notices(table, unusable),
        *sentinel_notices(table, sentinels, replacement),
        *image_notices(image),
    )
    return Roles(
        task, tuple(targets), tuple(inputs), reasons, sentinels, image, notices, replacement
    )


def with_later_sentinels(table: Table, roles: Roles) -> Roles:
    """Add the codes that show only once a validation or test file has joined the table."""
    profiles = profiles_of(table)
    watched = roles.targets if roles.image else (*roles.inputs, *roles.targets)
    found = find_sentinels({at: profiles[at] for at in watched})
    new = {at: codes for at, codes in found.items() if at not in roles.sentinels}
    notices = (*roles.notices, *sentinel_notices(table, new, roles.replacement))
    return replace(roles, sentinels=roles.sentinels | new, notices=notices)


def roles_of(table: Table, encoder: Encoder) -> Roles:
    """The roles that a trained network dictates, in a table that has its columns' names."""
    place = {name: at for at, name in enumerate(table.names)}
    inputs = tuple(place[source.name] for source in encoder.inputs)
    targets = tuple(place[name] for name in encoder.targets)
    codes = {place[source.name]: source.sentinels for source in encoder.inputs}
    codes |= dict(zip(targets, encoder.target_sentinels, strict=False))
    others = sorted(set(place.values()) - {*inputs, *targets})
    return Roles(
        encoder.task,
        targets,
        inputs,
        dict.fromkeys(others, "not an input of this network"),
        {at: found for at, found in codes.items() if found},
        encoder.image,
        replacement=encoder.target_replacement,
    )


def target_columns(table: Table, roles: Roles) -> list[Column]:
    """The targets without sentinels: numbers, or one category whose labels are the classes."""
    columns = [table.columns[at] for at in roles.targets]
    if columns[0].kind in ("category", "text"):
        return [_sorted_classes(columns[0])]
    # A replacement is a quantity, so it cannot stand in for a class.
    stand_in = roles.replacement if roles.task == "regress" else None
    columns = [
        column.with_values(without_codes(column.values, roles.sentinels.get(at, ()), stand_in))
        for at, column in zip(roles.targets, columns, strict=True)
    ]
    return columns if roles.task == "regress" else [as_category(columns[0])]


def _sorted_classes(column: Column) -> Column:
    present = np.flatnonzero(np.bincount(column.values + 1)[1:])
    labels = [column.labels[code] for code in present]
    digits = all(label.isdecimal() for label in labels)
    classes = tuple(sorted(labels, key=lambda label: (len(label) if digits else 0, label)))
    codes = positions(column.labels, classes)[column.values]
    return Column(column.name, "category", codes, classes)


def _choices(table: Table, settings: Settings) -> tuple[list[int], set[int], dict[int, str]]:
    """The targets, the columns to keep, and the columns to leave out, as the user gave them."""
    names = table.names
    targets, used, ignored, group = (
        select(items, names) if items else []
        for items in (settings.target, settings.use, settings.ignore, _one(settings.group))
    )
    if both := [names[at] for at in group if at in targets]:
        raise InputError(f"{quoted(both)} cannot be both a target and the group; change one.")
    # The narrower choice wins, so that a range can be ignored with exceptions.
    kept = {*targets, *used}
    reasons = {at: _CHOSEN for at in ignored if at not in kept} | dict.fromkeys(group, _GROUP)
    return targets, set(used), reasons


def _one(item: str | None) -> tuple[str, ...]:
    return (item,) if item else ()


def _with_leaks(
    profiles: list[Profile],
    targets: list[int],
    inputs: list[int],
    used: set[int],
    unusable: dict[int, str],
    task: Task,
) -> dict[int, str]:
    """Add inputs that give the target away. They, or a counter, stay if they are all there is."""
    left = [at for at in inputs if at not in unusable]
    if not left:
        return {at: why for at, why in unusable.items() if why != ROW_NUMBER}
    leaks = survey_notes(profiles, targets, left)
    leaks |= restating(profiles, targets, [at for at in left if at not in leaks], task)
    leaks = {at: why for at, why in leaks.items() if at not in used}
    return unusable | leaks if len(leaks) < len(left) else unusable


def _check_inputs(table: Table, inputs: list[int], unusable: dict[int, str]) -> None:
    if not inputs:
        why = listed([f"'{table.columns[at].name}' ({why})" for at, why in unusable.items()])
        advice = f"name one under use, as {why} would be ignored" if why else "ignore fewer"
        raise InputError(f"No column of {table.name} is left as an input; {advice}.")
    for column in (table.columns[at] for at in inputs):
        if len(column.labels) > MAX_CATEGORIES:
            raise InputError(
                f"'{column.name}' has {len(column.labels):,} categories, and the limit is "
                f"{MAX_CATEGORIES:,}; ignore it, or merge its rare values."
            )
