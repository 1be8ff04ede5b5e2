"""Train, pause, step, rewind and replay."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from bpviz.errors import InputError
from bpviz.jobs.importing import NO_DATA, is_stand_in
from bpviz.jobs.resuming import prepare_to_resume
from bpviz.training.run import Standing
from bpviz.training.snapshot import Snapshot, epoch_text
from bpviz.workbench.pace import Speed
from bpviz.workbench.state import State
from bpviz.workbench.worker import Worker

_SEEK_SECONDS = 0.02
_REPLAY_SECONDS = 8.0
TRAINING = "Training. Space pauses."


class Playback:
    def __init__(self, state: State, is_ready: Callable[[], bool]) -> None:
        self.state, self._is_ready = state, is_ready
        self.speed: Speed = None
        self.open_member: Callable[[], None] = lambda: None  # offered in place of training them all
        self.next_stop: Callable[[], float | None] = lambda: None  # of a lesson's step
        self._worker: Worker | None = None
        self._paced = False
        self._until: float | None = None  # how far the user asked to train; None when paused
        self._replay_started: float | None = None

    @property
    def training(self) -> bool:
        return self._until is not None

    @property
    def replaying(self) -> bool:
        return self._replay_started is not None

    def toggle(self) -> None:
        if self.training:
            self.pause()
            self.state.say(self.state.run.outcome())
        else:
            self.train()

    def train(self, rows: float = math.inf) -> None:
        """Go on from the cursor. From an earlier moment, that makes a new run."""
        self.pause()
        state, project = self.state, self.state.project
        if is_stand_in(project.source):
            raise InputError(NO_DATA)
        if state.run.committee and not state.run.rewound:
            words = f"{state.run.name} is a committee, which trains no further. A member can."
            state.say(words, action=("Open the first member", self.open_member))
            return
        # Going on would wipe a distilled run's score, which cannot be had again.
        if state.run.remark or self._start_of_training() is not state.run.latest:
            self.branch()
        if state.run.latest.stopped or state.run.latest.epoch >= (state.run.settings.epochs or 0):
            state.switch(lambda: prepare_to_resume(project))
        state.run.place_cursor(state.run.latest)
        self._until, self._paced = state.run.latest.seen + rows, math.isinf(rows)
        if (stop := self.next_stop()) is not None:
            self._until = min(self._until, stop)
        state.say(TRAINING if math.isinf(rows) else "")
        self._start()

    def step_update(self) -> None:
        self.train(1)

    def step_epoch(self) -> None:
        self.pause()
        moment = self._start_of_training()
        self.train(moment.rows - moment.seen % moment.rows)

    def step_back(self) -> None:
        self.pause()
        cursor = self.state.run.cursor
        self.seek(max(math.ceil(cursor.epoch) - 1, 0) * cursor.rows)

    def branch(self) -> None:
        """Make a new run that ends at the cursor."""
        project, run = self.state.project, self.state.run
        self.state.switch(lambda: project.add(run.branch(run.cursor, project.fresh_name())))

    def pause(self) -> None:
        self._stop_worker()
        self._until = self._replay_started = None
        if self.state.status.text == TRAINING:
            self.state.say(self.state.run.outcome())

    @contextmanager
    def held(self) -> Iterator[None]:
        """Hold training still while something changes, then let it go on."""
        self._stop_worker()
        try:
            yield
        finally:
            self._start()

    def set_speed(self, speed: Speed) -> None:
        with self.held():
            self.speed = speed

    def seek(self, seen: float) -> None:
        self.pause()
        self._move_cursor(seen)
        run = self.state.run
        if run.committee and run.crossed and run.cursor.seen != run.crossed.seen:
            self.state.say(
                f"Showing the first member alone, at epoch {epoch_text(run.cursor.epoch)}. Train "
                "from here, and that becomes a new run.",
                action=("Back to the committee", self.come_to_rest),
            )
            return
        self.state.say(
            f"Showing epoch {epoch_text(run.cursor.epoch)}. Train from here, with any change, "
            "and that becomes a new run."
            if self.state.run.rewound
            else run.outcome()
        )

    def return_to(self, standing: Standing) -> None:
        """Put the cursor back where it was."""
        self.pause()
        self.state.run.place_cursor(standing.cursor, standing.rewound)

    def seek_best(self) -> None:
        self.pause()
        run = self.state.run
        self.come_to_rest() if run.committee else self.seek(run.best_seen)

    def come_to_rest(self) -> None:
        """Put an ended run's cursor where training left it."""
        self.pause()
        run = self.state.run
        self._move_cursor(run.best_seen if run.problem.validation_rows else run.latest.seen)
        run.place_cursor(run.cursor)
        self.state.say(run.outcome())

    def toggle_replay(self) -> None:
        wanted = not self.replaying and self.state.run.latest.seen > 0
        self.pause()
        self._replay_started = time.perf_counter() if wanted else None

    def tick(self) -> None:
        if self._replay_started is not None:
            share = (time.perf_counter() - self._replay_started) / _REPLAY_SECONDS
            self._move_cursor(share**2 * self.state.run.latest.seen, _SEEK_SECONDS / 4)
            self._replay_started = self._replay_started if share < 1 else None
            if share >= 1 and self.state.run.committee:
                self.come_to_rest()
        if self._worker is None:
            self._start()
        elif self._worker.finished:
            worker, run = self._worker, self.state.run
            self.pause()
            if worker.error:
                raise worker.error
            ended = run.latest.stopped
            self.state.say(
                run.outcome(), "error" if ended == "diverged" else "good" if ended else "info"
            )

    def _start_of_training(self) -> Snapshot:
        latest, cursor, rewound = self.state.run.standing
        return cursor if rewound or latest.stopped == "diverged" else latest

    def _move_cursor(self, seen: float, within: float = _SEEK_SECONDS) -> None:
        run = self.state.run
        if self._is_ready():
            moment = run.at(max(seen, 0), within)
        else:
            moment = run.history.before(seen) if seen < run.latest.seen else run.latest
        run.place_cursor(moment, rewound=True)

    def _start(self) -> None:
        if self._until is not None and self._worker is None and self._is_ready():
            speed = self.speed if self._paced else math.inf
            self._worker = Worker(self.state.run, speed, self._until)

    def _stop_worker(self) -> None:
        if self._worker:
            self._worker.stop()
            self._worker = None
