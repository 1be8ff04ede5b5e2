"""What each column is for: the user's choices, and guesses for the rest."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from bpviz.data import stored
from bpviz.data.autoencoding import NOT_NUMBERS, check_autoencoder, guess_label, label_notices
from bpviz.data.choices import GROUP, check_inputs, check_targets, given_image, given_roles
from bpviz.data.encoder import Encoder, Task
from bpviz.data.features import positions, without_codes
from bpviz.data.further import ingredients, off_notices
from bpviz.data.guessing import notices as say
from bpviz.data.guessing.identifiers import (
    CONSTANT,
    numbering,
    why_useless,
)
from bpviz.data.guessing.images import guess_shape
from bpviz.data.guessing.outliers import Outlier, find_outliers
from bpviz.data.guessing.profile import Profile, profiles_of
from bpviz.data.guessing.suspects import weigh
from bpviz.data.guessing.targets import guess_targets
from bpviz.data.guessing.tasks import guess_task
from bpviz.data.matching import as_category
from bpviz.data.table import Column, Table
from bpviz.errors import InputError
from bpviz.settings import Settings

_TASKS: dict[str, Task] = {"classify": "classify", "regress": "regress", "forecast": "regress"}


@dataclass(frozen=True)
class Roles:
    """Columns are given by position. `replacement` stands in for sentinels; None means missing.

    An autoencoder's `targets` and `task` are those of its label, which the split follows."""

    __pydantic_config__ = stored.FINITE

    task: Task
    targets: tuple[int, ...]
    inputs: tuple[int, ...]
    reasons: dict[int, str] = field(default_factory=dict)
    sentinels: dict[int, tuple[float, ...]] = field(default_factory=dict)
    image: tuple[int, int] | None = None
    notices: tuple[str, ...] = ()
    replacement: float | None = None
    suspects: dict[int, str] = field(default_factory=dict)  # inputs that may give the target away
    wild_cells: tuple[tuple[int, int], ...] = ()  # each a row and a column
    autoencodes: bool = False

    def role(self, position: int) -> Literal["input", "target", "label", "ignored"]:
        if position in self.targets:
            return "label" if self.autoencodes else "target"
        return "ignored" if position in self.reasons else "input"

    def grouped_by(self, position: int) -> "Roles":
        """A group is no input: every held-out row has a value that training never saw."""
        inputs = tuple(at for at in self.inputs if at != position)
        suspects = {at: why for at, why in self.suspects.items() if at != position}
        reasons = self.reasons | {position: GROUP}
        return replace(self, inputs=inputs, reasons=reasons, suspects=suspects)

    def to_json(self) -> dict[str, Any]:
        return stored.dump(self)

    @classmethod
    def from_json(cls, data: Any, of_series: bool = False) -> "Roles":
        """A series needs no input but itself."""
        roles = stored.load(cls, data, "column roles")
        every = sorted([*roles.targets, *roles.inputs, *roles.reasons])
        has_aim = roles.targets or roles.autoencodes
        if not (has_aim and (roles.inputs or of_series)) or every != list(range(len(every))):
            raise stored.damaged("column roles", "each column must have one role")
        return roles


