"""Writing a table as delimited text, the way its source was written."""

import codecs
import re
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np

from bpviz.data.packed import Packed
from bpviz.data.table import Column, Dialect, Table
from bpviz.files import atomic_write

_CELLS_AT_ONCE, _FEWEST_ROWS = 200_000, 200
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
# A spreadsheet does not run a signed number, or a sign alone.
_HARMLESS = re.compile(r"[-+][\d.,' ]*([eE][-+]?\d+)?%?")


def write_table(table: Table, file: BinaryIO) -> None:
    """Write the header and every row. Text that a spreadsheet would run gets a leading '."""
    dialect = table.dialect
    encoder = codecs.getincrementalencoder(_encoding(table))()
    # Without a mark of its own, an empty cell would vanish between spaces or on a line alone.
    blank = '""' if dialect.separator == " " or len(table.columns) == 1 else ""
    writers = [_writer(column, dialect, blank) for column in table.columns]
    file.write(encoder.encode(dialect.separator.join(_texts(table.names, dialect, blank)) + "\n"))
    step = max(_FEWEST_ROWS, _CELLS_AT_ONCE // len(writers))
    for start in range(0, len(table), step):
        columns = [write(slice(start, start + step)) for write in writers]
        rows = map(dialect.separator.join, zip(*columns, strict=True))
        file.write(encoder.encode("\n".join(rows) + "\n"))


def save_table(table: Table, path: str | Path) -> None:
    with atomic_write(path) as file:
        write_table(table, file)


def kept_as_text(word: str) -> str:
    """With a leading ' if a spreadsheet would run it as a formula."""
    runs = word.lstrip(" ").startswith(_FORMULA_STARTS) and not _HARMLESS.fullmatch(word)
    return "'" + word if runs else word


def _encoding(table: Table) -> str:
    text = "".join("".join((c.name, *c.labels, *c.spellings)) for c in table.columns)
    try:
        text.encode(table.dialect.encoding)
    except UnicodeEncodeError:
        return "utf-8-sig"
    return table.dialect.encoding


def _writer(column: Column, dialect: Dialect, blank: str) -> Callable[[slice], list[str]]:
    """A function from a range of rows to their cells."""
    if isinstance(packed := column.cells, Packed) and column.spelled is None:
        *filled, usual = _writer(column.brief, dialect, blank)(slice(None))
        return partial(_spread, packed, filled, usual)
    if column.kind in ("category", "text") and column.spelled is None:
        labels = np.array([*_texts(column.labels, dialect, blank), blank], object)
        return lambda rows: labels[column.values[rows]].tolist()
    spellings = np.array([*_texts(column.spellings, dialect, blank), blank], object)

    def write(rows: slice) -> list[str]:
        values = column.values[rows]
        cells = spellings[
            np.full(len(values), -1) if column.spelled is None else column.spelled[rows]
        ]
        if column.kind in ("category", "text"):
            return cells.tolist()
        fresh = ~np.isnan(values)
        if column.spelled is not None:
            fresh &= column.spelled[rows] < 0
        if fresh.any():
            form = _dates if column.kind == "date" else _numbers
            cells[fresh] = form(values[fresh], dialect)
        return cells.tolist()

    return write


def _spread(packed: Packed, filled: list[str], usual: str, rows: slice) -> list[str]:
    start, stop, _ = rows.indices(len(packed))
    cells, (first, last) = [usual] * (stop - start), packed.rows.searchsorted([start, stop])
    for row, text in zip(packed.rows[first:last].tolist(), filled[first:last], strict=True):
        cells[row - start] = text
    return cells


def _texts(words: Iterable[str], dialect: Dialect, blank: str) -> list[str]:
    # A spreadsheet may split at its own separator, so quote cells that hold any usual one.
    # A comma between digits can start no formula.
    own = re.escape(dialect.separator)
    needs_quotes = re.compile(f'[{own};\t"\r\n]|,(?!\\d)|(?<!\\d),|^ | $').search
    cells = []
    for word in map(kept_as_text, words):
        cells.append('"' + word.replace('"', '""') + '"' if needs_quotes(word) else word or blank)
    return cells


def _numbers(values: np.ndarray, dialect: Dialect) -> list[str]:
    """The shortest digits that read back as the same values."""
    if abs(values).max() <= 2**53 and (values == np.rint(values)).all():
        return list(map(str, values.astype(np.int64).tolist()))
    words = (
        values.astype(str).tolist() if values.dtype == np.float32 else map(repr, values.tolist())
    )
    quote = '"' if dialect.decimal == dialect.separator else ""
    text = ("\n".join(words) + "\n").replace(".0\n", "\n").replace(".", dialect.decimal)[:-1]
    return (quote + text.replace("\n", f"{quote}\n{quote}") + quote).split("\n")


def _dates(days: np.ndarray, dialect: Dialect) -> list[str]:
    moments = np.rint(days * 86400).astype(np.int64).astype("datetime64[s]")
    text = "\n".join(np.datetime_as_string(moments).tolist()).replace("T00:00:00", "")
    return (text if dialect.separator == " " else text.replace("T", " ")).split("\n")
