"""Splitting lines into cells, and telling one sort of cell or row from another."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from bpviz.data.reading.dates import is_moment
from bpviz.data.reading.numbers import is_no_value, is_number
from bpviz.errors import InputError

# Any run of spaces and tabs; and a wider gap, for aligned cells that hold single spaces.
SPACE, GAP = " ", "  "
NO_SEPARATOR = "\x1f"

_SPACED_CELL = re.compile(r'"((?:[^"]|"")*)"(?!\S)|(\S+)')
_GAP = re.compile(r"\s{2,}|\t")
_COMMENT = re.compile(r"\s*(?:#|%|//)(\s|$)?")
_RULE = re.compile(r"[-=_+:|* ]*[-=_*]{3}[-=_+:|* ]*")


class Row(NamedTuple):
    line: int
    cells: list[str]


def split(
    lines: Iterable[str], separator: str, first_line: int = 1, careful: bool = True
) -> Iterator[Row]:
    """Rows with their line numbers. Only if `careful` is a quote that never closes an error."""
    if separator in (SPACE, GAP):
        for number, line in enumerate(lines, first_line):
            yield Row(number, _split_aligned(line, separator))
        return
    taken: list[str] = []

    def remembered() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    number = first_line
    try:
        for cells in csv.reader(remembered(), delimiter=separator, skipinitialspace=True):
            if careful and len(taken) > 1:
                # A stray quote would swallow the rows below it.
                next(csv.reader(taken, delimiter=separator, skipinitialspace=True, strict=True))
            yield Row(number, cells)
            number += len(taken)
            taken.clear()
    except csv.Error:
        if careful:
            raise InputError(
                f"Line {number} has a quotation mark that is never closed, or a cell of over "
                f"{csv.field_size_limit():,} characters; mend that line."
            ) from None


def _split_aligned(line: str, separator: str) -> list[str]:
    if separator == GAP:
        return [cell.strip('"') for cell in _GAP.split(line.strip())]
    if '"' not in line:
        return line.split()
    return [bare or inner.replace('""', '"') for inner, bare in _SPACED_CELL.findall(line)]


@lru_cache(maxsize=4096)
def is_value(cell: str) -> bool:
    return is_number(cell) or is_moment(cell)


def is_word(cell: str) -> bool:
    return not is_value(cell) and not is_no_value(cell)


def is_blank(cells: Sequence[str]) -> bool:
    """Empty, or a line drawn across the table, or a Markdown fence."""
    text = "".join(cells).replace("\0", "").strip()
    if not text or text == "\x1a" or text.startswith("```"):
        return True
    drawn = text[0] in "-=_+:|*" and len(text) < 10_000 and not text.strip("-=_+:|* ")
    return drawn and any(_RULE.fullmatch(cell[:80]) for cell in cells)


def is_comment(cells: Sequence[str], width: int | None = None) -> bool:
    """A row of full `width` may instead start with a cell such as #N/A or #ff0000."""
    mark = _COMMENT.match(cells[0])
    if not mark or is_no_value(cells[0].strip()):
        return False
    spaced = mark[1] is not None
    if width is None:
        return spaced or len(cells) == 1
    return len(cells) != width or not any(cells[1:]) or (spaced and not any(map(is_value, cells)))


def name_key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
