"""Units: the sets of rows that must stay in one split, numbered in order of first appearance."""

from collections.abc import Iterable

import numpy as np

from bpviz.data.table import Column

_MIX, _SHIFT = np.uint64(0x9E3779B97F4A7C15), np.uint64(29)


def fingerprints(columns: Iterable[np.ndarray], count: int) -> np.ndarray:
    """A 64-bit hash of each row. Exports store parts of these, so the rule must not change."""
    hashes, cells = np.zeros(count, np.uint64), np.empty(count)
    for values in columns:
        # Adding zero makes -0.0 and 0.0 the same bits, and fmax does so for every NaN.
        np.fmax(np.add(values, 0.0, out=cells), -np.inf, out=cells)
        bits = cells.view(np.uint64)
        hashes ^= bits
        hashes ^= np.right_shift(hashes, _SHIFT, out=bits)
        hashes *= _MIX
    return hashes


def units_of(keys: np.ndarray) -> np.ndarray:
    """Rows with equal keys get the same unit."""
    ordered = np.sort(keys)
    starts = np.concatenate([[True], ordered[1:] != ordered[:-1]])
    if starts.all():
        return np.arange(len(keys))
    order = np.argsort(keys)
    first = np.empty(len(keys), np.intp)
    first[order] = np.minimum.reduceat(order, np.flatnonzero(starts))[np.cumsum(starts) - 1]
    return (np.cumsum(first == np.arange(len(keys))) - 1)[first]


def groups_of(column: Column, rows: np.ndarray) -> np.ndarray:
    """Rows with equal cells get the same unit. A row whose cell is blank is a unit alone."""
    return units_of(np.where(column.missing[rows], np.nan, column.values[rows]))


def joined(groups: np.ndarray, repeats: np.ndarray) -> np.ndarray:
    """Groups, merged where they share a repeated row, unless such rows are common."""
    leader = np.arange(groups.max() + 1)
    while True:
        lowest = np.full(repeats.max() + 1, len(leader))
        np.minimum.at(lowest, repeats, leader[groups])
        merged = leader.copy()
        np.minimum.at(merged, leader[groups], lowest[repeats])
        while not np.array_equal(merged, further := merged[merged]):
            merged = further
        if np.array_equal(merged, leader):
            break
        leader = merged
    units = units_of(leader[groups])
    return units if units.max() + 1 >= 0.8 * (groups.max() + 1) else groups


def lies_within(inner: np.ndarray, outer: np.ndarray) -> bool:
    """Whether each inner unit's rows all belong to one outer unit."""
    outer_of = np.empty(inner.max() + 1, np.intp)
    outer_of[inner] = outer
    return bool((outer_of[inner] == outer).all())
