"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
import zlib
from typing import Any

import numpy as np

from bpviz.data import limits
from bpviz.data.reading.extras import drop_extra_rows
from bpviz.data.reading.grid import Grid, Like, cell_text
from bpviz.data.reading.layout import find_layout
from bpviz.data.reading.objects import cells_of, word_of
from bpviz.data.reading.rows import Row, is_blank
from bpviz.data.table import Dialect, Progress
from bpviz.errors import InputError
from bpviz.settings import Settings

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_SHEET_FILE = re.compile(r"xl/worksheets/[^/]+\.xml")
_DIMENSION = re.compile(rb'dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"')
_FILLED_CELL = re.compile(rb'c r="([A-Z]{1,3})(\d{1,9})"[^<>/]*>')
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeError, OSError)


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLD_EXCEL))


def read_workbook(data: bytes, settings: Settings, like: Like | None, progress: Progress) -> Grid:
    import python_calamine as calamine

    try:
        if data.startswith(_ZIP):
            _check_size(zipfile.ZipFile(io.BytesIO(data)))
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
        names = tuple(sheet.name for sheet in sheets)
        shown = [s.name for s in sheets if s.visible == calamine.SheetVisibleEnum.Visible]
        choices = [_named_sheet(settings.sheet, names)] if settings.sheet else shown
        sheet, others = _first_table(
            [book.get_sheet_by_name(name, load_merged_cells=False) for name in choices]
        )
    except (calamine.CalamineError, *_DAMAGE):
        raise InputError(
            "This is an archive, or a workbook that is damaged or has a password; unpack it, or "
            "save it again as CSV or .xlsx."
        ) from None
    progress(0.5)
    limits.check_shape(sheet.height, sheet.width)
    rows = [
        (line, cells)
        for line, cells in enumerate(sheet.to_python(), sheet.start[0] + 1)
        if line > (settings.skip or 0) and not _is_blank(cells)
    ]
    sample = (Row(line, list(map(word_of, cells))) for line, cells in rows)
    layout = find_layout(sample, settings.header, like, "row")
    rows = [row for row in rows if row[0] >= layout.start]
    columns = []
    for at in range(layout.width):
        columns.append(cells_of([cells[at] for _, cells in rows]))
        progress(0.5 + 0.5 * at / layout.width)
    dialect = Dialect(encoding="utf-8-sig", skip=layout.top - 1, sheet=sheet.name, sheets=names)
    lines = np.array([line for line, _ in rows])
    grid = Grid(columns, layout.header, lines, "row", dialect, layout.notices)
    if others:
        grid.notices.append(
            f"Read the sheet {cell_text(sheet.name)}; "
            f"set sheet for {', '.join(map(cell_text, others))}."
        )
    drop_extra_rows(grid)
    return grid


def _check_size(archive: zipfile.ZipFile) -> None:
    """A sheet is loaded as one rectangle, so a stray cell in a far corner would fill memory."""
    limits.check_unpacked_size(sum(member.file_size for member in archive.infolist()))
    for name in filter(_SHEET_FILE.fullmatch, archive.namelist()):
        with archive.open(name) as sheet:
            stated = _DIMENSION.search(sheet.read(4096))
        if stated and _column_number(stated[1]) * int(stated[2]) <= limits.MAX_CELLS:
            continue
        # The stated size also counts cells that are only formatted.
        rows = columns = 0
        for cell in _FILLED_CELL.finditer(archive.read(name)):
            rows, columns = max(rows, int(cell[2])), max(columns, _column_number(cell[1]))
        limits.check_shape(rows, columns)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _is_blank(cells: list[Any]) -> bool:
    return all(isinstance(cell, str) for cell in cells) and is_blank(cells)


def _named_sheet(wanted: str, names: tuple[str, ...]) -> str:
    by_number = {str(number): name for number, name in enumerate(names, 1)}
    known = by_number | {name.strip().casefold(): name for name in names}
    if name := known.get(wanted.strip().casefold()):
        return name
    raise InputError(
        f"There is no sheet {cell_text(wanted)}; choose {', '.join(map(cell_text, names))}."
    )


def _first_table(sheets: list[Any]) -> tuple[Any, list[str]]:
    """The first sheet that is more than a cover note, and the names of the others in use."""
    sizes = [sheet.height * sheet.width for sheet in sheets]
    if not any(sizes):
        raise InputError("The sheet is empty.")
    filled = [sheet for sheet, size in zip(sheets, sizes, strict=True) if size]
    tables = (s for s in filled if s.width > 1 and s.height * s.width >= min(100, max(sizes) / 3))
    chosen = next(tables, filled[0])
    return chosen, [sheet.name for sheet in filled if sheet is not chosen]
