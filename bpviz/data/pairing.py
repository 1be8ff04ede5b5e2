"""Which row of a table's earlier version each of its rows is, wherever it has moved to."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bpviz.data.splitting.units import fingerprints

_ROUNDING = 0.002  # of a column's range
_MOST_COLUMNS_NEAR = 30


class Pairing(NamedTuple):
    earlier: np.ndarray  # for each row: the earlier one, or -1 if it is new
    edited: np.ndarray  # whether it differs from that one


def paired(columns: Sequence[np.ndarray], old: int) -> Pairing:
    """Each column holds the `old` earlier rows, and then the present ones. An edited row differs
    from its earlier self in one cell, or is rounded otherwise."""
    count = len(columns[0])
    partners = np.full(count, -1)

    def pair(before: np.ndarray, after: np.ndarray) -> None:
        free = (partners[before] < 0) & (partners[after] < 0)
        partners[before[free]], partners[after[free]] = after[free], before[free]

    def both_have_spare() -> bool:
        return bool((partners[:old] < 0).any() and (partners[old:] < 0).any())

    whole = fingerprints(columns, count)
    turns = np.concatenate([_turns(whole[:old]), _turns(whole[old:])])
    pair(*_alone_alike(fingerprints([*columns, turns], count), old))
    same = partners[old:] >= 0
    if both_have_spare():
        pair(*_close(columns, np.flatnonzero(partners < 0), old))
    if both_have_spare():

        def cell_hashes(at: int) -> np.ndarray:
            return fingerprints([columns[at], np.full(count, at), columns[at]], count)

        total = sum(map(cell_hashes, range(len(columns))), np.zeros(count, np.uint64))
        for at in reversed(range(len(columns))):
            if both_have_spare():
                pair(*_alone_alike(total - cell_hashes(at), old))
    return Pairing(partners[old:], (partners[old:] >= 0) & ~same)


def _turns(keys: np.ndarray) -> np.ndarray:
    """0 for the first row with a key, 1 for the second, and so on."""
    order, turns = np.argsort(keys, kind="stable"), np.empty(len(keys))
    turns[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return turns


def _alone_alike(keys: np.ndarray, old: int) -> tuple[np.ndarray, np.ndarray]:
    """The earlier and present rows that share a key which no other row has."""
    order = np.argsort(keys, kind="stable")
    _, starts, counts = np.unique(keys[order], return_index=True, return_counts=True)
    before, after = order[starts[counts == 2]], order[starts[counts == 2] + 1]
    across = (before < old) & (after >= old)
    return before[across], after[across]


def _close(
    columns: Sequence[np.ndarray], spare: np.ndarray, old: int
) -> tuple[np.ndarray, np.ndarray]:
    from scipy.spatial import KDTree

    def shares(values: np.ndarray) -> np.ndarray:
        low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
        return np.nan_to_num((values[spare] - low) / (high - low or 1), nan=-1)

    before, after = spare[spare < old], spare[spare >= old]
    some = np.column_stack([shares(c) for c in columns[:: len(columns) // _MOST_COLUMNS_NEAR + 1]])
    tree = KDTree(some[spare < old])
    gaps, nearest = tree.query(some[spare >= old], p=np.inf, distance_upper_bound=_ROUNDING)
    found = np.flatnonzero(np.isfinite(gaps))
    found = found[np.argsort(gaps[found], kind="stable")]
    found = found[np.unique(nearest[found], return_index=True)[1]]
    before, after = before[nearest[found]], after[found]
    alike = np.ones(len(found), bool)
    for values in map(shares, columns):
        one, other = (values[np.searchsorted(spare, rows)] for rows in (before, after))
        alike &= np.abs(one - other) <= _ROUNDING
    return before[alike], after[alike]
