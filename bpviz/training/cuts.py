"""Where along each input the target changes most, found by a few small boosted trees.

Gradient descent is slow to build a sharp threshold, so a first layer can start with some.
"""

from typing import NamedTuple

import numpy as np

_ROUNDS, _DEPTH, _SHRINKAGE = 10, 4, 0.45
_LEVELS = 256  # places that are tried along one input
_VALUES_IN_A_ROUND, _FEWEST_ROWS, _MOST_ROWS = 40_000, 500, 8000
_PRIOR_ROWS = 3  # steadies the mean of a small leaf
_LEAST_GAIN = 8  # in units of the remaining variance; noise alone seldom gains as much


class Cuts(NamedTuple):
    """Most telling first."""

    inputs: np.ndarray
    places: np.ndarray
    gains: np.ndarray
    columns: np.ndarray  # (inputs, rows): each input's values, in rising order
    features: np.ndarray  # each input's place among the network's, if only some were tried


def find_cuts(inputs: np.ndarray, targets: np.ndarray) -> Cuts:
    """From coded rows. Inputs with two values help to explain the target, but need no cut."""
    random = np.random.default_rng(0)
    rows = random.permutation(len(inputs))[:_MOST_ROWS]
    x, residuals = inputs[rows].T.astype(float), targets[rows].astype(float)
    columns = np.sort(x)
    places = [_places(column) for column in columns]
    starts = np.cumsum([0, *map(len, places)])
    owners = np.repeat(np.arange(len(x)), np.diff(starts))
    codes = np.column_stack([*map(np.searchsorted, places, x)]) + starts[:-1]
    residuals -= residuals.mean(axis=0)
    gains, count = np.zeros(len(owners)), max(_VALUES_IN_A_ROUND // len(x), _FEWEST_ROWS)
    for _ in range(_ROUNDS):
        worst = residuals[:, np.square(residuals).sum(axis=0).argmax()]
        leaves = _grow(codes, owners, worst, random.permutation(len(rows))[:count], gains)
        sizes = np.bincount(leaves) + _PRIOR_ROWS
        for column in residuals.T:
            column -= _SHRINKAGE * (np.bincount(leaves, column) / sizes)[leaves]
    gains[np.diff(starts)[owners] <= 2] = 0
    best = np.argsort(-gains, kind="stable")[: np.count_nonzero(gains)]
    return Cuts(owners[best], np.concatenate(places)[best], gains[best], columns, np.arange(len(x)))


def _places(column: np.ndarray) -> np.ndarray:
    """Midway between neighbouring values, and last one beyond them all."""
    rises = np.flatnonzero(column[1:] > column[:-1])
    if len(rises) > _LEVELS:
        wanted = np.arange(1, _LEVELS) * len(column) // _LEVELS
        rises = rises[np.unique(np.searchsorted(rises[:-1], wanted))]
    return np.append((column[rises] + column[rises + 1]) / 2, np.inf)


def _grow(
    codes: np.ndarray, owners: np.ndarray, target: np.ndarray, sample: np.ndarray, gains: np.ndarray
) -> np.ndarray:
    """One tree, chosen on the `sample`. Adds to `gains`, and returns every row's leaf."""
    leaves, variance = np.zeros(len(codes), np.intp), np.mean(target**2) + 1e-30
    own, weights = codes[sample], np.repeat(target[sample], codes.shape[1])
    for _ in range(_DEPTH):
        shape = (leaves.max() + 1, len(owners))
        cells = (own + len(owners) * leaves[sample, None]).ravel()
        (left, rows), (left_sum, total) = (_below(cells, w, shape, owners) for w in (None, weights))
        gain = _explained(left_sum, left) + _explained(total - left_sum, rows - left)
        best = gain.argmax(axis=1)
        won = (gain.max(axis=1) - _explained(total, rows)[:, 0]) / variance
        if not (splits := won > _LEAST_GAIN).any():
            break
        np.add.at(gains, best[splits], won[splits])
        right = (codes[np.arange(len(codes)), owners[best][leaves]] > best[leaves]) & splits[leaves]
        leaves = leaves + np.cumsum(np.append(0, splits))[leaves] + right
    return leaves


def _below(
    cells: np.ndarray, weights: np.ndarray | None, shape: tuple[int, int], owners: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each leaf, the sum over its rows below each place, and over all of them."""
    running = np.bincount(cells, weights, shape[0] * shape[1]).reshape(shape).cumsum(axis=1)
    total = running[:, -1:] / (owners[-1] + 1)  # every input counts each row once
    return running - total * owners, total


def _explained(total: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return total * total / (rows + _PRIOR_ROWS)
