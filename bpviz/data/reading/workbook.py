"""Excel and OpenDocument workbooks."""

import datetime
import io
import re
import zipfile
import zlib
from dataclasses import replace
from typing import Any

from bpviz.data.limits import check_shape
from bpviz.data.reading.body import Body
from bpviz.data.reading.extras import trimmed_grid
from bpviz.data.reading.grid import CellGrid, Like, cell_text
from bpviz.data.reading.layout import find_layout, sample_of
from bpviz.data.reading.rows import FileLine, filled
from bpviz.data.reading.sheet_xml import Merge, survey
from bpviz.data.reading.transposing import is_transposed, transposed_grid
from bpviz.data.table import Progress
from bpviz.errors import InputError
from bpviz.settings import Settings

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeError, OSError)
_ODS_DURATION = re.compile(r"(-?)PT(\d+)H(\d+)M(\d+(?:\.\d+)?)S")


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLD_EXCEL))


def read_workbook(
    data: bytes, settings: Settings, like: Like | None, progress: Progress
) -> CellGrid:
    import python_calamine as calamine

    try:
        ods_merges = survey(zipfile.ZipFile(io.BytesIO(data))) if data.startswith(_ZIP) else None
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
        names = tuple(sheet.name for sheet in sheets)
        shown = [s.name for s in sheets if s.visible == calamine.SheetVisibleEnum.Visible]
        choices = [_named_sheet(settings.sheet, names)] if settings.sheet else shown
        sheet, others = _first_table(
            [book.get_sheet_by_name(name, load_merged_cells=ods_merges is None) for name in choices]
        )
    except (calamine.CalamineError, *_DAMAGE):
        raise InputError(
            "This is an archive, or a workbook that is damaged or has a password; unpack it, or "
            "save it again as CSV or .xlsx."
        ) from None
    progress(0.5)
    check_shape(sheet.height, sheet.width)
    every = enumerate(sheet.iter_rows(), 1)
    cells = {line: row for line, row in every if filled(row)}
    merges = sheet.merged_cell_ranges if ods_merges is None else ods_merges.get(sheet.name, [])
    _fill_merged(cells, merges, sheet.start[1])
    rows = [FileLine(line, row) for line, row in cells.items() if line > (settings.skip or 0)]
    _durations_to_hours(rows)
    sample = sample_of(rows)
    if is_transposed(sample, settings, like):
        grid = transposed_grid(rows, settings, like, "row", lambda: progress(0.75))
    else:
        body = Body(find_layout(sample, settings, like, "row"))
        progress(0.75)
        body.add_rows(rows)
        grid = trimmed_grid(body, settings, like)
    grid.dialect = replace(grid.dialect, encoding="utf-8-sig", sheet=sheet.name, sheets=names)
    if others:
        grid.notices.append(
            f"Read the sheet {cell_text(sheet.name)}; "
            f"set sheet for {', '.join(map(cell_text, others))}."
        )
    return grid


def _fill_merged(rows: dict[int, list[Any]], merges: list[Merge], margin: int) -> None:
    """A merged cell's value holds for all it covers, unless it is a title, alone in its row."""
    for (top, left), (bottom, right) in sorted(merges):
        first = rows.get(top + 1, [])
        if filled(first) > 1 and 0 <= left - margin < len(first):
            for line in range(top + 1, min(bottom + 1, next(reversed(rows))) + 1):
                for at in range(left - margin, min(right - margin + 1, len(rows.get(line, [])))):
                    rows[line][at] = first[left - margin]


def _durations_to_hours(rows: list[FileLine]) -> None:
    """In a column of durations, the library gives those under a day as times of day."""
    for at, column in enumerate(zip(*(row.cells for row in rows), strict=True)):
        types = set(map(type, column))
        long = (str, datetime.timedelta, *([datetime.datetime] if datetime.time in types else []))
        if any(_hours(cell) is not cell for cell in column if type(cell) in long):
            for row in rows:
                row.cells[at] = _hours(row.cells[at])


def _hours(cell: Any) -> Any:
    if isinstance(cell, datetime.time):
        cell = datetime.datetime.combine(datetime.date.min, cell) - datetime.datetime.min
    if isinstance(cell, datetime.datetime) and cell < datetime.datetime(1900, 3, 1):
        cell -= datetime.datetime(1899, 12, 31)  # 26:06 shown as 02:06, on Excel's first day
    if isinstance(cell, str) and (parts := _ODS_DURATION.fullmatch(cell)):
        seconds = int(parts[2]) * 3600 + int(parts[3]) * 60 + float(parts[4])
        return (-seconds if parts[1] else seconds) / 3600
    return cell.total_seconds() / 3600 if isinstance(cell, datetime.timedelta) else cell


def _named_sheet(wanted: str, names: tuple[str, ...]) -> str:
    by_number = {str(number): name for number, name in enumerate(names, 1)}
    known = by_number | {name.strip().casefold(): name for name in names}
    if name := known.get(wanted.strip().casefold()):
        return name
    raise InputError(
        f"There is no sheet {cell_text(wanted)}; choose {', '.join(map(cell_text, names))}."
    )


def _first_table(sheets: list[Any]) -> tuple[Any, list[str]]:
    """The first sheet that is more than a cover note or blank form, and the others in use."""
    used = [sheet for sheet in sheets if sheet.height]
    if not used:
        raise InputError("The sheet is empty.")
    sizes = [_data_cells(sheet) for sheet in used]
    enough = min(100, max(sizes) / 3)
    chosen = next(sheet for sheet, size in zip(used, sizes, strict=True) if size >= enough)
    return chosen, [sheet.name for sheet in used if sheet is not chosen]


def _data_cells(sheet: Any) -> int:
    """The cells in the well-filled rows near the top, without a header and one example."""
    counts = list(map(filled, sheet.to_python(nrows=300)))
    half = max(1, max(counts) / 2)
    return sum([count for count in counts if count > half][2:])
