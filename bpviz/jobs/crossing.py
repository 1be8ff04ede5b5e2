"""Cross-validating a run's settings."""

from concurrent.futures import Executor

import numpy as np

from bpviz.data.table import Progress
from bpviz.errors import InputError
from bpviz.jobs.pooling import as_finished
from bpviz.model.folding import answer_fold, fold_rows, gathered
from bpviz.training.crossed import OutOfFold
from bpviz.training.run import Run


def check_repeatable(run: Run) -> None:
    """Refuse a run that its settings alone would not train again."""
    if run.committee or (run.crossed and not run.is_repeatable):
        raise InputError(f"{run.name} was cross-validated as it was made.")
    if not run.is_repeatable:
        raise InputError(
            f"{run.name} was imported, edited or changed in mid-run, so its settings alone would "
            "train another network. Start a new run with them, and cross-validate that."
        )


def cross_validate(
    run: Run,
    folds: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> OutOfFold:
    """Train afresh without each fold of the non-test rows. The result is for `run.crossed`."""
    if folds is not None and (not isinstance(folds, int) or folds < 2):
        raise InputError("Cross-validation needs a whole number of folds, 2 or more.")
    check_repeatable(run)
    if not run.rests_on(run.cursor):
        raise InputError("Let the run finish, and leave the cursor where it comes to rest.")
    dataset, asked, answers = run.dataset, run.asked, dict[int, np.ndarray]()
    splits = fold_rows(dataset, asked, folds)

    def tell() -> bool:
        if progress:
            progress(len(answers) / len(splits))
        return False

    jobs = ((at, (dataset.with_rows(rows, asked), asked)) for at, rows in enumerate(splits))
    for at, values in as_finished(answer_fold, jobs, dataset.table, executor, tell):
        answers[at] = values
    return gathered(splits, [answers[at] for at in range(len(splits))], run.cursor.seen)
