"""A table as members of a project, and back."""

import dataclasses
import json
from collections.abc import Iterable
from typing import Any, get_args

import numpy as np

from bpviz.data import limits, stored
from bpviz.data.notation import Notation
from bpviz.data.packed import Packed, Stored, without_repeats
from bpviz.data.table import Column, Dialect, Kind, Table
from bpviz.project.members import (
    MAX_JSON_BYTES,
    Members,
    Reader,
    json_bytes,
    narrowed,
    read_array,
    require,
    texts,
)


def pack_table(table: Table, name: str, members: Members) -> str:
    members[f"{name}.json"] = lambda: json_bytes(
        {
            "name": table.name,
            "rows": len(table),
            "header": table.header,
            **({"inputs_chosen": True} if table.inputs_chosen else {}),
            **({} if table.lines is None else {"line_word": table.line_word}),
            "dialect": dataclasses.asdict(table.dialect),
            "notices": table.notices,
            "columns": [
                {
                    "name": column.name,
                    "kind": column.kind,
                    "dtype": column.cells.dtype.name,
                    "labels": column.labels,
                    "spellings": None if column.spelled is None else column.spellings,
                    "notation": column.notation and stored.dump(column.notation, brief=True),
                    **_about_packing(column),
                }
                for column in table.columns
            ],
        }
    )
    if (lines := table.lines) is not None:
        members[f"{name}/line-steps.npy"] = lambda: narrowed(np.diff(lines, prepend=0))()
    packed: list[Packed] = []
    for index, column in enumerate(table.columns):
        for part, cells in ("", column.cells), ("-spelled", column.spelled):
            if isinstance(cells, Packed):
                packed.append(cells)
            elif cells is not None:
                members[f"{name}/{index}{part}.npy"] = narrowed(cells)
    if packed:
        members[f"{name}/filled-rows.npy"] = lambda: _joined(p.rows for p in packed)
        members[f"{name}/filled.npy"] = lambda: _joined(p.filled for p in packed)
    return name


def _joined(parts: Iterable[np.ndarray]) -> bytes:
    return narrowed(np.concatenate(list(parts)))()


def _about_packing(column: Column) -> dict[str, Any]:
    parts = ("packed", column.cells), ("packed_spelled", column.spelled)
    return {key: [p.usual, len(p.rows)] for key, p in parts if isinstance(p, Packed)}


class _Filled:
    """The filled cells of all the packed columns, handed out in their order."""

    def __init__(self, read: Reader, name: str, entries: list[Any], rows: int) -> None:
        counts = [e[key][1] for e in entries for key in ("packed", "packed_spelled") if key in e]
        require(all(0 <= count < rows for count in counts), "a column has too many cells")
        filled = sum(entry["packed"][1] if "packed" in entry else rows for entry in entries)
        limits.check_shape(rows, len(entries), filled if counts else None)
        self._length, self._taken = rows, 0
        if counts:
            self._rows = read_array(read, f"{name}/filled-rows.npy", (sum(counts),), "iu")
            self._values = read_array(read, f"{name}/filled.npy", (sum(counts),))

    def take(self, usual: float, count: int, dtype: type[np.generic]) -> Packed:
        own = slice(self._taken, self._taken + count)
        self._taken += count
        rows = self._rows[own].astype(np.int32)
        rising = (rows[1:] > rows[:-1]).all()
        require(
            not count or (rising and rows[0] >= 0 and rows[-1] < self._length), "rows are amiss"
        )
        return Packed(self._length, dtype(usual).item(), rows, self._values[own].astype(dtype))


def unpack_table(read: Reader, name: str) -> Table:
    entry = json.loads(read(f"{name}.json", MAX_JSON_BYTES))
    rows = entry["rows"]
    filled = _Filled(read, name, entry["columns"], rows)
    columns = tuple(
        _column(read, f"{name}/{index}", column, rows, filled)
        for index, column in enumerate(entry["columns"])
    )
    dialect = stored.load(Dialect, entry["dialect"], "dialect")
    header, notices = bool(entry["header"]), texts(entry["notices"])
    table = Table(str(entry["name"]), columns, header, dialect, notices, "inputs_chosen" in entry)
    if "line_word" not in entry:
        return table
    lines = read_array(read, f"{name}/line-steps.npy", (rows,), "iu").cumsum(dtype=np.int64)
    return dataclasses.replace(table, lines=lines, line_word=str(entry["line_word"]))


def _column(read: Reader, name: str, entry: Any, rows: int, filled: _Filled) -> Column:
    def cells(member: str, key: str, dtype: type[np.generic], kinds: str) -> Stored:
        if key in entry:
            return filled.take(entry[key][0], entry[key][1], dtype)
        return read_array(read, member, (rows,), kinds).astype(dtype)

    def codes(member: str, key: str, labels: tuple[str, ...]) -> Stored:
        seen = without_repeats(found := cells(member, key, np.int32, "iu"))
        require(((seen >= -1) & (seen < len(labels))).all(), "a cell names no label")
        return found

    require(entry["kind"] in get_args(Kind), "a column is of no known kind")
    labels, spellings = texts(entry["labels"]), texts(entry["spellings"] or [])
    if entry["kind"] in ("category", "text"):
        values = codes(f"{name}.npy", "packed", labels)
    else:
        dtype = np.float32 if entry["dtype"] == "float32" else np.float64
        values = cells(f"{name}.npy", "packed", dtype, "fiu")
    spelled = None
    if entry["spellings"] is not None:
        spelled = codes(f"{name}-spelled.npy", "packed_spelled", spellings)
    recorded = entry.get("notation")
    notation = None if recorded is None else stored.load(Notation, recorded, "notation")
    return Column(str(entry["name"]), entry["kind"], values, labels, spellings, spelled, notation)
