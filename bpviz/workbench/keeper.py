"""Opening, saving and autosaving. A file that fails to open leaves the work in hand untouched."""

import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import platformdirs

from bpviz.data.table import Progress, Table
from bpviz.data.wording import counted
from bpviz.errors import WriteError
from bpviz.export import is_importable
from bpviz.files import refuse_to_replace
from bpviz.project import Project, is_project, load_project
from bpviz.project.archive import write_members
from bpviz.project.autosave import Autosave, Leftover, discard, leftovers
from bpviz.project.packing import pack
from bpviz.settings import Settings
from bpviz.training.presets import PRESETS
from bpviz.training.snapshot import epoch_text
from bpviz.workbench.background import Job
from bpviz.workbench.editor import Editor
from bpviz.workbench.importing import NO_DATA, is_stand_in, network_alone
from bpviz.workbench.opening import new_project
from bpviz.workbench.restarting import coded_ahead

_AUTOSAVE_SECONDS = 5.0


def home() -> Path:
    """Where autosaves and preferences are kept."""
    return Path(os.environ.get("BPVIZ_HOME") or platformdirs.user_state_dir("bpviz"))


class Keeper:
    def __init__(self, editor: Editor) -> None:
        self.editor, self.state, self.jobs = editor, editor.state, editor.jobs
        self._folder = home() / "autosave"
        self._autosave = Autosave(self._folder)
        self._lock = threading.Lock()  # of the autosave
        self._saved = self._autosaved = self._fingerprint()
        self._autosaved_at = time.monotonic()

    @property
    def unsaved(self) -> bool:
        return self._fingerprint() != self._saved

    def open(
        self,
        data: str | Path | Table | None,
        asked: Settings,
        failed: Callable[[Exception], None] | None = None,
        opened: Callable[[], None] = lambda: None,
    ) -> None:
        """A project, an export, a data file, `example:NAME`, typed cells, or only a preset."""
        path = Path(data).absolute() if isinstance(data, str | Path) and is_project(data) else None

        def read(progress: Progress) -> Project:
            if path:
                project = load_project(path)
            elif isinstance(data, str | Path) and is_importable(data):
                project = network_alone(data)
            else:
                project = new_project(data, asked, progress)
            coded_ahead(project.current)
            return project

        def done(project: Project) -> None:
            self.replace(project, path)
            opened()

        name = Path(data).name if isinstance(data, str | Path) else "the data"
        self.jobs.submit("data", Job(read, done, failed, f"Opening {name}"), at_once=True)

    def recoverable(self) -> list[Leftover]:
        return leftovers(self._folder)

    def recover(self, leftover: Leftover) -> None:
        def done(project: Project) -> None:
            self.replace(project, None)
            self._saved = self._autosaved = ()
            self.autosave(then=lambda: discard(leftover.path))

        self.jobs.submit(
            "data", Job(lambda _: leftover.load(), done, title="Restoring"), at_once=True
        )

    def replace(self, project: Project, path: Path | None) -> None:
        state, history = self.state, self.editor.history
        self.editor.transport.pause()
        self._retire_autosave()
        history.push(history.now("open"), new_project=True)
        state.switch(lambda: setattr(state, "project", project))
        state.path = path
        self._saved = self._autosaved = self._fingerprint()
        self.introduce()

    def introduce(self) -> None:
        run, source = self.state.run, self.state.project.source
        preset, targets = PRESETS.get(run.asked.preset or ""), run.dataset.encoder.targets
        if is_stand_in(source):
            self.state.say(NO_DATA)
        elif run.latest.seen:
            self.state.say(f"{run.name}: {run.outcome()}")
        elif preset:
            self.state.say(f"Space trains. {preset.watch}")
        else:
            what = f"{counted(len(source.table), 'row')}, to predict {', '.join(targets)}"
            unusual = run.dataset.division.method != "stratified"
            split = f" {run.dataset.split_words}" if unusual else ""
            self.state.say(f"{source.table.name}: {what}. Space trains.{split}")

    def save(self, path: Path) -> None:
        members, fingerprint, project = (
            pack(self.state.project),
            self._fingerprint(),
            self.state.project,
        )

        def done(_: None) -> None:
            if self.state.project is project:
                self.state.path, self._saved = path, fingerprint
            self.state.say(f"Saved {path.name}.", "good")

        self.write(path, lambda: write_members(members, path), done)

    def write(
        self,
        path: Path,
        work: Callable[[], object],
        done: Callable | None = None,
        also_spare: Path | None = None,
    ) -> None:
        """Write a file, never the data's own, in the background. Closing waits for it."""
        refuse_to_replace(path, (*self.state.project.data_files(), also_spare))
        done = done or (lambda said: self.state.say(said or f"Wrote {path.name}.", "good"))
        self.jobs.submit(
            path, Job(lambda _: work(), done, None, f"Writing {path.name}", vital=True)
        )

    def tick(self) -> None:
        due = time.monotonic() > self._autosaved_at + _AUTOSAVE_SECONDS
        if due and not self.jobs.has("autosave") and self._fingerprint() != self._autosaved:
            self.autosave()

    def close(self) -> None:
        self._retire_autosave()

    def autosave(self, then: Callable[[], None] = lambda: None) -> None:
        write = self._autosave_writer()

        def failed(error: Exception) -> None:
            if not isinstance(error, WriteError):
                raise error
            self.state.say(
                f"{error} Save your work by hand, or set BPVIZ_HOME to another folder.", "warning"
            )

        self.jobs.submit("autosave", Job(lambda _: write(), lambda _: then(), failed))

    def _autosave_writer(self) -> Callable[[], None]:
        run, autosave, members = self.state.run, self._autosave, pack(self.state.project)
        title = f"{self.state.project.source.table.name}, epoch {epoch_text(run.latest.epoch)}"
        self._autosaved, self._autosaved_at = self._fingerprint(), time.monotonic()

        def write() -> None:
            with self._lock:
                if autosave is self._autosave:
                    autosave.write(members, title)

        return write

    def _retire_autosave(self) -> None:
        """Leave unsaved work behind to be recovered, and start a new file."""
        if self.unsaved:
            with suppress(WriteError):
                self._autosave_writer()()
        with self._lock:
            self._autosave.close(keep=self.unsaved)
            self._autosave = Autosave(self._folder)

    def _fingerprint(self) -> tuple:
        """Changes whenever saving would write something else."""
        project = self.state.project
        moments = [
            (run, run.name, run.visible, run.latest.seen, run.cursor.seen, run.asked)
            for run in project.runs
        ]
        return (project.current, *moments)
