"""The folder of a report or a worksheet. A list of digests tells its own files from the user's."""

import hashlib
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from bpviz.errors import KeptFileError, WriteError
from bpviz.files import DataFile, StrPath, check_output, same_file, write_bytes
from bpviz.files.writing import as_write_error

_RECORD = ".bpviz-{}.json"  # with the name of its maker

Record = dict[str, list[str]]  # by name; while a folder is being written, old and new digests


def folder_of(page: StrPath) -> Path:
    path = Path(page).expanduser()
    return path.with_name(f"{path.stem}-files")


def check_folder(
    folder: Path,
    data: Sequence[DataFile],
    force: bool,
    names: Iterable[str] | None = None,
    maker: str = "report",
) -> None:
    """Refuse if a file that must be kept has one of the `names`, which are by default those of
    the last report, or other `maker`."""
    if os.path.lexists(folder) and not folder.is_dir():
        raise WriteError(f"The {maker} needs {folder} as a folder, but it is a file. Rename it.")
    record = _read(folder, maker)
    for file in (folder / name for name in (record if names is None else names)):
        if not os.path.lexists(file):
            continue
        check_output(file, data, force=force)
        if not (force or _is_own(file, record)):
            why = "it was edited" if file.name in record else f"no {maker} wrote it"
            raise KeptFileError(f"{file} is kept, because {why}. Move it, or choose another name.")


def write_folder(
    folder: Path,
    files: Mapping[str, bytes],
    data: Sequence[DataFile],
    force: bool,
    maker: str = "report",
) -> None:
    """Also removes what an earlier report wrote and this one does not."""
    check_folder(folder, data, force, files, maker)
    earlier, digests = _read(folder, maker), {name: [_digest(file)] for name, file in files.items()}
    with as_write_error(folder):
        folder.mkdir(parents=True, exist_ok=True)
        both = {name: earlier.get(name, []) + digests.get(name, []) for name in earlier | digests}
        _record(folder, both, maker)  # so that what a failure leaves is still known as its own
        for name, content in files.items():
            write_bytes(folder / name, content)
        for file in (folder / name for name in earlier.keys() - files.keys()):
            if _is_own(file, earlier) and not any(same_file(file, each.path) for each in data):
                file.unlink()
        _record(folder, digests, maker)


def _read(folder: Path, maker: str) -> Record:
    """A damaged record claims nothing, and none claims a file outside its folder."""
    with suppress(OSError, ValueError, AttributeError, TypeError):
        entries = json.loads((folder / _RECORD.format(maker)).read_bytes())
        present = os.listdir(folder)  # noqa: PTH208
        return {name: list(digests) for name, digests in entries.items() if name in present}
    return {}


def _record(folder: Path, record: Record, maker: str) -> None:
    write_bytes(folder / _RECORD.format(maker), json.dumps(record, indent=1).encode())


def _is_own(file: Path, record: Record) -> bool:
    with suppress(OSError):
        return not file.is_symlink() and _digest(file.read_bytes()) in record.get(file.name, [])
    return False


def _digest(content: bytes) -> str:
    """Line endings, which Git may change, do not count."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:32]
