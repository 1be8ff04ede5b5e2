"""Settings in the form that the training kernel reads."""

import math

import numpy as np

from bpviz.kernels import plan
from bpviz.settings import Settings, choices
from bpviz.training.optimizers import optimizer_of
from bpviz.training.shortcuts import Way, is_plain_sgd

# With so few rows a running mean lags a whole step behind what a student works out by hand.
_ROWS_WORTH_REMEASURING = 30
_LARGEST = 2**62  # fits the kernel's integers, and no run gets that far


def batch_rows(settings: Settings, rows: int) -> int:
    if settings.is_perceptron:
        return 1
    whole = optimizer_of(settings).step or not settings.batch_size
    return rows if whole else min(settings.batch_size or rows, rows)


def remeasures(settings: Settings, rows: int, validation_rows: int) -> bool:
    """Whether a per-batch method's training curve is measured afresh, and is no running mean.
    A perceptron's best epoch is chosen by it, and its last row can undo all the others."""
    return not validation_rows and (rows <= _ROWS_WORTH_REMEASURING or settings.is_perceptron)


def recipe_for(
    settings: Settings, way: Way, rows: int, validation_rows: int, points: int
) -> np.ndarray:
    recipes = np.zeros(1, plan.RECIPE)
    recipe = recipes[0]
    for name in plan.RECIPE_SETTINGS:
        value = getattr(settings, name) or 0
        value = choices(name).index(value) if isinstance(value, str) else value
        recipe[name] = min(value, _LARGEST) if isinstance(value, int) else value
    recipe.batch_size = batch_rows(settings, rows)
    recipe.rows, recipe.validation_rows, recipe.points = rows, validation_rows, points
    if not optimizer_of(settings).step:
        recipe.per_batch = True
        recipe.remeasure = remeasures(settings, rows, validation_rows)
    recipe.shortcut, recipe.parts = getattr(plan.Shortcut, way.shortcut), way.parts
    recipe.cut, recipe.hollow = way.cut, way.hollow
    recipe.plain = is_plain_sgd(settings)
    return recipes


def first_position(settings: Settings) -> np.ndarray:
    positions = np.zeros(1, plan.POSITION)
    position = positions[0]
    position.best_error = position.checked_error = math.inf
    position.plateau_factor = position.beta1_power = position.beta2_power = 1
    position.rate = settings.learning_rate or math.nan
    return positions
