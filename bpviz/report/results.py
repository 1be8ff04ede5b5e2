"""The numbers that a report's tables and figures share, each worked out once."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from bpviz.analysis.grouping import grouping_of
from bpviz.analysis.importance import Importance, importance
from bpviz.analysis.measures import main_measure
from bpviz.analysis.score_text import SPLIT_TITLES
from bpviz.analysis.scores import (
    SCORED,
    Predictions,
    held_out,
    predictions,
    scored_splits,
    scores,
    scores_of,
)
from bpviz.data.dataset import Dataset
from bpviz.export.inputs import titled
from bpviz.export.steps import Steps
from bpviz.model import Model
from bpviz.report.latex import printable
from bpviz.training.run import Run

MOST_TARGETS = 6  # that have figures
ALL = "all"  # stands for the training, validation and test rows together
TITLES = SPLIT_TITLES | {ALL: "All"}
_LOSS_TITLES = {
    "accuracy": "Accuracy lost",
    "f1": "Rise in the relative Brier score",
    "rmse": "Rise in RMSE",
    "mean_r2": "Rise in the scaled RMSE",
}


@dataclass(frozen=True, eq=False)
class Results:
    run: Run
    model: Model

    @property
    def dataset(self) -> Dataset:
        return self.run.dataset

    @property
    def classes(self) -> tuple[str, ...]:
        return self.model.encoder.classes

    @cached_property
    def targets(self) -> list[str]:
        """With their units."""
        pairs = zip(self.model.encoder.targets, Steps.of(self.model).answer_units, strict=False)
        return [titled(name, unit.partition(":")[0]) for name, unit in pairs]

    @property
    def names(self) -> list[str]:
        """The user's, which figures may show."""
        features = (feature.name for feature in self.model.encoder.features)
        inputs = (source.name for source in self.model.encoder.inputs)
        labels = grouping_of(self.dataset).classes if self.model.encoder.autoencodes else ()
        return [*inputs, *features, *self.targets, *self.classes, *labels]

    @cached_property
    def letters(self) -> list[str]:
        return sorted(set(printable(" ".join(self.names))))

    @property
    def left_out(self) -> list[str]:
        """What has no figures."""
        many = len(self.targets) > MOST_TARGETS and not self.model.encoder.autoencodes
        return [f"Only the first {MOST_TARGETS} targets have figures."] * many

    @property
    def splits(self) -> list[str]:
        """Those that have rows."""
        return [split for split in SCORED if len(self.dataset.rows[split])]

    @property
    def fairest(self) -> str:
        return held_out(self.model, self.dataset)

    @cached_property
    def found(self) -> dict[str, Predictions]:
        """For each split, out of fold, and for `ALL` if there are several splits."""
        model, dataset = self.model, self.dataset
        found = {s: predictions(model, dataset, s) for s in scored_splits(model, dataset)}
        if len(self.splits) > 1:
            parts = zip(*(vars(found[split]).values() for split in self.splits), strict=True)
            joined: list[Any] = [None if p[0] is None else np.concatenate(p) for p in parts]
            found[ALL] = Predictions(*joined)
        return found

    @cached_property
    def scores(self) -> dict[str, dict[str, Any]]:
        if self.model.encoder.autoencodes:
            return scores(self.model, self.dataset)
        every = {ALL: scores_of(self.found[ALL], self.dataset)} if ALL in self.found else {}
        return scores(self.model, self.dataset) | every

    @cached_property
    def importance(self) -> list[Importance]:
        """Empty for a picture, where no single pixel matters."""
        encoder = self.model.encoder
        usable = self.model.is_finite and not (encoder.image or encoder.autoencodes)
        return importance(self.model, self.dataset, self.splits[-1]) if usable else []

    @property
    def importance_title(self) -> str:
        return _LOSS_TITLES[main_measure(self.dataset)]

    @property
    def importance_caption(self) -> str:
        rows = rows_of(self.splits[-1])
        return f"Importance of the inputs: the harm done by shuffling each among the {rows}."


def rows_of(split: str) -> str:
    return f"{TITLES[split].lower()} rows"
