"""Rows of inputs as the kernels take them: in full, or as the cells that are not zero."""

from typing import Any, NamedTuple

import numpy as np

from bpviz.kernels import plan

# An array, or a `scipy.sparse.csr_array`, as (rows, inputs).
CodedRows = Any

_CELLS_AT_ONCE, _ROWS_SAMPLED = 2**18, 256
_NONE = np.empty(0, np.int32)


class Inputs(NamedTuple):
    """Sparse ones have each value's input in `places`, and each row's first in `starts`."""

    values: np.ndarray
    places: np.ndarray = _NONE
    starts: np.ndarray = _NONE


def is_sparse(rows: CodedRows) -> bool:
    return not isinstance(rows, np.ndarray)


def as_given(rows: CodedRows, dtype: Any) -> Inputs:
    """The same memory, where it will do."""
    if not is_sparse(rows):
        return Inputs(plan.for_kernels(rows, dtype))
    rows = rows.tocsr()
    if not rows.has_canonical_format:
        (rows := rows.copy()).sum_duplicates()
    places, starts = (np.require(own, np.int32, ["C", "W"]) for own in (rows.indices, rows.indptr))
    return Inputs(np.require(rows.data[None], dtype, ["C", "W"]), places, starts)


def filled_cells(rows: CodedRows, dtype: Any) -> Inputs:
    """Sparse, whatever they were."""
    if is_sparse(rows):
        return as_given(rows, dtype)
    width = rows.shape[1]
    blocks = np.split(rows, range(step := _CELLS_AT_ONCE // width + 1, len(rows), step))
    total = sum(np.count_nonzero(block != 0) for block in blocks)
    values, places = np.empty((1, total), dtype), np.empty(total, np.int32)
    starts, done, row = np.zeros(len(rows) + 1, np.int32), 0, 0
    inputs = np.tile(np.arange(width, dtype=np.int32), len(blocks[0]))
    for block in blocks:
        cells = np.flatnonzero(block != 0)
        values[0, done : done + len(cells)] = block.take(cells)
        places[done : done + len(cells)] = inputs.take(cells)
        ends = np.searchsorted(cells, width * np.arange(1, len(block) + 1))
        starts[row + 1 : row + 1 + len(block)] = done + ends
        done, row = done + len(cells), row + len(block)
    return Inputs(values, places, starts)


def filled_share(rows: CodedRows) -> float:
    """From a sample, unless they are sparse."""
    if is_sparse(rows):
        return rows.nnz / max(rows.shape[0] * rows.shape[1], 1)
    sample = rows[:: len(rows) // _ROWS_SAMPLED + 1]
    return np.count_nonzero(sample) / max(sample.size, 1)
