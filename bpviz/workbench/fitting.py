"""Best fit, distilling and cross-validation: long work whose result joins the project."""

import threading
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from bpviz.analysis.score_text import interval_text
from bpviz.analysis.scores import CROSSED, scores
from bpviz.data.autoencoding import NO_BEST_FIT, NO_FOLDS, refuse_autoencoder
from bpviz.data.table import Progress
from bpviz.errors import InputError
from bpviz.jobs.crossing import cross_validate
from bpviz.jobs.fitting import Search, data_settings, distil
from bpviz.jobs.fitting.chosen import users_settings
from bpviz.jobs.fitting.seating import member_run
from bpviz.jobs.importing import NO_DATA, is_stand_in
from bpviz.model import Model
from bpviz.project import Project
from bpviz.training.crossed import OutOfFold
from bpviz.training.run import Run
from bpviz.workbench.background import Task
from bpviz.workbench.editor import Editor
from bpviz.workbench.warmup import Warmup

SEARCH, DISTIL, CROSS = "best fit", "distil", "cross-validate"  # the keys of the tasks


def crossed_score(run: Run) -> dict[str, Any]:
    """Wherever its cursor is. It takes time, and needs the kernels."""
    assert run.crossed
    return scores(Model.of(run, run.at(run.crossed.seen)), run.dataset)[CROSSED]


def committee_in(project: Project) -> Run | None:
    """The current run if it is a committee, or else the newest that is."""
    return next((run for run in [project.current, *project.runs[::-1]] if run.committee), None)


