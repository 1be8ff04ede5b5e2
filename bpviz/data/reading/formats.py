"""Choosing a reader by what a file holds, whatever its suffix."""

import io
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TextIO

from bpviz.data.reading.arff import is_arff, read_arff
from bpviz.data.reading.assembly import assemble
from bpviz.data.reading.delimited import read_delimited
from bpviz.data.reading.foreign import refuse_binary, refuse_foreign_text
from bpviz.data.reading.grid import CellGrid, Like
from bpviz.data.reading.idx import is_idx, read_idx
from bpviz.data.reading.source import find_encoding, read_bytes
from bpviz.data.reading.workbook import is_workbook, read_workbook
from bpviz.data.table import Progress, Table
from bpviz.errors import InputError
from bpviz.files import StrPath
from bpviz.settings import Settings

# The share of the work that lies in finding the cells; the rest is converting them.
_FINDING = 0.85


def read_table(
    path: StrPath, settings: Settings, progress: Progress | None = None, like: Like | None = None
) -> Table:
    """Read a data file. `like` gives the training file's columns, to read this one the same way."""
    file = Path(path).expanduser()
    report = progress or (lambda share: None)
    report(0.0)
    try:
        grid = _read_grid(file, settings, like, lambda share: report(_FINDING * share))
        return assemble(
            file.name, grid, settings, like, lambda share: report(1 - (1 - _FINDING) * (1 - share))
        )
    except InputError as error:
        raise InputError(f"{file.name or path}: {error}") from None


def read_text(
    text: str, settings: Settings, name: str = "Pasted cells", like: Like | None = None
) -> Table:
    """Read cells that were pasted or typed."""
    stream = io.StringIO(text.removeprefix("\ufeff"), newline=None)
    grid = _text_grid(stream, text.count("\n"), settings, like, lambda: None)
    return assemble(name, grid, settings, like)


def _read_grid(path: Path, settings: Settings, like: Like | None, progress: Progress) -> CellGrid:
    data = read_bytes(path)
    if is_workbook(data):
        return read_workbook(data, settings, like, progress)
    if is_idx(data):
        return read_idx(data, path, labels_needed=like is None)
    refuse_binary(data, settings.encoding)
    encoding = find_encoding(data, settings.encoding)
    source, lines = io.BytesIO(data), data.count(b"\n")
    stream = io.TextIOWrapper(source, encoding)
    try:
        grid = _text_grid(
            stream, lines, settings, like, lambda: progress(source.tell() / len(data))
        )
    except UnicodeError:
        raise InputError(f"The text is not {encoding}; set encoding to another.") from None
    grid.dialect = replace(grid.dialect, encoding=encoding)
    return grid


def _text_grid(
    stream: TextIO, length: int, settings: Settings, like: Like | None, tick: Callable[[], None]
) -> CellGrid:
    head = stream.read(200_000)
    stream.seek(0)
    if is_arff(head):
        return read_arff(stream, settings, tick)
    if not settings.skip:
        refuse_foreign_text(head)
    return read_delimited(stream, length, settings, like, tick)
