"""Columns as plain matrices, for asking quickly what goes with what."""

from collections.abc import Iterable

import numpy as np

from bpviz.data.table import Column

SAMPLE_ROWS = 4000
_STRETCHES = 40
_MOST_LEVELS, _MOST_ANSWERS, _MOST_TERMS = 30, 10, 120
_WINDOWS = (1, 8, 64)  # how many earlier rows a row is compared with
_SURE = 3.1  # standard errors: about one false alarm in a thousand


def stretches(rows: np.ndarray) -> np.ndarray:
    """A sample from all along `rows`, in which neighbours stay neighbours."""
    if len(rows) <= SAMPLE_ROWS:
        return rows
    length = SAMPLE_ROWS // _STRETCHES
    starts = np.linspace(0, len(rows) - length, _STRETCHES).astype(int)
    return rows[(starts[:, None] + np.arange(length)).ravel()]


def answers(targets: list[Column], rows: np.ndarray) -> np.ndarray:
    """The targets with mean 0 and sd 1; a column for each of the commonest classes."""
    blocks = [as_numbers(column, rows) for column in targets[:_MOST_ANSWERS]]
    return np.hstack(blocks)[:, :_MOST_ANSWERS]


def terms(inputs: Iterable[Column], rows: np.ndarray) -> np.ndarray:
    """A constant, the inputs, then their bends and products, as far as the rows can bear."""
    most = min(len(rows) // 4, _MOST_TERMS)
    plain: list[np.ndarray] = [np.ones(len(rows))]
    numbers: list[np.ndarray] = []
    for column in inputs:
        if len(plain) >= most:
            break
        found = as_numbers(column, rows)
        plain += list(found.T)
        numbers += [] if column.labels else list(found.T)
    bends = [values**power for power in (2, 3) for values in numbers]
    few = numbers[:12]
    products = [one * other for at, one in enumerate(few) for other in few[:at]]
    return np.column_stack([*plain, *bends, *products][: max(most, 1)])


def unexplained(design: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """What a least-squares fit leaves over."""
    return wanted - design @ np.linalg.lstsq(design, wanted, rcond=1e-9)[0]


def robust_fit(x: np.ndarray, y: np.ndarray, worst: float) -> tuple[np.ndarray, np.ndarray]:
    """The slopes and residuals of a least-squares fit that disregards the `worst` share of rows."""
    units = np.maximum(np.ptp(x, axis=0), 1e-300)
    x, rows = x / units, np.arange(len(y))
    for _ in range(2):
        across, up = x - x[rows].mean(axis=0), y - y[rows].mean()
        slopes = np.linalg.lstsq(across[rows], up[rows], rcond=1e-9)[0]
        left = up - across @ slopes
        rows = np.argsort(np.abs(left))[: len(y) - int(worst * len(y))]
    with np.errstate(over="ignore"):
        return slopes / units, left


def end_apart(design: np.ndarray, usual: int) -> bool:
    """Whether in some column, the rows after the `usual` lie far from what the rest predict."""
    for at in range(1, design.shape[1]):
        rest, own = np.delete(design, at, axis=1), design[:, at]
        left = own - rest @ np.linalg.lstsq(rest[:usual], own[:usual], rcond=1e-9)[0]
        if abs(np.median(left[usual:])) > 3 * left[:usual].std() + 1e-9:
            return True
    return False


def steadiness(values: np.ndarray) -> float:
    """How steadily one column rises or falls, from 0 to 1: its rank correlation with the rows."""
    ranks = ranked(np.column_stack([np.arange(len(values)), values]))
    return float(abs(ranks.prod(axis=1).mean())) if ranks.shape[1] == 2 else 0.0


def follows_itself(values: np.ndarray, least: float) -> bool:
    """Whether some column surely goes with its values just before, by a correlation of `least`."""
    values = ranked(values[:, values.std(axis=0) > 1e-6])
    totals = np.vstack([np.zeros(values.shape[1]), values.cumsum(axis=0)])
    for window in (size for size in _WINDOWS if size <= len(values) / 5):
        earlier = totals[window:-1] - totals[: -window - 1]
        products = values[window:] * earlier
        sure = products.sum(axis=0) > _SURE * np.linalg.norm(products, axis=0)
        if (sure & (products.mean(axis=0) > least * earlier.std(axis=0))).any():
            return True
    return False


def as_numbers(column: Column, rows: np.ndarray) -> np.ndarray:
    """(rows, 1) for a number, or a column for each common category; none if it never varies."""
    values = column.values[rows]
    if not column.labels:
        return standardised(values[:, None].astype(float))
    codes, counts = np.unique(values, return_counts=True)
    common = codes[np.argsort(-counts, kind="stable")][: min(len(codes) - 1, _MOST_LEVELS)]
    return standardised((values[:, None] == common).astype(float))


def last_place(values: np.ndarray) -> float:
    """The last decimal place in use, such as 0.01; 0 if the numbers are not rounded."""
    values = values[~np.isnan(values)].astype(float)
    for places in range(7 if np.abs(values).max(initial=0) < 1e15 else 0):
        shifted = values * 10.0**places
        if np.abs(shifted - np.rint(shifted)).max(initial=0) < 1e-4:
            return 10.0**-places
    return 0.0


def standardised(values: np.ndarray) -> np.ndarray:
    """The columns that vary, with mean 0 and sd 1, and gaps at the mean."""
    filled = np.isfinite(values)
    values = np.where(filled, values, 0)
    values = values / np.maximum(np.abs(values).max(axis=0), 1e-300)  # squares must stay finite
    values = (values - values.sum(axis=0) / np.maximum(filled.sum(axis=0), 1)) * filled
    spread = values.std(axis=0)
    return values[:, spread > 1e-12] / spread[spread > 1e-12]


def ranked(values: np.ndarray) -> np.ndarray:
    """Standardised ranks, on which one wild value has no more say than any other."""
    ranks = np.empty(values.shape)
    for at, column in enumerate(values.T):
        ordered = np.sort(column)
        ranks[:, at] = ordered.searchsorted(column) + ordered.searchsorted(column, "right")
    return standardised(ranks)
