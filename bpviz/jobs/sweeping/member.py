"""One run of a sweep. Its arguments and its result can be sent between processes."""

from typing import Any

import numpy as np

from bpviz.analysis.measures import main_measure
from bpviz.analysis.scores import predictions, score_on, scores_of
from bpviz.data.dataset import Dataset
from bpviz.errors import InputError
from bpviz.model import Model
from bpviz.model.folding import LEAST_HISTORY_MB
from bpviz.project.sweeps import Outcome
from bpviz.settings import Settings
from bpviz.training.run import Run
from bpviz.training.trainer import Interrupt, never


def train_member(
    dataset: Dataset, asked: Settings, split: str, interrupted: Interrupt = never
) -> Outcome | None:
    """None if it was interrupted."""
    try:
        run = Run.start(dataset, asked.changed(history_mb=LEAST_HISTORY_MB)).train(interrupted)
    except InputError as error:
        return Outcome(problem=str(error))
    except MemoryError:
        return Outcome(problem="There is not enough memory for this network.")
    if not run.latest.stopped:
        return None
    with np.errstate(all="ignore"):
        scores, squared = _judged(Model.of(run), dataset, split)
    score = scores[main_measure(dataset)]
    if run.latest.stopped == "diverged" or score is None or not np.isfinite(squared):
        return Outcome()
    weights = run.problem.architecture.weight_count
    return Outcome(float(score), float(squared), run.latest.epoch, run.stopwatch.seconds, weights)


def _judged(model: Model, dataset: Dataset, split: str) -> tuple[dict[str, Any], float]:
    """The scores, and the mean squared error, which settles ties."""
    if dataset.series:
        scores = score_on(model, dataset, split)
        return scores, np.nan if scores["rmse"] is None else scores["rmse"] ** 2
    found = predictions(model, dataset, split)
    if found.probabilities is None:
        return scores_of(found, dataset), np.mean((found.predicted - found.actual) ** 2)
    wanted = found.actual[:, None] == np.arange(found.probabilities.shape[1])
    return scores_of(found, dataset), np.mean((found.probabilities - wanted) ** 2)
