"""Going through a lesson. Each step makes ordinary runs, with which the student may do anything."""

import math
from pathlib import Path
from weakref import WeakKeyDictionary

from bpviz.data.table import Progress
from bpviz.errors import InputError
from bpviz.jobs.setups.rebuilding import Course, FileWanted, Rebuilder
from bpviz.jobs.setups.setup import Setup
from bpviz.project import Project, Source
from bpviz.teaching.lessons import Lesson, Step
from bpviz.training.run import Run
from bpviz.workbench.background import Task
from bpviz.workbench.storage import Storage
from bpviz.workbench.warmup import Warmup


def _mark(run: Run) -> tuple[int, int]:
    return run.latest.seen, len(run.history.changes)


def _aim(setup: Setup) -> tuple:
    return setup.data, setup.settings, setup.changes, setup.at, setup.name


class LessonPlayer:
    def __init__(self, storage: Storage, warmup: Warmup) -> None:
        self.storage, self.state, self.warmup = storage, storage.state, warmup
        self.playback = storage.editor.playback
        self.playback.next_stop = self._next_stop
        self.lesson: Lesson | None = None
        self.path, self.index = Path(), 0
        self.experimenting = False  # every panel and key is the student's
        self.editing = False  # so they are, and a step is shown as it ends
        self.fault: InputError | None = None  # why this step is not shown
        self._rebuilder = Rebuilder()
        self._course: Course | None = None  # until its run has arrived
        self._stop, self._changes = 0.0, 0  # its next, and how many it has had
        self._lineage: object = None
        # The runs that the steps have made.
        self._as_left: WeakKeyDictionary[Run, tuple[int, int]] = WeakKeyDictionary()
        self._shown: list[Course] = []

    @property
    def step(self) -> Step | None:
        return self.lesson.steps[self.index] if self.lesson and self.lesson.steps else None

    @property
    def leading(self) -> bool:
        """Whether the lesson, and not the student, says what is in sight."""
        return bool(self.step) and not (self.experimenting or self.editing)

    @property
    def playing(self) -> bool:
        return self._is_on_course() and self.playback.training

    def begin(self, lesson: Lesson, path: Path) -> None:
        """It takes over the last lesson's project, so that Undo still leads to the work before
        both, unless the user has since made that project their own."""
        project = self.state.project
        if self.state.path or not (self.lesson or set(project.runs) <= set(self._as_left)):
            self._lineage = None
        self.lesson, self.path, self.index, self.fault = lesson, path, 0, None
        self.editing, self._shown = False, []
        self._leave_course()
        self._rebuilder = Rebuilder([path.parent, *self.storage.folders()])
        if lesson.steps:
            self.go_to(0)

    def close(self) -> None:
        """Its runs stay."""
        self.storage.tasks.cancel("data")
        self._leave_course()
        self.lesson = None
        self._rebuilder, self._shown, self.editing = Rebuilder(), [], False

    def forward(self) -> None:
        """As with slides, a press during the training finishes it."""
        if self.playing:
            self.go_to(self.index, played=True)
        elif self.lesson and self.index + 1 < len(self.lesson.steps):
            self.go_to(self.index + 1, played=self.editing)

    @property
    def step_back(self) -> int:
        """The index that Back leads to, or -1. From an experiment, that is its own step."""
        returns = self.experimenting and not self.editing
        return self.index - (not returns) if self.step else -1

    def back(self) -> None:
        if self.step_back >= 0:
            self.go_to(self.step_back, played=True)

    def use_file(self, path: Path) -> None:
        """For the one that the step wants."""
        if isinstance(self.fault, FileWanted):
            self._rebuilder.chosen[self.fault.name] = path
            self.go_to(self.index)

    def go_to(self, index: int, played: bool = False) -> None:
        """Unless it is `played` already, the step's training is there to be watched."""
        self._leave_course()
        self.index, self.fault = index, None
        step, rebuilder = self.step, self._rebuilder
        assert step
        start = math.inf if played or step.play_from is None else step.play_from
        ready = [self._at_hand(setup) for setup in step.beside]

        def work(report: Progress) -> list[Course]:
            setups = zip([*ready, None], (*step.beside, step), strict=True)
            courses = [found or rebuilder.course(setup, report) for found, setup in setups]
            self.warmup.wait_for({course.run.problem.dtype for course in courses}, report)
            for course in courses:
                if course not in ready:
                    course.hurry(report, start if course is courses[-1] else math.inf)
            return courses

        def failed(error: Exception) -> None:
            if not isinstance(error, InputError):
                raise error
            self.fault = error

        task = Task(work, self._show, failed, f"Preparing step {index + 1}")
        self.storage.tasks.submit("data", task, at_once=True)

    def _leave_course(self) -> None:
        """What the step has trained so far is not the student's work."""
        self.playback.pause()
        if self._is_on_course():
            self._as_left[self.state.run] = _mark(self.state.run)
        self._course = None

    def _at_hand(self, setup: Setup) -> Course | None:
        """A run that the last step drew beside its own need not be trained again."""
        for course in self._shown[:-1]:
            run = course.run
            untouched = self._as_left.get(run) == _mark(run) and run.name == setup.name
            if untouched and run.visible and not run.rewound and _aim(course.setup) == _aim(setup):
                return course
        return None

    def tick(self) -> None:
        if self._lineage and self._lineage is not self.state.project.lineage and self.leading:
            self.experimenting = True  # other work has been opened, or Undo has gone back to it
        if not (course := self._course) or self.playback.training or not self._is_on_course():
            return
        if course.run.latest.stopped or course.run.latest.seen >= self._stop:
            self._go_on(course)
        self._as_left[course.run] = _mark(course.run)

    def _show(self, courses: list[Course]) -> None:
        """The student's own runs stay under Runs, unticked."""
        state, course = self.state, courses[-1]
        project = Project(course.run, {each.run: each.source for each in courses})
        if state.project.lineage is self._lineage:
            theirs = {
                run: source
                for run, source in state.project.sources.items()
                if self._is_theirs(run, source)
            }
            for run in theirs:
                run.visible = False
                run.name += " (yours)" * any(run.name == each.name for each in project.runs)
            self.playback.pause()
            state.switch(lambda: self._take_turns(Project(course.run, theirs | project.sources)))
        else:
            self.storage.replace(project, None)
        self._lineage, self.experimenting = state.project.lineage, False
        self._as_left = WeakKeyDictionary({each.run: _mark(each.run) for each in courses})
        self._shown = courses
        state.look_at(course.setup)
        state.say(course.run.outcome() if course.run.latest.seen else "")
        self._course = course
        self._go_on(course)

    def _is_theirs(self, run: Run, source: Source) -> bool:
        """Trained, or with weights or points that were set by hand."""
        by_hand = run.own_updates or run.history.changes or not source.location
        return bool(by_hand) and self._as_left.get(run) != _mark(run)

    def _take_turns(self, runs: Project) -> None:
        """In the same project, so that a lesson leaves one autosave and not one for each step."""
        project = self.state.project
        project.sources = runs.sources
        project.add(runs.current, runs.source)

    def _go_on(self, course: Course) -> None:
        self.state.switch(course.next_stop)
        if (stop := course.next_stop()) is None:
            self._course = None
        else:
            self._stop, self._changes = stop, len(course.run.history.changes)
            self.playback.train()

    def _is_on_course(self) -> bool:
        run = self.state.run
        is_ours = self._course is not None and self._course.run is run
        return is_ours and not run.rewound and len(run.history.changes) == self._changes

    def _next_stop(self) -> float | None:
        """After a pause, Train goes on with the step, and stops where it does."""
        return self._stop if self._is_on_course() else None
