"""Which of `kernels/shortcuts/` suits a run, if any. It follows from the problem's shape alone."""

from typing import NamedTuple

import numpy as np

from bpviz.engine.engine import Engine, kernels
from bpviz.engine.inputs import CodedRows, filled_share, is_sparse
from bpviz.kernels import plan
from bpviz.settings import Settings
from bpviz.training.optimizers import optimizer_of

# Below this many products in a thread's share of a batch, meeting costs more than sharing saves.
_PRODUCTS_WORTH_A_THREAD = 400_000
_ROWS_IN_AN_UPDATE = 5  # changing a weight costs about as much as this many rows do
_FEWEST_ROWS_WITH_A_GRADIENT = 32  # of one thread
_WEIGHTS_WORTH_CUTTING, _INPUTS_WORTH_CUTTING, _PRODUCTS_WORTH_A_PART = 30_000, 128, 1_500_000
_INPUTS_WORTH_A_PART = {1: 16, 2: 32}
_MOST_SHARED_VALUES = 2**23
# A listed cell costs about five times what one in a tile does. A single row has no tiles.
_FILLED_IN_A_BATCH, _FILLED_IN_A_ROW, _WEIGHTS_WORTH_LISTING = 0.1, 0.6, 8000
_HOLLOW = 0.6  # with fewer cells filled, tiles look for zeros to pass over
_LEAVE_THE_STEP_PLAIN = {
    "optimizer", "learning_rate", "batch_size", "epochs", "stop", "patience", "rise", "rise_over",
    "check_every", "goal", "schedule", "schedule_factor", "schedule_every", "rule", "shuffle",
    "threads", "history_mb", "seed",
}  # fmt: skip


class Way(NamedTuple):
    shortcut: str = "none"
    parts: int = 1  # whose sums are added up
    threads: int = 1  # the most that it can keep busy
    cut: int = 0  # the layer whose inputs are in those parts
    listed: bool = False  # rows come as lists of their filled cells
    hollow: bool = False

    def threads_within(self, most: int) -> int:
        """A cut layer's parts are shared out evenly."""
        return _power_of_two(min(most, self.threads)) if self.cut else min(most, self.threads)


def way_for(engine: Engine, settings: Settings, batch: int, rows: CodedRows) -> Way:
    if optimizer_of(settings).step:
        return Way()
    filled = filled_share(rows)
    listed = is_sparse(rows) or _is_worth_listing(engine, batch, filled)
    listed &= not engine.architecture.convolutional
    return _shortcut(engine, settings, batch, listed)._replace(
        listed=listed, hollow=filled < _HOLLOW
    )


def _shortcut(engine: Engine, settings: Settings, batch: int, sparse: bool) -> Way:
    architecture, layout = engine.architecture, engine.layout
    if settings.is_perceptron:
        return Way()
    products = batch * architecture.products + _ROWS_IN_AN_UPDATE * architecture.weight_count
    worth = min(products // _PRODUCTS_WORTH_A_THREAD, plan.MOST_THREADS)
    fits = batch <= plan.MOST_CASES and batch * layout.row_values <= _MOST_SHARED_VALUES
    if worth > 1 and fits and not architecture.convolutional:
        if cut := _layer_to_cut(engine, settings, sparse):
            most = min(worth, engine.layers[cut].inputs // _INPUTS_WORTH_A_PART[cut])
            parts = _power_of_two(np.clip(products // _PRODUCTS_WORTH_A_PART, 2, most))
            return Way("shared_layers", parts, parts, cut)
        if batch >= 2 * plan.GROUP:
            return Way("shared_layers", 1, min(worth, batch // plan.GROUP))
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


def _is_worth_listing(engine: Engine, batch: int, filled: float) -> bool:
    """Whether rows of which that share is `filled` train faster as lists of their cells."""
    first = engine.layers[1]
    large = first.kind == plan.Kind.dense and first.inputs * first.width >= _WEIGHTS_WORTH_LISTING
    return bool(large and filled < (_FILLED_IN_A_ROW if batch == 1 else _FILLED_IN_A_BATCH))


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


def _layer_to_cut(engine: Engine, settings: Settings, sparse: bool) -> int:
    """One with many inputs which, with any layer below it, is nearly all the work. Or else 0."""
    layers = engine.layers
    work = np.cumsum(layers["inputs"] * layers["units"] * layers["has_weights"])
    least = max(0.8 * engine.architecture.products, _WEIGHTS_WORTH_CUTTING)
    if layers[1].inputs >= _INPUTS_WORTH_CUTTING and work[1] >= least:
        return 1
    textbook = settings.rule == "exact" and not settings.in_effect("dropout")
    if len(layers) < 3 or sparse or not textbook:
        return 0
    # Its sums and deltas move between cores, so they must be few.
    narrows = layers[2].inputs >= max(_INPUTS_WORTH_CUTTING, 2 * layers[2].units)
    return 2 if narrows and work[2] >= least else 0
