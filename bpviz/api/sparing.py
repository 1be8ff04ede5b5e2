"""Keeping a file that is written from taking the place of one that was read."""

from collections.abc import Iterable
from pathlib import Path

from bpviz.errors import InputError
from bpviz.files import StrPath


def refuse_to_replace(path: StrPath, inputs: Iterable[object]) -> None:
    for other in inputs:
        if isinstance(other, str) and _same_file(path, other):
            raise InputError(
                f"Writing {path} would replace the input {other}. Choose another name."
            )


def _same_file(one: StrPath, other: str) -> bool:
    try:
        return Path(one).expanduser().samefile(Path(other).expanduser())
    except OSError:
        return False
