"""Choosing shares for the recipes from their out-of-fold errors."""

import numpy as np

_STEPS = 16


def products_of(errors: np.ndarray) -> np.ndarray:
    """From (recipes, ...) errors. A mixture's squared error is shares · products · shares."""
    flat = errors.reshape(len(errors), errors[0].size)
    return np.einsum("ik,jk->ij", flat, flat)


def shares_from(products: np.ndarray, most: int) -> np.ndarray:
    """Add the recipe that helps most, again and again, up to `most` different ones. Being coarse,
    this fits the noise less than least squares would."""
    counts = np.zeros(len(products))
    for _ in range(_STEPS):
        costs = np.diag(products) + 2 * (products * counts).sum(axis=1)
        if np.count_nonzero(counts) >= most:
            costs[counts == 0] = np.inf
        counts[costs.argmin()] += 1
    return counts / _STEPS


def seats_for(shares: np.ndarray, varies: np.ndarray, most: int) -> np.ndarray:
    """One each, and the rest where another seed would cancel most noise."""
    seats = (shares > 0).astype(int)
    while seats.sum() < most:
        gains = varies * shares**2 / np.maximum(seats * (seats + 1), 1)
        if not gains.any():
            break
        seats[gains.argmax()] += 1
    return seats
