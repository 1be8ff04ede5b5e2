"""The measures of a quantity's errors that papers give."""

from typing import NamedTuple

import numpy as np

from bpviz.analysis.scores import Predictions, finite


class Line(NamedTuple):
    slope: float
    intercept: float


def mse(actual: np.ndarray, predicted: np.ndarray) -> float | None:
    with np.errstate(all="ignore"):
        return finite(np.mean(np.square(actual - predicted, dtype=float)))


def mape(actual: np.ndarray, predicted: np.ndarray) -> float | None:
    """As a fraction. None if an actual value is 0, since leaving that row out would flatter."""
    with np.errstate(all="ignore"):
        return finite(np.mean(np.abs((actual - predicted) / actual)))


def r(actual: np.ndarray, predicted: np.ndarray) -> float | None:
    """Pearson's, of one target. Its square is not R², which also counts a bias or a wrong slope."""
    with np.errstate(all="ignore"):
        varies = np.ptp(actual) > 0 and np.ptp(predicted) > 0
        return finite(np.corrcoef(actual, predicted)[0, 1]) if varies else None


def fitted_line(actual: np.ndarray, predicted: np.ndarray) -> Line | None:
    """Of the predictions on the actual values of one target, by least squares."""
    with np.errstate(all="ignore"):
        centred = actual - actual.mean()
        slope = np.sum(centred * (predicted - predicted.mean())) / np.sum(centred**2)
        line = Line(float(slope), float(predicted.mean() - slope * actual.mean()))
    return line if np.ptp(actual) > 0 and np.isfinite(line).all() else None


def residual_scores(found: Predictions, target: int = 0) -> dict[str, float | None]:
    pair = found.actual[:, target], found.predicted[:, target]
    return {"mse": mse(*pair), "mape": mape(*pair), "r": r(*pair)}
