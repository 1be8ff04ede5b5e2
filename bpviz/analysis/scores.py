"""How well a model answers the rows of each split."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from bpviz.analysis.coordinates import coordinates_of
from bpviz.data.dataset import Dataset
from bpviz.model import Model, SplitRows
from bpviz.remembering import while_it_lives

SCORED = ("train", "validation", "test")
_LOPSIDED = 1 / 3  # the rarer class's share, below which accuracy alone hides how it fares


@dataclass(frozen=True, eq=False)
class Predictions:
    """`actual` and `predicted` are class indices, or real units as (rows, targets)."""

    rows: np.ndarray  # of the table
    actual: np.ndarray
    predicted: np.ndarray
    probabilities: np.ndarray | None = None  # (rows, classes)


class Roc(NamedTuple):
    false_positive: np.ndarray
    true_positive: np.ndarray
    area: float


def spread(count: int, most: int | None) -> np.ndarray | slice:
    """An index that takes at most `most` of `count` rows, evenly spread."""
    return slice(None) if most is None or count <= most else np.arange(most) * count // most


def worst_first(found: Predictions, target: int = 0) -> np.ndarray:
    """An order for the rows: by the size of the error, or by how far the true class trails."""
    if found.probabilities is None:
        return np.argsort(-np.abs(found.actual - found.predicted)[:, target], kind="stable")
    others, own = found.probabilities.copy(), (np.arange(len(found.rows)), found.actual)
    others[own] = -np.inf
    return np.argsort(found.probabilities[own] - others.max(axis=1), kind="stable")


def held_out(dataset: Dataset) -> str:
    """The split that gives the fairest score."""
    return next(split for split in reversed(SCORED) if len(dataset.rows[split]))


def main_measure(dataset: Dataset) -> str:
    """The one score to compare runs by. Targets in different units cannot share an RMSE."""
    if dataset.encoder.task == "classify":
        return "accuracy"
    several = len(dataset.encoder.targets) > 1
    return "mean_r2" if several and not coordinates_of(dataset) else "rmse"


@while_it_lives
def _class_counts(dataset: Dataset) -> np.ndarray:
    return np.bincount(dataset.actual("train"), minlength=len(dataset.encoder.classes))


def rare_class(dataset: Dataset) -> int:
    """Of two classes, the one with fewer training rows; the second if they have as many."""
    counts = _class_counts(dataset)
    return int(counts[1] <= counts[0])


def is_lopsided(dataset: Dataset) -> bool:
    if len(dataset.encoder.classes) != 2:
        return False
    return bool(_class_counts(dataset).min() < _LOPSIDED * len(dataset.rows["train"]))


def predictions(model: Model, dataset: Dataset, split: str, most: int | None = None) -> Predictions:
    """The model's answers for a split, or for `most` of its rows."""
    rows = SplitRows(dataset, split, spread(len(dataset.rows[split]), most))
    answers, actual = model.predict(rows), model.encoder.actual(dataset.table, rows.rows)
    return Predictions(rows.rows, actual, answers.predicted, answers.probabilities)


def scores(model: Model, dataset: Dataset, most: int | None = None) -> dict[str, dict[str, Any]]:
    """Plain JSON values for each split that has rows. A score that is undefined is None."""
    return {
        split: scores_of(predictions(model, dataset, split, most), dataset)
        for split in SCORED
        if len(dataset.rows[split])
    }


def scores_of(found: Predictions, dataset: Dataset) -> dict[str, Any]:
    encoder = dataset.encoder
    if encoder.task == "classify":
        rare = (
            {"rare_class": encoder.classes[rare_class(dataset)]}
            if len(encoder.classes) == 2
            else {}
        )
        return {"rows": len(found.rows), **rare, **_class_scores(found, encoder.classes)}
    with np.errstate(all="ignore"):
        result = {"rows": len(found.rows), **_errors(found.actual, found.predicted)}
        result["targets"] = {
            name: _errors(found.actual[:, [at]], found.predicted[:, [at]])
            for at, name in enumerate(encoder.targets)
        }
        if len(encoder.targets) > 1:
            each = [own["r2"] for own in result["targets"].values() if own["r2"] is not None]
            result["mean_r2"] = float(np.mean(each)) if each else None
        if place := coordinates_of(dataset):
            gaps = place.distances(found.actual, found.predicted)
            summary = {
                "mean": gaps.mean(),
                "median": np.median(gaps),
                "p95": np.quantile(gaps, 0.95),
            }
            result["distance"] = {k: finite(v) for k, v in summary.items()} | {"unit": place.unit}
    return result


def relative_error(found: Predictions) -> float:
    """The squared error, of probabilities for classes, where guessing has 1. NaN if none varies."""
    wanted, answers = found.actual, found.predicted
    if found.probabilities is not None:
        answers = found.probabilities
        wanted = found.actual[:, None] == np.arange(answers.shape[1])
    with np.errstate(all="ignore"):
        errors, guessing = np.mean((answers - wanted) ** 2, axis=0), wanted.var(axis=0)
        if found.probabilities is None:  # each target in its own units
            errors, guessing = errors[guessing > 0] / guessing[guessing > 0], guessing > 0
        return float(errors.sum() / guessing.sum())


def confusion(found: Predictions, classes: int) -> np.ndarray:
    """Counts of rows as [actual][predicted]."""
    known = found.actual >= 0
    cells = found.actual[known].astype(np.intp) * classes + found.predicted[known]
    return np.bincount(cells, minlength=classes**2).reshape(classes, classes)


def roc(found: Predictions, positive: int) -> Roc | None:
    """One class against the rest; None unless the rows hold both."""
    assert found.probabilities is not None
    shares, wanted = np.nan_to_num(found.probabilities[:, positive]), found.actual == positive
    if wanted.all() or not wanted.any():
        return None
    order = np.argsort(-shares)
    ends = np.append(np.flatnonzero(np.diff(shares[order])), len(order) - 1)
    hits = np.cumsum(wanted[order])[ends]
    true, false = (np.append(0, counts / counts[-1]) for counts in (hits, ends + 1 - hits))
    return Roc(false, true, float(np.trapezoid(true, false)))


def finite(value: Any) -> float | None:
    return float(value) if math.isfinite(value) else None


def _class_scores(found: Predictions, names: tuple[str, ...]) -> dict[str, Any]:
    right = found.actual == found.predicted
    hits, actual, predicted = (
        np.bincount(codes, minlength=len(names))
        for codes in (found.actual[right], found.actual[found.actual >= 0], found.predicted)
    )
    precision, recall = hits / np.maximum(predicted, 1), hits / np.maximum(actual, 1)
    present = np.flatnonzero(actual + predicted)
    return {
        "accuracy": float(right.mean()),
        "precision": float(precision[present].mean()),
        "recall": float(recall[present].mean()),
        "classes": {
            names[at]: {
                "rows": int(actual[at]),
                "found": int(hits[at]),
                "false_alarms": int(predicted[at] - hits[at]),
                "precision": float(precision[at]),
                "recall": float(recall[at]),
            }
            for at in present
        },
    }


def _errors(actual: np.ndarray, predicted: np.ndarray) -> dict[str, Any]:
    residuals = predicted - actual
    squared, varies = np.mean(residuals**2), np.ptp(actual, axis=0).any()
    return {
        "rmse": finite(np.sqrt(squared)),
        "mae": finite(np.mean(np.abs(residuals))),
        "r2": finite(1 - squared / actual.var(axis=0).mean()) if varies else None,
    }
