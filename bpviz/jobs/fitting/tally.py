"""The recipes' out-of-fold answers so far, and the best mixture of them."""

import itertools
from typing import NamedTuple

import numpy as np

from bpviz.analysis.measures import main_measure
from bpviz.data.dataset import Dataset
from bpviz.data.scaling import Spread
from bpviz.jobs.fitting.mixing import products_of, shares_from
from bpviz.model.folding import FOLDS, Rows, gathered
from bpviz.training.crossed import OutOfFold

_CLOSE = 1.04  # a recipe stays in the race if its error is within this of the least
_HUGE = 1e6  # times guessing's error: the network has diverged


class Mixture(NamedTuple):
    shares: dict[int, float]  # by recipe, largest first
    error: float
    recipes: list[int]  # that were compared
    folds: range  # that they had all finished


def without_pairs(folds: list[Rows]) -> list[Rows]:
    """Splits that hold out two of the first folds. Between them they give a cross-validation within
    each fold's training rows."""
    return [
        {
            "train": np.intersect1d(one["train"], other["train"]),
            "validation": np.intersect1d(one["validation"], other["validation"]),
            "test": np.union1d(one["test"], other["test"]),
        }
        for one, other in itertools.combinations(folds[:FOLDS], 2)
    ]


class Tally:
    """Errors are root mean squares, of probabilities for classes, as shares of guessing's."""

    def __init__(
        self, dataset: Dataset, splits: list[Rows], count: int, most: int, recipes: int
    ) -> None:
        """The first `count` splits are folds. Any others are from `without_pairs`."""
        self.splits, self.count, self.most = splits, count, most
        self.answers: dict[tuple[int, int], np.ndarray] = {}  # by recipe and fold
        self._errors: dict[tuple[int, int], np.ndarray] = {}
        self._products = np.zeros((count, recipes, recipes))  # of their errors, in each fold
        encoder = dataset.encoder

        def wanted(rows: np.ndarray) -> np.ndarray:
            actual = encoder.actual(dataset.table, rows)
            return actual[:, None] == np.arange(len(encoder.classes)) if encoder.classes else actual

        self._wanted = [wanted(rows["test"]) for rows in splits]
        spreads = np.array([Spread.of(1.0 * own).sd for own in wanted(dataset.rows["train"]).T])
        apart = main_measure(dataset) == "mean_r2"
        unit = spreads * len(spreads) ** 0.5 if apart else np.hypot.reduce(spreads)
        if dataset.series:  # guessing is then to leave the course as it is
            unit = np.sqrt(np.square(np.vstack(self._wanted[:count])).sum(axis=1).mean())
        self._unit = np.where(unit > 0, unit, 1)

    def add(self, recipe: int, fold: int, values: np.ndarray) -> None:
        errors = (values - self._wanted[fold]) / self._unit
        self._errors[recipe, fold] = np.nan_to_num(errors, nan=_HUGE).clip(-_HUGE, _HUGE)
        for other in range(self._products.shape[1] if fold < self.count else 0):
            if (other, fold) in self._errors:
                product = np.sum(self._errors[other, fold] * self._errors[recipe, fold])
                self._products[fold, recipe, other] = self._products[fold, other, recipe] = product
        self.answers[recipe, fold] = values

    def error_of(self, recipe: int) -> tuple[float | None, int]:
        """Over the folds that it has finished, and their number."""
        folds = [fold for fold in range(self.count) if (recipe, fold) in self.answers]
        if not folds or self._has_failed(recipe):
            return None, len(folds)
        squares = float(self._products[:, recipe, recipe].sum())
        return (squares / self._rows(folds)) ** 0.5, len(folds)

    def mixture(self, recipes: list[int]) -> Mixture | None:
        """Of those that have finished the first fold, on the folds that they all have."""
        recipes = [at for at in recipes if (at, 0) in self.answers and not self._has_failed(at)]
        if not recipes:
            return None
        count = self.count
        open_folds = (f for f in range(count) if any((at, f) not in self.answers for at in recipes))
        folds = range(next(open_folds, count))
        return self._mixed(recipes, folds)

    def trace(self, mixture: Mixture) -> tuple[float, ...]:
        """The error as one recipe after another joins, worst first, all on the same folds."""
        squares = np.diag(self._products[: len(mixture.folds)].sum(axis=0))
        order = sorted(mixture.recipes, key=lambda at: -squares[at])
        return tuple(self._mixed(order[: n + 1], mixture.folds).error for n in range(len(order)))

    def _mixed(self, recipes: list[int], folds: range) -> Mixture:
        products = self._products[: len(folds)].sum(axis=0)[np.ix_(recipes, recipes)]
        shares = shares_from(products, self.most)
        error = (max((products * np.outer(shares, shares)).sum(), 0) / self._rows(folds)) ** 0.5
        order = np.argsort(-shares, kind="stable")[: np.count_nonzero(shares)]
        return Mixture(
            {recipes[at]: float(shares[at]) for at in order}, float(error), recipes, folds
        )

    def leaders(self, recipes: list[int]) -> list[int]:
        """Those that are in the mixture, or nearly as good as the best."""
        if not (mixture := self.mixture(recipes)):
            return recipes
        errors = {at: self.error_of(at)[0] or 0 for at in mixture.recipes}
        least = min(errors.values())
        return [at for at in errors if at in mixture.shares or errors[at] <= _CLOSE * least]

    def out_of_fold(self, mixture: Mixture) -> tuple[OutOfFold, list[dict[int, float]]]:
        """For the first dealing of the rows. Each part of them is answered with the shares that
        the other parts chose, so that the choosing does not flatter the score. Also gives
        the shares for each fold, which where folds are few are those of its last part."""
        first = mixture.folds[:FOLDS]
        found = [
            gathered(self.splits[: len(first)], [self.answers[at, fold] for fold in first])
            for at in mixture.recipes
        ]
        rows, folds = found[0].rows, found[0].folds
        parts = folds if len(first) > 2 else np.arange(len(rows)) * FOLDS // len(rows)
        values = np.zeros_like(found[0].values)
        chosen: list[dict[int, float]] = [{} for _ in first]
        for part in np.unique(parts):
            shares = shares_from(self._products_without(rows[parts == part], mixture), self.most)
            for fold in np.unique(folds[parts == part]):
                chosen[fold] = {
                    mixture.recipes[at]: float(shares[at]) for at in shares.nonzero()[0]
                }
            for share, each in zip(shares, found, strict=True):
                values[parts == part] += share * each.values[parts == part]
        return OutOfFold(rows, folds, values, 0), chosen

    def _products_without(self, rows: np.ndarray, mixture: Mixture) -> np.ndarray:
        """On the other rows, and if possible from networks that never met these either."""
        inner = [
            at
            for at in range(self.count, len(self.splits))
            if np.isin(rows, self.splits[at]["test"]).all()
            and all((recipe, at) in self.answers for recipe in mixture.recipes)
        ]
        errors = [
            np.array([self._errors[at, fold] for at in mixture.recipes])[
                :, ~np.isin(self.splits[fold]["test"], rows)
            ]
            for fold in inner or mixture.folds
        ]
        return products_of(np.concatenate(errors, axis=1))

    def _has_failed(self, recipe: int) -> bool:
        return bool(self._products[:, recipe, recipe].max() >= _HUGE**2)

    def _rows(self, folds: list[int] | range) -> int:
        return sum(len(self._wanted[fold]) for fold in folds)
