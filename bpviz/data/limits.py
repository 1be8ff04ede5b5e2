"""Sizes that bound a table. Anything too large is refused before it fills memory."""

from bpviz.errors import InputError

MAX_FILE_BYTES = 1_000_000_000
MAX_UNPACKED_BYTES = 1_000_000_000
MAX_ROWS = 10_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 200_000_000
MAX_SPARSE_CELLS = 1_000_000_000  # with those that a sparse file or matrix leaves out
MAX_SPREAD_CELLS = 30_000_000  # of a sparse table, for a job that needs its zeros written out
MAX_NETWORK_INPUTS = 250_000
MAX_CODED_VALUES = 500_000_000  # of inputs and targets, without the zeros of sparse rows

# With fewer distinct rows than this, a held-out score would be noise and training needs them all.
TINY = 30


def check_file_size(size: int) -> None:
    _check(size // 10**6, MAX_FILE_BYTES // 10**6, "MB", "rows")


def check_unpacked_size(size: int) -> None:
    _check(size // 10**6, MAX_UNPACKED_BYTES // 10**6, "MB once unpacked", "rows")


def check_shape(rows: int, columns: int, filled: int | None = None) -> None:
    """A sparse table says how many of its cells are `filled`."""
    _check(columns, MAX_COLUMNS, "columns", "columns")
    _check(rows, MAX_ROWS, "rows", "rows")
    if filled is None:
        _check(rows * columns, MAX_CELLS, "cells", "rows or columns")
    else:
        _check(rows * columns, MAX_SPARSE_CELLS, "cells, filled or not", "rows or columns")
        _check(filled, MAX_CELLS, "filled cells", "rows or columns")


def _check(amount: int, limit: int, unit: str, parts: str) -> None:
    if amount > limit:
        raise InputError(f"The table is over the limit of {limit:,} {unit}; use fewer {parts}.")
