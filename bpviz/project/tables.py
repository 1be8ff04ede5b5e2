"""A table as members of a project, and back."""

import dataclasses
import json
from typing import Any, get_args

import numpy as np

from bpviz.data import limits, stored
from bpviz.data.notation import Notation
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
                    "dtype": column.values.dtype.name,
                    "labels": column.labels,
                    "spellings": None if column.spelled is None else column.spellings,
                    "notation": column.notation and stored.dump(column.notation, brief=True),
                }
                for column in table.columns
            ],
        }
    )
    if (lines := table.lines) is not None:
        members[f"{name}/line-steps.npy"] = lambda: narrowed(np.diff(lines, prepend=0))()
    for index, column in enumerate(table.columns):
        members[f"{name}/{index}.npy"] = narrowed(column.values)
        if column.spelled is not None:
            members[f"{name}/{index}-spelled.npy"] = narrowed(column.spelled)
    return name


def unpack_table(read: Reader, name: str) -> Table:
    entry = json.loads(read(f"{name}.json", MAX_JSON_BYTES))
    rows = entry["rows"]
    limits.check_shape(rows, len(entry["columns"]))
    columns = tuple(
        _column(read, f"{name}/{index}", column, rows)
        for index, column in enumerate(entry["columns"])
    )
    dialect = stored.load(Dialect, entry["dialect"], "dialect")
    header, notices = bool(entry["header"]), texts(entry["notices"])
    table = Table(str(entry["name"]), columns, header, dialect, notices, "inputs_chosen" in entry)
    if "line_word" not in entry:
        return table
    lines = read_array(read, f"{name}/line-steps.npy", (rows,), "iu").cumsum(dtype=np.int64)
    return dataclasses.replace(table, lines=lines, line_word=str(entry["line_word"]))


def _column(read: Reader, name: str, entry: Any, rows: int) -> Column:
    def codes(member: str, labels: tuple[str, ...]) -> np.ndarray:
        found = read_array(read, member, (rows,), "iu").astype(np.int32)
        require(((found >= -1) & (found < len(labels))).all(), "a cell names no label")
        return found

    require(entry["kind"] in get_args(Kind), "a column is of no known kind")
    labels, spellings = texts(entry["labels"]), texts(entry["spellings"] or [])
    if entry["kind"] in ("category", "text"):
        values = codes(f"{name}.npy", labels)
    else:
        dtype = np.float32 if entry["dtype"] == "float32" else np.float64
        values = read_array(read, f"{name}.npy", (rows,)).astype(dtype)
    spelled = None if entry["spellings"] is None else codes(f"{name}-spelled.npy", spellings)
    recorded = entry.get("notation")
    notation = None if recorded is None else stored.load(Notation, recorded, "notation")
    return Column(str(entry["name"]), entry["kind"], values, labels, spellings, spelled, notation)
