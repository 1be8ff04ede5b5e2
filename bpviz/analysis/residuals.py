"""The measures of a quantity's errors that papers give."""

from typing import NamedTuple

import numpy as np

from bpviz.analysis.scores import Predictions, errors_of


class Line(NamedTuple):
    slope: float
    intercept: float


def fitted_line(actual: np.ndarray, predicted: np.ndarray) -> Line | None:
    """Of the predictions on the actual values of one target, by least squares."""
    with np.errstate(all="ignore"):
        centred = actual - actual.mean()
        slope = np.sum(centred * (predicted - predicted.mean())) / np.sum(centred**2)
        line = Line(float(slope), float(predicted.mean() - slope * actual.mean()))
    return line if np.ptp(actual) > 0 and np.isfinite(line).all() else None


def residual_scores(found: Predictions, target: int = 0) -> dict[str, float | None]:
    return errors_of(found.actual[:, [target]], found.predicted[:, [target]])
