"""What each neuron does across the rows, and how much the answer hangs on it."""

from dataclasses import dataclass, replace

import numpy as np

from bpviz.analysis.grouping import Probe, probe_of
from bpviz.data.dataset import Dataset
from bpviz.engine.engine import Signals
from bpviz.model import Model
from bpviz.network.layers import Layer
from bpviz.remembering import while_it_lives
from bpviz.training.run import Run
from bpviz.training.snapshot import Snapshot

_PRODUCTS, _FEWEST_ROWS, _MOST_ROWS = 1e7, 30, 400
_NEARLY_ALWAYS = 0.9
_ALONG_ONE = 3  # times the length of a neuron's other weights


@dataclass(frozen=True, eq=False)
class LayerActivity:
    """A unit that is a map counts by its mean."""

    values: np.ndarray  # (rows, units)
    spread: np.ndarray  # the sd of each unit
    sensitivity: np.ndarray  # how fast the answer moves with it, on a typical row
    dead: np.ndarray
    saturated: np.ndarray

    @property
    def influence(self) -> np.ndarray:
        return self.spread * self.sensitivity

    def within_range(self, values: np.ndarray, units: np.ndarray) -> np.ndarray:
        """Values of those units from 0 to 1, between the least and the most that each gives."""
        ranked, cut = np.sort(self.values[:, units], axis=0), len(self.values) // 25
        low, high = ranked[cut], ranked[-1 - cut]
        high = np.where(high > low, high, ranked[-1])  # one that seldom fires
        return ((values - low) / np.maximum(high - low, 1e-12)).clip(0, 1)


@dataclass(frozen=True, eq=False)
class Activity:
    probe: Probe
    layers: list[LayerActivity]  # the inputs, and then each of `architecture.layers`
    steps: np.ndarray | None = None  # as from `steep_weights`

    def by_group(self, values: np.ndarray) -> np.ndarray:
        """The mean of (rows, units) in each group of rows, as (groups, units)."""
        return self.probe.grouping.means(self.probe.groups, values)


def steep_weights(run: Run) -> np.ndarray | None:
    """A mask on the first layer's W: the one weight of each neuron that started as a step."""
    problem = run.problem
    has_any = problem.has_steps and problem.architecture.layers[0].function.bounded
    return _steep_weights(run, run.first) if has_any else None


@while_it_lives
def _steep_weights(run: Run, first: Snapshot) -> np.ndarray | None:
    squares = np.square(run.problem.layout.views(first.weights)[0].W, dtype=float)
    steep = squares > _ALONG_ONE**2 * (squares.sum(axis=1, keepdims=True) - squares)
    return steep if steep.any() else None


def activity_of(model: Model, dataset: Dataset, steps: np.ndarray | None = None) -> Activity:
    """`steps` are flat on both sides by design, and so do not count as saturated."""
    network = model.network
    probe = probe_of(dataset, int(np.clip(_PRODUCTS // model.products, _FEWEST_ROWS, _MOST_ROWS)))
    coded = probe.rows.coded(model.encoder, model.dtype)
    with np.errstate(all="ignore"):
        signals = network.traced(coded, _directions(probe, model))
        errors = np.zeros_like(coded)
        if not network.architecture.image:
            errors = signals[0].delta @ network.layers[0].W
        layers = [network.architecture.input_layer, *network.architecture.layers]
        every = [Signals(coded, coded, errors, errors), *signals]
        found = list(map(_of_layer, layers, every))
    if steps is not None:
        found[1] = replace(found[1], saturated=found[1].saturated & ~steps.any(axis=1))
    return Activity(probe, found, steps)


def _directions(probe: Probe, model: Model) -> np.ndarray:
    """Towards each row's own class. Several quantities take turns."""
    rows, outputs = np.arange(len(probe.groups)), model.network.architecture.outputs
    if model.encoder.classes and outputs > 1:
        return np.eye(outputs)[probe.groups] - 1 / outputs
    return (np.arange(outputs) == (rows * max(outputs // len(rows), 1) % outputs)[:, None]) * 1.0


def _of_layer(layer: Layer, signals: Signals) -> LayerActivity:
    rows, function = len(signals.a), layer.function
    z, a, error = (
        np.nan_to_num(part, posinf=0, neginf=0).reshape(rows, -1, part.shape[-1])
        for part in (signals.z, signals.a, signals.error)
    )
    return LayerActivity(
        values=a.mean(axis=1).astype(float),
        spread=np.nan_to_num(np.sqrt(a.var(axis=0).mean(axis=0)), posinf=0).astype(float),
        sensitivity=np.nan_to_num(np.sqrt(np.square(error).mean(axis=(0, 1))), posinf=0),
        dead=z.max(axis=(0, 1)) <= function.dead_below,
        saturated=(np.abs(z) > function.flat_beyond).mean(axis=(0, 1)) > _NEARLY_ALWAYS,
    )
