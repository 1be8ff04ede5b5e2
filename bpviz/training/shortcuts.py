"""Which of `kernels/shortcuts/` suits a run, if any."""

import numpy as np

from bpviz.engine.engine import Engine, kernels
from bpviz.kernels import plan
from bpviz.settings import Settings

# Below this many products in a thread's share of a batch, meeting costs more than sharing saves.
_PRODUCTS_WORTH_A_THREAD = 500_000
_ROWS_WORTH_A_THREAD = 8
_WEIGHTS_WORTH_SLICING, _INPUTS_WORTH_SLICING = 30_000, 128
_LEAVE_THE_STEP_PLAIN = {
    "optimizer", "learning_rate", "batch_size", "epochs", "stop", "patience", "rise", "rise_over",
    "check_every", "goal", "schedule", "schedule_factor", "schedule_every", "rule", "shuffle",
    "threads", "history_mb", "seed",
}  # fmt: skip


def shortcut_for(engine: Engine, settings: Settings, batch: int) -> tuple[str, int]:
    """Its name, and the threads that share a batch."""
    architecture = engine.architecture
    worth = batch * architecture.products // _PRODUCTS_WORTH_A_THREAD
    parts = max(min(settings.threads, worth, batch // _ROWS_WORTH_A_THREAD), 1)
    # Both of these need the whole batch in the work buffer at once.
    one_block = batch <= engine.layout.block and not architecture.convolutional
    if parts > 1:
        return "shared_inputs" if one_block and _has_a_wide_base(engine) else "shared_rows", parts
    if one_block and _is_plain_sgd(settings):
        textbook = batch == 1 and settings.rule == "exact"
        return "fused" if textbook and _is_narrow(engine) else "direct", 1
    return "none", 1


def with_first_sums_made(layers: np.ndarray) -> np.ndarray:
    """The layer records that leave the first layer's weights to `shared_inputs`."""
    upper = layers.copy()
    upper[0].inputs = 0
    upper[1].kind, upper[1].train_weights = plan.Kind.inputs, False
    return upper


def _is_plain_sgd(settings: Settings) -> bool:
    """Whether the step is rate · gradient. A setting that is not known to leave it so may not."""
    others = [name for name in plan.RECIPE_SETTINGS if name not in _LEAVE_THE_STEP_PLAIN]
    return settings.optimizer == "sgd" and not any(
        settings.applies(name) and getattr(settings, name) for name in others
    )


def _is_narrow(engine: Engine) -> bool:
    layers = engine.layers[1:]
    all_train = layers["train_weights"].all() and layers["train_biases"].all()
    fits = layers["units"].max() <= kernels().lanes_of(engine.dtype)
    return bool(all_train and fits and not engine.architecture.layers[-1].function.joint)


def _has_a_wide_base(engine: Engine) -> bool:
    """Whether a large first layer is nearly all the work."""
    first = engine.layers[1]
    least = max(0.8 * engine.architecture.products, _WEIGHTS_WORTH_SLICING)
    large = first.inputs * first.units >= least and first.inputs >= _INPUTS_WORTH_SLICING
    return bool(first.train_weights and large)
