"""The stretch of training that a script repeats, and the runs that no script can."""

import math
from dataclasses import dataclass

import numpy as np

from bpviz.data.table import Progress
from bpviz.errors import InputError
from bpviz.settings import NAMES, Settings, as_text, place, title
from bpviz.training.optimizers import optimizer_of
from bpviz.training.problem import Problem
from bpviz.training.run import Run
from bpviz.training.snapshot import Snapshot, epoch_text
from bpviz.training.starting import first_moment
from bpviz.training.trainer import Trainer

METHODS = ("sgd", "momentum", "adam", "adamw")
# Any other training setting is refused while it is in use, so a new one is never dropped unseen.
_WRITTEN = {
    "optimizer", "learning_rate", "momentum", "momentum_start", "momentum_switch", "batch_size",
    "weight_decay", "schedule", "schedule_factor", "schedule_every", "rule", "freeze", "shuffle",
    "dropout", "l1",
}  # fmt: skip
_ONLY_END_A_RUN = {"epochs", "stop", "patience", "rise", "rise_over", "check_every", "goal"}
_CHANGE_NO_WEIGHT = {"threads", "history_mb"}


@dataclass(frozen=True, eq=False)
class Course:
    problem: Problem
    first: np.ndarray  # the weights
    end: Snapshot
    is_best: bool  # training went on, and came back to this moment
    stalls: list[int]  # the epochs from which the plateau schedule lowers the rate

    @property
    def settings(self) -> Settings:
        return self.end.settings


def check(run: Run) -> None:
    """The refusals that take no work."""
    settings = run.cursor.settings
    if run.committee:
        raise InputError("A committee is several networks. Open one of its members as a run.")
    if run.problem.architecture.convolutional:
        raise InputError(
            "The script has dense layers only. Take out the convolution and pooling layers."
        )
    if settings.optimizer not in METHODS:
        raise InputError(
            f"The script cannot repeat the method {optimizer_of(settings).title}. "
            "Choose gradient descent, momentum or Adam."
        )
    for name in NAMES:
        value, known = getattr(settings, name), _WRITTEN | _ONLY_END_A_RUN | _CHANGE_NO_WEIGHT
        in_use = settings.applies(name) and value != Settings.model_fields[name].default
        if place(name).group == "training" and name not in known and in_use:
            raise InputError(
                f"The script cannot repeat the setting {title(name)}, which is {as_text(value)}. "
                "Turn it off."
            )


def held_still(run: Run) -> Run:
    """A copy for another thread, while the user trains on or rewinds."""
    check(run)
    copy = run.branch(run.latest, run.name)
    copy.place_cursor(run.cursor, run.rewound)
    return copy


def course_of(run: Run, progress: Progress) -> Course:
    """Up to the cursor. From the very start, it goes as far as training would."""
    first = run.history.snapshots[0]
    if not run.cursor.seen and (run.rewound or not run.latest.stopped):
        run = run.branch(first, run.name)
        run.train(progress=lambda _: progress(run.latest.epoch / (run.settings.epochs or 1)))
    end = run.cursor
    if not np.isfinite(end.weights).all() or (run.latest.stopped == "diverged" and not end.seen):
        raise InputError("Training diverges with these settings. Lower the learning rate.")
    changes = [change for change in run.history.changes if change.seen <= end.seen]
    if changes and not _repeats(run.problem, first, end, progress):
        last = changes[-1]
        raise InputError(
            f"This run was changed by hand at epoch {epoch_text(last.seen / end.rows)} "
            f"({last.text}), which a script cannot repeat. Reset it, or rewind to before that."
        )
    is_best = end.seen < run.latest.seen and end.seen == run.best_seen
    stalls = _stalls(run, end) if end.settings.schedule == "plateau" else []
    return Course(
        run.problem, first.weights, end, is_best and run.problem.validation_rows > 0, stalls
    )


def _repeats(problem: Problem, first: Snapshot, end: Snapshot, progress: Progress) -> bool:
    """Some changes leave no trace, such as more epochs, or an update applied in its turn."""
    settings = end.settings.changed(stop="never")
    if settings.schedule != "cosine":  # whose rate depends on them
        settings = settings.changed(epochs=math.ceil(end.epoch))
    start = first_moment(problem, settings, first.weights)
    position = first.position
    start = start.repositioned(best_error=position["best_error"], first_error=np.inf)
    trainer = Trainer(problem, start)
    for share in np.linspace(0, 1, 101):
        progress(share)
        trainer.advance(round(share * end.seen))
    return np.array_equal(trainer.weights, end.weights)


def _stalls(run: Run, end: Snapshot) -> list[int]:
    curve = run.history.curve[1:]
    curve = curve[curve["seen"] <= end.seen]
    epochs = (np.append(curve["seen"], end.seen).astype(int) - 1) // end.rows
    rates = np.append(curve["rate"], end.position["rate"])
    drops = np.flatnonzero(rates[1:] < rates[:-1] * (1 - 1e-6))
    if (epochs[drops + 1] - epochs[drops] > 1).any():
        raise InputError(
            "This run is too long to know when each stall lowered its rate. Rewind it, or choose "
            "another way to lower the rate."
        )
    return epochs[drops + 1].tolist()
