"""The stop rules, applied at the end of each epoch."""

import math

from bpviz.kernels import plan
from bpviz.kernels.jit import Record, inlined


@inlined
def has_diverged(position: Record, error: float) -> bool:
    return not error <= plan.BLOW_UP * (1 + position.first_error)  # also true of NaN


@inlined
def judge(recipe: Record, position: Record, train_error: float, validation_error: float) -> int:
    """Note a new best, and say why training should stop, if it should."""
    error = validation_error if recipe.validation_rows else train_error
    position.waited += 1
    position.stalled += 1
    if error < position.best_error:
        position.best_error, position.best_epoch = error, position.epoch
        position.waited = position.stalled = 0
    if recipe.schedule == plan.PLATEAU and position.stalled >= recipe.schedule_every:
        position.plateau_factor *= recipe.schedule_factor
        position.stalled = 0
    if recipe.stop == plan.PATIENCE and position.waited >= recipe.patience:
        return plan.PATIENCE
    if recipe.stop == plan.GOAL and train_error <= recipe.goal:
        return plan.GOAL
    if recipe.stop == plan.RISE and position.epoch % recipe.check_every == 0:
        # Only checks are compared, so a dip or an overshoot between two of them ends nothing.
        reference = position.checked_error
        position.checked_error = min(error, reference) if recipe.rise_over_best else error
        if math.isfinite(reference) and error > reference * (1 + recipe.rise):
            return plan.RISE
    return plan.EPOCHS if position.epoch >= recipe.epochs else plan.RUNNING
