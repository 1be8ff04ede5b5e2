"""Which of `kernels/shortcuts/` suits a run, if any. It follows from the problem's shape alone."""

from typing import NamedTuple

import numpy as np

from bpviz.engine.engine import Engine, kernels
from bpviz.kernels import plan
from bpviz.settings import Settings

# Below this many products in a thread's share of a batch, meeting costs more than sharing saves.
_PRODUCTS_WORTH_A_THREAD = 400_000
_ROWS_IN_AN_UPDATE = 5  # changing a weight costs about as much as this many rows do
_FEWEST_ROWS, _FEWEST_ROWS_WITH_A_GRADIENT = 4, 32  # of one thread
_WEIGHTS_WORTH_CUTTING, _INPUTS_WORTH_CUTTING, _PRODUCTS_WORTH_A_PART = 30_000, 128, 1_500_000
_MOST_SHARED_VALUES = 2**23
# A listed cell costs about five times what one in a tile does. A single row has no tiles.
_FILLED_IN_A_BATCH, _FILLED_IN_A_ROW, _WEIGHTS_WORTH_LISTING = 0.1, 0.6, 8000
HOLLOW = 0.6  # with fewer cells filled, tiles look for zeros to pass over
_LEAVE_THE_STEP_PLAIN = {
    "optimizer", "learning_rate", "batch_size", "epochs", "stop", "patience", "rise", "rise_over",
    "check_every", "goal", "schedule", "schedule_factor", "schedule_every", "rule", "shuffle",
    "threads", "history_mb", "seed",
}  # fmt: skip


class Way(NamedTuple):
    shortcut: str = "none"
    parts: int = 1  # whose sums are added up
    threads: int = 1  # the most that it can keep busy


def way_for(engine: Engine, settings: Settings, batch: int, sparse: bool = False) -> Way:
    architecture, layout = engine.architecture, engine.layout
    if settings.is_perceptron:
        return Way()
    products = batch * architecture.products + _ROWS_IN_AN_UPDATE * architecture.weight_count
    worth = min(products // _PRODUCTS_WORTH_A_THREAD, plan.MOST_THREADS)
    fits = batch <= plan.MOST_CASES and batch * layout.row_values <= _MOST_SHARED_VALUES
    if worth > 1 and fits and not architecture.convolutional:
        if _has_a_wide_base(engine):
            parts = _power_of_two(np.clip(products // _PRODUCTS_WORTH_A_PART, 2, worth))
            return Way("shared_layers", parts, parts)
        if batch >= 2 * _FEWEST_ROWS:
            return Way("shared_layers", 1, min(worth, batch // _FEWEST_ROWS))
    # A picture's row is much work, and a dense one little beside a gradient of its own.
    reuse = architecture.products // architecture.weight_count
    fewest = max(_FEWEST_ROWS_WITH_A_GRADIENT // max(reuse, 1), 1)
    if (parts := _power_of_two(min(worth, batch // fewest))) > 1:
        return Way("shared_rows", parts, parts)
    # This needs the whole batch in the work buffer at once.
    if batch <= layout.block and not architecture.convolutional and is_plain_sgd(settings):
        textbook = batch == 1 and settings.rule == "exact" and not sparse
        return Way("fused" if textbook and _is_narrow(engine) else "direct")
    return Way()


def is_worth_listing(engine: Engine, batch: int, filled: float) -> bool:
    """Whether rows of which that share is `filled` train faster as lists of their cells."""
    first = engine.layers[1]
    large = first.kind == plan.Kind.dense and first.inputs * first.width >= _WEIGHTS_WORTH_LISTING
    return bool(large and filled < (_FILLED_IN_A_ROW if batch == 1 else _FILLED_IN_A_BATCH))


def crew_records(layers: np.ndarray, way: Way, batch: int, threads: int, size: int) -> np.ndarray:
    """Each thread's layer records for `shared_layers.deltas`. `size` is a work buffer's."""
    busy = max(min(threads, batch // _FEWEST_ROWS), 1)
    crew, numbers = np.tile(layers, (threads, 1)), np.arange(threads)[:, None]
    crew["first_case"] = np.minimum(batch * numbers // busy, batch)
    for name in "z", "a", "error", "delta":
        crew[name] += crew["first_case"] * crew["stride"]
    crew["room"] += numbers * size
    crew["train_weights"] = crew["train_biases"] = False
    if way.parts > 1:
        crew["inputs"][:, 0], crew["kind"][:, 1] = 0, plan.Kind.inputs
    return crew


def is_plain_sgd(settings: Settings) -> bool:
    """Whether the step is rate · gradient. A setting that is not known to leave it so may not."""
    others = [name for name in plan.RECIPE_SETTINGS if name not in _LEAVE_THE_STEP_PLAIN]
    return settings.optimizer == "sgd" and not any(
        settings.applies(name) and getattr(settings, name) for name in others
    )


def _power_of_two(most: int) -> int:
    """So that the usual numbers of cores share the parts evenly."""
    return 2 ** (max(int(most), 1).bit_length() - 1)


def _is_narrow(engine: Engine) -> bool:
    layers = engine.layers[1:]
    all_train = layers["train_weights"].all() and layers["train_biases"].all()
    fits = layers["units"].max() <= kernels().lanes_of(engine.dtype)
    return bool(all_train and fits and not engine.architecture.layers[-1].function.joint)


def _has_a_wide_base(engine: Engine) -> bool:
    """Whether a large first layer is nearly all the work."""
    first = engine.layers[1]
    least = max(0.8 * engine.architecture.products, _WEIGHTS_WORTH_CUTTING)
    return bool(first.inputs * first.units >= least and first.inputs >= _INPUTS_WORTH_CUTTING)
