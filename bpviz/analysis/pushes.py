"""How much each input moves one row's answer away from the typical answer.

These are Shapley values, sampled. Starting from training rows, the row's own values are put in one
at a time, in many orders, and an input's push is the mean change that it makes.
"""

from dataclasses import dataclass

import numpy as np

from bpviz.analysis.strands import strand_names, strands_of
from bpviz.data.dataset import Dataset
from bpviz.model import CodedRows, Model

_PRODUCTS, _MOST_VALUES, _FEWEST_STARTS, _MOST_STARTS = 1e8, 2e6, 2, 200


@dataclass(frozen=True, eq=False)
class Pushes:
    """In real units, or in probability. `typical` and all the pushes add up to the answer."""

    typical: float
    by_input: np.ndarray  # for each strand


def pushes_on(model: Model, dataset: Dataset, row: int, answer: int) -> Pushes:
    """`answer` is a class, or a target."""
    encoder, train = model.encoder, dataset.rows["train"]
    inputs, random = len(strand_names(encoder)), np.random.default_rng(0)
    affordable = min(_PRODUCTS / model.products, _MOST_VALUES / len(encoder.features))
    count = min(
        int(np.clip(affordable / (2 * inputs + 2), _FEWEST_STARTS, _MOST_STARTS)), len(train)
    )
    # Each start is taken in one order and in its reverse, which cancels much of the luck.
    starts = np.tile(random.choice(train, count, replace=False), 2)
    turns = random.permuted(np.tile(np.arange(inputs), (count, 1)), axis=1)
    turns = np.concatenate([turns, inputs - 1 - turns])
    steps, coded = np.arange(inputs + 1), encoder.encode(dataset.table, rows=np.append(starts, row))
    is_own = turns[:, None, strands_of(encoder)] < steps[:, None]
    rows = CodedRows(np.where(is_own, coded[-1], coded[:-1, None]).reshape(-1, coded.shape[1]))
    answers = model.predict(rows).values[:, answer].reshape(len(starts), len(steps))
    with np.errstate(all="ignore"):
        changes = np.take_along_axis(np.diff(answers, axis=1), turns, axis=1)
        return Pushes(float(answers[:, 0].mean()), changes.mean(axis=0))
