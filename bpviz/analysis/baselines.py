"""The simple ways of answering that a network has to beat."""

from dataclasses import replace

import numpy as np

from bpviz.analysis.linear import linear_predictions
from bpviz.data.dataset import Dataset
from bpviz.data.splitting.units import groups_of
from bpviz.training.crossed import OutOfFold

GUESSING, LINEAR, REPEATING = "guessing", "a linear model", "repeating the last value"


def baselines(dataset: Dataset, split: str, dtype: str) -> dict[str, np.ndarray]:
    """Each one's answers for the split: probabilities, or real units as (rows, targets)."""
    guess = best_constant(dataset.actual("train"))
    found = {GUESSING: guess, LINEAR: linear_predictions(dataset, split, dtype)}
    if dataset.division.looks_ahead and split != "train":
        found[REPEATING] = _last_values(dataset, split, guess)
    if classes := len(dataset.encoder.classes):
        found |= {name: _certain(found[name], classes) for name in found if name != LINEAR}
    return found


def _certain(classes: np.ndarray, count: int) -> np.ndarray:
    return (classes[..., None] == np.arange(count)).astype(np.float32)


def crossed_baselines(dataset: Dataset, crossed: OutOfFold, dtype: str) -> dict[str, np.ndarray]:
    """The same for out-of-fold rows, each from the rows that its own networks had."""
    found: dict[str, np.ndarray] = {}
    for fold, rows in enumerate(crossed.splits(dataset)):
        for name, answers in baselines(replace(dataset, rows=rows), "test", dtype).items():
            found.setdefault(name, np.empty(crossed.values.shape))[crossed.folds == fold] = answers
    return found


def best_constant(actual: np.ndarray) -> np.ndarray:
    if actual.ndim == 1:
        return np.asarray(np.bincount(actual).argmax())
    return np.nansum(actual, axis=0) / np.maximum((~np.isnan(actual)).sum(axis=0), 1)


def _last_values(dataset: Dataset, split: str, guess: np.ndarray) -> np.ndarray:
    """The target at the moment before in the row's own series, or else the guess."""
    table, division = dataset.table, dataset.division
    rows = np.concatenate([dataset.rows[name] for name in ("train", "validation", "test")])
    times = division.times(table)[rows]

    def numbered(name: str | None, otherwise: np.ndarray) -> np.ndarray:
        return groups_of(division.cases(table, name), rows) if name else otherwise

    series = numbered(division.series, np.zeros(len(rows), int))
    order = np.lexsort((rows, times, series))
    # A row must not be answered from its own time step or its own group, whose targets would not be
    # known yet. So each row looks back to before those began.
    units, series = numbered(division.group, times)[order], series[order]
    opens = np.append(True, (units[1:] != units[:-1]) | (series[1:] != series[:-1]))
    before = np.maximum.accumulate(np.where(opens, np.arange(len(rows)), 0)) - 1
    last = np.full(len(table), -1)
    last[rows[order]] = np.where(
        (before >= 0) & (series[before] == series), rows[order][before], -1
    )
    wanted = last[dataset.rows[split]]
    answers = dataset.encoder.actual(table, wanted)
    answers[wanted < 0] = guess
    return answers
