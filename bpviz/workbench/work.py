"""One opened project, through all its changes, and how much of it is safe on disk."""

import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from bpviz.errors import WriteError
from bpviz.project import Project
from bpviz.project.autosave import Autosave
from bpviz.project.packing import pack
from bpviz.training.snapshot import epoch_text


class Work:
    def __init__(self, project: Project, folder: Path) -> None:
        self.project = project
        self.path: Path | None = None
        self.saved = self.fingerprint()  # of what needs no saving
        self.autosaved: tuple = ()
        self.failure = ""  # why the last autosave failed
        self._autosave = Autosave(folder)
        self._lock = threading.Lock()  # of the autosave
        self._newest_write: object = None

    @property
    def title(self) -> str:
        epoch = epoch_text(self.project.current.latest.epoch)
        return f"{self.project.source.table.name}, epoch {epoch}"

    @property
    def unsaved(self) -> bool:
        return self.fingerprint() != self.saved

    @property
    def at_risk(self) -> bool:
        """Whether some of it is in memory alone."""
        return self.fingerprint() not in (self.saved, self.autosaved)

    def fingerprint(self) -> tuple:
        """Changes whenever saving would write something else."""
        project = self.project
        moments = [
            (run, run.name, run.visible, run.latest.seen, run.cursor.seen, run.asked, run.crossed)
            for run in project.runs
        ]
        return (project.current, *moments, sum(len(sweep.outcomes) for sweep in project.sweeps))

    def autosaver(self) -> Callable[[], bool]:
        """Any thread may call the result, which says whether it wrote the project as it is now."""
        fingerprint, title, members = self.fingerprint(), self.title, pack(self.project)

        def write() -> bool:
            with self._lock:
                if write is not self._newest_write:
                    return False
                try:
                    self._autosave.write(members, title)
                except WriteError as error:
                    self.autosaved, self.failure = (), str(error)
                    raise
                self.autosaved, self.failure = fingerprint, ""
                return True

        self._newest_write = write
        return write

    def secure(self) -> None:
        """Autosave now. If that fails, the work is still `at_risk`."""
        if self.unsaved:
            with suppress(WriteError):
                self.autosaver()()

    def set_aside(self) -> None:
        """Leave what is unsaved to be recovered, by any window."""
        self.secure()
        with self._lock:
            self._newest_write = None
            self._autosave.close(keep=self.unsaved)

    def give_up(self) -> None:
        self.saved = self.fingerprint()
