"""Writing a file so that a failure, or a kill, neither damages an earlier one nor leaves litter.

The draft has no name, so it vanishes with its process. It is a `.part` file only just before it
takes its place, while its folder is locked. Any other `.part` found then was left by a kill.
"""

import os
import shutil
import stat
import sys
import tempfile
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from bpviz.errors import WriteError
from bpviz.files import windows
from bpviz.files.locking import locked
from bpviz.files.names import StrPath, real_path

_PART = ".bpviz-{}.part"
_NAME_DIGITS = 12


@contextmanager
def atomic_write(path: StrPath, place: Callable[[], Path] | None = None) -> Iterator[BinaryIO]:
    """Yield a binary file that takes the place of `path` only once it is complete.

    `place` may choose another name in that folder. No other save there can come between its
    choice and the replacement.
    """
    destination = real_path(path)
    folder = destination.parent
    part = folder / _PART.format(uuid.uuid4().hex[:_NAME_DIGITS])
    with as_write_error(path), open_draft(folder) as draft:
        yield draft
        draft.flush()
        os.fsync(draft.fileno())
        with locked(folder) as alone:
            if alone:
                _remove_parts(folder)
            try:
                _name(draft, part)
                _replace(place() if place else destination, part)
            finally:
                with suppress(OSError):
                    part.unlink()


def write_bytes(path: StrPath, data: bytes) -> None:
    with atomic_write(path) as file:
        file.write(data)


@contextmanager
def as_write_error(path: StrPath) -> Iterator[None]:
    try:
        yield
    except WriteError:
        raise
    except OSError as error:
        raise WriteError(f"Could not write {path}: {error.strerror or error}.") from error


def open_draft(folder: Path) -> BinaryIO:
    """A file that vanishes when it is closed, or its process dies."""
    if sys.platform == "win32":  # where `tempfile` keeps trying in a folder that is forbidden
        flags = os.O_CREAT | os.O_EXCL | os.O_RDWR | os.O_BINARY | os.O_TEMPORARY
        return os.fdopen(os.open(folder / f".bpviz-{uuid.uuid4().hex}", flags), "w+b")
    if hasattr(os, "O_TMPFILE"):
        with suppress(OSError):  # not every file system has it
            return os.fdopen(os.open(folder, os.O_TMPFILE | os.O_RDWR, 0o666), "w+b")
    return tempfile.TemporaryFile(dir=folder)


def _name(draft: BinaryIO, part: Path) -> None:
    """Linux can link to a file that has no name. Other systems need a copy."""
    if sys.platform == "linux":
        with suppress(OSError):
            # The descriptor is ignored, but makes Python use the call that follows the link.
            os.link(f"/proc/self/fd/{draft.fileno()}", part, src_dir_fd=draft.fileno())
            return
    draft.seek(0)
    with part.open("xb") as copy:
        shutil.copyfileobj(draft, copy)
        copy.flush()
        os.fsync(copy.fileno())


def _replace(destination: Path, part: Path) -> None:
    if destination.is_file():
        mode = destination.stat().st_mode
        with suppress(OSError):  # some drives have no modes
            part.chmod(mode)  # a private file stays private
        if sys.platform == "win32":  # which refuses to replace a read-only file
            destination.chmod(mode | stat.S_IWRITE)
            windows.replace(part, destination)
            return
    part.replace(destination)


def _remove_parts(folder: Path) -> None:
    for part in folder.glob(_PART.format("?" * _NAME_DIGITS)):
        with suppress(OSError):
            part.unlink()
