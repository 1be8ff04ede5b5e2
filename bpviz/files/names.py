"""Which file a name stands for."""

import itertools
import os
from pathlib import Path

StrPath = str | os.PathLike[str]


def real_path(path: StrPath) -> Path:
    """Absolute, with `~` and links followed."""
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111 - `~x` may be a name


def same_file(one: StrPath, other: StrPath) -> bool:
    try:
        return real_path(one).samefile(real_path(other))
    except (OSError, ValueError):
        return False


def unused_name(path: Path) -> Path:
    """The first that is free of run.bpviz, run-2.bpviz, run-3.bpviz and so on."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
    return next(name for name in itertools.chain([path], numbered) if not os.path.lexists(name))
