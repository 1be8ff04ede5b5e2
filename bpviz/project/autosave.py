"""A window's autosave: the project's members in one SQLite file.

Members that are already there are not written again, so the data goes in once. Each save is one
transaction, and the file stays locked while its window lives, which tells others to leave it.
"""

import json
import sqlite3
import uuid
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from bpviz.errors import InputError, WriteError
from bpviz.project.contents import Project
from bpviz.project.members import MANIFEST, MAX_MANIFEST_BYTES, Members, require
from bpviz.project.source import EXAMPLE
from bpviz.project.unpacking import unpack

_SUFFIX, _TITLE = ".autosave", "title"
MOST_EXAMPLES = 10


class Autosave:
    """Use from one thread at a time."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / f"{uuid.uuid4().hex}{_SUFFIX}"
        self._database: sqlite3.Connection | None = None

    def write(self, members: Members, title: str) -> None:
        members = {**members, _TITLE: lambda: title.encode(errors="replace")}
        try:
            if not self.path.exists():  # deleted, so that what is written would go nowhere
                self.close(keep=True)
            with self._opened() as database:
                present = {name for (name,) in database.execute("SELECT name FROM members")}
                outdated = (present - members.keys()) | {MANIFEST, _TITLE}
                database.executemany("DELETE FROM members WHERE name = ?", [(n,) for n in outdated])
                for name in members.keys() - (present - outdated):
                    database.execute("INSERT INTO members VALUES (?, ?)", (name, members[name]()))
        except (OSError, MemoryError, sqlite3.Error) as error:
            cause = getattr(error, "strerror", None) or str(error) or "not enough memory"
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
    size: int
    of_examples: bool  # it holds none of the user's data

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
    """Newest first. Work on examples beyond the last `MOST_EXAMPLES` is deleted, and no other."""
    found = []
    for path in folder.glob(f"*{_SUFFIX}"):
        with suppress(sqlite3.Error, OSError, ValueError):  # locked, or cut short before any save
            with closing(sqlite3.connect(path, timeout=0)) as database:
                title = _read(database, _TITLE, 10_000).decode()
                of_examples = _holds_only_examples(_read(database, MANIFEST, MAX_MANIFEST_BYTES))
            status = path.stat()
            found.append(Leftover(path, title, status.st_mtime, status.st_size, of_examples))
    found.sort(key=lambda leftover: -leftover.saved)
    for old in [leftover for leftover in found if leftover.of_examples][MOST_EXAMPLES:]:
        discard(old.path)
        found.remove(old)
    return found


def _holds_only_examples(manifest: bytes) -> bool:
    try:
        entries = json.loads(manifest)
        return all(
            entry["location"].startswith(EXAMPLE) and len(entry["tables"]) == 1
            for entry in [*entries["runs"], *entries.get("sweeps", ())]
        )
    except (ValueError, LookupError, TypeError, AttributeError):
        return False


def discard(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
