"""Short runs that try a remedy out, and what it takes for one to count as better."""

import functools
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from bpviz.analysis.scores import SCORED, Predictions, predictions
from bpviz.errors import InputError
from bpviz.model import Model
from bpviz.training.ending import goes_back_to_best
from bpviz.training.problem import Problem
from bpviz.training.recipe import batch_rows
from bpviz.training.restarting import retried
from bpviz.training.run import Run
from bpviz.training.snapshot import Snapshot

SAMPLE_ROWS = 1000
_REPLAY_SECONDS = 0.02
_FEWEST_UPDATES = 10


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
            encoder = run.dataset.encoder
            scale = np.array(encoder.target_scale)
            if encoder.log_shift:
                scale = scale * np.exp(encoder.target_offset)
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


class Result(NamedTuple):
    """Each sampled row's error at one moment of a run."""

    train: np.ndarray
    held: np.ndarray  # to choose by: the validation rows, or else the test or training rows
    unseen: np.ndarray  # validation and test rows together, as either may be too few to judge by
    epoch: float
    finished: bool

    @classmethod
    def of(cls, run: Run, snapshot: Snapshot) -> "Result":
        splits = (split for split in SCORED if len(run.dataset.rows[split]))
        train, *others = (Fit.of(run, snapshot, split).errors for split in splits)
        others = others or [train]
        finished = bool(run.latest.stopped)
        return cls(train, others[0], np.concatenate(others), snapshot.epoch, finished)

    def fits_better(self, other: "Result") -> bool:
        """Whether it is clearly ahead on the training rows, and on held-out rows too."""
        return all(
            theirs.mean() - ours.mean() > np.clip(0.4 * theirs.mean(), 0.07, 0.2)
            for ours, theirs in ((self.train, other.train), (self.held, other.held))
        ) and bool(self.held.mean() < 1)  # or else it has only learnt to guess


def kept_weights(run: Run, now: Snapshot) -> Snapshot:
    """The moment that a run would rest on if it ended at `now`."""
    if goes_back_to_best(run.problem, now) and now.best_seen < now.seen:
        return run.at(now.best_seen, within=_REPLAY_SECONDS)
    return now


def trial(run: Run, change: dict[str, Any], rows: int, seconds: float) -> Result | None:
    """The run over again with `change`, for at most so many rows and about so many seconds.
    None if it is refused, diverges, or is too slow to get anywhere in that time."""
    try:
        asked = run.asked.changed(**change)
        results = _results(run.problem, run.history.snapshots[0])
        key = (tuple(asked.given().items()), "initial_weights" in change, rows, seconds)
        if key not in results:
            results[key] = _trained(retried(run, change | {"threads": 1}), rows, seconds)
    except InputError:
        return None
    return results[key]


@functools.lru_cache(maxsize=1)
def _results(problem: Problem, first: Snapshot) -> dict[object, Result | None]:
    """The trials made so far from these first weights, since a run is diagnosed again and again."""
    return {}


def _trained(run: Run, rows: int, seconds: float) -> Result | None:
    if run.rows_in(seconds) < _FEWEST_UPDATES * batch_rows(run.settings, run.problem.rows):
        return None
    run.advance(min(rows, run.rows_in(seconds)))
    if run.latest.stopped == "diverged":
        return None
    return Result.of(run, kept_weights(run, run.latest))
