"""Who uses each folder of compiled code, and removing those that nobody does.

A folder is named SOFTWARE-TARGET. Each installation notes which software it is, and so keeps that
software's folders for every processor that shares the home folder. A running process holds its
folder's `in-use` file open.
"""

import hashlib
import json
import os
import re
import shutil
import sys
import time
from contextlib import suppress
from pathlib import Path

from bpviz.files.writing import open_draft
from bpviz.kernels.machine import store

DIGITS = 12
_IN_USE, _NOTE = "in-use", ".installed"
_SUFFIXES = (".nbc", ".nbi", ".ready", ".part")
_DAY = 24 * 3600
# How long a folder that nobody claims is kept. Version 0.1.0, with the second name, claims none.
_GRACE = {f"[0-9a-f]{{{DIGITS}}}-[0-9a-f]{{{DIGITS}}}": _DAY, "[0-9a-f]{16}": 30 * _DAY}


def move_in(folder: Path, package: Path) -> Path:
    """Raises OSError if the folder cannot be written."""
    folder.mkdir(parents=True, exist_ok=True)
    open_draft(folder).close()
    _hold(folder / _IN_USE)
    _claim(folder, [str(package), sys.prefix])
    with suppress(OSError):
        _remove_unused(folder)
    return folder


def _hold(path: Path) -> None:
    """Until the process ends. Windows itself refuses to delete a file that is open."""
    with suppress(OSError):
        descriptor = os.open(path, os.O_CREAT | os.O_RDWR, 0o666)
        os.utime(path)
        if sys.platform != "win32":
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)


def _release(path: Path) -> None:
    """Raises OSError if a process holds it."""
    if sys.platform != "win32":
        import fcntl

        with path.open("ab") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    path.unlink(missing_ok=True)


def _software(folder: Path) -> str:
    return folder.name.partition("-")[0]


def _claim(folder: Path, homes: list[str]) -> None:
    note = folder.with_name(hashlib.sha256(repr(homes).encode()).hexdigest()[:DIGITS] + _NOTE)
    words = json.dumps([_software(folder), *homes]).encode()
    if store.read(note) != words:
        store.write(note, words)


def _claimed(root: Path) -> set[str]:
    """The notes of installations that are gone are removed."""
    claimed = set()
    for note in root.glob(f"*{_NOTE}"):
        if words := store.read(note):
            software, *homes = json.loads(words)
            if all(map(os.path.exists, homes)):
                claimed.add(software)
            else:
                note.unlink(missing_ok=True)
    return claimed


def _remove_unused(ours: Path) -> None:
    claimed = _claimed(ours.parent) | {_software(ours)}
    for folder in ours.parent.iterdir():
        for name, seconds in _GRACE.items():
            if re.fullmatch(name, folder.name) and _software(folder) not in claimed:
                with suppress(OSError):
                    _remove(folder, time.time() - seconds)


def _remove(folder: Path, unused_since: float) -> None:
    """Only one that holds nothing but a cache's files, since BPVIZ_CACHE may name any folder."""
    files = [path for path in folder.rglob("*") if not path.is_dir()]
    ours = all(path.name == _IN_USE or path.suffix in _SUFFIXES for path in files)
    if files and ours and max(path.stat().st_mtime for path in files) < unused_since:
        _release(folder / _IN_USE)
        shutil.rmtree(folder)
