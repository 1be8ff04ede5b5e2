"""Recognising rows again, though a copy was rounded or saved by another program.

Each row is projected to a point in up to three dimensions, and marked by the hash of its cell in a
fine grid. A copy that has moved a little is found in that cell or in one beside it. Exports hold
such marks, so none of this may change.
"""

import itertools
from collections.abc import Iterable

import numpy as np

from bpviz.data.packed import Packed, Stored
from bpviz.data.splitting.units import fingerprints

PROBES = 8  # the most cells in which a row is looked for
_DIMENSIONS = 3
# The grid has 2^fineness cells to a column's range.
_FINENESSES, _MARGIN, _CROWDED = range(5, 42, 3), 4, 0.01


def points_of(columns: Iterable[Stored], count: int) -> np.ndarray:
    """(dimensions, rows), from columns that run from about 0 to 1, with NaN for a gap."""
    points, width = np.zeros((_DIMENSIONS, count)), 0
    for width, values in enumerate(columns, 1):
        weights = np.cos(width * np.arange(1, _DIMENSIONS + 1) ** 0.5 * 2.4)
        rows: np.ndarray | slice = slice(None)
        if isinstance(values, Packed) and not values.usual:
            rows, values = values.rows, values.filled
        values = np.asarray(values)
        points[:, rows] += weights[:, None] * np.where(np.isnan(values), -0.37, values).clip(
            -1e6, 1e6
        )
    return points[: max(width, 1)] / max(width, 1) ** 0.5


def fineness_for(points: np.ndarray) -> int:
    """A grid so fine that different rows hardly ever meet in a cell."""
    distinct = len(np.unique(marks_of(points, _FINENESSES[-1])))
    roomy = (
        f for f in _FINENESSES if len(np.unique(marks_of(points, f))) >= (1 - _CROWDED) * distinct
    )
    return next(roomy) + _MARGIN


def marks_of(points: np.ndarray, fineness: int) -> np.ndarray:
    return fingerprints(np.floor(points * 2.0**fineness), points.shape[1])


def marked(points: np.ndarray, fineness: int, marks: np.ndarray, bits: int = 64) -> np.ndarray:
    """Which points lie in or beside a marked cell. `marks` are hashes cut to `bits`, rising."""
    below, found = np.floor(points * 2.0**fineness - 0.5), np.zeros(points.shape[1], bool)
    # A search misses the cache many times, so a sieve of the last bits turns most hashes away.
    sieve = np.zeros(2 ** (len(marks).bit_length() + 3), bool)
    last_bits = np.uint64(len(sieve) - 1)
    sieve[marks & last_bits] = True
    for corner in itertools.product((0, 1), repeat=len(points)):
        hashes = fingerprints(below + np.array(corner)[:, None], len(found)) >> np.uint64(64 - bits)
        hashes = hashes[passed := np.flatnonzero(sieve[hashes & last_bits])]
        found[passed] |= marks[marks.searchsorted(hashes).clip(max=len(marks) - 1)] == hashes
    return found
