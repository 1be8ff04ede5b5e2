"""Tables from data in a Python program: arrays, lists, dicts and DataFrames."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from bpviz.data.limits import check_shape
from bpviz.data.notation import Expected
from bpviz.data.packed import Packed, Stored, filled_count, from_filled, without_repeats
from bpviz.data.reading.assembly import assemble, column_names
from bpviz.data.reading.grid import CellGrid, Cells, Like, PackedCells
from bpviz.data.reading.numbers import out_of_reach
from bpviz.data.reading.objects import cells_of, word_of
from bpviz.data.table import Column, Kind, Table
from bpviz.errors import InputError
from bpviz.settings import Settings

_NAME = "Data"
_FORMS = "a DataFrame, a 2-D array, a list of rows, a dict of columns or a pair (X, y)"
_MOST_COPIED = 50e6  # bytes


def table_from(data: Any, settings: Settings, like: Like | None = None) -> Table:
    """The columns of `data`; for a pair (X, y), those of X and then those of y."""
    inputs = data[0] if _is_pair(data) else data
    header, columns = _columns(inputs, like)
    named = header is not None
    names = header or [""] * len(columns)
    if _is_pair(data):
        names = [*names, *target_names(data)]
        columns += _columns(data[1])[1]
    lengths = sorted({len(column) for column in columns})
    if len(lengths) > 1:
        raise InputError(f"Columns must be equally long, not {lengths[0]} and {lengths[-1]} rows.")
    if not lengths or not lengths[0]:
        raise InputError("The data has no rows.")
    check_shape(lengths[0], len(columns), filled_count(columns))
    notices: list[str] = []
    names = column_names(names, notices)
    expected = list(like.values()) if like else []
    if not named and len(own := [one for one in expected if one.role == "input"]) == len(columns):
        expected = own
    adjusted = settings.missing or settings.categories or not all(map(_is_plain, expected))
    if not adjusted and all(map(_is_numeric, columns)) and not _has_huge(inputs, columns):
        plain = (
            Column(n, "number", c if isinstance(c, Packed) else _floats(c))
            for n, c in zip(names, columns, strict=True)
        )
        return Table(
            _NAME, tuple(plain), named, notices=tuple(notices), inputs_chosen=_is_pair(data)
        )
    rows = np.arange(1, lengths[0] + 1)
    grid = CellGrid([cells_in(column) for column in columns], names, rows, "row", notices=notices)
    grid.shown_mark = "."
    grid.declared = {at: kind for at, c in enumerate(columns) if (kind := _declared(c))}
    if like and not named:
        grid.header = None
    table = assemble(_NAME, grid, settings, like, from_program=True)
    found = table.columns
    if grid.header is None and len(found) == len(names):
        found = tuple(replace(c, name=name) for c, name in zip(found, names, strict=True))
    return Table(_NAME, found, named, table.dialect, table.notices, _is_pair(data))


def _is_plain(expected: Expected) -> bool:
    return expected.kind == "number" and not (expected.notation and expected.notation.markers)


def target_names(data: Any) -> tuple[str, ...]:
    """The names that `table_from` gives to the y of a pair (X, y)."""
    if not _is_pair(data):
        return ()
    header, columns = _columns(data[1])
    numbered = ["y"] if len(columns) == 1 else [f"y{n}" for n in range(1, len(columns) + 1)]
    taken = _header(data[0]) or []
    return tuple(column_names([*taken, *(header or numbered)], [])[len(taken) :])


def _is_pair(data: Any) -> bool:
    """A tuple of two rows of cells is a table, not a pair."""
    if not isinstance(data, tuple) or len(data) != 2:
        return False
    inputs = data[0]
    if isinstance(inputs, list | tuple):
        return isinstance(inputs, list) or any(map(_is_many, inputs[:1]))
    return _is_many(inputs)


def _is_many(value: Any) -> bool:
    return isinstance(value, list | tuple | range | Mapping) or getattr(value, "ndim", 0) > 0


def _is_records(data: Any) -> bool:
    return isinstance(data, list | tuple) and bool(data) and isinstance(data[0], Mapping)


def _keys(data: Any) -> list[Any] | None:
    if hasattr(data, "iloc"):
        keys = list(data.columns) if data.ndim == 2 else [data.name or 0]
        return None if keys == list(range(len(keys))) else keys
    if isinstance(data, Mapping):
        return list(data)
    if _is_records(data):
        if not all(isinstance(row, Mapping) for row in data):
            raise InputError("Either every row is a dict, or none is.")
        return list(dict.fromkeys(key for row in data for key in row))
    fields = data.dtype.names if isinstance(data, np.ndarray) else None
    return list(fields) if fields else None


def _header(data: Any) -> list[str] | None:
    keys = _keys(data)
    return None if keys is None else [word_of(key) for key in keys]


def _columns(data: Any, like: Like | None = None) -> tuple[list[str] | None, list[Any]]:
    keys = _keys(data)
    if hasattr(data, "iloc"):
        columns = [_packed(series) for _, series in data.items()] if data.ndim == 2 else [data]
    elif keys is None:
        columns = _unnamed_columns(data, like)
    elif _is_records(data):
        columns = [[row.get(key) for row in data] for key in keys]
    else:
        columns = [data[key] if _is_many(data[key]) else [data[key]] for key in keys]
    if any(getattr(column, "ndim", 1) != 1 or isinstance(column, Mapping) for column in columns):
        raise InputError("Each column must be a flat list of cells.")
    return _header(data), columns


def _unnamed_columns(data: Any, like: Like | None) -> list[Any]:
    if not _is_many(data):
        raise InputError(f"The data must be {_FORMS}, not {type(data).__name__}.")
    if _is_sparse(data):
        return _sparse_columns(data)
    if hasattr(data, "toarray"):
        check_shape(data.shape[0], 1)
        data = data.toarray()
    try:
        array = np.asarray(data.astype(float).filled(np.nan) if hasattr(data, "filled") else data)
    except ValueError:
        sizes = [len(row) if _is_many(row) else 1 for row in data]
        odd = next((at for at, size in enumerate(sizes) if size != sizes[0]), 0)
        raise InputError(
            f"Every row needs the same number of single cells, but row {odd + 1} differs."
        ) from None
    # NumPy would turn numbers beside words into words, and the label True beside numbers into 1.
    labelled = any(one.kind == "category" for one in (like or {}).values())
    if (labelled or array.dtype.kind in "US") and isinstance(data, list | tuple):
        array = np.array(data, object)
    if not array.size:
        return []
    # A flat list is one column, unless it is the one row that a model with several inputs needs.
    one_row = array.ndim == 1 and like is not None and len(like) > 2 and len(array) <= len(like)
    array = array.reshape(1 if one_row else len(array), -1)
    check_shape(*array.shape)
    return list(array.T)


def _packed(series: Any) -> Any:
    """A sparse column of pandas stays so, if it leaves out zeros."""
    kind, cells = series.dtype, series.array
    if not hasattr(cells, "sp_index") or kind.subtype.kind not in "fiu" or kind.fill_value != 0:
        return series
    rows = cells.sp_index.to_int_index().indices.copy()
    return from_filled(len(series), 0.0, rows, _floats(cells.sp_values))


def _is_sparse(data: Any) -> bool:
    return hasattr(data, "tocsc") and data.ndim == 2


def _sparse_columns(matrix: Any) -> list[Stored]:
    length, width = matrix.shape
    check_shape(length, width, matrix.nnz)
    if matrix.dtype.kind == "c":
        raise InputError("The data holds complex numbers; give its real and imaginary parts.")
    matrix = matrix.tocsc(copy=True)
    matrix.sum_duplicates()
    values = _floats(matrix.data)
    return [
        from_filled(length, 0.0, matrix.indices[start:end], values[start:end])
        for start, end in pairwise(matrix.indptr.tolist())
    ]


def _is_numeric(column: Any) -> bool:
    dtype = getattr(column, "dtype", None)
    if not isinstance(dtype, np.dtype):
        return False
    if dtype.kind in "iu" and dtype.itemsize == 8:
        return max(int(column.max()), -int(column.min())) <= 2**53
    return dtype.kind in "fiu"


def _has_huge(inputs: Any, columns: list[Any]) -> bool:
    # One pass over a matrix is far quicker than one over each of its strided columns.
    if type(inputs) is np.ndarray and inputs.ndim == 2 and inputs.dtype.kind in "fiu":
        columns = [inputs, *columns[inputs.shape[1] :]]
    floats = (np.asarray(without_repeats(c)) for c in columns if c.dtype.kind == "f")
    ends = [end.reduce(values, axis=None) for values in floats for end in (np.fmin, np.fmax)]
    return bool(out_of_reach(np.array(ends, float)).any())


def _floats(column: Any) -> np.ndarray:
    values = np.asarray(column)
    small = values.dtype == np.float32 or values.dtype.itemsize <= 2
    # A later change to the caller's data must not change the run's. Only a huge array is shared.
    whole = values.base if isinstance(values.base, np.ndarray) else values
    return values.astype(np.float32 if small else np.float64, copy=whole.nbytes < _MOST_COPIED)


def _declared(column: Any) -> Kind | None:
    return "category" if str(getattr(column, "dtype", "")) == "category" else None


def cells_in(column: Any) -> Cells:
    if isinstance(column, Packed):
        return PackedCells([], column)
    if _is_numeric(column):
        return Cells(numbers=_floats(column))
    if isinstance(column, np.ndarray) and column.dtype.kind in "mM":
        column = column.astype(f"{column.dtype.kind}8[us]")
    return cells_of(column.tolist() if hasattr(column, "tolist") else list(column))
