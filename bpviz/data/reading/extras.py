"""Rows that have the table's shape but are not data: totals, notes and repeats of the header."""

import re

import numpy as np

from bpviz.data.reading.grid import Grid, line_list
from bpviz.data.reading.rows import is_value, is_word

_SUMMARY = re.compile(
    r"((grand |sub)?totals?|sum|summe|gesamt|合计|总计|mean|average|avg|median|std\.?( ?dev\.?)?|"
    r"(?P<name>min|max|sd)|minimum|maximum):?",
    re.IGNORECASE,
)


def drop_extra_rows(grid: Grid) -> None:
    """Leave out repeats of the header, and totals and notes under the table."""
    footer = _footer(grid)
    repeats = _header_repeats(grid)
    for rows, what in (footer, "a total or note under the table"), (repeats, "the header again"):
        if rows:
            lines = line_list(grid.place, grid.lines[rows].tolist())
            grid.notices.append(f"Left out {lines}: {what}.")
    grid.drop(footer + repeats)


def _header_repeats(grid: Grid) -> list[int]:
    if not grid.header or len(grid.header) < 2:
        return []
    same = np.ones(len(grid.lines), bool)
    for name, cells in zip(grid.header, grid.columns, strict=True):
        if is_word(name):
            same &= cells.spread(np.array([word == name for word in cells.words], bool), False)
        if not same.any():
            return []
    return [] if same.all() else np.flatnonzero(same).tolist()


def _footer(grid: Grid) -> list[int]:
    rows: list[int] = []
    certain = False
    last = len(grid.lines) - 1
    for row in range(last, max(1, last - 20), -1):
        cells = grid.row(row)
        words = [at for at, cell in enumerate(cells) if is_word(cell)]
        if len(words) != 1 or not _occurs_once(grid, words[0], row):
            break
        word, alone = cells[words[0]], sum(map(bool, cells)) == 1
        summary = None if alone else _SUMMARY.fullmatch(word)
        if not summary and not (alone and _is_note(grid, words[0], word)):
            break
        # A last row called Max may well be someone's name.
        certain |= not (summary and summary["name"]) or bool(rows)
        rows.insert(0, row)
    return rows if certain else []


def _occurs_once(grid: Grid, column: int, row: int) -> bool:
    codes = grid.columns[column].codes
    return codes is not None and np.count_nonzero(codes == codes[row]) == 1


def _is_note(grid: Grid, column: int, word: str) -> bool:
    """Whether a lone word at the start of a row is too unlike the first row to be data."""
    first = grid.row(0)
    filled = sum(map(bool, first))
    return not any(first[:column]) and filled > 1 and (is_value(first[column]) or " " in word)
