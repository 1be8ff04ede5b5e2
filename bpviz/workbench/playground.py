"""Changing the data by hand: a pattern's sliders, and points painted, moved and erased."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any, Literal

from bpviz.data.painting import MOST_POINTS, Points, why_unpaintable
from bpviz.data.wording import counted
from bpviz.errors import InputError
from bpviz.jobs.changing import coded_ahead
from bpviz.jobs.painting import generated_from, painted, redrawn
from bpviz.project import Source
from bpviz.training.run import Run
from bpviz.workbench.background import Task
from bpviz.workbench.editor import Editor

Tool = Literal["Paint", "Move", "Erase"]

# What trains within this time is shown only once trained, so that the map seems to follow the hand.
_UNSEEN_SECONDS = 0.4
_PAINT = "change the points"


class Playground:
    """Each change starts from the first weights, and trains again if the run before it had."""

    def __init__(self, editor: Editor, is_ready: Callable[[], bool]) -> None:
        self.editor, self.state, self._is_ready = editor, editor.state, is_ready
        self.is_open = False
        self.tool: Tool = "Paint"
        self.answer = 0.0  # what is painted: a class's number, or a quantity
        self.sharp = False  # the map shows only the class answered
        self._points: Points | None = None
        self._points_of: object = None
        self._made: tuple[Run, int] | None = None  # by the last change, with its changes since
        self._gesture: object = None
        self._untrainable: Points | None = None

    @property
    def applies(self) -> bool:
        return bool(self.points or generated_from(self.state.run, self.state.project.source))

    @property
    def why_unpaintable(self) -> str:
        source = self.state.project.source
        if source.validation or source.test:
            return "Points cannot be painted while held-out rows come from a file of their own."
        if self.state.run.dataset.past:
            return "Points cannot be painted under an imported network."
        return why_unpaintable(self.state.run.dataset)

    @property
    def points(self) -> Points | None:
        """As the hand has left them, which may be ahead of the current run's."""
        if self._points_of is not (dataset := self.state.run.dataset):
            self._points_of = dataset
            self._points = None if self.why_unpaintable else Points.of(dataset)
        return self._points

    def sketch(self, points: Points) -> None:
        """In mid-stroke. `commit` makes a run of them."""
        if len(points.table) > MOST_POINTS:
            raise InputError(f"There is room for {MOST_POINTS:,} points. Erase some first.")
        self.editor.tasks.cancel("data")  # its result would undo this stroke
        self._points = points

    @property
    def _is_stuck(self) -> bool:
        """Points that nothing can be learnt from have made no run, so the editor lacks them."""
        return self._untrainable is not None and self._untrainable is self.points

    @property
    def undo_text(self) -> str:
        return _PAINT if self._is_stuck else self.editor.history.undo_text

    def undo(self) -> None:
        if self._is_stuck:
            self.discard_sketch()
            self.state.say(f"Undid: {_PAINT}.")
        else:
            self.editor.undo()

    def discard_sketch(self) -> None:
        self._points_of = None

    def commit(self) -> None:
        if points := self.points:
            self._change(_PAINT, partial(painted, points=points), object())

    def redraw(self, gesture: object, **given: Any) -> None:
        """Changes with one `gesture`, such as a drag, are undone together."""
        self._change(f"change {' and '.join(given)}", partial(redrawn, **given), gesture)

    def _change(
        self, text: str, make: Callable[[Run, Source], tuple[Run, Source]], gesture: object
    ) -> None:
        run, source = self.state.run, self.state.project.source
        was_training = self.editor.playback.training
        retrains = run.latest.seen > 0 and not was_training and self._is_ready()

        def work(_: object) -> tuple[Run, Source]:
            new, data = make(run, source)
            deadline = time.perf_counter() + _UNSEEN_SECONDS
            coded_ahead(new).train(lambda: not retrains or time.perf_counter() > deadline)
            return new, data

        def done(made: tuple[Run, Source]) -> None:
            self._adopt(*made, text, gesture)
            if (was_training or retrains) and not made[0].latest.stopped:
                self.editor.playback.train()

        def failed(error: Exception) -> None:
            if not isinstance(error, InputError):
                raise error
            self.editor.playback.pause()
            self._untrainable = self._points
            self.state.say(str(error), "warning", ("Undo", self.undo))

        self.editor.tasks.submit("data", Task(work, done, failed))

    def _adopt(self, run: Run, source: Source, text: str, gesture: object) -> None:
        """It takes the place of the last change's run, which Undo still holds. Painted points
        stay under Runs when a pattern is drawn over them."""
        old, painted_over = self.state.run, not self.state.project.source.location
        ours = self._made == (old, len(old.history.changes))
        keeps = None if not ours else painted_over and bool(source.location)
        self.editor.adopt(run, text, source, keeps=keeps, going_on=gesture is self._gesture)
        self._made, self._gesture = (run, 0), gesture
        if run.latest.stopped:
            self.state.say(f"{counted(len(source.table), 'point')}. {run.outcome()}")
