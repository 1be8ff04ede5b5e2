"""Telling the user each guess, and how to change it."""

from collections.abc import Mapping, Sequence

from bpviz.data.guessing.outliers import Outlier
from bpviz.data.table import Table
from bpviz.data.wording import quoted

_KEPT = "but may be real, so it is kept. If it is not, name it under missing."


def target_notices(
    table: Table, targets: Sequence[int], task: str, guessed_target: bool, guessed_task: bool
) -> list[str]:
    names = quoted([table.columns[at].name for at in targets])
    aim = "classes" if task == "classify" else "quantities"
    if guessed_target:
        return [f"Guessed the target: {names}, as {aim}. Set target or task to change."]
    if guessed_task and table.columns[targets[0]].kind == "number":
        return [f"Guessed that the values of {names} are {aim}. Set task to change."]
    return []


def weighed_notices(table: Table, dropped: Mapping[int, str], kept: Mapping[int, str]) -> list[str]:
    named: dict[tuple[str, bool], list[str]] = {}
    for at, reason in sorted({**dropped, **kept}.items()):
        named.setdefault((reason, at in kept), []).append(table.names[at])
    return [
        f"Kept {quoted(names, 3)}, which may be {reason}, since the other inputs say less."
        if stays
        else f"Ignored {quoted(names, 3)}: {reason}. To keep, make it an input (use)."
        for (reason, stays), names in named.items()
    ]


def outlier_notices(
    table: Table, outliers: Mapping[int, Mapping[Outlier, bool]], replacement: float | None
) -> list[str]:
    named: dict[tuple[str, bool], list[str]] = {}
    for at, found in outliers.items():
        for each, false in found.items():
            place = f" on {table.where(each.row)}" if each.count == 1 else ""
            if false or each.is_wild or each.like_a_code:
                named.setdefault((f"{each.value:.15g}{place}", false), []).append(table.names[at])
    fate = "treated as missing" if replacement is None else f"read as {replacement:g}"
    return [
        f"{value} lies far outside the other values of {quoted(names, 3)}, "
        + (f"and is {fate}. Set sentinels to change." if false else _KEPT)
        for (value, false), names in named.items()
    ]


def image_notices(image: tuple[int, int] | None) -> list[str]:
    if not image:
        return []
    return [f"The inputs are one image of {image[0]}x{image[1]} pixels, on one scale."]
