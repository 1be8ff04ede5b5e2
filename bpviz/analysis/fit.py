"""The network's answers over a line or a plane of raw inputs, for drawing beside the data."""

import functools
from dataclasses import dataclass

import numpy as np

from bpviz.data.dataset import Dataset
from bpviz.data.encoder import Encoder
from bpviz.kernels.plan import aligned_copy
from bpviz.model import Model

_MOST_GRID_VALUES = 2**21
_MARGIN = 0.08


@dataclass(frozen=True, eq=False)
class Grid:
    """Coded rows that vary one or two inputs, the second slowest. Others stay at typical values."""

    axes: tuple[np.ndarray, ...]
    coded: np.ndarray

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(len(axis) for axis in reversed(self.axes))


def plottable(encoder: Encoder) -> list[int]:
    """The raw inputs that can be an axis."""
    if encoder.image:
        return []
    return [i for i, s in enumerate(encoder.inputs) if s.kind == "number" and s.high > s.low]


@functools.lru_cache(maxsize=4)
def grid_over(dataset: Dataset, sources: tuple[int, ...], steps: int, dtype: str) -> Grid:
    encoder = dataset.encoder
    steps = min(
        steps, max(int((_MOST_GRID_VALUES / len(encoder.features)) ** (1 / len(sources))), 8)
    )
    axes = []
    for source in (encoder.inputs[index] for index in sources):
        margin = _MARGIN * (source.high - source.low) * (2 if len(dataset.table) < 10 else 1)
        axes.append(np.linspace(source.low - margin, source.high + margin, steps))
    varied = dict(zip(sources, (axis.ravel() for axis in np.meshgrid(*axes)), strict=True))
    coded = np.empty((steps ** len(sources), len(encoder.features)))
    for column, feature in enumerate(encoder.features):
        typical = np.array([encoder.inputs[feature.source].typical])
        coded[:, column] = feature.compute(varied.get(feature.source, typical))
    return Grid(tuple(axes), aligned_copy(coded, dtype))


def answers(model: Model, coded: np.ndarray) -> np.ndarray:
    """Probabilities or real units, a row for each row."""
    outputs = model.engine.outputs(model.weights, coded)
    with np.errstate(all="ignore"):
        if model.encoder.task == "classify":
            return np.nan_to_num(model.probabilities(outputs))
        return model.encoder.decode(outputs)


@dataclass(frozen=True, eq=False)
class Sample:
    """As many rows as a plot can show, from the training and the held-out rows."""

    rows: np.ndarray
    held_out: np.ndarray
    coded: np.ndarray
    actual: np.ndarray

    def raw(self, dataset: Dataset, source: int) -> np.ndarray:
        encoder = dataset.encoder
        return encoder.inputs[source].read(encoder.align(dataset.table)[source], self.rows)


@functools.lru_cache(maxsize=4)
def sample_of(dataset: Dataset, dtype: str, most: int = 900) -> Sample:
    """Test rows stay out of sight until the scores, so that they do not steer the user."""
    shown = [dataset.rows[split] for split in ("train", "validation")]
    step = max(sum(map(len, shown)) / most, 1)
    parts = [rows[np.arange(0, len(rows), step).astype(int)] for rows in shown]
    rows, encoder = np.concatenate(parts), dataset.encoder
    coded = aligned_copy(encoder.encode(dataset.table, dtype, rows), dtype)
    return Sample(
        rows, np.arange(len(rows)) >= len(parts[0]), coded, encoder.actual(dataset.table, rows)
    )


def telling_inputs(dataset: Dataset, sample: Sample) -> list[int]:
    """The plottable inputs, those that say most about the target on their own first."""
    classify = dataset.encoder.task == "classify"
    target = sample.actual if classify else sample.actual[:, 0]
    groups = target if classify else np.argsort(np.argsort(target)) * 8 // len(target)
    first_feature = {f.source: i for i, f in reversed(list(enumerate(dataset.encoder.features)))}

    def explained(source: int) -> float:
        values = sample.coded[:, first_feature[source]].astype(float)
        values -= values.mean()
        between = np.bincount(groups, values) ** 2 / np.maximum(np.bincount(groups), 1)
        return float(between.sum() / max(values @ values, 1e-30))

    sources = [source for source in plottable(dataset.encoder) if source in first_feature]
    return sources if len(sources) <= 2 else sorted(sources, key=explained, reverse=True)
