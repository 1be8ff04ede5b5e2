"""Coded rows, which are an array or, if nearly all their values are 0, SciPy's `csr_array`.

Both can be indexed by rows, and multiplied by an array. SciPy is imported only for a sparse one.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bpviz.engine.inputs import is_sparse
from bpviz.kernels.plan import aligned, aligned_copy

Matrix = Any


def dense(matrix: Matrix) -> np.ndarray:
    """For a few rows."""
    if not is_sparse(matrix):
        return matrix
    return matrix.tocsr().toarray(out=aligned(matrix.shape, matrix.dtype))


def ready(matrix: Matrix, dtype: Any) -> Matrix:
    """A copy, as the kernels take it."""
    return matrix.astype(dtype) if is_sparse(matrix) else aligned_copy(matrix, dtype)


def from_entries(
    rows: np.ndarray, places: np.ndarray, values: np.ndarray, shape: tuple[int, int]
) -> Matrix:
    """Entries that meet are added up."""
    from scipy.sparse import csr_array

    kept = values != 0
    where = rows[kept].astype(np.int32), places[kept].astype(np.int32)
    return csr_array((values[kept], where), shape)


def stacked(parts: Sequence[Matrix]) -> Matrix:
    if not any(map(is_sparse, parts)):
        return np.vstack(parts)
    from scipy.sparse import csr_array, vstack

    return vstack([csr_array(part) for part in parts], "csr")


def filled_per_row(matrix: Matrix) -> float:
    return matrix.nnz / max(matrix.shape[0], 1) if is_sparse(matrix) else matrix.shape[1]


def busiest(matrix: Matrix, most: int) -> tuple[np.ndarray, np.ndarray]:
    """An array of some of the columns, and which they are. For work that needs every cell, sparse
    rows give the `most` columns that are oftenest filled. An array gives them all."""
    if not is_sparse(matrix):
        return matrix, np.arange(matrix.shape[1])
    counts = np.bincount(matrix.indices, minlength=matrix.shape[1])
    order = np.argsort(-counts, kind="stable")[: np.clip(np.count_nonzero(counts), 1, most)]
    return matrix[:, np.sort(order)].toarray(), np.sort(order)


def widened(values: np.ndarray, places: np.ndarray, like: Matrix) -> Matrix:
    """Undoes `busiest`: rows as wide as `like`, with `values` at `places` and 0 elsewhere."""
    if not is_sparse(like):
        return values
    rows, columns = np.nonzero(values)
    return from_entries(rows, places[columns], values[rows, columns], (len(values), like.shape[1]))
