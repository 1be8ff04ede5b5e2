"""The measurements that the checks share. Each is made once, and only if a check asks for it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bpviz.analysis.diagnosis.trials import Fit, Result, kept_weights
from bpviz.data.matrices import busiest
from bpviz.engine.engine import Signals
from bpviz.network.layers import Layer
from bpviz.settings import Settings
from bpviz.training.optimizers import optimizer_of
from bpviz.training.run import Run
from bpviz.training.snapshot import Snapshot

_SIGNAL_ROWS, _SIGNAL_VALUES = 256, 1_000_000
_TRIAL_SECONDS, _LAST_TRIAL_SECONDS = 0.03, 0.1  # while a run trains, and once it is over
_POOR_FIT, _GOOD_ACCURACY = 0.1, 0.98
# A plateau shorter than this many updates may yet end by itself, as XOR's does.
_PATIENT_UPDATES, _FEWEST_UPDATES = 50_000, 100


@dataclass(frozen=True, eq=False)
class Case:
    run: Run
    now: Snapshot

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
    def kept(self) -> Snapshot:
        """Differs from `now` once a finished run rests on its best weights."""
        return kept_weights(self.run, self.now) if self.now.stopped else self.now

    @cached_property
    def train(self) -> Fit:
        return Fit.of(self.run, self.kept, "train")

    @cached_property
    def result(self) -> Result:
        """The run's own errors, which a trial of a remedy has to beat."""
        return Result.of(self.run, kept_weights(self.run, self.now))

    @property
    def trial_seconds(self) -> float:
        return _LAST_TRIAL_SECONDS if self.now.stopped else _TRIAL_SECONDS

    @property
    def trial_rows(self) -> int:
        """How many rows a trial trains on: never more than the run itself has. While the run goes
        on this is rounded down to a power of two, so that earlier trials can be reused."""
        rows = self.now.seen if self.now.stopped else 2 ** self.since_change.bit_length() // 2
        return min(rows, self.run.rows_in(self.trial_seconds))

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
        rows = problem.coded("train").inputs[problem.sample("train", _SIGNAL_ROWS)]
        return busiest(rows, _SIGNAL_VALUES // _SIGNAL_ROWS)[0]

    @cached_property
    def layers(self) -> list[tuple[Layer, Signals]]:
        """Each layer that has weights, with its numbers on some training rows."""
        problem = self.run.problem
        layers = problem.architecture.layers
        values = sum(layer.units * layer.positions for layer in layers)
        picks = problem.sample("train", int(np.clip(_SIGNAL_VALUES // values, 16, _SIGNAL_ROWS)))
        rows = (part[picks] for part in problem.coded("train"))
        signals = problem.engine(self.settings.rule).signals(self.now.weights, *rows)
        return [pair for pair in zip(layers, signals, strict=True) if pair[0].has_weights]
