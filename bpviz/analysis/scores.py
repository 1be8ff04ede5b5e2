"""How well a model answers the rows of each split."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from bpviz.analysis.coordinates import coordinates_of
from bpviz.analysis.measures import interval_of, main_measure
from bpviz.analysis.reconstruction import by_pca, scores_from, totals_of
from bpviz.analysis.rolling import periods_of, rolled, series_scores
from bpviz.data.dataset import Dataset
from bpviz.data.rarity import rare_class
from bpviz.model import Answers, Model, SplitRows
from bpviz.model.calibration import FromHeldOut
from bpviz.model.threshold import Threshold
from bpviz.remembering import while_it_lives

SCORED = ("train", "validation", "test")
CROSSED = "cross_validation"  # stands for the out-of-fold answers wherever a split is named
_MOST_RANKED = 2_000_000  # probabilities that are sorted for the AUC
_VALUES_AT_ONCE = 2**20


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
    precision: np.ndarray
    levels: np.ndarray  # the least probability that each point answers the class for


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


def held_out(model: Model, dataset: Dataset) -> str:
    """The split that gives the fairest score."""
    return scored_splits(model, dataset)[-1]


def scored_splits(model: Model, dataset: Dataset) -> list[str]:
    """From the least fair to the fairest."""
    splits = [split for split in SCORED if len(dataset.rows[split])]
    splits = periods_of(dataset.series) if dataset.series else splits
    if model.crossed:
        splits.insert(len(splits) - splits.count("test"), CROSSED)
    return splits


def predictions(model: Model, dataset: Dataset, split: str, most: int | None = None) -> Predictions:
    """The model's answers for a split, or for `most` of its rows."""
    if split == CROSSED:
        return _out_of_fold(model, dataset, most)
    rows = SplitRows(dataset, split, spread(len(dataset.rows[split]), most))
    answers, actual = model.predict(rows), model.encoder.actual(dataset.table, rows.rows)
    return Predictions(rows.rows, actual, answers.predicted, answers.probabilities)


def _out_of_fold(model: Model, dataset: Dataset, most: int | None) -> Predictions:
    crossed, tuning = model.crossed, model.calibration
    assert crossed
    answers = Answers(crossed.values, bool(dataset.encoder.classes), tuning)
    predicted, picks = answers.predicted, spread(len(crossed.rows), most)
    if isinstance(tuning, FromHeldOut) and tuning.chooses_threshold and crossed.fold_count > 1:
        for fold in range(crossed.fold_count):  # no row is judged by a threshold that it chose
            own = crossed.folds == fold
            level = tuning.level_from(crossed.rows[~own], crossed.values[~own])
            predicted[own] = Threshold(rare_class(dataset), level).classes(crossed.values[own])
    rows, shares = crossed.rows[picks], answers.values[picks] if answers.of_classes else None
    return Predictions(rows, dataset.encoder.actual(dataset.table, rows), predicted[picks], shares)


def scores(model: Model, dataset: Dataset, most: int | None = None) -> dict[str, dict[str, Any]]:
    """Plain JSON values for each split that has rows. A score that is undefined is None."""
    return {split: score_on(model, dataset, split, most) for split in scored_splits(model, dataset)}


def score_on(model: Model, dataset: Dataset, split: str, most: int | None = None) -> dict[str, Any]:
    if dataset.series:
        result = series_scores(rolled(model, split))
        return result | (
            {"folds": model.crossed.fold_count, "measure": main_measure(dataset)}
            if split == CROSSED and model.crossed
            else {}
        )
    if model.encoder.autoencodes:
        return scores_from(model.encoder, *_rebuilt_totals(model, dataset, split, most))
    result = scores_of(found := predictions(model, dataset, split, most), dataset)
    if split == CROSSED and model.crossed:
        ends = interval_of(found.rows, found.actual, found.predicted, dataset)
        facts = {"folds": model.crossed.fold_count, "measure": main_measure(dataset)}
        result |= facts | {"interval": [finite(end) for end in ends]}
    return result


