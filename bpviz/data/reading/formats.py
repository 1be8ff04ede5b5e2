"""Choosing a reader by what a file holds, whatever its suffix."""

import io
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TextIO

from bpviz.data.reading.apart import targets_file, with_sheet_of_targets, with_targets
from bpviz.data.reading.arff import is_arff, read_arff
from bpviz.data.reading.assembly import assemble
from bpviz.data.reading.delimited import read_delimited
from bpviz.data.reading.foreign import refuse_binary, refuse_foreign_text
from bpviz.data.reading.grid import CellGrid, Like
from bpviz.data.reading.idx import is_idx, read_idx
from bpviz.data.reading.matlab import read_matlab
from bpviz.data.reading.matlab_file import is_matlab, refuse_octaves_own
from bpviz.data.reading.parts import NO_TARGETS, targets_beside
from bpviz.data.reading.source import find_encoding, read_bytes
from bpviz.data.reading.workbook import is_workbook, read_workbook
from bpviz.data.table import Progress, Table
from bpviz.errors import InputError
from bpviz.files import StrPath, same_file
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
        grid = _whole_grid(file, settings, like, lambda share: report(_FINDING * share))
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


def _whole_grid(path: Path, settings: Settings, like: Like | None, progress: Progress) -> CellGrid:
    """With its targets, if they are on another sheet or in another file."""
    data, other = read_bytes(path), targets_file(settings, path)

    def read(asked: Settings) -> CellGrid:
        return _read_grid(data, path, asked, like, progress, alone=bool(other))

    if other and same_file(other, path):
        raise InputError("It cannot be its own file of targets; name their columns as the target.")
    grid = read(settings)
    if other:

        def read_targets(asked: Settings) -> CellGrid:
            return _read_grid(read_bytes(other), other, asked, None, lambda _: progress(1), True)

        grid = with_targets(grid, read, read_targets, other.name, settings, like)
        grid.dialect = replace(grid.dialect, targets_file=str(other), held_out={})
    elif settings.targets_from == NO_TARGETS or grid.dialect.variables:
        pass
    elif len(grid.dialect.sheets) > 1:
        grid = with_sheet_of_targets(grid, read, settings, like)
    elif settings.targets_from:
        raise InputError(
            f"There is no file '{settings.targets_from}'; set targets_from to another."
        )
    if not (like or grid.roles or settings.targets_from) and (beside := targets_beside(path)):
        grid.notices.append(f"If the targets are in {beside.name}, set targets_from to that file.")
    return grid


def _read_grid(
    data: bytes, path: Path, settings: Settings, like: Like | None, progress: Progress, alone: bool
) -> CellGrid:
    if is_matlab(data, path):
        return read_matlab(data, settings, like, progress, alone)
    refuse_octaves_own(data, path)
    if settings.variables:
        raise InputError("Only a .mat file has variables; choose columns with ignore or target.")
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
