"""One run of a sweep. Its arguments and its result can be sent between processes."""

import numpy as np

from bpviz.analysis.measures import main_measure
from bpviz.analysis.scores import predictions, scores_of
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
    found = predictions(Model.of(run), dataset, split)
    with np.errstate(all="ignore"):
        if found.probabilities is None:
            squared = np.mean((found.predicted - found.actual) ** 2)
        else:
            wanted = found.actual[:, None] == np.arange(found.probabilities.shape[1])
            squared = np.mean((found.probabilities - wanted) ** 2)
    score = scores_of(found, dataset)[main_measure(dataset)]
    if run.latest.stopped == "diverged" or score is None or not np.isfinite(squared):
        return Outcome()
    weights = run.problem.architecture.weight_count
    return Outcome(float(score), float(squared), run.latest.epoch, run.stopwatch.seconds, weights)