def understand(table: Table, settings: Settings) -> Roles:
    if len(table.columns) < 2 or not len(table):
        raise InputError(
            f"{table.name} needs at least one row and two columns, an input and a target; "
            "check the separator."
        )
    targets, used, reasons = given_roles(table, settings)
    profiles = profiles_of(table)
    free = [at for at in range(len(profiles)) if at not in reasons and at not in used]
    useless = {at: why for at in free if (why := why_useless(profiles[at]))}
    numberings = {at: why for at in free if at not in useless and (why := numbering(profiles[at]))}
    guessed, asked = not targets, _TASKS.get(settings.task or "")
    if autoencodes := settings.task == "autoencode":
        targets = targets or guess_label(profiles, free, useless | numberings)
        others = [at for at, column in enumerate(table.columns) if column.kind != "number"]
        reasons = {at: useless.get(at, NOT_NUMBERS) for at in others if at not in targets} | reasons
    else:
        targets = targets or guess_targets(profiles, free, useless | numberings, asked)
    needed = ingredients(table, settings, targets)
    used |= needed
    reasons, useless, numberings = (
        {at: why for at, why in found.items() if at not in needed}
        for found in (reasons, useless, numberings)
    )
    inputs = [at for at in range(len(profiles)) if at not in reasons and at not in targets]
    image, pixels = _image(profiles, inputs, useless | numberings, settings.image)
    if image and needed:
        raise InputError("Pictures take no further inputs. Leave them out, or set image to none.")
    # Inputs "as given" keep their constants, as in a textbook's example.
    constants = bool(image) or settings.scaling == "none"
    dropped = {
        at: useless[at]
        for at in inputs
        if at in useless and at not in pixels and not (constants and useless[at] == CONSTANT)
    }

    watched = [at for at in (*targets, *inputs) if not (at in dropped or at in pixels)]
    watched = [at for at in watched if at in targets or at not in numberings]
    outliers = {}
    if settings.sentinels != "keep":
        outliers = find_outliers([profiles[at] for at in watched], targets)
    sentinels = sentinels_among(outliers)
    profiles = [profile.without(sentinels.get(profile.position, ())) for profile in profiles]
    codes = {code for own in sentinels.values() for code in own}
    for at in (at for at in dropped if profiles[at].number and profiles[at].extent[0] in codes):
        dropped[at] = f"no readings, only the code {profiles[at].extent[0]:g}"
    if autoencodes:
        task = _task_of_label(profiles, targets, bool(image))
    else:
        task = asked or guess_task([profiles[at] for at in targets], bool(image))
        check_targets([profiles[at] for at in targets], task)

    left = [at for at in inputs if at not in dropped]
    suspects = {at: numberings[at] for at in left if at in numberings and at not in pixels}
    needless, kept = (
        (suspects, {})
        if image or autoencodes
        else weigh(profiles, targets, left, suspects, task, used)
    )
    dropped |= needless
    inputs = [at for at in inputs if at not in dropped]
    if autoencodes:
        check_autoencoder(table, inputs, settings)
    check_inputs(table, inputs, dropped)

    outliers = {at: found for at, found in outliers.items() if at not in dropped}
    replacement = None if isinstance(settings.sentinels, str) else settings.sentinels
    notices = (
        *(
            label_notices(table, targets, reasons)
            if autoencodes
            else say.target_notices(table, targets, task, guessed, not settings.task)
        ),
        *say.weighed_notices(table, dropped, kept),
        *say.outlier_notices(table, outliers, replacement),
        *say.image_notices(image),
        *off_notices(table, settings),
    )
    reasons, sentinels = dict(sorted((reasons | dropped).items())), sentinels_among(outliers)
    roles = Roles(task, tuple(targets), tuple(inputs), reasons, sentinels, image, notices)
    return replace(
        roles,
        replacement=replacement,
        suspects=kept,
        wild_cells=wild_cells_among(outliers),
        autoencodes=autoencodes,
    )


def _task_of_label(profiles: Sequence[Profile], labels: Sequence[int], image: bool) -> Task:
    if not labels:
        return "regress"
    task = guess_task([label := profiles[labels[0]]], image)
    check_targets([label], task)
    return task


def with_later_sentinels(table: Table, roles: Roles) -> Roles:
    """Add the codes that show only once a validation or test file has joined the table."""
    profiles = profiles_of(table)
    watched = roles.targets if roles.image else (*roles.targets, *roles.inputs)
    outliers = find_outliers([profiles[at] for at in watched], roles.targets)
    found = sentinels_among(outliers)
    new = {
        at: {each: True for each in outliers[at] if each.value in set(codes) - set(known)}
        for at, codes in found.items()
        for known in [roles.sentinels.get(at, ())]
    }
    merged = {at: tuple(sorted({*roles.sentinels.get(at, ()), *found[at]})) for at in found}
    notices = (*roles.notices, *say.outlier_notices(table, new, roles.replacement))
    return replace(roles, sentinels=roles.sentinels | merged, notices=notices)


