"""The records and codes through which Python describes a job to the kernels."""

import ctypes
import math
from collections import namedtuple
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from bpviz.network.activations import ACTIVATIONS, SEPARATE_ACTIVATIONS
from bpviz.network.layers import KINDS
from bpviz.settings import NAMES, choices, place, single_type

# Columns of weights and activations are padded to a multiple of this, so loops have no remainders.
PAD = 16

WARM_UP = 0.05  # the share of a cosine schedule in which the rate rises
ADAM_BETA1, ADAM_BETA2, ADAM_EPSILON = 0.9, 0.999, 1e-8
L1_MEMORY = 0.99  # the share of a weight's lasting gradient that carries into the next update

# Every work buffer starts with the constant 1, then a column of zeros.
ONE, ZEROS = 0, PAD


def _codes(names: Iterable[str]) -> Any:
    """Numbers for words, which kernels can compare: `Kind.dense`."""
    words = tuple(names)
    return namedtuple("Codes", words)(*range(len(words)))


Kind = _codes(kind.kind for kind in KINDS)
Activation = _codes([*SEPARATE_ACTIVATIONS, *(a.name for a in ACTIVATIONS.values() if a.joint)])
Loss, Method, Rule, Schedule, Stop, RiseOver = (
    _codes(choices(name)) for name in ("loss", "optimizer", "rule", "schedule", "stop", "rise_over")
)
Stopped = _codes(["running", "patience", "rise", "goal", "epochs", "diverged", "converged"])
Shortcut = _codes(["none", "fused", "direct", "shared_rows", "shared_layers"])
Phase = _codes(["sums", "deltas", "gradients", "update", "scores"])  # of work that threads share


class Dropout(NamedTuple):
    """All that decides which neurons are dropped for some rows of a batch."""

    share: float
    seed: int
    update: int  # counted from 1
    place: int  # of the first of these rows in the batch


NO_DROPOUT = Dropout(0.0, 0, 0, 0)


def _record(integers: Iterable[str], reals: Iterable[str] = ()) -> np.dtype:
    fields = [(name, "i8") for name in integers] + [(name, "f8") for name in reals]
    return np.dtype((np.record, fields), align=True)


LAYER = _record(
    [
        *("kind", "activation", "has_weights", "decays", "drops"),
        *("inputs", "units", "width"),  # values that feed a unit; units or channels; those padded
        *("side", "columns", "positions"),  # of a window; the width and area of the output picture
        "stride",  # the length of one case's values: positions x width
        *("weights", "biases", "train_weights", "train_biases"),  # places in the flat array
        *("z", "a", "error", "delta", "room", "patch_errors", "tables"),  # and in the work buffer
        "first_group",  # of the batch, in the records of a thread that takes some of its rows
    ]
)

# A stretch of the weights that training may change, and whether weight decay and L1 pull on it.
SPAN = _record(["start", "stop", "decays"])

# All that the passes know besides the layers. Predictions and views fill it in too.
SCORING = _record(
    [
        *("loss", "rule", "classify"),
        "block",  # rows that fit in a work buffer
        "class_weights",  # their place in the work buffer; 0 if all rows count alike
        *("seed", "update", "place"),  # with `dropout`, the Dropout under which Python measures
    ],
    ["class_boundary", "dropout"],
)

# The training loop can read any training setting that is one number or one word, by its name.
RECIPE_SETTINGS = (
    *(name for name in NAMES if place(name).group == "training" and single_type(name)),
    "seed",
)
RECIPE = _record(
    [
        *(name for name in RECIPE_SETTINGS if single_type(name) is not float),
        *("per_batch", "plain"),  # a `plain` step is the rate times the gradient
        *("shortcut", "parts"),  # the `parts` whose sums are added up, however many threads work
        "cut",  # the layer whose inputs are in those parts, or 0
        "hollow",  # so many of the inputs are zero that products should pass over them
        *("rows", "validation_rows", "points"),  # `points` on the error curve in each epoch
        "remeasure",  # the held rows are the training rows, measured afresh after each epoch
    ],
    [name for name in RECIPE_SETTINGS if single_type(name) is float],
)

# Everything besides weights and optimizer arrays that is needed to go on from a given moment.
POSITION = _record(
    [
        *("epoch", "offset", "updates"),  # finished epochs; rows into the current one
        *("counted", "hits"),  # since the last point on the curve, as is `loss_sum`
        *("best_epoch", "waited", "stalled", "stopped"),
    ],
    [
        *("loss_sum", "first_error", "best_error", "checked_error", "plateau_factor"),
        *("rate", "momentum", "beta1_power", "beta2_power"),
    ],
)

POINT = _record(
    ["seen"], ["train_error", "validation_error", "train_accuracy", "validation_accuracy", "rate"]
)

# The integer array that threads share has a line for each, two cache lines long. The leader's
# says what is to be done, and each helper's which round's task has been taken and finished.
TEAM_LINE, MOST_THREADS = 16, 8
ROUND, PHASE, BATCH_ROWS, DISMISSED = range(4)
TAKEN, FINISHED = range(2)
MOST_CASES = 1024  # in a block of rows
GROUP = 4  # rows of a batch that go to one thread together


def padded(count: int) -> int:
    return -(-count // PAD) * PAD


def aligned(shape: int | tuple[int, ...], dtype: Any) -> np.ndarray:
    """Zeros that start on a cache line, with room after them for a vector load to overrun."""
    size = math.prod(shape) if isinstance(shape, tuple) else shape
    raw = np.zeros(size + 2 * PAD, dtype)
    start = -ctypes.addressof(ctypes.c_char.from_buffer(raw.data)) % 64 // raw.itemsize
    return raw[start : start + size].reshape(shape)


def for_kernels(values: np.ndarray, dtype: Any) -> np.ndarray:
    """`values` as `aligned` would have made them; the same memory if it did."""
    raw = values.base
    if isinstance(raw, np.ndarray) and raw.shape == (values.size + 2 * PAD,):
        room = raw.ctypes.data + raw.nbytes - values.ctypes.data - values.nbytes
        fits = values.flags.c_contiguous and raw.flags.writeable and values.dtype == dtype
        if fits and room >= PAD * values.itemsize:
            # Numba would compile everything again for an array that is marked read-only.
            same = values.view()
            same.flags.writeable = True
            return same
    return aligned_copy(values, dtype)


def aligned_copy(values: np.ndarray, dtype: Any) -> np.ndarray:
    copy = aligned(values.shape, dtype)
    copy[...] = values
    return copy
