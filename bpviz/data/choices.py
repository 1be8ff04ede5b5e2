"""The roles that the user gave, and the choices that cannot work."""

import numpy as np

from bpviz.data.encoder import Task
from bpviz.data.guessing.identifiers import MAX_CATEGORIES
from bpviz.data.guessing.images import SHAPE
from bpviz.data.guessing.profile import Profile
from bpviz.data.selection import select
from bpviz.data.table import Table
from bpviz.data.wording import listed, quoted
from bpviz.errors import InputError
from bpviz.settings import Settings

_CHOSEN, GROUP = "left out by choice", "the groups for the split"
_MARKED = "marked so in the file"


def given_roles(table: Table, settings: Settings) -> tuple[list[int], set[int], dict[int, str]]:
    """The targets, the columns to keep, and the columns to leave out, as the user gave them,
    or else as the file marks them."""
    names = table.names
    targets, used, ignored, group = (
        select(items, names) if items else []
        for items in (settings.target, settings.use, settings.ignore, _one(settings.group))
    )
    if both := [names[at] for at in group if at in targets]:
        raise InputError(f"{quoted(both)} cannot be both a target and the group; change one.")
    marked, given = table.dialect, {*used, *ignored, *group}
    targets = targets or [
        at for at, name in enumerate(names) if name in marked.targets and at not in given
    ]
    aside = {at: _MARKED for at, name in enumerate(names) if name in marked.aside}
    # The narrower choice wins, so that a range can be ignored with exceptions.
    kept, reasons = {*targets, *used}, aside | dict.fromkeys(ignored, _CHOSEN)
    reasons = {at: why for at, why in reasons.items() if at not in kept}
    return targets, set(used), reasons | dict.fromkeys(group, GROUP)


def _one(item: str | None) -> tuple[str, ...]:
    return (item,) if item else ()


def given_image(
    table: Table, wanted: str, inputs: list[int], likely: list[int]
) -> tuple[tuple[int, int], list[int]]:
    """The picture's height and width, and its pixels: all the inputs, or else the likely ones."""
    if not (given := SHAPE.fullmatch(wanted)):
        raise InputError(
            f"Image cannot be '{wanted}': give height x width, such as 28x28, or none."
        )
    height, width = int(given[1]), int(given[2])
    pixels = inputs if height * width == len(inputs) else likely
    if height * width != len(pixels):
        raise InputError(
            f"A {height}x{width} image has {height * width:,} pixels, but there are "
            f"{len(pixels):,} input columns; change the size, or ignore the other columns."
        )
    for column in (table.columns[at] for at in pixels):
        if column.kind != "number":
            raise InputError(f"'{column.name}' cannot be a pixel, as it does not hold numbers.")
    return (height, width), pixels


def check_targets(targets: list[Profile], task: Task) -> None:
    if len(targets) > 1 and task == "classify":
        raise InputError("Only one column can be classified; choose one target, or regress.")
    for target in targets:
        _check_target(target, task, len(targets) > 1)


def _check_target(target: Profile, task: Task, several: bool) -> None:
    column, (low, high) = target.column, target.extent
    if np.isnan(low):
        raise InputError(f"The target '{column.name}' is empty; choose another.")
    if column.kind == "date":
        raise InputError(f"The target '{column.name}' holds dates; choose numbers or classes.")
    if task == "regress" and target.labelled:
        mend = "predict it on its own" if several else "classify it, or read it as numbers"
        raise InputError(
            f"The target '{column.name}' holds words such as '{column.labels[int(low)]}', "
            f"not quantities; {mend}."
        )
    if task == "regress":
        return
    if low == high:
        raise InputError(f"The target '{column.name}' has only one class; choose another column.")
    count = len(column.labels) or len(np.unique(column.values[~column.missing]))
    if count > MAX_CATEGORIES:
        raise InputError(
            f"The target '{column.name}' has {count:,} classes, and the limit is "
            f"{MAX_CATEGORIES:,}; choose another column{', or regress' if target.number else ''}."
        )


def check_inputs(table: Table, inputs: list[int], unusable: dict[int, str]) -> None:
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
