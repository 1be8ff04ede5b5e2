"""What the name of a variable, a sheet or a file says about the part of the data that it holds."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from bpviz.data.notation import Role

HELD_OUT = ("validation", "test")
NO_TARGETS = "none"  # for `targets_from`

_ROLES: dict[Role, str] = {
    "input": "inputs?|features?|predictors?|patterns?",
    "target": "targets?|outputs?|labels?|responses?",
}
# These count only as whole words.
_SHORT_ROLES: dict[Role, str] = {"input": "p|x|in|fea", "target": "t|y|out|gnd|class|classes"}
_SPLITS = {"train": "training|train", "validation": "validation|valid", "test": "testing|test"}
_SHORT_SPLITS = {"train": "trn|tr", "validation": "val", "test": "tst|te|ts"}


class Part(NamedTuple):
    """`X_train2` is an input of the split `train`, and the rest is `2`."""

    role: Role | None
    split: str
    rest: str


def part_of(name: str) -> Part:
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_A-Za-z]+", name)
    text, split = " ".join(words).lower(), ""
    for own, pattern in _SPLITS.items():
        if not split and (found := re.search(rf"\b([ptxy]?)(?:{pattern})([ptxy]?)\b", text)):
            text, split = text.replace(found[0], f"{found[1]} {found[2]}", 1), own
    for own, pattern in _SHORT_SPLITS.items():
        if not split and (found := re.fullmatch(rf"([ptxy]) ?(?:{pattern})", text)):
            text, split = found[1], own
        elif not split and len(words) > 1 and re.search(rf"\b({pattern})\b", text):
            text, split = re.sub(rf"\b({pattern})\b", "", text), own
    for roles, before in (_ROLES, ""), (_SHORT_ROLES, r"\b"):
        for role, pattern in roles.items():
            if found := re.search(rf"{before}({pattern})\b", text):
                rest = text[: found.start()] + text[found.end() :]
                return Part(role, split, "".join(rest.split()))
    return Part(None, split, "".join(text.split()))


def part_of_file(path: Path) -> Part:
    return part_of(Path(path.name.removesuffix(".gz")).stem)


def targets_of(inputs: str, names: Iterable[str]) -> list[str]:
    """The names that are to targets as `inputs` is to inputs."""
    wanted = part_of(inputs)._replace(role="target")
    return [name for name in names if name != inputs and part_of(name) == wanted]


def targets_beside(path: Path) -> Path | None:
    """Such as `y_test.csv` for `X_test.csv`."""
    if (part := part_of_file(path)).role != "input":
        return None
    others = (other for other in sorted(path.parent.glob("*")) if other.suffix == path.suffix)
    return next((one for one in others if part_of_file(one) == part._replace(role="target")), None)


def held_out_for(inputs: str, names: Iterable[str]) -> dict[str, str]:
    """The names that are to validation and test rows as `inputs` is to training rows."""
    own = part_of(inputs)
    others = {part_of(name): name for name in names}
    wanted = {split: own._replace(split=split) for split in HELD_OUT if own.split not in HELD_OUT}
    return {split: others[part] for split, part in wanted.items() if part in others}


def training_first(name: str) -> int:
    """For sorting."""
    return ("train", "", *HELD_OUT).index(part_of(name).split)


def without_split(name: str) -> str:
    """`P` for `P_train` and `P_test` alike, so that their columns get the same names."""
    return re.sub(f"(?i)_?({'|'.join(_SPLITS.values())})", "", name).strip("_.") or "column "
