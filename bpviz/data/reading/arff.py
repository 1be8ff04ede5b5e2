"""Weka's ARFF files, dense or sparse."""

import re
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from itertools import chain, islice
from typing import TextIO

from bpviz.data.limits import check_shape
from bpviz.data.reading.body import Body
from bpviz.data.reading.extras import drop_ragged
from bpviz.data.reading.grid import CellGrid, Cells, cell_text, line_list
from bpviz.data.reading.layout import Layout
from bpviz.data.reading.rows import FileLine
from bpviz.data.reading.sparse_rows import SparseRows
from bpviz.data.table import Kind
from bpviz.errors import InputError
from bpviz.settings import Settings

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_CELL = re.compile(rf"(?:^|,)\s*((?:\d+\s+)?(?:{_QUOTED})|[^,]*)\s*")
_ENTRY = re.compile(r"(\d{1,9})\s+(.+)")
_TOKEN = re.compile(rf"{_QUOTED}|[^\s,]+")
_BEFORE_COMMENT = re.compile(rf"(?:{_QUOTED}|[^%])*")
_WEIGHT = re.compile(r"(?<=[,\s}])\{\s*([-+.\deE]+)\s*\}$")
_KINDS: dict[str, Kind] = {"numeric": "number", "real": "number", "integer": "number"}
# The parts of a date format in Java, as Python writes them.
_DATE_PARTS = {"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "M": "%m", "d": "%d", "D": "%j"}
_DATE_PARTS |= {"H": "%H", "h": "%I", "m": "%M", "s": "%S", "S": "%f", "a": "%p", "EEEE": "%A"}
_DATE_PARTS |= {"E": "%a", "Z": "%z", "X": "%z", "z": "%Z", "y": "%Y"}


def is_arff(head: str) -> bool:
    lines = (line.strip() for line in head.split("\n"))
    first = next((line for line in lines if line and not line.startswith("%")), "")
    return re.match(r"@(relation|attribute)\s", first, re.IGNORECASE) is not None


def read_arff(stream: TextIO, settings: Settings, tick: Callable[[], None]) -> CellGrid:
    numbered = ((number, _without_comment(line)) for number, line in enumerate(stream, 1))
    lines = ((number, line) for number, line in numbered if line)
    names, types = _attributes(lines)
    # A sparse row leaves out zeros, and the first label of a category.
    zeros = [
        _cells(kind[1:-1], kind.count(",") + 1)[0] if kind[0] == "{" else "0" for kind in types
    ]
    weighted: list[int] = []
    first = list(islice(lines, 1))
    rows = _without_weights(chain(first, lines), weighted)
    if first and first[0][1].startswith("{"):
        unsaid = [None if t.lower() in _KINDS else z for t, z in zip(types, zeros, strict=True)]
        grid = _sparse_grid(rows, SparseRows(names, unsaid), len(names), tick)
    else:
        body = Body(Layout(names, len(names), len(names)))
        while block := list(islice(rows, 200_000 // len(names))):
            body.add_rows(FileLine(number, _row(number, line, zeros)) for number, line in block)
            tick()
        grid = body.grid()
    drop_ragged(grid, settings)
    grid.shown_mark = "."
    if weighted:
        grid.notices.append(
            f"The weights on {line_list('line', weighted)} are not used: every row counts once."
        )
    for at, kind in enumerate(types):
        word, *form = kind.split(maxsplit=1)
        if word.lower() == "date":
            grid.declared[at] = "date"
            if form:
                _restate_dates(grid, grid.columns[at], _unquoted(form[0]))
        elif declared := "category" if kind[0] == "{" else _KINDS.get(word.lower()):
            grid.declared[at] = declared
    return grid


def _without_weights(
    lines: Iterable[tuple[int, str]], weighted: list[int]
) -> Iterator[tuple[int, str]]:
    """Adds the lines that had one to `weighted`."""
    for number, line in lines:
        weight = _WEIGHT.search(line) if line[-1] == "}" else None
        if weight and weight[1] not in ("1", "1.0"):
            weighted.append(number)
        yield number, line[: weight.start()].rstrip(", \t") if weight else line


def _sparse_grid(
    lines: Iterable[tuple[int, str]], rows: SparseRows, width: int, tick: Callable[[], None]
) -> CellGrid:
    for number, line in lines:
        if line.startswith("{"):
            rows.add(number, _entries(number, line, width))
        else:
            if len(cells := _cells(line, width)) != width:
                rows.ragged[number] = len(cells)
            rows.add(number, dict(enumerate(cells[:width])))
        tick()
    return rows.grid()


def _without_comment(line: str) -> str:
    before = _BEFORE_COMMENT.match(line) if "%" in line else None
    return (before[0] if before else line).strip()


def _restate_dates(grid: CellGrid, cells: Cells, form: str) -> None:
    """Write dates of a declared format in the one form that leaves no doubt."""
    pattern = re.sub(
        r"'([^']*)'|([A-Za-z])\2*",
        lambda part: part[1] or _DATE_PARTS.get(part[0]) or _DATE_PARTS.get(part[2], "%"),
        form,
    )
    for at, word in enumerate(cells.words):
        try:
            if word not in ("?", ""):
                cells.words[at] = str(datetime.strptime(word, pattern))
        except (ValueError, re.error):
            raise InputError(
                f"On {grid.where_first(cells, at)}, {cell_text(word)} is not a date in the "
                f"declared format {cell_text(form)}; mend one of them."
            ) from None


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
        return _cells(line, len(zeros))
    entries = _entries(number, line, len(zeros))
    return [entries.get(at, zero) for at, zero in enumerate(zeros)]


def _entries(number: int, line: str, width: int) -> dict[int, str]:
    cells, quotes = {}, "'" in line or '"' in line
    for entry in filter(None, _CELL.findall(line.strip("{} "))):
        pair = _ENTRY.fullmatch(entry.strip())
        if not pair or int(pair[1]) >= width:
            raise InputError(f"On line {number}, {cell_text(entry)} is not a column and its value.")
        cells[int(pair[1])] = _unquoted(pair[2]) if quotes else pair[2]
    return cells


def _cells(line: str, width: int) -> list[str]:
    """Weka parts cells by commas, spaces or tabs; by commas alone, they may hold spaces."""
    cells = _CELL.findall(line) if "'" in line or '"' in line else line.split(",")
    if len(cells) != width or "\t" in line:
        cells = _TOKEN.findall(line)
    return [_unquoted(cell.strip()) if "'" in cell or '"' in cell else cell for cell in cells]


def _unquoted(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text[1:-1]) if re.fullmatch(_QUOTED, text) else text