@while_it_lives
def _rebuilt_totals(
    model: Model, dataset: Dataset, split: str, most: int | None
) -> tuple[int, np.ndarray]:
    """The number of rows and their totals. They go a few at a time, to stay in the cache."""
    encoder, count = model.encoder, len(dataset.rows[split])
    picks, totals = np.arange(count)[spread(count, most)], []
    for own in np.array_split(picks, len(picks) * len(encoder.targets) // _VALUES_AT_ONCE + 1):
        rows = SplitRows(dataset, split, own)
        actual, rebuilt = encoder.actual(dataset.table, rows.rows), model.predict(rows).values
        totals.append(totals_of(encoder, actual, rebuilt, by_pca(model, dataset, actual)))
    return len(picks), np.sum(totals, axis=0)


def scores_of(found: Predictions, dataset: Dataset, model: Model | None = None) -> dict[str, Any]:
    """With its `model`, an autoencoder is compared with PCA of the dataset's training rows."""
    encoder = dataset.encoder
    if encoder.autoencodes:
        pca = by_pca(model, dataset, found.actual) if model else None
        totals = totals_of(encoder, found.actual, found.predicted, pca)
        return scores_from(encoder, len(found.rows), totals)
    if encoder.task == "classify":
        rare = (
            {"rare_class": encoder.classes[rare_class(dataset)]}
            if len(encoder.classes) == 2
            else {}
        )
        result = {"rows": len(found.rows), **rare, **_class_scores(found, encoder.classes)}
        if own := result["classes"].get(rare.get("rare_class")):
            result |= {"f1": own["f1"]}
        elif rare:
            result |= {"f1": None}
        return result
    with np.errstate(all="ignore"):
        result = {"rows": len(found.rows), **errors_of(found.actual, found.predicted)}
        result["targets"] = {
            name: errors_of(found.actual[:, [at]], found.predicted[:, [at]])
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
        if found.probabilities is None and (gaps := np.isnan(wanted)).any():  # an autoencoder's
            wanted = np.where(gaps, answers, wanted)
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
    precision, levels = np.append(1, hits / (ends + 1)), np.append(1, shares[order][ends])
    return Roc(false, true, float(np.trapezoid(true, false)), precision, levels)


def finite(value: Any) -> float | None:
    return float(value) if math.isfinite(value) else None


def _class_scores(found: Predictions, names: tuple[str, ...]) -> dict[str, Any]:
    right = found.actual == found.predicted
    hits, actual, predicted = (
        np.bincount(codes, minlength=len(names))
        for codes in (found.actual[right], found.actual[found.actual >= 0], found.predicted)
    )
    precision, recall = hits / np.maximum(predicted, 1), hits / np.maximum(actual, 1)
    present, f1 = np.flatnonzero(actual + predicted), 2 * hits / np.maximum(actual + predicted, 1)
    areas = _areas(found, present)
    known = [area for area in areas.values() if area is not None]
    return {
        "accuracy": float(right.mean()),
        "precision": float(precision[present].mean()),
        "recall": float(recall[present].mean()),
        "f1": float(f1[present].mean()),
        "auc": float(np.mean(known)) if known else None,
        "classes": {
            names[at]: {
                "rows": int(actual[at]),
                "found": int(hits[at]),
                "false_alarms": int(predicted[at] - hits[at]),
                "precision": float(precision[at]),
                "recall": float(recall[at]),
                "f1": float(f1[at]),
                "auc": areas[int(at)],
            }
            for at in present
        },
    }


def _areas(found: Predictions, classes: np.ndarray) -> dict[int, float | None]:
    """Under each class's ROC curve. Two classes share one."""
    assert found.probabilities is not None
    count = found.probabilities.shape[1]
    picks = spread(len(found.rows), max(_MOST_RANKED // count, 1000))
    sample = Predictions(*(values[picks] for values in vars(found).values()))
    if count == 2:  # small probabilities keep more digits, so the rarer class ranks better
        curve = roc(sample, int(np.mean(sample.actual) < 0.5))
        return dict.fromkeys(classes.tolist(), curve and curve.area)
    return {at: (curve := roc(sample, at)) and curve.area for at in classes.tolist()}


@np.errstate(all="ignore")
def errors_of(actual: np.ndarray, predicted: np.ndarray) -> dict[str, Any]:
    """Pooled over (rows, targets). R² is not the square of r: it also counts a bias."""
    residuals = predicted - actual
    squared, varies = np.mean(residuals**2), np.ptp(actual, axis=0).any()
    centred = [values - values.mean(axis=0) for values in (actual, predicted)]
    r = np.mean(centred[0] * centred[1]) / (centred[0].std() * centred[1].std())
    return {
        "mse": finite(squared),
        "rmse": finite(np.sqrt(squared)),
        "mae": finite(np.mean(np.abs(residuals))),
        "mape": finite(np.mean(np.abs(residuals / actual))),  # undefined if a true value is 0
        "r": finite(np.clip(r, -1, 1)) if varies and np.ptp(predicted, axis=0).any() else None,
        "r2": finite(1 - squared / actual.var(axis=0).mean()) if varies else None,
    }
