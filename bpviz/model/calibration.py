"""A model's threshold and error bars, which come from held-out rows and not from training."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bpviz.data.dataset import Dataset
from bpviz.data.limits import TINY
from bpviz.data.matrices import Matrix
from bpviz.data.rarity import has_rare_class, rare_class
from bpviz.errors import InputError
from bpviz.model.error_bars import ErrorBars, calibrated, fit_width, on_error_scale
from bpviz.model.folding import FOLDS, answer_fold, fold_rows, gathered
from bpviz.model.member import Member, answers_of
from bpviz.model.rows import SplitRows, TableRows
from bpviz.model.threshold import Threshold, best_level
from bpviz.settings import Settings
from bpviz.training.crossed import OutOfFold

_FEWEST_ROWS, _ENOUGH_ROWS, _MOST_ROWS, _MOST_FOR_A_THRESHOLD = 9, 300, 6000, 30_000
_MOST_VALUES = 3e6
_GAIN = 0.14


@dataclass(frozen=True, eq=False)
class Calibration:
    """As an export holds it."""

    threshold: Threshold | None = None
    error_bars: ErrorBars | None = None
    crossed: OutOfFold | None = None


@dataclass(frozen=True, eq=False)
class FromHeldOut:
    """A run's, worked out when it is first needed. Test rows serve only if no others are held."""

    members: tuple[Member, ...]
    dataset: Dataset
    asked: Settings
    crossed: OutOfFold | None
    may_cross: bool  # the settings lead to these weights, and quickly

    @property
    def chooses_threshold(self) -> bool:
        left_open = self.asked.threshold is None and self.asked.class_weight == "none"
        two = len(self.dataset.encoder.classes) == 2
        return left_open and two and not self.asked.is_perceptron and has_rare_class(self.dataset)

    @cached_property
    def threshold(self) -> Threshold | None:
        dataset, level = self.dataset, self.asked.threshold
        if self.chooses_threshold:
            split = "validation" if len(dataset.rows["validation"]) else "train"
            found = self.crossed or self._answered(split, _MOST_FOR_A_THRESHOLD)
            level = self.level_from(found.rows, found.values)
        return None if level in (None, 0.5) else Threshold(rare_class(dataset), level or 0)

    def level_from(self, rows: np.ndarray, values: np.ndarray) -> float:
        dataset, rare = self.dataset, rare_class(self.dataset)
        return best_level(values[:, rare], dataset.encoder.actual(dataset.table, rows) == rare)

    @cached_property
    def error_bars(self) -> ErrorBars | None:
        if self.dataset.encoder.classes:
            return None
        sizes = {split: len(rows) for split, rows in self.dataset.rows.items()}
        crossed = self.crossed
        if not crossed and self.may_cross and sizes["validation"] < _ENOUGH_ROWS:
            crossed = self._cross() if sizes["train"] + sizes["validation"] >= TINY else None
        split = next((s for s in ("validation", "test") if sizes[s] >= _FEWEST_ROWS), None)
        with np.errstate(all="ignore"):
            if crossed:
                return self._from_folds(crossed)
            return self._from_split(split) if split else None

    def _cross(self) -> OutOfFold | None:
        with suppress(InputError):  # too few groups
            splits = fold_rows(self.dataset, self.asked)
            found = [answer_fold(self.dataset.with_rows(s, self.asked), self.asked) for s in splits]
            return gathered(splits, [values for values in found if values is not None])
        return None

    def _from_split(self, split: str) -> ErrorBars | None:
        inputs, errors = self._errors(self._answered(split, _MOST_ROWS))
        shape = self._errors(self._answered("train", _MOST_ROWS))
        if not (np.isfinite(errors).all() and np.isfinite(shape[1]).all()):
            return None
        width = self._width(*shape)
        return calibrated(width, np.abs(errors) / width.answer(inputs))

    def _from_folds(self, crossed: OutOfFold) -> ErrorBars | None:
        """Each part of the errors is measured against widths that were learnt from the others."""
        inputs, errors = self._errors(crossed)
        if len(errors) < _FEWEST_ROWS or not np.isfinite(errors).all():
            return None
        parts = crossed.folds[self._picks(len(crossed.rows))]
        parts = (parts if crossed.fold_count > 2 else np.arange(len(parts))) % FOLDS
        ratios = [
            np.abs(errors[own]) / self._width(inputs[~own], errors[~own]).answer(inputs[own])
            for own in parts == np.unique(parts)[:, None]
        ]
        gain = self._gain_from_all_rows(errors)
        return calibrated(self._width(inputs, errors), gain * np.concatenate(ratios))

    def _gain_from_all_rows(self, errors: np.ndarray) -> np.ndarray:
        """The folds' networks had a fifth fewer rows than this model. That costs a part of
        the gap between their errors and its training errors, unless later rows are predicted."""
        if self.dataset.division.looks_ahead:
            return np.ones(1)
        own = self._errors(self._answered("train", _MOST_ROWS))[1]
        ratio = np.nan_to_num(np.abs(own).mean(axis=0) / np.abs(errors).mean(axis=0), nan=1)
        return 1 - (1 - ratio.clip(0, 1)) * _GAIN

    def _width(self, inputs: Matrix, errors: np.ndarray) -> Member:
        dataset = self.dataset
        spread = on_error_scale(dataset.actual("train"), dataset.encoder).std(axis=0)
        return fit_width(self.members[0], inputs, errors, np.where(spread > 0, spread, 1))

    def _answered(self, split: str, most: int) -> OutOfFold:
        count = len(self.dataset.rows[split])
        picks = np.arange(min(count, most)) * count // min(count, most)
        rows = SplitRows(self.dataset, split, picks)
        return OutOfFold(rows.rows, 0 * picks, answers_of(self.members, rows), 0)

    def _picks(self, count: int) -> np.ndarray:
        encoder = self.dataset.encoder
        affordable = _MOST_ROWS if encoder.sparse else _MOST_VALUES / len(encoder.features)
        most = int(min(count, _MOST_ROWS, max(affordable, 500)))
        return np.arange(most) * count // most

    def _errors(self, found: OutOfFold) -> tuple[Matrix, np.ndarray]:
        """Coded rows, and their errors."""
        table, encoder, picks = (
            self.dataset.table,
            self.dataset.encoder,
            self._picks(len(found.rows)),
        )
        rows = TableRows(table, found.rows[picks])
        actual, values = encoder.actual(table, rows.rows), found.values[picks]
        if encoder.log_shift:  # a plain member may answer 0, which has no logarithm
            values = np.maximum(values, self.dataset.actual("train").min(axis=0) / 2)
        errors = on_error_scale(actual, encoder) - on_error_scale(values, encoder)
        return rows.compact(encoder, self.members[0].network.dtype), errors
