"""Checks on an output path, made before any work is done."""

from collections.abc import Iterable
from pathlib import Path

from bpviz.errors import InputError
from bpviz.files import DataFile, check_output, real_path


def check_path(
    path: str,
    inputs: Iterable[str | None],
    force: bool,
    data: Iterable[DataFile] = (),
    suffixes: tuple[str, ...] = (),
    named: bool = True,
) -> None:
    """`inputs` are the files that the command names, and `data` those that its project read."""
    read = [DataFile(str(real_path(name))) for name in inputs if name]
    check_output(path, [*read, *data], force=force, named=named)
    if suffixes and Path(path).suffix.lower() not in suffixes:
        raise InputError(f"The name {path} should end in {suffixes[0]}.")
