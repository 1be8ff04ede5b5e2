"""The workbench: the parts that make up the application, and the tick that drives them."""

import time
from collections.abc import Callable

from bpviz.analysis.diagnosis import Finding, diagnose
from bpviz.analysis.naming import exists
from bpviz.errors import BpvizError
from bpviz.project import Project
from bpviz.project.saving import Saved
from bpviz.training.run import Run
from bpviz.workbench.authoring import Author
from bpviz.workbench.background import Background, Task
from bpviz.workbench.editor import Editor
from bpviz.workbench.fitting import Fitter
from bpviz.workbench.lessons import LessonPlayer
from bpviz.workbench.playback import TRAINING, Playback
from bpviz.workbench.playground import Playground
from bpviz.workbench.state import Selection, State, View
from bpviz.workbench.storage import Storage
from bpviz.workbench.updating import Updater
from bpviz.workbench.warmup import Warmup

_DIAGNOSIS_SECONDS = 1.0


class Workbench:
    def __init__(self, project: Project) -> None:
        self.state = State(project, row=int(project.current.dataset.rows["train"][0]))
        self.tasks = Background()
        self.warmup = Warmup()
        self.playback = Playback(self.state, self.is_ready)
        self.editor = Editor(self.state, self.playback, self.tasks)
        self.storage = Storage(self.editor)
        self.fitter = Fitter(self.editor, self.warmup)
        self.updater = Updater(self.editor, self.warmup)
        self.playground = Playground(self.editor, self.is_ready)
        self.lessons = LessonPlayer(self.storage, self.warmup)
        self.author = Author(self.lessons)
        self.playback.open_member = self.fitter.open_member
        self._diagnosed: object = None
        self._diagnosed_at = 0.0
        self.closed = False
        self.rescued: list[Saved] = []  # where closing put work that it could not autosave
        self.storage.introduce()

    def is_ready(self) -> bool:
        return self.warmup.is_ready(self.state.run.problem.dtype)

    def tick(self) -> View:
        """Take in what other threads have finished, and say what to show."""
        if not self.closed:
            self.warmup.start(self.state.run.problem.dtype)
            self.attempt(self._collect)
        return self.view()

    def attempt(self, action: Callable[..., object], *args: object, **named: object) -> bool:
        """Do what the user asked, or say in the status line why not."""
        try:
            action(*args, **named)
        except BpvizError as error:
            self.state.say(str(error), "error")
            self.state.revision += 1
            return False
        return True

    def select(self, selection: Selection) -> None:
        """A click on a picture of the previous network may name something that is gone."""
        architecture = self.state.run.problem.architecture
        self.state.selection = selection if selection and exists(selection, architecture) else None

    def point_at(self, row: int | None) -> None:
        """A plot of the previous data may name a row that is gone."""
        known = row is not None and row < len(self.state.run.dataset.table)
        self.state.pointed = row if known else None

    def choose_row(self, row: int) -> None:
        dataset = self.state.run.dataset
        if row < len(dataset.table):
            self.state.row = row
            self.state.say(dataset.row_words(row))

    def open_row(self, row: int, panel: str) -> None:
        self.choose_row(row)
        self.state.pointed, self.state.wanted_panel = None, panel

    def view(self) -> View:
        state, run = self.state, self.state.run
        latest, cursor, _ = run.standing
        return View(
            run, cursor, latest, state.selection, state.row, self.playback.training,
            self.is_ready(), state.revision,
        )  # fmt: skip

    def close(self) -> None:
        """Stop and join every thread. Safe to call twice."""
        if not self.closed:
            self.closed = True
            self.playback.pause()
            self.warmup.close()
            try:
                self.tasks.close()
            finally:  # a last save that fails must still leave the work to be recovered
                self.rescued = self.storage.close()

    def _collect(self) -> None:
        if error := self.warmup.error:
            self.warmup.error = None
            raise error
        self.playback.tick()
        self.lessons.tick()
        self.tasks.sparing = self.playback.training
        self.tasks.deliver()
        self.storage.tick()
        self.fitter.tick()
        self.updater.tick()
        if self.is_ready():
            self._measure_start(self.state.run)
            self._diagnose(self.state.run)

    def _measure_start(self, run: Run) -> None:
        """Give an untrained run the first point of its curve."""
        if (
            len(run.history.curve)
            or run.latest.seen
            or self.playback.training
            or self.tasks.has("start")
        ):
            return
        first, copy = run.latest, run.branch(run.latest, run.name)

        def done(_: None) -> None:
            if run.latest is first and not self.playback.training:
                run.take_start_from(copy)

        self.tasks.submit("start", Task(lambda _: copy.measure_start(), done))

    def _diagnose(self, run: Run) -> None:
        latest, now = run.latest, time.perf_counter()
        too_soon = self.playback.training and now < self._diagnosed_at + _DIAGNOSIS_SECONDS
        if not latest.seen or too_soon or self._diagnosed == (run, latest):
            return
        self._diagnosed, self._diagnosed_at = (run, latest), now

        def done(findings: list[Finding]) -> None:
            if run is self.state.run:
                self._report(run, findings)

        self.tasks.submit("diagnosis", Task(lambda _: diagnose(run), done))

    def _report(self, run: Run, findings: list[Finding]) -> None:
        state, had = self.state, self.state.findings
        state.findings = tuple(findings)
        state.revision += bool(had or findings)
        if self.updater.is_offering:  # the findings are also under Summary
            return
        if findings and not state.run.rewound:
            first, diverged = findings[0], run.latest.stopped == "diverged"
            words = f"{run.outcome()} {first.sentence}" if run.latest.stopped else first.sentence
            action = (first.action, lambda: self.editor.remedy(first))
            state.say(words + self.updater.aside, "error" if diverged else "warning", action)
        elif had and state.status.tone == "warning":
            state.say(TRAINING if self.playback.training else run.outcome())
