"""A column in which most cells are alike, held as the cells that differ."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

_MOST_FILLED = 0.25  # beyond this share of the rows, packing saves little


@dataclass(frozen=True, eq=False, slots=True)
class Packed:
    """Every cell is `usual`, but for those in `rows`. It is indexed as an array is."""

    length: int
    usual: Any
    rows: np.ndarray  # rising
    filled: np.ndarray

    def __len__(self) -> int:
        return self.length

    @property
    def dtype(self) -> np.dtype:
        return self.filled.dtype

    @property
    def nbytes(self) -> int:
        return self.rows.nbytes + self.filled.nbytes

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        values = np.empty(self.length, dtype or self.filled.dtype)
        values.fill(self.usual)
        values[self.rows] = self.filled
        return values

    def __getitem__(self, rows: Any) -> Any:
        if not isinstance(rows, int | np.integer):
            return self.__array__()[rows]
        at = self.rows.searchsorted(row := range(self.length)[rows])
        is_filled = at < len(self.rows) and self.rows[at] == row
        return self.filled[at] if is_filled else self.dtype.type(self.usual)


Stored = np.ndarray | Packed


def from_filled(length: int, usual: Any, rows: np.ndarray, filled: np.ndarray) -> Stored:
    """Packed only where that is worth it."""
    packed = Packed(length, usual, rows.astype(np.int32, copy=False), filled)
    return packed if len(rows) <= _MOST_FILLED * length else np.asarray(packed)


def stored_like(model: Stored, values: np.ndarray) -> Stored:
    """Values that were made from `model`, packed if it is."""
    if not (isinstance(model, Packed) and len(values)):
        return values
    # Its usual value may have become another, as when labels are renumbered.
    some = sorted(values[:: len(values) // 16 + 1].tolist())
    if math.isnan(usual := some[len(some) // 2]):
        return values
    (rows,) = (values != usual).nonzero()
    return from_filled(len(values), usual, rows, values[rows])


def without_repeats(cells: Stored) -> np.ndarray:
    """Every value that occurs, though not as often: enough to find the least, or any gap."""
    if not isinstance(cells, Packed):
        return cells
    return np.append(cells.filled, cells.dtype.type(cells.usual))


def filled_count(columns: Sequence[Any]) -> int | None:
    """The cells that are held; None if that is all of them."""
    if not any(isinstance(cells, Packed) for cells in columns):
        return None
    return sum(len(cells.rows if isinstance(cells, Packed) else cells) for cells in columns)
