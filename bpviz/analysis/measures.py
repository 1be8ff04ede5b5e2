"""The one score that models are compared by, and how far it could be off."""

import numpy as np

from bpviz.analysis.coordinates import coordinates_of
from bpviz.analysis.evidence import independent_cases
from bpviz.data.dataset import Dataset
from bpviz.data.rarity import has_rare_class, rare_class

_DRAWS = 300
# Standard errors to each end of a 95% interval. Folds share training rows, which makes their
# errors alike, so 1.96 would be too few.
_REACH = 2.4
_FEW_ROWS = 15  # a small table seldom holds the rare large errors, and so understates its spread


def main_measure(dataset: Dataset) -> str:
    """Accuracy would hide a rare class, and targets in different units cannot share an RMSE."""
    if framing := dataset.encoder.framing:
        return "mase" if framing.layout.group else "mae"
    if dataset.encoder.task == "classify":
        return "f1" if has_rare_class(dataset) else "accuracy"
    several = len(dataset.encoder.targets) > 1 and not dataset.encoder.autoencodes
    return "mean_r2" if several and not coordinates_of(dataset) else "rmse"


def is_higher_better(measure: str) -> bool:
    return measure not in ("rmse", "mae", "mase")


def interval_of(
    rows: np.ndarray, actual: np.ndarray, predicted: np.ndarray, dataset: Dataset
) -> tuple[float, float]:
    """Of the main measure, by resampling the independent cases among the rows."""
    cases, measure = independent_cases(dataset, rows), main_measure(dataset)
    count = int(cases.max()) + 1
    draws = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), _DRAWS)
    times = np.vstack([np.ones(count), draws])  # the first takes each case once

    errors_out = _REACH * (1 + 2 / count + _FEW_ROWS / len(rows))

    def total(values: np.ndarray) -> np.ndarray:
        return times @ np.bincount(cases, values, count)

    with np.errstate(all="ignore"):
        if dataset.encoder.classes:
            if measure == "f1":
                values, known = _f1(times, cases, actual, predicted, dataset)
            else:
                values, known = total(actual == predicted) / total(np.ones(len(rows))), len(rows)
            # A perfect score on few rows has no spread, yet is not certain.
            reach = max(errors_out * np.nanstd(values), 3 / max(known, 1))
            return max(values[0] - reach, 0), min(values[0] + reach, 1)
        errors = np.square(predicted - actual)
        if measure == "mean_r2":
            varies = np.ptp(actual, axis=0) > 0
            errors = errors[:, varies] / actual.var(axis=0)[varies]
        logs = np.log(total(errors.sum(axis=1) / errors.shape[1]) / total(np.ones(len(rows))))
        low, high = np.exp(logs[0] + errors_out * logs.std() * np.array([-1, 1]))
    return (1 - high, 1 - low) if measure == "mean_r2" else (low**0.5, high**0.5)


def _f1(
    times: np.ndarray, cases: np.ndarray, actual: np.ndarray, answers: np.ndarray, dataset: Dataset
) -> tuple[np.ndarray, int]:
    """For each draw, and the number of rows that it rests on."""
    count = len(dataset.encoder.classes)

    def by_class(classes: np.ndarray, counted: np.ndarray | None = None) -> np.ndarray:
        cells = np.bincount(cases * count + classes, counted, times.shape[1] * count)
        return times @ cells.reshape(-1, count)

    rows = by_class(actual)
    f1 = 2 * by_class(actual, actual == answers) / (rows + by_class(answers))
    if count == 2:
        return f1[:, rare_class(dataset)], int(rows[0, rare_class(dataset)])
    return np.nansum(f1, axis=1) / np.isfinite(f1).sum(axis=1), len(actual)
