"""Noticing that a project's data file has changed, and scoring and training on its new rows."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from bpviz.data.table import Progress
from bpviz.errors import InputError
from bpviz.jobs.changing import is_file
from bpviz.jobs.scoring import Scored
from bpviz.jobs.updating import FileChange, FileNotFound, change_in, next_run
from bpviz.project import Source
from bpviz.training.run import Run
from bpviz.workbench.background import Task
from bpviz.workbench.editor import Editor
from bpviz.workbench.state import Status
from bpviz.workbench.warmup import Warmup

_LOOK, _TRAIN = "look for new rows", "train on new rows"  # the keys of the tasks


class Review(NamedTuple):
    change: FileChange
    scored: Scored | None


class Updater:
    def __init__(self, editor: Editor, warmup: Warmup) -> None:
        self.editor, self.warmup = editor, warmup
        self.state, self.tasks = editor.state, editor.tasks
        self._lineage: object = None
        self._noticed: tuple[Source, FileChange] | None = None
        self._offer: Status | None = None
        self._reviewed: Review | None = None
        self._aside = ""

    @property
    def change(self) -> FileChange | None:
        """In the current run's file, unless another run has taken it in."""
        project = self.state.project
        if not self._noticed or self._noticed[0] is not project.source:
            return None
        change = self._noticed[1]
        known = [source.files for source in project.sources.values()]
        return None if change.source.files in known else change

    @property
    def is_offering(self) -> bool:
        return self.state.status is self._offer

    @property
    def aside(self) -> str:
        """What the status line says of a file that cannot be read, for the next message to keep."""
        return self._aside if self.state.status.text.endswith(self._aside) else ""

    def tick(self) -> None:
        """Each project that enters the window is looked at once, unseen."""
        project = self.state.project
        if project.lineage is self._lineage:
            return
        self._lineage, self._noticed = project.lineage, None
        for key in _LOOK, _TRAIN:
            self.tasks.cancel(key)
        if is_file(project.source):
            copy, said = project.copy(), self.state.status
            task = Task(
                lambda report: change_in(copy, None, report),
                lambda change: self._notice(copy.source, change, said),
                lambda error: self._cannot_look(error, said),
            )
            self.tasks.submit(_LOOK, task)

    def review(self, data: Path | None = None, lost: Callable[[], None] | None = None) -> None:
        """Read the file as it is now, and score its new rows. `lost` hears if there is none."""
        self.editor.playback.pause()
        project = self.state.project.copy()

        def work(report: Progress) -> Review:
            change = change_in(project, data, report)
            self.warmup.wait_for({change.run.problem.dtype}, report)
            return Review(change, change.scored())

        def done(review: Review) -> None:
            if project.lineage is self.state.project.lineage:
                self._noticed = (project.source, review.change) if review.change else None
                self._reviewed = review if review.change else None
                self.state.say(str(review.change))

        def failed(error: Exception) -> None:
            if not (lost and isinstance(error, FileNotFound)):
                raise error
            lost()

        self.tasks.submit(_LOOK, Task(work, done, failed, "Looking for new rows"), at_once=True)

    def take_reviewed(self) -> Review | None:
        """For the window to show, once."""
        review, self._reviewed = self._reviewed, None
        return review

    def train(self, change: FileChange) -> None:
        project = self.state.project.copy()

        def work(report: Progress) -> tuple[Run, Source]:
            if change.run.committee:
                self.warmup.wait_for({"float32", "float64"}, report)
            return next_run(change, project, None, report)

        def done(made: tuple[Run, Source]) -> None:
            run, source = made
            if project.lineage is not self.state.project.lineage:
                return
            self.editor.adopt_trained(run, "train on the new rows", source)
            if not run.committee:
                self.editor.playback.train()
            kept = f" {change.run.name} is kept under Runs." * (
                change.run in self.state.project.runs
            )
            self.state.say(f"{run.name} has the new rows.{kept} {run.dataset.split_words}")

        title = "Finding the best fit" if change.run.committee else "Preparing the data"
        self.tasks.submit(_TRAIN, Task(work, done, title=title), at_once=True)

    def _notice(self, source: Source, change: FileChange, said: Status) -> None:
        self._noticed = (source, change) if change else None
        if self.change and not self._is_news(said):
            offer = "Score the new rows" if len(change.scorable) else "See what to do"
            self.state.say(str(change), "warning", (offer, self.review))
            self._offer = self.state.status

    def _cannot_look(self, error: Exception, said: Status) -> None:
        if not isinstance(error, InputError):
            raise error
        if not self._is_news(said):
            status, gone = self.state.status, isinstance(error, FileNotFound)
            words = (
                str(error) if gone else f"The data file has changed, and cannot be used. {error}"
            )
            self._aside = f" {words} The project has its own copy of the rows."
            tone = status.tone if gone else "warning"
            self.state.say(status.text + self._aside, tone, status.action)

    def _is_news(self, said: Status) -> bool:
        """Whether the line is taken by something that the user has done since."""
        return self.state.status is not said and not self.state.findings
