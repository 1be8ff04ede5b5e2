"""One training run: its history, its newest moment, and the moment whose weights are in use."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from bpviz.data.dataset import Dataset
from bpviz.errors import InputError
from bpviz.kernels import plan
from bpviz.settings import Settings
from bpviz.training import changes
from bpviz.training.crossed import Committee, OutOfFold, Sequel
from bpviz.training.defaults import resolve
from bpviz.training.ending import FIRST_POINT_ROWS, goes_back_to_best, outcome, resting_place
from bpviz.training.history import History
from bpviz.training.problem import Problem
from bpviz.training.recipe import batch_rows, remeasures
from bpviz.training.replaying import moment_at
from bpviz.training.revising import revised
from bpviz.training.snapshot import Snapshot
from bpviz.training.starting import first_moment, first_weights
from bpviz.training.timing import Stopwatch, seconds_per_row
from bpviz.training.trainer import Interrupt, Trainer, never

_SNAPSHOT_SECONDS = 0.004  # the least training between snapshots, and so the usual cost of a seek
_SNAPSHOT_BYTES_A_SECOND = 3e7  # keeping more than this of a large network would slow it down
_SLICE_SECONDS = 0.05


class Standing(NamedTuple):
    """Replaced whole, so that another thread never reads half of a change."""

    latest: Snapshot
    cursor: Snapshot  # the moment whose weights scores, predictions and exports use
    rewound: bool = False  # the user, and not the end of training, moved the cursor


class Run:
    """One thread at a time trains or changes a run. Any thread may read it."""

    def __init__(self, problem: Problem, asked: Settings, history: History, name: str) -> None:
        self.problem, self.history, self.name = problem, history, name
        self.asked = asked  # as the user gave them; each snapshot holds them resolved
        self.first = history.snapshots[0]  # before any update, even one made out of turn
        self._standing = Standing(history.snapshots[-1], history.snapshots[-1])
        self.own_updates = 0  # made by this run, and not by one that it branched from
        self.visible = True
        self.stopwatch = Stopwatch()
        self.budget_share = 1.0
        self.crossed: OutOfFold | None = None
        self.remark = ""  # on what `crossed` shows, in place of why training stopped
        # With one, this run is a copy of its first member, and at its end answers for them all.
        self.committee: Committee | None = None
        self.sequel: Sequel | None = None
        self._trainer: Trainer | None = None

    @classmethod
    def start(
        cls, dataset: Dataset, asked: Settings, name: str = "Run 1", weights: Any = None
    ) -> "Run":
        """An untrained run. This compiles nothing, so a window can draw it at once."""
        settings = resolve(asked, dataset)
        problem = Problem(dataset, settings)
        problem.engine(settings.rule, settings.freeze)  # refuses what cannot be trained
        if weights is None:
            weights = first_weights(problem, settings)
        first = first_moment(problem, settings, weights)
        return cls(problem, asked, History(first, problem.rows / problem.points), name)

    @property
    def dataset(self) -> Dataset:
        return self.problem.dataset

    @property
    def settings(self) -> Settings:
        return self.latest.settings

    @property
    def standing(self) -> Standing:
        return self._standing

    @property
    def latest(self) -> Snapshot:
        return self._standing.latest

    @property
    def cursor(self) -> Snapshot:
        return self._standing.cursor

    @property
    def rewound(self) -> bool:
        return self._standing.rewound

    @property
    def best_seen(self) -> int:
        return self.latest.best_seen

    @property
    def is_repeatable(self) -> bool:
        """Whether its settings alone lead to the weights at its end."""
        if self.dataset.past or any(change.seen for change in self.history.changes):
            return False
        drawn = first_weights(self.problem, self.settings)
        return np.array_equal(drawn, self.history.snapshots[0].weights)

    @property
    def has_dropout_on_curve(self) -> bool:
        """Whether the training curve is that of the thinned networks that were trained."""
        settings, problem = self.settings, self.problem
        whole = remeasures(settings, problem.rows, problem.validation_rows)
        return bool(settings.in_effect("dropout")) and not whole

    def rests_on(self, snapshot: Snapshot) -> bool:
        """Whether training has ended well, with these as the weights to use."""
        latest = self.latest
        resting = latest.best_seen if goes_back_to_best(self.problem, latest) else latest.seen
        return latest.stopped not in (None, "diverged") and snapshot.seen == resting

    def rows_in(self, seconds: float) -> int:
        """About how many rows train in that time. An estimate from sizes, not from a clock."""
        return max(int(seconds / seconds_per_row(self.problem, self.settings)), 1)

    def train(
        self, interrupted: Interrupt = never, progress: Callable[["Run"], None] | None = None
    ) -> "Run":
        """Train until a stop rule ends the run, or `interrupted` says so."""
        while not self.latest.stopped and not interrupted():
            self.advance(self.latest.seen + self.rows_in(_SLICE_SECONDS), interrupted)
            if progress:
                progress(self)
        return self

    def advance(self, until: int, interrupted: Interrupt = never) -> None:
        """Train until `until` rows have been seen in all. At the end, rest on the best weights."""
        self.measure_start()
        self.place_cursor(latest := self.latest)
        if latest.position["epoch"] >= (self.settings.epochs or 0) and not latest.stopped:
            latest = latest.repositioned(stopped=plan.Stopped.epochs)
        # Taken away while in use, so that an exception cannot leave it ahead of `latest`.
        trainer, self._trainer = self._trainer or Trainer(self.problem, latest), None
        spacing = self.spacing()
        with self.stopwatch:
            while not latest.stopped and latest.seen < until and not interrupted():
                due = self.history.next_due(latest.seen, spacing)
                points = trainer.advance(min(until, due), interrupted)
                latest = trainer.snapshot()
                self.history.add_points(points, latest.best_seen)
                if not latest.stopped:
                    self._publish(latest)
                    if latest.seen >= due:
                        self.history.keep(latest)
                        self.fit_budget()
            if latest.stopped:
                self._come_to_rest(latest)
        self._trainer = None if latest.stopped else trainer

    def record(self, points: np.ndarray, latest: Snapshot, change: str) -> None:
        """Go on to a moment that was reached by hand."""
        self.history.add_points(points, latest.best_seen)
        self.history.keep(latest, change)
        self._publish(latest)
        self._trainer = None
        self.fit_budget()

    def place_cursor(self, moment: Snapshot, rewound: bool = False) -> None:
        """`rewound` says that the user put it there, and so means to go on from there."""
        latest = self.latest
        if moment.seen >= latest.seen:
            moment, rewound = latest, False
        self._standing = Standing(latest, moment, rewound)

    def _publish(self, latest: Snapshot, cursor: Snapshot | None = None) -> None:
        self.crossed, self.remark, self.sequel = None, "", None
        self.own_updates += latest.updates - self.latest.updates
        self._standing = Standing(latest, cursor or latest)

    def _come_to_rest(self, latest: Snapshot) -> None:
        """Nobody may see that it has stopped before the cursor is on the weights to use."""
        self.history.keep(latest)
        resting = resting_place(self.problem, self.history, latest)
        self.history.keep(resting)
        self._publish(latest, resting)
        self.fit_budget()

    def measure_start(self) -> None:
        """Give the curve its point for the untrained network."""
        if len(self.history.curve) or self.latest.seen:
            return
        point, engine = np.zeros(1, plan.POINT), self.problem.engine()
        for split, most in ("train", FIRST_POINT_ROWS), ("validation", 2**62):
            picks = self.problem.sample(split, most)
            loss, hits, _ = engine.measure(self.latest.weights, *self.problem.coded(split), picks)
            count = len(picks) or math.nan
            point[f"{split}_error"], point[f"{split}_accuracy"] = loss / count, hits / count
        point["rate"] = self.latest.position["rate"]
        error = point["validation_error" if self.problem.validation_rows else "train_error"][0]
        first_error = point["train_error"][0]
        self._publish(self.latest.repositioned(first_error=first_error, best_error=error))
        self.history.keep(self.latest)
        self.history.add_points(point)

    def take_start_from(self, copy: "Run") -> None:
        """What `measure_start` found on a branch, which another thread was free to change."""
        self.history = copy.history
        self._publish(copy.latest)

    def at(self, seen: float, within: float = math.inf) -> Snapshot:
        """The moment when `seen` rows had been trained on, or the end of the update in progress
        then. If repeating that would take over `within` seconds, the nearest kept moment."""
        return moment_at(self.problem, self.history, self.latest, seen, within)

    def timeline(self, count: int, within: float = 0.02) -> Iterator[Snapshot]:
        """About `count` moments from first to latest, closer together at the start."""
        latest, batch = self.latest, batch_rows(self.settings, self.problem.rows)
        step = self.problem.rows if latest.epoch > count / 4 else batch
        last = -1
        for seen in np.unique(np.ceil(np.linspace(0, 1, count) ** 2 * latest.seen / step) * step):
            snapshot = self.at(min(seen, latest.seen), within)
            if snapshot.seen > last:
                last = snapshot.seen
                yield snapshot

    def branch(self, start: Snapshot, name: str) -> "Run":
        """A new run that shares this one's past up to `start`."""
        asked = changes.asked_at(self.asked, self.settings, start.settings)
        branch = Run(self.problem, asked, self.history.until(start), name)
        branch.first = self.first
        return branch

    def take_over_from(self, earlier: "Run") -> None:
        """For a branch that is to replace the run that it came from."""
        self.own_updates += earlier.own_updates
        self.stopwatch.seconds += earlier.stopwatch.seconds

    def change(self, **given: Any) -> None:
        """Go on from the latest moment with other training settings."""
        if self.committee:
            raise InputError("A committee trains no further. Open one of its members as a run.")
        asked = revised(self.asked, **given)
        settings = changes.continued(asked, given, self.latest, self.dataset)
        self.problem.engine(settings.rule, settings.freeze)
        text = changes.describe(self.settings, settings)
        self.asked = asked
        if text or self.latest.stopped:
            latest = changes.carried_over(self.latest, settings)
            self.record(np.empty(0, plan.POINT), latest, text or "went on")

    def set_threshold(self, threshold: float | None) -> None:
        """It needs no training, and holds at every moment."""
        asked = self.asked.changed(threshold=threshold)
        resolve(self.settings.changed(threshold=threshold), self.dataset)
        self.asked = asked

    def edit(self, weights: np.ndarray) -> None:
        """Put other weights at the latest moment."""
        edited = replace(self.latest, weights=plan.aligned_copy(weights, self.problem.dtype))
        self.amend(edited, changes.EDITED)
        if not edited.updates:
            self.first = self.latest

    def amend(self, amended: Snapshot, change: str) -> None:
        """Replace the latest moment, with no time passing. The earlier best no longer counts."""
        epoch = math.ceil(amended.epoch)
        amended = amended.repositioned(best_error=math.inf, best_epoch=epoch, waited=0)
        if not amended.seen:
            self.history = History(amended, self.history.point_rows)
        self.record(np.empty(0, plan.POINT), amended, change)

    def fit_budget(self) -> None:
        budget = self.settings.history_mb * 1e6 * self.budget_share
        self.history.thin(budget, self.spacing(), self.best_seen)

    def release(self) -> None:
        """Free the trainer's buffers until this run trains again."""
        self._trainer = None

    def curves(self) -> dict[str, np.ndarray]:
        """The error curves by name, against `epoch`. Those that do not apply are left out."""
        curve = self.history.curve
        splits = ["train", "validation"] if self.problem.validation_rows else ["train"]
        kinds = ["error", "accuracy"] if self.problem.classify else ["error"]
        named = {f"{split}_{kind}": curve[f"{split}_{kind}"] for kind in kinds for split in splits}
        rate = {"learning_rate": curve["rate"]} if self.settings.applies("learning_rate") else {}
        return {"epoch": curve["seen"] / self.problem.rows, **named, **rate}

    def outcome(self) -> str:
        """Why training stopped and which weights are in use, in a sentence or two."""
        latest, cursor, _ = self.standing
        if self.remark and self.crossed and cursor.seen == self.crossed.seen:
            return self.remark
        words = outcome(latest, cursor, validated=self.problem.validation_rows > 0)
        framing = self.dataset.encoder.framing
        idle = framing and framing.is_smoothed and not cursor.seen and self.rests_on(cursor)
        return f"{words} The network found nothing to add to the smoothing." if idle else words

    def spacing(self) -> float:
        """The least rows between snapshots: a power of two times the rows of a curve point."""
        seconds = max(_SNAPSHOT_SECONDS, self.latest.nbytes / _SNAPSHOT_BYTES_A_SECOND)
        points = self.rows_in(seconds) / self.history.point_rows
        return self.history.point_rows * 2 ** max(math.ceil(math.log2(points)), 0)

    def __repr__(self) -> str:
        return f"Run({self.name!r}, {self.problem.architecture}, epoch {self.latest.epoch:g})"
