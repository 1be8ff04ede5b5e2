"""Weka's ARFF files, dense or sparse."""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import TextIO

from bpviz.data.limits import check_shape
from bpviz.data.reading.body import Body
from bpviz.data.reading.grid import Grid, cell_text
from bpviz.data.reading.layout import Layout
from bpviz.data.reading.rows import Row
from bpviz.data.table import Kind
from bpviz.errors import InputError
from bpviz.settings import Settings

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_CELL = re.compile(rf"(?:^|,)\s*((?:\d+\s+)?(?:{_QUOTED})|[^,]*)\s*")
_KINDS: dict[str, Kind] = {
    "numeric": "number",
    "real": "number",
    "integer": "number",
    "date": "date",
}


def is_arff(head: str) -> bool:
    lines = (line.strip() for line in head.split("\n"))
    first = next((line for line in lines if line and not line.startswith("%")), "")
    return re.match(r"@(relation|attribute)\s", first, re.IGNORECASE) is not None


def read_arff(stream: TextIO, settings: Settings, tick: Callable[[], None]) -> Grid:
    numbered = ((number, line.strip()) for number, line in enumerate(stream, 1))
    lines = ((number, line) for number, line in numbered if line and line[0] != "%")
    names, types = _attributes(lines)
    # A sparse row leaves out zeros, and the first label of a category.
    zeros = [_cells(kind[1:-1])[0] if kind[0] == "{" else "0" for kind in types]
    rows = (Row(number, _row(number, line, zeros)) for number, line in lines)
    body = Body(Layout(names, len(names), len(names), 1, 1), settings.bad_rows == "skip")
    while block := list(islice(rows, 200_000 // len(names))):
        body.add_rows(block)
        tick()
    grid = body.grid()
    grid.shown_mark = "."
    for at, kind in enumerate(types):
        if declared := "category" if kind[0] == "{" else _KINDS.get(kind.split()[0].lower()):
            grid.declared[at] = declared
    return grid


def _attributes(lines: Iterator[tuple[int, str]]) -> tuple[list[str], list[str]]:
    names: list[str] = []
    types: list[str] = []
    for number, line in lines:
        if line.lower().startswith("@data") and names:
            return names, types
        if attribute := _ATTRIBUTE.fullmatch(line):
            if attribute[2].lower() == "relational":
                raise InputError(f"Line {number} nests one table in another; flatten it in Weka.")
            names.append(_unquoted(attribute[1]))
            types.append(attribute[2])
            check_shape(0, len(names))
    raise InputError("An ARFF file needs @attribute lines and then @data; add what is missing.")


def _row(number: int, line: str, zeros: list[str]) -> list[str]:
    if not line.startswith("{"):
        return _cells(line if "," in line or len(zeros) == 1 else ",".join(line.split()))
    cells = zeros.copy()
    for entry in filter(None, _CELL.findall(line.strip("{} "))):
        pair = re.fullmatch(r"(\d{1,9})\s+(.+)", entry.strip())
        if not pair or int(pair[1]) >= len(cells):
            raise InputError(f"On line {number}, {cell_text(entry)} is not a column and its value.")
        cells[int(pair[1])] = _unquoted(pair[2])
    return cells


def _cells(line: str) -> list[str]:
    if "'" not in line and '"' not in line:
        return line.split(",")
    return [_unquoted(cell.strip()) for cell in _CELL.findall(line)]


def _unquoted(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text[1:-1]) if re.fullmatch(_QUOTED, text) else text
