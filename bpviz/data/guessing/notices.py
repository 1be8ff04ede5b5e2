"""Telling the user each guess, and how to change it."""

from collections.abc import Mapping, Sequence

from bpviz.data.table import Table
from bpviz.data.wording import quoted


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


def ignored_notices(table: Table, reasons: Mapping[int, str]) -> list[str]:
    by_reason: dict[str, list[str]] = {}
    for at, reason in sorted(reasons.items()):
        by_reason.setdefault(reason, []).append(table.columns[at].name)
    return [
        f"Ignored {quoted(names, 3)}: {reason}. To keep, make it an input (use)."
        for reason, names in by_reason.items()
    ]


def sentinel_notices(
    table: Table, sentinels: Mapping[int, Sequence[float]], replacement: float | None
) -> list[str]:
    by_code: dict[float, list[str]] = {}
    for at, codes in sentinels.items():
        for code in codes:
            by_code.setdefault(code, []).append(table.columns[at].name)
    fate = "treated as missing" if replacement is None else f"read as {replacement:g}"
    return [
        f"{code:.15g} lies far outside the other values of {quoted(names, 3)}, and is {fate}. "
        "Set sentinels to change."
        for code, names in by_code.items()
    ]


def image_notices(image: tuple[int, int] | None) -> list[str]:
    if not image:
        return []
    return [f"The inputs are one image of {image[0]}x{image[1]} pixels, on one scale."]
