"""The one rule on which files an output may replace. Every interface asks before it works."""

import codecs
import hashlib
import os
import stat
import sys
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from bpviz.errors import InputError, KeptFileError, WriteError
from bpviz.files import windows
from bpviz.files.names import StrPath, real_path, same_file
from bpviz.files.sealing import is_edited
from bpviz.files.writing import as_write_error, open_draft

_SOURCE_CODE = {
    *(".c", ".h", ".cc", ".cpp", ".hpp", ".ino", ".cs", ".java", ".go", ".rs"),
    *(".py", ".ipynb", ".m", ".r", ".jl", ".js", ".ts", ".sh", ".bat", ".ps1"),
}
# How the text exports of every release begin.
_OWN_BEGINNINGS = (
    b"/* A neural network exported by bpviz.",
    b"/* Exported by bpviz.",
    b'"""A neural network exported by bpviz.',
    b"% A neural network exported by bpviz.",
    b"layer,from,to,value",
    b"part,name,column,function,argument,fill,offset,scale",
)
_BEGINNING_BYTES = 65536


@dataclass(frozen=True)
class DataFile:
    """A file that was read, with a digest of its first `size` bytes to know it by once moved.
    If it was longer, a colon and the digest of all of it follow, to notice a change by."""

    path: str
    size: int = 0
    digest: str = ""

    @classmethod
    def at(cls, path: StrPath) -> "DataFile":
        file = real_path(path)
        beginning = beginning_of(file)
        digest = hashlib.sha256(beginning).hexdigest()
        if len(beginning) == _BEGINNING_BYTES:
            with suppress(OSError), file.open("rb") as stream:
                digest += ":" + hashlib.file_digest(stream, "sha256").hexdigest()
        return cls(str(file), len(beginning), digest)

    @property
    def name(self) -> str:
        return PureWindowsPath(self.path).name  # which knows the separators of every system

    def resembles(self, file: Path) -> bool:
        """It begins as the data did, or has the name of data whose place is no longer known."""
        begins = hashlib.sha256(beginning_of(file)[: self.size]).hexdigest()
        if self.size and self.digest.startswith(begins):
            return True
        in_place = Path(self.path).is_absolute() and os.path.lexists(self.path)
        return not in_place and file.name.casefold() == self.name.casefold()


def check_output(
    path: StrPath, data: Iterable[DataFile] = (), *, force: bool = False, named: bool = True
) -> None:
    """Refuse a path that cannot be written, or where a file lies that must be kept.

    An output that the user has not `named` replaces only an earlier export. `force` replaces
    anything but the data itself.
    """
    file, data = real_path(path), list(data)
    with as_write_error(path):
        if file.is_file():
            if read := next((each for each in data if same_file(file, each.path)), None):
                raise InputError(
                    f"Writing {path} would replace the input {read.name}. Choose another name."
                )
            if not force and (reason := _reason_to_keep(file, data, named)):
                raise KeptFileError(f"{path} is kept, because {reason}. Choose another name.")
        elif file.exists():
            raise WriteError(f"Could not write {path}: it is a folder or a device. Name a file.")
        if sys.platform == "win32":
            windows.check(file)
        open_draft(file.parent).close()


def _reason_to_keep(file: Path, data: list[DataFile], named: bool) -> str | None:
    status = file.stat()
    if not status.st_mode & stat.S_IWUSR or not os.access(file, os.W_OK):
        return "it is read-only"
    beginning = beginning_of(file).removeprefix(codecs.BOM_UTF8)
    if not status.st_size or beginning.startswith(_OWN_BEGINNINGS):
        edited = file.suffix.lower() in _SOURCE_CODE and is_edited(file.read_bytes())
        return "it was edited after bpviz wrote it" if edited else None
    if read := next((each for each in data if each.resembles(file)), None):
        return f"it seems to be the input {read.name}"
    if file.suffix.lower() in _SOURCE_CODE:
        return "it is source code that bpviz did not write"
    if not named:
        return "bpviz did not write it, and it may be your own work"
    return None


def beginning_of(file: Path) -> bytes:
    try:
        if not file.is_file():  # reading a pipe would use it up
            return b""
        with file.open("rb") as stream:
            return stream.read(_BEGINNING_BYTES)
    except OSError:
        return b""
