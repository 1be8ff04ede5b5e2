"""How much each input moves one row's answer away from the typical answer.

These are Shapley values, sampled. Starting from training rows, the row's own values are put in one
at a time, in many orders, and an input's push is the mean change that it makes.
"""

from dataclasses import dataclass

import numpy as np

from bpviz.analysis.strands import strand_names, strands_of
from bpviz.data.dataset import Dataset
from bpviz.data.matrices import busiest, widened
from bpviz.model import CodedRows, Model

_PRODUCTS, _MOST_VALUES, _FEWEST_STARTS, _MOST_STARTS = 1e8, 2e6, 2, 200
_MOST_SPARSE_VALUES, _MOST_TURNS = 4e6, 500


@dataclass(frozen=True, eq=False)
class Pushes:
    """In real units, or in probability. `typical` and all the pushes add up to the answer."""

    typical: float
    by_input: np.ndarray  # for each strand


def pushes_on(model: Model, dataset: Dataset, row: int, answer: int) -> Pushes:
    """`answer` is a class, or a target."""
    encoder, train = model.encoder, dataset.rows["train"]
    if encoder.sparse:
        return _of_sparse_rows(model, dataset, row, answer)
    inputs, random = len(strand_names(encoder)), np.random.default_rng(0)
    affordable = min(_PRODUCTS / model.products, _MOST_VALUES / len(encoder.features))
    count = min(
        int(np.clip(affordable / (2 * inputs + 2), _FEWEST_STARTS, _MOST_STARTS)), len(train)
    )
    # Each start is taken in one order and in its reverse, which cancels much of the luck.
    starts = np.tile(random.choice(train, count, replace=False), 2)
    turns = random.permuted(np.tile(np.arange(inputs), (count, 1)), axis=1)
    turns = np.concatenate([turns, inputs - 1 - turns])
    coded = encoder.encode(dataset.table, rows=np.append(starts, row))
    rows = CodedRows(_on_the_way(coded, turns, strands_of(encoder)))
    return _pushes(model.predict(rows).values[:, answer], turns)


def _of_sparse_rows(model: Model, dataset: Dataset, row: int, answer: int) -> Pushes:
    """A strand that is 0 in both the start and the row needs no turn."""
    encoder, train, random = model.encoder, dataset.rows["train"], np.random.default_rng(0)
    starts = random.choice(train, min(len(train), _MOST_STARTS), replace=False)
    coded, strands = (
        encoder.compact(dataset.table, rows=np.append(starts, row)),
        strands_of(encoder),
    )
    typical, by_input, spent = list[float](), np.zeros(len(strand_names(encoder))), 0
    while len(typical) < len(starts) and (spent < _MOST_SPARSE_VALUES or not typical):
        pair, places = busiest(coded[[len(typical), len(starts)]], coded.shape[1])
        present, own = np.unique(strands[places], return_inverse=True)
        # Of very many, several take each turn and share its push.
        groups = random.permutation(len(present)) % _MOST_TURNS
        order = np.arange(groups.max() + 1)
        turns = np.array([order, order[::-1]])
        values = _on_the_way(pair[[0, 0, 1]], turns, groups[own])
        answers = model.predict(CodedRows(widened(values, places, coded))).values[:, answer]
        found = _pushes(answers, turns)
        by_input[present] += (found.by_input / np.bincount(groups))[groups]
        typical.append(found.typical)
        spent += values.size
    return Pushes(float(np.mean(typical)), by_input / len(typical))


def _on_the_way(coded: np.ndarray, turns: np.ndarray, strands: np.ndarray) -> np.ndarray:
    """From each start to the last of the `coded` rows, a strand at a time."""
    is_own = turns[:, None, strands] < np.arange(turns.shape[1] + 1)[:, None]
    return np.where(is_own, coded[-1], coded[:-1, None]).reshape(-1, coded.shape[1])


def _pushes(answers: np.ndarray, turns: np.ndarray) -> Pushes:
    answers = answers.reshape(len(turns), -1)
    with np.errstate(all="ignore"):
        changes = np.take_along_axis(np.diff(answers, axis=1), turns, axis=1)
        return Pushes(float(answers[:, 0].mean()), changes.mean(axis=0))
