"""The measurements that the checks share. Each is made once, and only if a check asks for it."""

import functools
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from bpviz.analysis.scores import Predictions, predictions
from bpviz.model import Model
from bpviz.network.architecture import Layer
from bpviz.network.engine import Signals
from bpviz.settings import Settings
from bpviz.training.changes import carried_over
from bpviz.training.optimizers import optimizer_of
from bpviz.training.problem import Problem
from bpviz.training.run import Run
from bpviz.training.snapshot import Snapshot
from bpviz.training.trainer import Trainer

SAMPLE_ROWS = 1000
_SIGNAL_ROWS, _SIGNAL_VALUES = 256, 1_000_000
_TRIAL_SECONDS = 0.05
_POOR_FIT, _GOOD_ACCURACY = 0.1, 0.98
# A plateau shorter than this many updates may yet end by itself, as XOR's does.
_PATIENT_UPDATES, _FEWEST_UPDATES = 50_000, 100


@dataclass(frozen=True, eq=False)
class Fit:
    """Answers on a sample of one split. Errors are shares of the error of guessing, so they mean
    the same under every loss: 1 is a guess, and 0 is perfect."""

    found: Predictions
    residuals: np.ndarray
    errors: np.ndarray  # of each row

    @classmethod
    def of(cls, run: Run, snapshot: Snapshot, split: str) -> "Fit":
        found = predictions(Model.of(run, snapshot), run.dataset, split, SAMPLE_ROWS)
        if found.probabilities is None:
            scale = np.array(run.dataset.encoder.target_scale)
            wanted, answers = found.actual / scale, found.predicted / scale
        else:
            answers = found.probabilities
            wanted = (found.actual[:, None] == np.arange(answers.shape[1])) * 1.0
        guessing = wanted.var(axis=0).sum() if np.ptp(wanted, axis=0).any() else np.inf
        residuals = answers - wanted
        return cls(found, residuals, np.sum(residuals**2, axis=1) / guessing)

    @property
    def error(self) -> float:
        return float(self.errors.mean())


@dataclass(frozen=True, eq=False)
class Case:
    run: Run
    now: Snapshot
    in_use: Snapshot  # differs from `now` once a finished run rests on its best weights

    @property
    def settings(self) -> Settings:
        return self.now.settings

    @property
    def first(self) -> Snapshot:
        return self.run.history.snapshots[0]

    @property
    def usual_rate(self) -> float | None:
        """None for a method that finds its own step size."""
        optimizer = optimizer_of(self.settings)
        return None if optimizer.step else optimizer.learning_rate

    @cached_property
    def curve(self) -> np.ndarray:
        curve = self.run.history.curve
        return curve[: np.searchsorted(curve["seen"], self.now.seen, "right")]

    @cached_property
    def train(self) -> Fit:
        return Fit.of(self.run, self.now, "train")

    @cached_property
    def validation(self) -> Fit | None:
        has_rows = self.run.problem.validation_rows
        return Fit.of(self.run, self.now, "validation") if has_rows else None

    @cached_property
    def since_change(self) -> int:
        """Rows trained on under the present settings."""
        changes = [c.seen for c in self.run.history.changes if c.seen < self.now.seen]
        return self.now.seen - max(changes, default=0)

    @property
    def settled(self) -> bool:
        """Whether the run has had its chance, so that slow progress can be held against it."""
        updates = self.now.updates * self.since_change / max(self.now.seen, 1)
        late = self.now.epoch >= 0.75 * (self.settings.epochs or 0) and updates >= _FEWEST_UPDATES
        return bool(self.now.stopped) or late or updates >= _PATIENT_UPDATES

    @cached_property
    def struggling(self) -> bool:
        """Whether the training rows are still fitted poorly, once the first updates are past."""
        if self.now.updates < _FEWEST_UPDATES and not self.now.stopped:
            return False
        found = self.train.found
        right = self.run.problem.classify and np.mean(found.actual == found.predicted)
        return bool(self.train.error > _POOR_FIT and right < _GOOD_ACCURACY)

    @cached_property
    def inputs(self) -> np.ndarray:
        problem = self.run.problem
        return problem.coded("train").inputs[problem.sample("train", _SIGNAL_ROWS)]

    @cached_property
    def layers(self) -> list[tuple[Layer, Signals]]:
        """Each layer that has weights, with its numbers on some training rows."""
        problem = self.run.problem
        layers = problem.architecture.layers
        values = sum(layer.units * layer.positions for layer in layers)
        picks = problem.sample("train", int(np.clip(_SIGNAL_VALUES // values, 16, _SIGNAL_ROWS)))
        rows = (part[picks] for part in problem.coded("train"))
        signals = problem.engine(self.settings.rule).signals(self.now.weights, *rows)
        return [pair for pair in zip(layers, signals, strict=True) if pair[0].inputs]

    def better_with(self, **change: Any) -> float | None:
        """The training error of a short trial from the first weights, if it is clearly lower than
        this run's on validation rows too. The trial never trains for longer than the run has."""
        # A power of two, so that the trial is seldom repeated while the run goes on.
        rows = min(2 ** self.since_change.bit_length() // 2, self.run.rows_in(_TRIAL_SECONDS))
        settings = self.settings.changed(**change, stop="never")
        tried = _trial(self.run.problem, self.first, settings, rows)
        if tried.stopped == "diverged":
            return None
        errors = []
        for split, own in ("train", self.train), ("validation", self.validation):
            if own:
                errors.append(Fit.of(self.run, tried, split).error)
                if not own.error - errors[-1] > np.clip(0.4 * own.error, 0.07, 0.2):
                    return None
        return errors[0]


@functools.lru_cache(maxsize=4)
def _trial(problem: Problem, first: Snapshot, settings: Settings, rows: int) -> Snapshot:
    trainer = Trainer(problem, carried_over(first, settings))
    trainer.advance(rows)
    return trainer.snapshot()
