"""The numbers behind the Results panel. They are worked out in the background."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bpviz.analysis.comparison import ranking_splits
from bpviz.analysis.probing import leanings
from bpviz.analysis.scores import CROSSED, Predictions, Roc, predictions, roc, scores, worst_first
from bpviz.data.dataset import Dataset
from bpviz.data.rarity import rare_class
from bpviz.data.wording import counted
from bpviz.model import Model, TableRows
from bpviz.model.error_bars import LEVEL
from bpviz.training.run import Run
from bpviz.workbench.state import View

_ROWS_WHILE_TRAINING, _MOST_CURVES = 2000, 10
_FEWEST_TO_SET_WIDTHS = 9  # with fewer validation rows, the test rows may set the error bars
ERROR_BAR = f"{LEVEL:.0%} error bar"

Ends = tuple[np.ndarray, np.ndarray]  # low and high, each as (rows, targets)


@dataclass(frozen=True, eq=False)
class Results:
    split: str
    scores: dict[str, dict[str, Any]]
    found: Predictions
    curves: dict[int, Roc]
    order: np.ndarray
    level: float | None  # the threshold, where two classes take one
    ends: Ends | None = None
    coverage: str = ""


def tuning_split(run: Run) -> str | None:
    """The rows to set a threshold on. Test rows would no longer give a fair score."""
    return next((split for split in ranking_splits(run) if split != "train"), None)


def results_of(view: View, split: str, target: int) -> Results:
    model, dataset = view.model, view.run.dataset
    most = _ROWS_WHILE_TRAINING if view.training else None
    if split == CROSSED and not model.crossed:  # training has gone on since it was asked
        split = "train"
    found, classes = predictions(model, dataset, split, most), len(dataset.encoder.classes)
    wanted = [rare_class(dataset)] if classes == 2 else range(min(classes, _MOST_CURVES))
    curves = {i: curve for i in wanted if (curve := roc(found, i))}
    has_level = classes == 2 and view.run.settings.applies("threshold")
    level = (model.threshold.level if model.threshold else 0.5) if has_level else None
    order = _worst_first(found, model, target)
    return Results(split, scores(model, dataset, most), found, curves, order, level)


def with_error_bars(results: Results, view: View, target: int) -> Results:
    """The first time for a moment, this trains small networks."""
    model, dataset = view.model, view.run.dataset
    if not model.error_bars:
        return replace(results, coverage="Too few rows are held out for error bars.")
    ends = _ends(model, dataset, results.found)
    return replace(results, ends=ends, coverage=_coverage(model, dataset, target))


def _worst_first(found: Predictions, model: Model, target: int) -> np.ndarray:
    if found.probabilities is None or not model.threshold:
        return worst_first(found, target)
    order = worst_first(
        replace(found, probabilities=leanings(found.probabilities, model.threshold))
    )
    # Each fold has a threshold of its own, so a few mistakes lie on the right side of this one.
    return order[np.argsort((found.actual == found.predicted)[order], kind="stable")]


def _ends(model: Model, dataset: Dataset, found: Predictions) -> Ends:
    assert model.error_bars
    with np.errstate(all="ignore"):
        rows = TableRows(dataset.table, found.rows)
        return model.error_bars.around(found.predicted, rows, model.encoder)


def _coverage(model: Model, dataset: Dataset, target: int) -> str:
    """Only rows that did not set the widths can check them."""
    enough = len(dataset.rows["validation"]) >= _FEWEST_TO_SET_WIDTHS
    if not (len(dataset.rows["test"]) and (model.crossed or enough)):
        return ""
    found = predictions(model, dataset, "test")
    low, high = _ends(model, dataset, found)
    within = ((low <= found.actual) & (found.actual <= high))[:, target]
    return f"{ERROR_BAR}s cover {within.mean():.0%} of {counted(len(within), 'test row')}."
