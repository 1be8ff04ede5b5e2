"""Opening, saving and autosaving. A file that fails to open leaves the work in hand untouched."""

import os
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import platformdirs

from bpviz.data.series.describing import framing_words
from bpviz.data.table import Progress, Table
from bpviz.data.wording import counted
from bpviz.errors import InputError, WriteError
from bpviz.export import is_importable
from bpviz.files import DataFile, check_output, real_path
from bpviz.jobs.changing import coded_ahead, is_file
from bpviz.jobs.importing import NO_DATA, is_stand_in, network_alone
from bpviz.jobs.locating import places_of_data
from bpviz.jobs.opening import read_source
from bpviz.project import Project, is_project, load_project
from bpviz.project.autosave import Leftover, discard, leftovers
from bpviz.project.packing import pack
from bpviz.project.saving import Saved, save_anywhere, save_project
from bpviz.settings import Settings
from bpviz.training.presets import PRESETS
from bpviz.training.run import Run
from bpviz.workbench.background import Task
from bpviz.workbench.editor import Editor
from bpviz.workbench.work import Work

_AUTOSAVE_SECONDS = 5.0
SWEEP = "sweep"  # the key of the task that adds to the project's newest sweep


def home() -> Path:
    """Where autosaves and preferences are kept."""
    return Path(os.environ.get("BPVIZ_HOME") or platformdirs.user_state_dir("bpviz"))


class NetworkRefused(InputError):
    """The data was read, and the fault is in the settings of the network or its training."""


def _new_project(data: str | Path | Table | None, asked: Settings, progress: Progress) -> Project:
    source, asked = read_source(data, asked, progress)
    dataset = source.dataset(asked)
    try:
        return Project.of(Run.start(dataset, asked), source)
    except InputError as error:
        raise NetworkRefused(str(error)) from error


