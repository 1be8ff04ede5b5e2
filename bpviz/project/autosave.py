"""A window's autosave: the project's members in one SQLite file.

Members that are already there are not written again, so the data goes in once. Each save is one
transaction, and the file stays locked while its window lives, which tells others to leave it.
"""

import sqlite3
import uuid
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from bpviz.errors import InputError, WriteError
from bpviz.project.contents import Project
from bpviz.project.members import MANIFEST, Members, require
from bpviz.project.unpacking import unpack

_SUFFIX, _TITLE = ".autosave", "title"
MOST_KEPT = 10


class Autosave:
    """Use from one thread at a time."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / f"{uuid.uuid4().hex}{_SUFFIX}"
        self._database: sqlite3.Connection | None = None

    def write(self, members: Members, title: str) -> None:
        members = {**members, _TITLE: title.encode}
        try:
            with self._opened() as database:
                present = {name for (name,) in database.execute("SELECT name FROM members")}
                outdated = (present - members.keys()) | {MANIFEST, _TITLE}
                database.executemany("DELETE FROM members WHERE name = ?", [(n,) for n in outdated])
                for name in members.keys() - (present - outdated):
                    database.execute("INSERT INTO members VALUES (?, ?)", (name, members[name]()))
        except (OSError, sqlite3.Error) as error:
            cause = getattr(error, "strerror", None) or error
            raise WriteError(f"Could not autosave in {self.path.parent}: {cause}.") from error

    def close(self, keep: bool) -> None:
        if self._database:
            self._database.close()
            self._database = None
            if not keep:
                discard(self.path)

    def _opened(self) -> sqlite3.Connection:
        if self._database is None:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            database = sqlite3.connect(self.path, check_same_thread=False)
            database.execute("PRAGMA locking_mode = EXCLUSIVE")
            database.execute(
                "CREATE TABLE IF NOT EXISTS members (name TEXT PRIMARY KEY, data BLOB)"
            )
            self._database = database
        return self._database


@dataclass(frozen=True)
class Leftover:
    """The autosave of a window that is gone."""

    path: Path
    title: str
    saved: float

    def load(self) -> Project:
        try:
            with closing(sqlite3.connect(self.path, timeout=0)) as database:
                return unpack(lambda name, limit: _read(database, name, limit), "The autosave")
        except sqlite3.Error as error:
            raise InputError(f"The autosave cannot be opened: {error}.") from None


def _read(database: sqlite3.Connection, name: str, limit: int) -> bytes:
    query = "SELECT data FROM members WHERE name = ? AND length(data) <= ?"
    found = database.execute(query, (name, limit)).fetchone()
    require(found, f"{name} is missing")
    return found[0]


def leftovers(folder: Path) -> list[Leftover]:
    """Newest first. Those beyond `MOST_KEPT` are deleted."""
    found = []
    for path in folder.glob(f"*{_SUFFIX}"):
        with suppress(sqlite3.Error, OSError, ValueError):  # locked, or cut short before any save
            with closing(sqlite3.connect(path, timeout=0)) as database:
                title = _read(database, _TITLE, 10_000).decode()
            found.append(Leftover(path, title, path.stat().st_mtime))
    found.sort(key=lambda leftover: -leftover.saved)
    for old in found[MOST_KEPT:]:
        discard(old.path)
    return found[:MOST_KEPT]


def discard(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
