"""The `.bpviz` file: a zip archive of the members."""

import hashlib
import zipfile
import zlib
from pathlib import Path
from typing import BinaryIO

from bpviz.errors import InputError
from bpviz.files import StrPath, real_path
from bpviz.project.contents import Project
from bpviz.project.members import Members, Reader, require
from bpviz.project.unpacking import unpack

SUFFIX = ".bpviz"
MAX_UNPACKED_BYTES = 3_000_000_000
# Pixels and sparse tables shrink up to a hundredfold. A large member that shrank more is padding.
_MOST_SHRINKAGE, _ALWAYS_ALLOWED_BYTES = 300, 100_000_000
_REREAD_BYTES = 10_000_000


def is_project(path: object) -> bool:
    return isinstance(path, str | Path) and Path(path).suffix.lower() == SUFFIX


def write_members(members: Members, file: BinaryIO) -> str:
    """Returns the stamp of what was written."""
    with zipfile.ZipFile(file, "w") as archive:
        for name, make in members.items():
            data = make()
            # Weights and measurements hardly shrink, and trying is most of the time of a save.
            sample = data[-16384:]
            shrinks = len(zlib.compress(sample, 1)) < 0.7 * len(sample)
            archive.writestr(name, data, zipfile.ZIP_DEFLATED if shrinks else zipfile.ZIP_STORED, 1)
        return _stamp(archive)


def stamp_at(path: Path) -> str | None:
    """Changes when the file's contents do, and not when it is touched or copied back."""
    try:
        with zipfile.ZipFile(path) as archive:
            return _stamp(archive)
    except FileNotFoundError:
        return None
    except (OSError, zipfile.BadZipFile, RuntimeError, ValueError):
        return "not a project"


def _stamp(archive: zipfile.ZipFile) -> str:
    members = [(member.filename, member.file_size, member.CRC) for member in archive.infolist()]
    return hashlib.sha256(ascii(members).encode()).hexdigest()


def load_project(path: StrPath) -> Project:
    file = Path(path).expanduser()
    try:
        with zipfile.ZipFile(file) as archive:
            project = unpack(_reader(archive, file), file.name)
            project.stamps[real_path(file)] = _stamp(archive)
            return project
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError):
        raise InputError(
            f"{file.name} is damaged or incomplete, or is not a bpviz project."
        ) from None
    except OSError as error:
        raise InputError(f"Could not open {path}: {error.strerror or error}.") from None


def _reader(archive: zipfile.ZipFile, file: Path) -> Reader:
    unpacked = sum(member.file_size for member in archive.infolist())
    plausible = max(_MOST_SHRINKAGE * file.stat().st_size, _ALWAYS_ALLOWED_BYTES)
    if unpacked > min(plausible, MAX_UNPACKED_BYTES):
        raise InputError(
            f"{file.name} would unpack to {unpacked / 1e6:,.0f} MB, which is too large "
            "for a project of its size. It is damaged, or was not saved by bpviz."
        )
    # A manifest that names one member over and over must not multiply it in memory.
    left = 2 * unpacked + _REREAD_BYTES

    def read(name: str, limit: int) -> bytes:
        nonlocal left
        require(name in archive.NameToInfo, f"{name} is missing")
        member = archive.getinfo(name)
        plain = member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
        require(plain and member.file_size <= min(limit, left), f"{name} is too large")
        left -= member.file_size
        with archive.open(member) as stream:
            return stream.read(member.file_size)

    return read
