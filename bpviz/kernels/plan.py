"""The records and codes through which Python describes a job to the kernels."""

import ctypes
import math
from typing import Any

import numpy as np

# Rows of weights and activations are padded to a multiple of this, so loops have no remainders.
PAD = 16

INPUT, DENSE, CONV, MEANPOOL, MAXPOOL, FLATTEN = range(6)
KINDS = ("input", "dense", "conv", "meanpool", "maxpool", "flatten")

LINEAR, SIGMOID, TANH, RELU, LEAKY_RELU, SOFTSIGN, SOFTMAX = range(7)
ACTIVATIONS = ("linear", "sigmoid", "tanh", "relu", "leaky_relu", "softsign", "softmax")
LEAK = 0.01

SQUARED, SUM_SQUARED, CROSS_ENTROPY = range(3)
LOSSES = ("squared", "sum_squared", "cross_entropy")

# A full-batch method takes its step in Python and leaves only the bookkeeping to the loop.
FULL_BATCH, SGD, MOMENTUM, ADAM = range(4)
ADAM_BETA1, ADAM_BETA2, ADAM_EPSILON = 0.9, 0.999, 1e-8

CONSTANT, STEP, INVERSE, PLATEAU = range(4)
SCHEDULES = ("constant", "step", "inverse", "plateau")

RUNNING, PATIENCE, RISE, GOAL, EPOCHS, DIVERGED, CONVERGED = range(7)
STOPS = ("never", "patience", "rise", "goal", "epochs", "diverged", "converged")
# An error this many times the first one counts as divergence even before it overflows.
BLOW_UP = 1e6

# Every work buffer starts with the constant 1, then a row of zeros.
ONE, ZEROS = 0, PAD


def _record(integers: str = "", reals: str = "") -> np.dtype:
    fields = [(name, "i8") for name in integers.split()] + [(name, "f8") for name in reals.split()]
    return np.dtype((np.record, fields), align=True)


LAYER = _record(
    "kind activation "
    "inputs units width "  # values that feed a unit; units or channels; `units` padded
    "side columns positions "  # of a filter or a pool; the width and area of the output picture
    "stride "  # the length of one row's values: positions x width
    "weights train_weights train_biases "  # (inputs + 1) x width, [from][to], biases last
    "z a error delta scratch tables"  # in the work buffer; error is dL/da, delta is dL/dz
)

# A stretch of the weights that training may change, and the share of weight decay it takes.
SPAN = _record("start stop", "decays")

RECIPE = _record(
    "block parts "  # rows that fit in a work buffer; threads that share a batch
    "loss rashid classify optimizer batch shuffle seed "
    "direct "  # plain SGD may add its step straight to the weights
    "sliced "  # the first layer's weights are trained by kernels/slices.py
    "rows validation_rows points "  # `points` on the error curve in each epoch
    "remeasure "  # the held rows are the training rows, measured afresh after each epoch
    "schedule schedule_every momentum_switch epochs stop patience check_every rise_over_best",
    "threshold learning_rate momentum momentum_start weight_decay schedule_factor rise goal",
)

# Everything besides weights and optimizer arrays that is needed to go on from a given moment.
POSITION = _record(
    "epoch offset updates "  # finished epochs; rows into the current one
    "counted hits "  # since the last point on the curve, as is `loss_sum`
    "best_epoch waited stalled stopped",
    "loss_sum first_error best_error checked_error plateau_factor rate momentum "
    "beta1_power beta2_power",
)

POINT = _record("seen", "train_error validation_error train_accuracy validation_accuracy rate")

# Slots of the integer array that threads share, a cache line apart.
OFFERED, TAKEN, DONE, DISMISSED, BATCH_ROWS, TEAM_SLOTS = range(0, 48, 8)


def padded(count: int) -> int:
    return -(-count // PAD) * PAD


def aligned(shape: int | tuple[int, ...], dtype: Any) -> np.ndarray:
    """Zeros that start on a cache line, with room after them for a vector load to overrun."""
    size = math.prod(shape) if isinstance(shape, tuple) else shape
    raw = np.zeros(size + 2 * PAD, dtype)
    start = -ctypes.addressof(ctypes.c_char.from_buffer(raw.data)) % 64 // raw.itemsize
    return raw[start : start + size].reshape(shape)


def is_aligned(values: np.ndarray, dtype: Any) -> bool:
    """Whether `aligned` made this array."""
    raw, flags = values.base, values.flags
    if not isinstance(raw, np.ndarray) or raw.shape != (values.size + 2 * PAD,):
        return False
    room = raw.ctypes.data + raw.nbytes - values.ctypes.data - values.nbytes
    fits = flags.c_contiguous and flags.writeable and values.dtype == dtype
    return fits and room >= PAD * values.itemsize


def aligned_copy(values: np.ndarray, dtype: Any) -> np.ndarray:
    copy = aligned(values.shape, dtype)
    copy[...] = values
    return copy
