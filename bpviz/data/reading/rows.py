"""Splitting lines into cells, and telling one sort of cell or row from another."""

import csv
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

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


class FileLine(NamedTuple):
    line: int
    cells: list[Any]


def split(
    lines: Iterable[str], separator: str, first_line: int = 1, careful: bool = True
) -> Iterator[FileLine]:
    """Rows with their line numbers. Only if `careful` is a quote that never closes an error."""
    if separator in (SPACE, GAP):
        for number, line in enumerate(lines, first_line):
            yield FileLine(number, _split_aligned(line, separator))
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
            yield FileLine(number, cells)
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


def filled(cells: Sequence[str]) -> int:
    return len(cells) - cells.count("")


def stem(cell: str) -> str:
    """What a cell shares with its siblings: s1 with s2, and any value with any other."""
    return "0" if is_value(cell) else re.sub(r"\d+", "", cell)


def heads(names: Sequence[str], below: Sequence[str]) -> bool:
    """Whether a row could name the columns of the values below it."""
    words = list(filter(None, names))
    over = (cell for name, cell in zip(names, below, strict=False) if name)
    return all(map(is_word, words)) and len(set(words)) > 1 and any(map(is_value, over))


def is_comment(cells: Sequence[str]) -> bool:
    """Judged from the row alone, which may instead start with a cell such as #N/A or #ff0000."""
    mark = _COMMENT.match(cells[0])
    if not mark or is_no_value(cells[0].strip()):
        return False
    return mark[1] is not None or len(cells) == 1


def commented_out(column: Sequence[str]) -> Callable[[Sequence[str], bool], bool]:
    """A test of a row, and of whether it is ragged, that also weighs the table's first column."""

    @cache
    def stems() -> set[str]:
        return {stem(word) for word in column[:5000] if word and not _COMMENT.match(word)}

    def test(cells: Sequence[str], ragged: bool) -> bool:
        mark = _COMMENT.match(cells[0])
        if not mark or is_no_value(cells[0]):
            return False
        # #7 among numbers is a row that was struck out, but among #6 and #8 it is a label.
        rest = cells[0].lstrip("#%/ ")
        if ragged or (rest and stem(rest) in stems()) or (len(cells) > 1 and not any(cells[1:])):
            return True
        prose = "0" in stems() and not any(map(is_value, cells))
        return prose or (mark[1] is not None and bool(stems()) and not is_value(rest))

    return test


def name_key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
