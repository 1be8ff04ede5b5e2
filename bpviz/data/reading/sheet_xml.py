"""What must be known of a workbook's sheets before, or apart from, the library that loads them."""

import html
import re
import zipfile
from collections.abc import Iterable, Iterator

from bpviz.data import limits
from bpviz.errors import InputError

# The first and last row and column of a merged cell, counted from 0.
Merge = tuple[tuple[int, int], tuple[int, int]]

_SHEET_FILE = re.compile(r"xl/worksheets/[^/]+\.xml")
_DIMENSION = re.compile(rb'dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"')
_FILLED_CELL = re.compile(rb'c r="([A-Z]{1,3})(\d{1,9})"[^<>/]*>')
_ODS_TAG = re.compile(rb"<table:(table-row|(?:covered-)?table-cell)([ /][^>]*|)>")
_ODS_COUNT = re.compile(rb'number-(\w+-\w+)="(\d{1,9})"')
_SPARE_CELLS = 3_000_000


def survey(archive: zipfile.ZipFile) -> dict[str, list[Merge]] | None:
    """Refuse a workbook that would fill memory. Gives each sheet's merged cells, for .ods only."""
    limits.check_unpacked_size(sum(member.file_size for member in archive.infolist()))
    for name in filter(_SHEET_FILE.fullmatch, archive.namelist()):
        with archive.open(name) as sheet:
            stated, size = _DIMENSION.search(sheet.read(4096)), archive.getinfo(name).file_size
        # The stated size also counts cells that are only formatted.
        if not stated or _column_number(stated[1]) * int(stated[2]) > size / 10:
            cells = _FILLED_CELL.finditer(archive.read(name))
            _check_spread((int(cell[2]), _column_number(cell[1])) for cell in cells)
    if "content.xml" not in archive.namelist():
        return None
    merges: dict[str, list[Merge]] = {}
    sheets = re.split(rb'<table:table [^>]*?table:name="([^"]*)"', archive.read("content.xml"))
    for title, xml in zip(sheets[1::2], sheets[2::2], strict=True):
        _check_spread(_ods_cells(xml, merges.setdefault(html.unescape(title.decode()), [])))
    return merges


def _ods_cells(xml: bytes, merges: list[Merge]) -> Iterator[tuple[int, int]]:
    """The row and column of each filled cell, or of the last in a run. Adds to `merges`."""
    row = column = 0
    for tag in _ODS_TAG.finditer(xml):
        counts = {key: int(count) for key, count in _ODS_COUNT.findall(tag[2])}
        if tag[1] == b"table-row":
            row, column = row + counts.get(b"rows-repeated", 1), 0
            continue
        if b"rows-spanned" in counts or b"columns-spanned" in counts:
            last = row + counts.get(b"rows-spanned", 1) - 2
            merges.append(
                ((row - 1, column), (last, column + counts.get(b"columns-spanned", 1) - 1))
            )
        column += counts.get(b"columns-repeated", 1)
        if b"value-type" in tag[2]:
            yield row, column


def _check_spread(cells: Iterable[tuple[int, int]]) -> None:
    """A sheet is loaded as one rectangle, so a stray cell far away would fill memory."""
    count, lowest, rightmost = 0, (0, 0), (0, 0)
    for cell in cells:
        count += 1
        lowest = max(lowest, cell)
        if cell[1] > rightmost[1]:
            rightmost = cell
    rows, columns = lowest[0], rightmost[1]
    if rows * columns > _SPARE_CELLS + 50 * count:
        row, column = lowest if rows > count else rightmost
        raise InputError(
            f"The cell {_column_letters(column)}{row} lies far outside the table; delete it, or "
            "copy the table to a new workbook."
        )
    limits.check_shape(rows, columns)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _column_letters(number: int) -> str:
    return _column_letters((number - 1) // 26) + chr(65 + (number - 1) % 26) if number else ""
