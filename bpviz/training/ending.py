"""Which weights a stopped run rests on, and how to say so."""

from bpviz.data.wording import counted
from bpviz.training.history import History
from bpviz.training.problem import Problem
from bpviz.training.replaying import moment_at
from bpviz.training.snapshot import Snapshot, epoch_text

FIRST_POINT_ROWS = 2000  # on which the untrained network's error is measured


def goes_back_to_best(problem: Problem, latest: Snapshot) -> bool:
    """A perceptron that has found no line may end anywhere, so it keeps its best in any case."""
    if latest.settings.is_perceptron:
        return latest.stopped != "converged"
    return problem.validation_rows > 0


def resting_place(problem: Problem, history: History, latest: Snapshot) -> Snapshot:
    if latest.stopped == "diverged":
        # After an edit any epoch counts as the best so far, even one on the way to diverging.
        if not latest.position["best_error"] <= history.curve["validation_error"][0]:
            return _last_good(problem, history, latest)
    elif not goes_back_to_best(problem, latest):
        return latest
    return moment_at(problem, history, latest, latest.best_seen)


def _last_good(problem: Problem, history: History, latest: Snapshot) -> Snapshot:
    """The last moment that was better than the start."""
    engine, data = problem.engine(), problem.coded("train")
    picks = problem.sample("train", FIRST_POINT_ROWS)
    curve, first = history.curve, latest.position["first_error"]
    # The curve lags behind the weights, so each likely moment is measured afresh.
    for seen in curve["seen"][curve["train_error"] < first][::-1]:
        snapshot = moment_at(problem, history, latest, seen)
        if engine.measure(snapshot.weights, *data, picks).loss < first * len(picks):
            return snapshot
    return history.snapshots[0]


def outcome(latest: Snapshot, cursor: Snapshot, validated: bool) -> str:
    settings, epoch = latest.settings, epoch_text(latest.epoch)
    watched = "validation" if validated else "training"
    reason = {
        None: f"Paused at epoch {epoch}.",
        "epochs": "Finished 1 epoch." if epoch == "1" else f"Finished all {epoch} epochs.",
        "patience": f"Stopped at epoch {epoch}: no better {watched} error for "
        f"{counted(settings.patience or 0, 'epoch')}.",
        "rise": f"Stopped at epoch {epoch}: the {watched} error rose over {settings.rise:.0%}.",
        "goal": f"Reached the goal of {settings.goal} at epoch {epoch}.",
        "converged": f"Converged at epoch {epoch}: no step lowers the error.",
        "diverged": f"Training diverged at epoch {epoch}.",
    }[latest.stopped]
    if settings.is_perceptron and latest.stopped == "converged":
        reason = f"Stopped at epoch {epoch}: no training row is wrong."
    elif settings.is_perceptron and latest.stopped == "epochs":
        reason = f"Found no line that separates the classes by epoch {epoch}."
    if cursor.seen == latest.seen:
        return reason
    if (validated or settings.is_perceptron) and cursor.seen == latest.best_seen:
        kind = "best "
    elif latest.stopped == "diverged":
        kind = "last good "
    else:
        kind = ""
    return f"{reason} Using the {kind}weights, from epoch {epoch_text(cursor.epoch)}."
