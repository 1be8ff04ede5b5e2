"""Saving a project so that neither its work nor anybody else's is lost."""

import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from bpviz.errors import WriteError
from bpviz.files import StrPath, atomic_write, check_output, real_path, unused_name
from bpviz.project.archive import SUFFIX, stamp_at, write_members
from bpviz.project.contents import Project
from bpviz.project.members import Members
from bpviz.project.packing import pack
from bpviz.project.source import EXAMPLE


@dataclass(frozen=True)
class Saved:
    path: Path
    instead_of: Path | None = None  # the file that was meant, if it had changed

    def __str__(self) -> str:
        if self.instead_of is None:
            return f"Saved {self.path}."
        return (
            f"Another window or program has changed {self.instead_of}, so that file keeps its "
            f"work. Yours is saved as {self.path}."
        )


def save_project(
    project: Project, path: StrPath, force: bool = False, members: Members | None = None
) -> Saved:
    """A file that has changed since the project met it stays, and the project goes beside it.
    Give `members` that were packed earlier, to save in the background."""
    check_output(path, project.data_files(), force=force)
    meant = chosen = real_path(path)

    def place() -> Path:
        nonlocal chosen
        if not force and _has_changed(meant, project):
            chosen = unused_name(meant)
        return chosen

    with atomic_write(path, place) as file:
        stamp = write_members(members or pack(project), file)
    project.stamps[chosen] = stamp
    given = Path(path)
    if chosen == meant:
        return Saved(given)
    return Saved(chosen if given.is_symlink() else given.with_name(chosen.name), given)


def stamps_now(path: StrPath | None) -> dict[Path, str | None]:
    """For a project that will be saved at `path`, to keep what others save there until then."""
    return {real_path(path): stamp_at(real_path(path))} if path else {}


def save_anywhere(project: Project) -> Saved:
    """For work that has nowhere else to go: a new file in the first folder that takes it."""
    stem = Path(project.source.location.removeprefix(EXAMPLE)).stem or "network"
    for folder in "", real_path("~"), tempfile.gettempdir():
        with suppress(OSError):
            path = unused_name(Path(folder, stem + SUFFIX))
            project.stamps[real_path(path)] = None
            return save_project(project, path)
    raise WriteError("The work could not be saved in this folder, at home or as a temporary file.")


def _has_changed(path: Path, project: Project) -> bool:
    return path in project.stamps and stamp_at(path) not in (None, project.stamps[path])
