"""Each thread's place in a batch that is shared by layers, as the kernels read it."""

from typing import NamedTuple

import numpy as np

from bpviz.kernels import plan
from bpviz.training.shortcuts import Way

_SIGNALS = "z", "a", "error", "delta"


class Crew(NamedTuple):
    records: np.ndarray  # for `shared_layers.deltas`
    bounds: np.ndarray  # this and `neurons` are those of `cut_layer.Cut`
    neurons: np.ndarray


def crew_for(layers: np.ndarray, way: Way, batch: int, threads: int, work_size: int) -> Crew:
    bounds = _bounds(layers, way)
    records = _by_rows(layers[max(way.cut - 1, 0) :], batch, threads, work_size)
    if way.cut:  # its sums are made already
        records["inputs"][:, 0], records["kind"][:, 1] = 0, plan.Kind.inputs
    own = bounds[way.parts * np.arange(threads + 1) // threads]
    neurons = np.repeat(layers[1:2], threads)
    neurons["units"] = np.diff(own)
    for name in "weights", "biases", *_SIGNALS:
        neurons[name] += own[:-1]
    return Crew(records, bounds, neurons)


def _bounds(layers: np.ndarray, way: Way) -> np.ndarray:
    """Neurons are shared out in whole registers."""
    inputs, grain = layers[way.cut].inputs, plan.PAD if way.cut == 2 else 1
    grains = -(-inputs // grain) * np.arange(way.parts + 1, dtype=np.int64) // way.parts
    return np.minimum(grains * grain, inputs)


def _by_rows(layers: np.ndarray, batch: int, threads: int, work_size: int) -> np.ndarray:
    records, numbers = np.tile(layers, (threads, 1)), np.arange(threads)[:, None]
    groups = max(batch // plan.GROUP, 1)
    records["first_group"] = -(-groups * numbers // threads)  # rounded up: the leader gets some
    for name in _SIGNALS:
        records[name] += records["first_group"] * plan.GROUP * records["stride"]
    records["room"] += numbers * work_size
    records["train_weights"] = records["train_biases"] = False
    return records
