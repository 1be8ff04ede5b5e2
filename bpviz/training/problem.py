"""What stays fixed through a run: the rows, the network's shape and its loss."""

import functools
from typing import NamedTuple

import numpy as np

from bpviz.data.dataset import Dataset
from bpviz.data.matrices import dense
from bpviz.data.rarity import balancing
from bpviz.engine.engine import Engine
from bpviz.engine.inputs import Inputs, filled_cells
from bpviz.engine.layout import layout_of
from bpviz.kernels.plan import NO_DROPOUT, Dropout, aligned, aligned_copy
from bpviz.network.architecture import Architecture, build_architecture
from bpviz.network.losses import LOSSES
from bpviz.settings import Settings

_LONG_EPOCH_ROWS = 10_000
_POINTS_IN_A_LONG_EPOCH = 16


class Coded(NamedTuple):
    """The rows of one split as the network sees them."""

    inputs: np.ndarray
    targets: np.ndarray


def architecture_for(dataset: Dataset, settings: Settings) -> Architecture:
    encoder = dataset.encoder
    return build_architecture(
        len(encoder.features),
        len(encoder.output_names),
        settings.hidden or (),
        settings.activation or (),
        settings.output_activation or "",
        settings.bias,
        encoder.image,
    )


def coded(dataset: Dataset, split: str, dtype: str) -> Coded:
    if len(dataset.rows[split]):
        return _coded(dataset, split, dtype)
    widths = len(dataset.encoder.features), len(dataset.encoder.output_names)
    return Coded(*(aligned((0, width), dtype) for width in widths))


@functools.lru_cache(maxsize=4)
def _coded(dataset: Dataset, split: str, dtype: str) -> Coded:
    """Cached here and not on each problem, so that earlier runs hold no copy of the rows."""
    inputs = dataset.encoder.compact(dataset.table, dtype, dataset.rows[split])
    return Coded(inputs, aligned_copy(dataset.targets(split, dtype), dtype))


@functools.lru_cache(maxsize=2)
def _filled(dataset: Dataset, split: str, dtype: str) -> Inputs:
    return filled_cells(coded(dataset, split, dtype).inputs, dtype)


def starts_with_steps(architecture: Architecture, settings: Settings) -> bool:
    dense = len(architecture.weighted) > 1 and not architecture.convolutional
    return settings.init == "steps" and dense and architecture.bias


class Problem:
    def __init__(self, dataset: Dataset, settings: Settings) -> None:
        """`settings` are resolved."""
        self.dataset, self.dtype = dataset, settings.dtype or ""
        self.loss = LOSSES[settings.loss or ""]
        self.architecture = architecture_for(dataset, settings)
        self.layout = layout_of(self.architecture)
        self.rows = len(dataset.rows["train"])
        self.validation_rows = len(dataset.rows["validation"])
        self.classify = dataset.encoder.task == "classify"
        # A perceptron stops at a point with no row wrong, which must then cover all the rows.
        is_long = self.rows >= _LONG_EPOCH_ROWS and not settings.is_perceptron
        self.points = _POINTS_IN_A_LONG_EPOCH if is_long else 1
        self.has_steps = starts_with_steps(self.architecture, settings)
        self.class_weights = balancing(dataset) if settings.class_weight == "balanced" else ()

    def decays(self, layer: int) -> bool:
        """Steps are steep on purpose, so weight decay and L1 leave their layer alone."""
        return not (layer == 1 and self.has_steps)

    def coded(self, split: str) -> Coded:
        return coded(self.dataset, split, self.dtype)

    def filled(self, split: str) -> Inputs:
        """The same inputs, as lists of the cells that are not zero."""
        return _filled(self.dataset, split, self.dtype)

    def coded_row(self, row: int) -> np.ndarray:
        """Any row of the table. One that training has coded already costs nothing."""
        train = self.dataset.rows["train"]
        if (place := np.searchsorted(train, row)) < len(train) and train[place] == row:
            return dense(self.coded("train").inputs[place : place + 1])[0]
        return self.dataset.encoder.encode(self.dataset.table, self.dtype, np.array([row]))[0]

    def engine(
        self,
        rule: str = "exact",
        freeze: tuple[str, ...] | None = None,
        dropout: Dropout = NO_DROPOUT,
    ) -> Engine:
        encoder = self.dataset.encoder
        class_boundary = (encoder.low + encoder.high) / 2 if self.classify else None
        engine = Engine(
            self.architecture, self.dtype, self.loss.name, rule, freeze or (), class_boundary,
            self.class_weights, dropout,
        )  # fmt: skip
        engine.layers[1].decays = self.decays(1)
        return engine

    def sample(self, split: str, most: int) -> np.ndarray:
        """Positions within a split of at most `most` rows, evenly spread."""
        count = len(self.dataset.rows[split])
        return np.arange(min(count, most)) * count // max(min(count, most), 1)
