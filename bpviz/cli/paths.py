"""Checks on an output path, made before any work is done."""

import itertools
import os
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from bpviz.errors import InputError, WriteError
from bpviz.files import refuse_to_replace

if TYPE_CHECKING:
    from bpviz.api.runs import Predictor


def check_output(path: str, inputs: Iterable[object] = (), suffixes: tuple[str, ...] = ()) -> None:
    """Refuse a path that is one of `inputs`, has another suffix, or cannot be written."""
    file = Path(os.path.realpath(path))
    refuse_to_replace(path, inputs)
    if suffixes and Path(path).suffix.lower() not in suffixes:
        raise InputError(f"The name {path} should end in {suffixes[0]}.")
    try:
        if file.exists() and not file.is_file():
            raise WriteError(f"Could not write {path}: it is a folder or a device. Name a file.")
        tempfile.TemporaryFile(dir=file.parent).close()
    except WriteError:
        raise
    except OSError as error:
        raise WriteError(f"Could not write {path}: {error.strerror or error}.") from None


def data_files(loaded: "Predictor", project_path: str, output: str) -> list[str]:
    """Where the files that a project was trained on may lie, as far as `output` could hit them."""
    from bpviz.api.runs import TrainedRun

    if not isinstance(loaded, TrainedRun):
        return []
    # A relative path was given from a folder that the project does not record.
    folder = Path(output).parent
    return [
        str(place)
        for file in map(Path, loaded.project.data_files())
        for place in (file, Path(project_path).parent / file, folder / file.name)
        if not file.is_absolute() or place == file
    ]


def unused_name(stem: str, suffix: str) -> str:
    names = (f"{stem}{f'-{count}' * (count > 1)}{suffix}" for count in itertools.count(1))
    return next(name for name in names if not os.path.lexists(name))
