"""How a project spells the state of training. The kernels' records may change; this may not.

A field that the kernels gain is not stored until it is listed here, and starts as in a new run.
"""

from typing import Any

import numpy as np

from bpviz.kernels import plan
from bpviz.project.members import plain, require
from bpviz.settings import Settings
from bpviz.training.recipe import first_position
from bpviz.training.snapshot import Snapshot

VERSION = 2

# A stop is stored as its place in this list.
STOPS = (None, "patience", "rise", "goal", "epochs", "diverged", "converged")
CURVE_ROWS = (
    "seen", "train_error", "validation_error", "train_accuracy", "validation_accuracy", "rate",
)  # fmt: skip
POSITION_FIELDS = (
    "epoch", "offset", "updates", "counted", "hits", "best_epoch", "waited", "stalled", "loss_sum",
    "first_error", "best_error", "checked_error", "plateau_factor", "rate", "momentum",
    "beta1_power", "beta2_power",
)  # fmt: skip


def position_to_json(moment: Snapshot) -> dict[str, Any]:
    fields = {name: plain(moment.position[name].item()) for name in POSITION_FIELDS}
    return fields | {"stopped": STOPS.index(moment.stopped)}


def position_from_json(entry: Any, settings: Settings, rows: int) -> np.ndarray:
    positions = first_position(settings)
    for name in POSITION_FIELDS:
        positions[name] = float(entry[name])
    at, stop = positions[0], entry["stopped"]
    sound = 0 <= at.offset < rows and 0 <= at.epoch < 2**62 // rows
    sound = sound and 0 <= at.best_epoch <= at.epoch + 1 and 0 <= at.counted <= rows
    require(sound and stop in range(len(STOPS)), "a position is impossible")
    at.stopped = getattr(plan.Stopped, STOPS[int(stop)] or "running")
    return positions


def curve_to_array(curve: np.ndarray) -> np.ndarray:
    return np.array([curve[name] for name in CURVE_ROWS])


def curve_from_array(rows: np.ndarray) -> np.ndarray:
    curve = np.zeros(rows.shape[1], plan.POINT)
    for name, values in zip(CURVE_ROWS, rows, strict=True):
        curve[name] = values
    require(np.all(np.diff(curve["seen"], prepend=0) >= 0), "its curve is out of order")
    return curve
