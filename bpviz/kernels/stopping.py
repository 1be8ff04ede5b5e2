"""The stop rules, applied at the end of each epoch."""

import math

from bpviz.kernels.machine.jit import Record, inlined
from bpviz.kernels.plan import Method, RiseOver, Schedule, Stop, Stopped

# An error this many times the first one counts as divergence even before it overflows.
_BLOW_UP = 1e6


@inlined
def has_diverged(position: Record, error: float) -> bool:
    return not error <= _BLOW_UP * (1 + position.first_error)  # also true of NaN


@inlined
def judge(recipe: Record, position: Record, train_error: float, validation_error: float) -> int:
    """Note a new best, and say why training should stop, if it should."""
    error = validation_error if recipe.validation_rows else train_error
    position.waited += 1
    position.stalled += 1
    if error < position.best_error:
        position.best_error, position.best_epoch = error, position.epoch
        position.waited = position.stalled = 0
    if recipe.schedule == Schedule.plateau and position.stalled >= recipe.schedule_every:
        position.plateau_factor *= recipe.schedule_factor
        position.stalled = 0
    if recipe.optimizer == Method.perceptron and train_error == 0:
        return Stopped.converged
    if recipe.stop == Stop.patience and position.waited >= recipe.patience:
        return Stopped.patience
    if recipe.stop == Stop.goal and train_error <= recipe.goal:
        return Stopped.goal
    if recipe.stop == Stop.rise and position.epoch % recipe.check_every == 0:
        # Only checks are compared, so a dip or an overshoot between two of them ends nothing.
        reference = position.checked_error
        over_best = recipe.rise_over == RiseOver.best
        position.checked_error = min(error, reference) if over_best else error
        if math.isfinite(reference) and error > reference * (1 + recipe.rise):
            return Stopped.rise
    return Stopped.epochs if position.epoch >= recipe.epochs else Stopped.running
