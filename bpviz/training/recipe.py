"""Settings in the form that the training kernel reads."""

import math

import numpy as np

from bpviz.kernels import plan
from bpviz.network.engine import Engine
from bpviz.settings import Settings
from bpviz.training.optimizers import optimizer_of

# Below this many products in a thread's share of a batch, meeting costs more than sharing saves.
_PRODUCTS_WORTH_A_THREAD = 500_000
_ROWS_WORTH_A_THREAD = 8
_WEIGHTS_WORTH_SLICING, _INPUTS_WORTH_SLICING = 30_000, 128
# With so few rows a running mean lags a whole step behind what a student works out by hand.
_ROWS_WORTH_REMEASURING = 30
_LARGEST = 2**62  # fits the kernel's integers, and no run gets that far


def batch_rows(settings: Settings, rows: int) -> int:
    whole = optimizer_of(settings).step or not settings.batch_size
    return rows if whole else min(settings.batch_size or rows, rows)


def recipe_for(
    engine: Engine, settings: Settings, rows: int, validation_rows: int = 0, points: int = 1
) -> np.ndarray:
    recipes = engine.recipes.copy()
    recipe, code = recipes[0], optimizer_of(settings).code
    recipe.optimizer, recipe.batch = code, batch_rows(settings, rows)
    recipe.rows, recipe.validation_rows, recipe.points = rows, validation_rows, points
    for name in (
        "shuffle", "seed", "epochs", "learning_rate", "momentum", "momentum_start",
        "momentum_switch", "weight_decay", "schedule_factor", "schedule_every", "patience", "rise",
        "check_every", "goal",
    ):  # fmt: skip
        recipe[name] = min(getattr(settings, name) or 0, _LARGEST)
    recipe.schedule = plan.SCHEDULES.index(settings.schedule or "constant")
    recipe.stop = plan.STOPS.index(settings.stop or "never")
    recipe.rise_over_best = settings.rise_over == "best"
    if code != plan.FULL_BATCH:
        recipe.remeasure = not validation_rows and rows <= _ROWS_WORTH_REMEASURING
        worth = recipe.batch * engine.architecture.products // _PRODUCTS_WORTH_A_THREAD
        recipe.parts = max(min(settings.threads, worth, recipe.batch // _ROWS_WORTH_A_THREAD), 1)
    one_pass = recipe.parts == 1 and recipe.batch <= recipe.block
    plain = code == plan.SGD and not recipe.weight_decay
    recipe.direct = plain and one_pass and not engine.architecture.convolutional
    recipe.sliced = (
        code != plan.FULL_BATCH and not recipe.direct and _suits_slices(engine, recipe.batch)
    )
    return recipes


def _suits_slices(engine: Engine, batch: int) -> bool:
    """Whether a large, dense first layer is nearly all the work."""
    first, architecture = engine.layers[1], engine.architecture
    large = first.inputs * first.units >= max(0.8 * architecture.products, _WEIGHTS_WORTH_SLICING)
    fits = 1 < batch <= engine.layout.block and first.inputs >= _INPUTS_WORTH_SLICING
    return bool(first.kind == plan.DENSE and first.train_weights and large and fits)


def first_position(settings: Settings) -> np.ndarray:
    positions = np.zeros(1, plan.POSITION)
    position = positions[0]
    position.best_error = position.checked_error = math.inf
    position.plateau_factor = position.beta1_power = position.beta2_power = 1
    position.rate = settings.learning_rate or math.nan
    return positions
