"""The line through a regression plot."""

from typing import NamedTuple

import numpy as np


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
