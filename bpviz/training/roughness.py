"""Whether a table calls for steps. On a smooth relation they only follow the noise."""

import numpy as np

from bpviz.training.cuts import Cuts

_MOST_ROWS, _MOST_INPUTS, _MIXES, _MULTIPLIED, _STEPS = 2000, 25, 48, 4, 16
_CLEAR, _LUCKY_ROWS, _NEGLIGIBLE = 0.02, 10, 0.0003
_PENALTIES = np.logspace(-7, 0, 8)


def is_rough(inputs: np.ndarray, targets: np.ndarray, cuts: Cuts) -> bool:
    """Whether a smooth ridge regression does clearly better once it also has the best cuts."""
    random = np.random.default_rng(0)
    rows = random.permutation(len(inputs))[:_MOST_ROWS]
    x, y = inputs[rows].astype(float), targets[rows].astype(float)
    telling = np.argsort(-np.bincount(cuts.inputs, cuts.gains, x.shape[1]), kind="stable")
    smooth = _smooth_terms(x[:, telling[:_MOST_INPUTS]], random)
    steps = 0.3 * (x[:, cuts.inputs[:_STEPS]] > cuts.places[:_STEPS])
    before, after = _ridge_error(smooth, y), _ridge_error(np.hstack([smooth, steps]), y)
    # The cuts were chosen on these rows, which favours them where the rows are few.
    least = (_CLEAR + _LUCKY_ROWS / len(inputs)) * before
    return bool(before - after > max(least, _NEGLIGIBLE * y.var(axis=0).sum()))


def _smooth_terms(x: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The inputs, gentle bends in each and in mixes of them, and products of the first few."""
    bends = [np.tanh(x / 2 + shift) for shift in (-0.5, 0.5)]
    mixes = x @ random.normal(0, 0.6 / x.shape[1] ** 0.5, (x.shape[1], _MIXES))
    one, other = np.triu_indices(min(x.shape[1], _MULTIPLIED))
    products = 0.3 * (x[:, one] * x[:, other]).clip(-9, 9)
    return np.hstack([x, *bends, np.tanh(mixes + random.normal(0, 0.6, _MIXES)), products])


def _ridge_error(x: np.ndarray, y: np.ndarray) -> float:
    """The mean square at the best penalty, by generalised cross-validation."""
    x, y = x - x.mean(axis=0), y - y.mean(axis=0)
    sizes, axes = np.linalg.eigh(x.T @ x)
    sizes = np.maximum(sizes, 1e-9)
    explained = np.square(axes.T @ (x.T @ y)).sum(axis=1) / sizes
    kept = sizes / (sizes + len(x) * _PENALTIES[:, None])
    left = np.maximum(np.square(y).sum() - (kept * (2 - kept)) @ explained, 1e-9 * len(x))
    return float(len(x) * np.min(left / np.maximum(len(x) - 1 - kept.sum(axis=1), 1) ** 2))
