"""A small table and its splits as text, for data that exist nowhere else."""

import base64
import zlib
from typing import Annotated

import numpy as np
from pydantic import Field

from bpviz.data.notation import Kind
from bpviz.data.splitting.past import NEW
from bpviz.data.table import Column, Table
from bpviz.errors import InputError
from bpviz.jobs.setups.setup import Record

CELLS = "cells:"
MOST_CELLS = 20_000
_MOST_BYTES = 100 * MOST_CELLS


class _Column(Record):
    name: str
    kind: Kind
    values: list[float | None]
    labels: tuple[str, ...] = ()


class _Cells(Record):
    name: str
    columns: list[_Column]
    splits: list[Annotated[int, Field(ge=0, le=NEW)]]


def as_cells(table: Table, splits: np.ndarray) -> str:
    if len(table) * len(table.columns) > MOST_CELLS:
        raise InputError(
            f"A set-up holds up to {MOST_CELLS:,} cells that come from no file. Save the project."
        )
    columns = [
        _Column(name=c.name, kind=c.kind, values=_listed(c.values), labels=c.labels)
        for c in table.columns
    ]
    text = _Cells(name=table.name, columns=columns, splits=splits.tolist()).model_dump_json()
    return CELLS + base64.urlsafe_b64encode(zlib.compress(text.encode(), 9)).decode().rstrip("=")


def from_cells(text: str) -> tuple[Table, np.ndarray]:
    try:
        packed = base64.urlsafe_b64decode(text.removeprefix(CELLS) + "==")
        unpacker = zlib.decompressobj()
        cells = _Cells.model_validate_json(unpacker.decompress(packed, _MOST_BYTES))
        columns = tuple(map(_column, cells.columns))
        (rows,) = {len(column.values) for column in columns}
        if not unpacker.eof or len(cells.splits) not in (0, rows):
            raise ValueError
    except (ValueError, zlib.error):
        raise InputError("The points in this set-up are damaged. Copy all of it again.") from None
    return Table(cells.name, columns), np.array(cells.splits, np.int8)


def _listed(values: np.ndarray) -> list[float | None]:
    return [value if np.isfinite(value) else None for value in values.tolist()]


def _column(stored: _Column) -> Column:
    values = np.array(stored.values, float)
    if stored.kind in ("category", "text"):
        if not np.isin(values, np.arange(-1, len(stored.labels))).all():
            raise ValueError
        return Column(stored.name, stored.kind, values.astype(np.int32), stored.labels)
    return Column(stored.name, stored.kind, values)
