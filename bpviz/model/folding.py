"""Training without one fold of the rows, to answer them. This can be sent between processes."""

from collections.abc import Sequence

import numpy as np

from bpviz.data.dataset import Dataset, folds
from bpviz.data.splitting.dealing import deal
from bpviz.data.splitting.pool import Pool
from bpviz.model.member import Member, answers_of
from bpviz.model.rows import TableRows
from bpviz.settings import Settings
from bpviz.training.crossed import OutOfFold
from bpviz.training.run import Run
from bpviz.training.trainer import Interrupt, never

FOLDS = 5
# Enough to find the best weights again. The history's size never changes a result.
LEAST_HISTORY_MB = 8

Rows = dict[str, np.ndarray]


def fold_rows(dataset: Dataset, asked: Settings, count: int | None = None) -> list[Rows]:
    """In each, the fold is the test rows. The real test rows are in none. Where validation rows
    decide when to stop, each takes as large a share of its own. Few groups make fewer folds."""
    held, known = len(dataset.rows["validation"]), len(dataset.rows["train"])
    if count is None:
        every = np.union1d(dataset.rows["train"], dataset.rows["validation"])
        units = Pool.of(dataset.table, dataset.roles, every, dataset.division).units.max() + 1
        count = int(np.clip(units - dataset.division.looks_ahead, 2, FOLDS))
    result = []
    for rows in folds(dataset, count, asked):
        train = rows["train"]
        fates = np.zeros(len(train), int)
        if held:
            pool = Pool.of(dataset.table, dataset.roles, train, dataset.division)
            fates = deal(pool, [min(held / (held + known), 0.5)], asked.seed_of_split)
        result.append(
            {
                "train": train[fates == 0],
                "validation": train[fates == 1],
                "test": rows["validation"],
            }
        )
    return result


def answer_fold(
    dataset: Dataset, asked: Settings, interrupted: Interrupt = never
) -> np.ndarray | None:
    """The answers for the test rows; None if it was interrupted."""
    run = Run.start(dataset, asked.changed(history_mb=LEAST_HISTORY_MB)).train(interrupted)
    if not run.latest.stopped:
        return None
    return answers_of([Member.of(run)], TableRows(dataset.table, dataset.rows["test"]))


def gathered(splits: Sequence[Rows], answers: Sequence[np.ndarray], seen: int = 0) -> OutOfFold:
    rows = np.concatenate([split["test"] for split in splits])
    numbers = np.repeat(np.arange(len(splits)), [len(split["test"]) for split in splits])
    order = np.argsort(rows)
    return OutOfFold(rows[order], numbers[order], np.concatenate(answers)[order], seen)
