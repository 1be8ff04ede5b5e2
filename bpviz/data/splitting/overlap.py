"""Rows of a validation or test file that are copies of rows in another file."""

import numpy as np

from bpviz.data.likeness import last_place
from bpviz.data.packed import Packed
from bpviz.data.roles import Roles
from bpviz.data.splitting import near
from bpviz.data.splitting.units import fingerprints
from bpviz.data.table import Column, Table

# A row could recur by chance if it would have this many identical rows were its columns
# independent. The limit is low because real columns are correlated, which makes repeats far
# likelier.
_PLAUSIBLE_TWINS = 1e-3
_NEAR_BY_CHANCE = 0.01
_MOST_PAIRS = _MOST_SPARSE_CELLS = 10_000_000


def copies(table: Table, roles: Roles, known: np.ndarray, held: np.ndarray) -> np.ndarray:
    """Which `held` rows have the inputs and targets of a `known` row, and not by chance."""
    columns = [table.columns[at] for at in (*roles.inputs, *roles.targets)]
    hashes = fingerprints((column.values for column in columns), len(table))
    distinct, firsts, counts = np.unique(hashes[known], return_index=True, return_counts=True)
    twins = np.isin(hashes[held], distinct)
    rounded = (_near(columns, known, held) | _rounded(columns, known, held)) & ~twins
    if rounded.sum() > max(_NEAR_BY_CHANCE * len(held), 2):
        return twins | rounded
    if not twins.any() or np.array_equal(np.sort(hashes[known]), np.sort(hashes[held])):
        return twins

    # With few possible rows, as in a survey, new data repeats old rows as often as the old do.
    usual = counts[counts > 1].sum() / len(known)
    if twins.mean() > usual + 3 * np.sqrt(usual * (1 - usual) * (1 / len(held) + 2 / len(known))):
        return twins
    expected = np.full(twins.sum(), float(len(known)))
    for column in columns:
        ordered, own = np.sort(column.values[known[firsts]]), column.values[held[twins]]
        others = ordered.searchsorted(own, "right") - ordered.searchsorted(own) - 1
        expected *= others / len(ordered)
    few_kinds = len(distinct) < len(known) / 5
    return twins & (not few_kinds and np.median(expected) < _PLAUSIBLE_TWINS)


def _rounded(columns: list[Column], known: np.ndarray, held: np.ndarray) -> np.ndarray:
    """Which `held` rows are `known` ones to other decimals, if far more are than by chance."""
    if any(isinstance(column.cells, Packed) for column in columns):  # the fullest must do
        fullest = sorted(columns, key=lambda column: -column.cells.nbytes)
        columns = fullest[: max(_MOST_SPARSE_CELLS // len(columns[0].cells), 1)]
    steps = np.array(
        [[last_place(c.values[rows[:1000]]) for c in columns] for rows in (known, held)]
    )
    none = np.zeros(len(held), bool)
    if not (coarser := np.where(steps[0] != steps[1], steps.max(axis=0), 0)).any():
        return none
    slack = coarser * 0.501
    cells = np.array([np.nan_to_num(column.values.astype(float), nan=1e300) for column in columns])
    found = _neighbours(cells[:, known], cells[:, held], slack) > 0
    some = cells[:, known[:1000]]
    for values, step in zip(some, coarser, strict=True):
        values[:] = np.rint(values / step) * step if step else values
    usual = np.mean(_neighbours(cells[:, known], some, slack) > 1)
    doubt = 3 * np.sqrt((usual + 1 / some.shape[1]) * (1 / len(held) + 2 / some.shape[1]))
    return found if found.mean() > usual + doubt else none


def _neighbours(known: np.ndarray, asked: np.ndarray, slack: np.ndarray) -> np.ndarray:
    """For each asked row, how many known rows lie within `slack` of it. Rows are columns here."""

    def windows(at: int) -> tuple[np.ndarray, np.ndarray]:
        ordered = np.sort(known[at])
        starts = ordered.searchsorted(asked[at] - slack[at])
        return starts, ordered.searchsorted(asked[at] + slack[at], "right") - starts

    finest = min(range(min(len(slack), 20)), key=lambda at: windows(at)[1].sum())
    starts, sizes = windows(finest)
    sizes[sizes.cumsum() > _MOST_PAIRS] = 0
    own = np.repeat(np.arange(len(sizes)), sizes)
    other = np.argsort(known[finest])[np.arange(len(own)) + (starts - sizes.cumsum() + sizes)[own]]
    for at in range(len(slack)):
        close = np.abs(known[at, other] - asked[at, own]) <= slack[at]
        own, other = own[close], other[close]
    return np.bincount(own, minlength=len(sizes))


def _near(columns: list[Column], known: np.ndarray, held: np.ndarray) -> np.ndarray:
    def shares(values: np.ndarray) -> np.ndarray:
        low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
        return (values.astype(float) - low) / (high - low or 1)

    points = near.points_of((shares(column.values) for column in columns), len(columns[0].values))
    fineness = near.fineness_for(points[:, known])
    return near.marked(
        points[:, held], fineness, np.unique(near.marks_of(points[:, known], fineness))
    )
