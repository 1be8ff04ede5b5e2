"""Tables as pandas has them."""

from typing import TYPE_CHECKING, Any

import numpy as np

from bpviz.data.packed import Packed
from bpviz.data.table import Column, Table

if TYPE_CHECKING:
    import pandas as pd


def as_frame(table: Table) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame({column.name: _cells(column) for column in table.columns})


def _cells(column: Column) -> Any:
    import pandas as pd

    if not isinstance(column.cells, Packed) or column.kind == "date":
        return _values(column)
    usual = column.cells.usual
    return pd.arrays.SparseArray(
        _values(column), fill_value=column.labels[usual] if column.labels else usual
    )


def _values(column: Column) -> Any:
    if column.kind == "date":
        return (
            np.rint(column.values * 86_400_000).astype(np.int64).astype("M8[ms]").astype("M8[us]")
        )
    return np.array(column.labels, object)[column.values] if column.labels else column.values