def cleaned(table: Table, roles: Roles, positions: Iterable[int]) -> Iterator[Column]:
    """The columns without their sentinels."""
    for at in positions:
        column, codes = table.columns[at], roles.sentinels.get(at)
        yield column.with_values(without_codes(column.values, codes)) if codes else column


def _image(
    profiles: list[Profile], inputs: list[int], passed: dict[int, str], wanted: str | None
) -> tuple[tuple[int, int] | None, set[int]]:
    """The picture's height and width, and the positions of its pixels."""
    pixels = [at for at in inputs if passed.get(at, CONSTANT) == CONSTANT]
    shape = None if wanted else guess_shape([profiles[at] for at in pixels])
    if wanted and wanted != "none":
        shape, pixels = given_image(profiles[0].table, wanted, inputs, pixels)
    return shape, set(pixels if shape else ())


def sentinels_among(outliers: dict[int, dict[Outlier, bool]]) -> dict[int, tuple[float, ...]]:
    false = {at: [each.value for each in found if found[each]] for at, found in outliers.items()}
    return {at: tuple(values) for at, values in sorted(false.items()) if values}


def wild_cells_among(outliers: dict[int, dict[Outlier, bool]]) -> tuple[tuple[int, int], ...]:
    cells = ((each.row, at) for at, found in outliers.items() for each in found if each.is_wild)
    return tuple(sorted(cells))


def roles_of(table: Table, encoder: Encoder) -> Roles:
    """The roles that a trained network dictates, in a table that has its columns' names."""
    place = {name: at for at, name in enumerate(table.names)}
    inputs = tuple(place[source.name] for source in encoder.inputs)
    targets = tuple(place[name] for name in encoder.apart if name in place)
    task, sentinels = encoder.task, encoder.target_sentinels
    if encoder.autoencodes:
        task, sentinels = _task_of_label(profiles_of(table), targets, bool(encoder.image)), ()
    codes = {place[source.name]: source.sentinels for source in encoder.inputs}
    codes |= dict(zip(targets, sentinels, strict=False))
    others = sorted(set(place.values()) - {*inputs, *targets})
    return Roles(
        task,
        targets,
        inputs,
        dict.fromkeys(others, "not an input of this network"),
        {at: found for at, found in codes.items() if found},
        encoder.image,
        replacement=encoder.target_replacement,
        autoencodes=encoder.autoencodes,
    )


def target_columns(table: Table, roles: Roles) -> list[Column]:
    """The targets without sentinels: numbers, or one category whose labels are the classes."""
    if roles.autoencodes:
        return [_label(table, roles)]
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


def _label(table: Table, roles: Roles) -> Column:
    """With no gaps, since a row needs no label. Without one, an input stands in for the split."""
    varying = (at for at in roles.inputs if profiles_of(table)[at].distinct > 1)
    at = roles.targets[0] if roles.targets else next(varying, roles.inputs[0])
    (column,) = target_columns(table, replace(roles, targets=(at,), autoencodes=False))
    if not (gaps := column.missing).any():
        return column
    if column.kind == "number":
        usual = np.median(column.values[~gaps]) if not gaps.all() else 0
        return column.with_values(np.where(gaps, usual, column.values))
    codes = np.where(gaps, len(column.labels), column.values).astype(np.int32)
    return Column(column.name, "category", codes, (*column.labels, "(blank)"))


def _sorted_classes(column: Column) -> Column:
    present = np.flatnonzero(np.bincount(column.values + 1)[1:])
    labels = [column.labels[code] for code in present]
    digits = all(label.isdecimal() for label in labels)
    classes = tuple(sorted(labels, key=lambda label: (len(label) if digits else 0, label)))
    codes = positions(column.labels, classes)[column.values]
    return Column(column.name, "category", codes, classes)