class Fitter:
    def __init__(self, editor: Editor, warmup: Warmup) -> None:
        self.editor, self.warmup = editor, warmup
        self.state, self.playback, self.tasks = editor.state, editor.playback, editor.tasks
        self.effort = "normal"
        # How each committee's error fell. A project file does not hold it.
        self._planned: list[Search] = []  # filled by the task, once the rows are dealt
        self._stopping = threading.Event()
        self._started: dict[str, tuple[Task, object]] = {}  # each with its project's lineage
        self._to_cross: Run | None = None  # once it has trained

    @property
    def searching(self) -> bool:
        return self.is_busy(SEARCH)

    @property
    def stopping(self) -> bool:
        return self.searching and self._stopping.is_set()

    @property
    def search(self) -> Search | None:
        """The one under way, to be watched."""
        return self._planned[0] if self._planned and self.searching else None

    def is_busy(self, key: str) -> bool:
        return key in self._started and self.tasks.has(key) and not self._started[key][0].cancelled

    def toggle(self) -> None:
        self.stop() if self.searching else self.start()

    def start(self) -> None:
        """Search on the present data. The best committee becomes the current run."""
        self._require_data()
        refuse_autoencoder(self.state.run.dataset.encoder, NO_BEST_FIT)
        self.playback.pause()
        run, source, effort = self.state.run, self.state.project.source, self.effort
        asked = data_settings(users_settings(run))
        self._planned, self._stopping = planned, stopping = list[Search](), threading.Event()

        def work(report: Progress) -> tuple[Run, str] | None:
            planned.append(search := Search(source, asked, effort))
            self.warmup.wait_for(search.dtypes(), report, stopping.is_set)
            if not search.run(None, report, stopping.is_set).done:
                return None
            found = search.finish(None, report)
            return found, interval_text(crossed_score(found))

        def done(found: tuple[Run, str] | None) -> None:
            if found is None:
                self.state.say("Best fit was stopped before any network had finished.")
                return
            best, score = found
            self.editor.adopt_trained(best, "best fit", source)
            self.state.say(f"{best.name}: cross-validated {score}. {best.outcome()}", "good")

        self._submit(SEARCH, "Finding the best fit", work, done, stopping.set)

    def stop(self) -> None:
        """Keep the best so far."""
        self._stopping.set()

    def open_member(self, place: int = 0) -> None:
        run = self._committee()
        assert run.committee
        seat, source = run.committee.seats[place], self.state.project.sources[run]
        member = member_run(seat)
        member.set_threshold(run.asked.threshold)
        self.editor.adopt(member, "open a member", source, seat.run.name)
        self.state.say(f"{member.name} is open as an ordinary run. {run.name} is kept under Runs.")

    def distil(self) -> None:
        """One small network that imitates the committee becomes the current run."""
        run = self._committee()
        source = self.state.project.sources[run]
        self.playback.pause()

        def work(report: Progress) -> Run:
            self.warmup.wait_for({run.problem.dtype}, report)
            return distil(run, progress=report)

        def done(small: Run) -> None:
            small.set_threshold(run.asked.threshold)  # it may have been moved meanwhile
            self.editor.adopt_trained(small, "distil", source)
            self.state.say(small.outcome(), "good")

        self._submit(DISTIL, f"Distilling {run.name}", work, done)

    def cross_validate(self) -> None:
        """Of the current run, which first trains to its end if it has yet to."""
        self._require_data()
        run, latest = self.state.run, self.state.run.latest
        refuse_autoencoder(run.dataset.encoder, NO_FOLDS)
        if latest.stopped == "diverged":
            raise InputError("This run diverged. Lower the learning rate, and cross-validate that.")
        if latest.stopped:
            self.playback.come_to_rest()
        if run.crossed:
            self.state.say(f"{run.name} is cross-validated already. Results has the scores.")
            return
        if not latest.stopped and run.is_repeatable:
            self.playback.pause()
            run.place_cursor(run.latest)
            self.playback.train()
            self._to_cross = run
            self.state.say("Training to the end first, and then cross-validating. Space pauses.")
            return
        # A copy, since the user is free to rewind or train the run meanwhile.
        copy, cursor = run.branch(latest, run.name), run.cursor
        copy.place_cursor(cursor)

        def work(report: Progress) -> tuple[OutOfFold, str]:
            self.warmup.wait_for({run.problem.dtype}, report)
            copy.crossed = replace(cross_validate(copy, progress=report), seen=cursor.seen)
            return copy.crossed, interval_text(crossed_score(copy))

        def done(found: tuple[OutOfFold, str]) -> None:
            if run.latest is not latest or (self.playback.training and run is self.state.run):
                self.state.say(f"{run.name} has trained on, so cross-validate it again.", "warning")
                return
            run.crossed = found[0]
            self.state.revision += 1
            self.state.say(f"{run.name}: cross-validated {found[1]}.", "good")

        self._submit(CROSS, f"Cross-validating {run.name}", work, done)

    def tick(self) -> None:
        for key, (task, lineage) in list(self._started.items()):
            if not self.is_busy(key):
                del self._started[key]
            elif lineage is not self.state.project.lineage:
                self.tasks.cancel(key)
                self._tell_of_leaving(task.title)
        if not self.searching:
            self._planned = []
        if (run := self._to_cross) and not self.playback.training:
            self._to_cross = None
            if run is self.state.run and run.rests_on(run.cursor):
                self.cross_validate()

    def _submit(
        self,
        key: str,
        title: str,
        work: Callable[[Progress], Any],
        done: Callable[[Any], None],
        stop: Callable[[], None] | None = None,
    ) -> None:
        """The result goes only to the project that it was started in."""
        lineage = self.state.project.lineage

        def deliver(result: Any) -> None:
            if lineage is self.state.project.lineage:
                done(result)
            else:
                self._tell_of_leaving(title)

        task = Task(work, deliver, title=title, stop=stop)
        self._started[key] = task, lineage
        self.tasks.submit(key, task, at_once=True)

    def _tell_of_leaving(self, title: str) -> None:
        status = self.state.status
        words = f"{status.text} {title} was given up, as its data has left the window."
        self.state.say(words, status.tone, status.action)

    def _committee(self) -> Run:
        if not (run := committee_in(self.state.project)):
            raise InputError("There is no committee yet. Best fit makes one.")
        return run

    def _require_data(self) -> None:
        if is_stand_in(self.state.project.source):
            raise InputError(NO_DATA)