class Storage:
    def __init__(self, editor: Editor) -> None:
        self.editor, self.state, self.tasks = editor, editor.state, editor.tasks
        self._folder = home() / "autosave"
        self._work = Work(self.state.project, self._folder)
        # The project that Undo can return to, and any that could not be autosaved.
        self._aside: list[Work] = []
        self._autosaved_at = time.perf_counter()
        self._failed_on: tuple = ()
        self._warned: set[Work] = set()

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
                project = _new_project(data, asked, progress)
            coded_ahead(project.current)
            return project

        def done(project: Project) -> None:
            # Typed or pasted cells exist nowhere else.
            self.replace(project, path, unsaved=isinstance(data, Table))
            opened()

        name = Path(data).name if isinstance(data, str | Path) else "the data"
        self.tasks.submit("data", Task(read, done, failed, f"Opening {name}"), at_once=True)

    def folders(self) -> list[Path]:
        """Where a file that a set-up names may be: by the data in hand, or in the current one."""
        project = self.state.project
        places = places_of_data(project) if is_file(project.source) else []
        return [*(place.parent for place in places), Path().absolute()]

    def recoverable(self) -> list[Leftover]:
        """Work on the user's own data, then on examples, each newest first."""
        return sorted(leftovers(self._folder), key=lambda leftover: leftover.of_examples)

    def recover(self, leftover: Leftover) -> None:
        def done(project: Project) -> None:
            self.replace(project, None, unsaved=True)
            self.autosave(then=lambda: discard(leftover.path))

        self.tasks.submit(
            "data", Task(lambda _: leftover.load(), done, title="Restoring"), at_once=True
        )

    def stranded(self) -> list[Work]:
        """Work that left the window but could not be autosaved, and so is held in memory."""
        self._follow()
        return [work for work in self._aside if work.at_risk]

    def return_to(self, work: Work) -> None:
        if work is not self._follow():
            self.replace(work.project, work.path)

    def replace(self, project: Project, path: Path | None, unsaved: bool = False) -> None:
        state, history = self.state, self.editor.history
        self.editor.playback.pause()
        self._follow()
        history.push(history.now("open"), new_project=True)
        state.switch(lambda: setattr(state, "project", project))
        state.path = path
        work = self._follow()
        if unsaved:
            work.saved = ()
        self.introduce()

    def introduce(self) -> None:
        run, source = self.state.run, self.state.project.source
        preset, targets = PRESETS.get(run.asked.preset or ""), run.dataset.encoder.targets
        if is_stand_in(source):
            self.state.say(NO_DATA)
        elif run.latest.seen:
            self.state.say(f"{run.name}: {run.outcome()}")
        elif run.dataset.encoder.autoencodes:
            self.state.say("Space trains. Each row is squeezed into a code, and rebuilt from it.")
        elif preset:
            self.state.say(f"Space trains. {preset.watch}")
        elif series := run.dataset.series:
            self.state.say(f"{source.table.name}: {framing_words(series.framed)} Space trains.")
        else:
            what = f"{counted(len(source.table), 'row')}, to predict {', '.join(targets)}"
            unusual = run.dataset.division.method != "stratified"
            split = f" {run.dataset.split_words}" if unusual else ""
            self.state.say(f"{source.table.name}: {what}. Space trains.{split}")

    def save(self, path: Path, then: Callable[[Saved], object] = lambda _: None) -> None:
        work = self._follow()
        project, fingerprint = work.project.copy(), work.fingerprint()
        members = pack(project)

        def done(saved: Saved) -> None:
            work.saved, work.path = fingerprint, saved.path
            if work.project.lineage is self.state.project.lineage:
                self.state.path = saved.path
            if saved.instead_of:
                words = f"Saved as {saved.path.name}, because {path.name} was changed elsewhere."
                self.state.say(words, "warning")
            else:
                self.state.say(f"Saved {path.name}.", "good")
            then(saved)

        self.write(path, lambda: save_project(project, path, members=members), done)

    def write(
        self,
        path: Path,
        work: Callable[[], object],
        done: Callable | None = None,
        also_spare: Path | None = None,
    ) -> None:
        """Write a file in the background, if it may be written. Closing waits for it."""
        self.check(path, also_spare)
        done = done or (lambda said: self.state.say(said or f"Wrote {path.name}.", "good"))
        self.tasks.submit(
            path, Task(lambda _: work(), done, None, f"Writing {path.name}", vital=True)
        )

    def check(self, path: Path, also_spare: Path | None = None) -> None:
        spared = [DataFile(str(real_path(also_spare)))] if also_spare else []
        check_output(path, [*self.state.project.data_files(), *spared])

    def tick(self) -> None:
        work = self._follow()
        for left in set(self.stranded()) - self._warned:
            if left.failure:
                self._warn_of(left)
            else:  # its sweep finished a run as it left
                left.set_aside()
        due = time.perf_counter() > self._autosaved_at + _AUTOSAVE_SECONDS
        if due and not self.tasks.has("autosave") and work.at_risk:
            self.autosave()

    def autosave(self, then: Callable[[], None] = lambda: None) -> None:
        work, self._autosaved_at = self._follow(), time.perf_counter()
        write, fingerprint = work.autosaver(), work.fingerprint()

        def done(written: bool) -> None:
            if written:
                then()

        def failed(error: Exception) -> None:
            if not isinstance(error, WriteError):
                raise error
            if fingerprint != self._failed_on:  # a mere retry is no news
                self._failed_on = fingerprint
                self.state.say(
                    f"{error} Save your work by hand, or set BPVIZ_HOME to another folder.",
                    "warning",
                )

        self.tasks.submit("autosave", Task(lambda _: write(), done, failed))

    def lost_by_quitting(self) -> list[Work]:
        """Autosave everything now, and return the work for which that fails."""
        everything = [self._follow(), *self.stranded()]
        for work in everything:
            work.secure()
        # What a running sweep has added since then is autosaved on closing.
        return [work for work in everything if work.at_risk and work.failure]

    def close(self) -> list[Saved]:
        """Nobody can be asked now, so work that cannot be autosaved goes to new project files."""
        everything = [self._follow(), *self.stranded()]
        for work in everything:
            work.set_aside()
        return [save_anywhere(work.project) for work in everything if work.at_risk]

    def _warn_of(self, left: Work) -> None:
        self._warned.add(left)
        self.state.say(
            f"Your work on {left.title} is held in memory only. {left.failure}",
            "warning",
            ("Go back to it", partial(self.return_to, left)),
        )

    def _follow(self) -> Work:
        """The project in the window. One that has left it is set aside, however it left."""
        project = self.state.project
        if project.lineage is not self._work.project.lineage:
            self.tasks.cancel(SWEEP)
            self._work.set_aside()
            others = {work.project.lineage: work for work in self._aside}
            entering = others.pop(project.lineage, None) or Work(project, self._folder)
            self._warned.discard(entering)
            entering.autosaved = ()  # another window may have taken or discarded it
            self._aside = [*(work for work in others.values() if work.at_risk), self._work]
            self._work = entering
        self._work.project, self._work.path = project, self.state.path
        return self._work
