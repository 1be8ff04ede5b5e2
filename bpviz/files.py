"""Writing files so that a failure never damages an earlier one, and no input is replaced."""

import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from bpviz.errors import InputError, WriteError

StrPath = str | os.PathLike[str]


@contextmanager
def atomic_write(path: StrPath) -> Iterator[BinaryIO]:
    """Yield a binary file that takes the place of `path` only once it is complete."""
    destination = Path(os.path.realpath(path))
    partial = destination.parent / f".bpviz-{uuid.uuid4().hex[:12]}.part"
    try:
        with partial.open("xb") as file:
            if destination.is_file():
                partial.chmod(destination.stat().st_mode)  # a private file stays private
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(destination)
    except WriteError:
        raise
    except OSError as error:
        raise WriteError(f"Could not write {path}: {error.strerror or error}.") from error
    finally:
        with suppress(OSError):
            partial.unlink()


def write_bytes(path: StrPath, data: bytes) -> None:
    with atomic_write(path) as file:
        file.write(data)


def refuse_to_replace(path: StrPath, inputs: Iterable[object]) -> None:
    for other in inputs:
        if isinstance(other, str | Path) and same_file(path, other):
            raise InputError(
                f"Writing {path} would replace the input {other}. Choose another name."
            )


def same_file(one: StrPath, other: StrPath) -> bool:
    try:
        return Path(one).expanduser().samefile(Path(other).expanduser())
    except OSError:
        return False
