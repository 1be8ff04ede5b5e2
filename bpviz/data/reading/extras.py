"""Leaving out what shares the table's rows or columns but is not its data."""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import groupby

import numpy as np

from bpviz.data.limits import TINY
from bpviz.data.reading.body import Body
from bpviz.data.reading.grid import Cells, Grid, Like, cell_text
from bpviz.data.reading.layout import Layout
from bpviz.data.reading.rows import commented_out, filled, heads, is_blank, is_value, is_word
from bpviz.data.wording import counted, listed
from bpviz.errors import InputError
from bpviz.settings import Settings

_SUMMARY = re.compile(
    r"((grand |sub)?totals?|sum|summe|gesamt|合计|总计|mean|average|avg|median|std\.?( ?dev\.?)?|"
    r"(?P<name>min|max|sd)|minimum|maximum):?",
    re.IGNORECASE,
)


def trimmed_grid(body: Body, settings: Settings, like: Like | None) -> Grid:
    """Every rule here sees whole columns, so neither a file's format nor its size matters."""
    grid, layout = body.grid(), body.layout
    grid.dialect = replace(grid.dialect, skip=layout.top - 1)
    grid.drop(_blank_rows(grid))
    grid.drop(_comments(grid), "comments")
    _drop_later_tables(grid, layout)
    grid.drop(_header_repeats(grid, layout), "the header again")
    if not grid.declared and (grid.header or not like):
        wanted = {*(like or ()), *settings.numbers, *settings.categories}
        layout.side_notes += _cleared_side_notes(grid, wanted)
    if layout.side_notes:
        notes = listed(list(map(cell_text, layout.side_notes)))
        grid.notices.append(f"Left out notes beside the table: {notes}.")
        grid.drop(_blank_rows(grid))
    grid.drop(_footer(grid), "a total or note under the table")
    drop_ragged(grid, settings)
    cases, width = len(grid.lines), len(grid.columns)
    oblong = cases > 1 and width > cases * (3 if cases < TINY else 10)
    if oblong and not (grid.header or like) and settings.transpose is None:
        grid.notices.append(
            f"There are {cases} long rows; if each column is a case, set transpose."
        )
    return grid


def drop_ragged(grid: Grid, settings: Settings) -> None:
    rows = np.flatnonzero(np.isin(grid.lines, list(grid.ragged))).tolist()
    if rows and settings.bad_rows != "skip":
        found, width = grid.ragged[grid.lines[rows[0]]], len(grid.columns)
        fault = f"runs past column {width}" if found > width else f"ends before column {found + 1}"
        raise InputError(
            f"{grid.where(rows[0]).capitalize()} has {counted(found, 'cell')} where the table has "
            f"{width}, so it {fault}; mend it, or set bad_rows to skip."
        )
    grid.drop(rows, "too few or too many cells")


def _having(cells: Cells, test: Callable[[str], object]) -> np.ndarray:
    """Whether each row has a word that passes the test."""
    return cells.spread(np.array([bool(test(word)) for word in cells.words], bool), False)


def _filled_rows(cells: Cells, test: Callable[[str], object] = bool) -> np.ndarray:
    return _having(cells, test) | (cells.numbers is not None and ~np.isnan(cells.numbers))


def _blank_rows(grid: Grid) -> list[int]:
    rows = np.arange(len(grid.lines))
    for cells in grid.columns:
        if len(rows):
            rows = rows[~_filled_rows(cells, lambda word: word[:1].isalnum())[rows]]
    return [row for row in rows.tolist() if is_blank(grid.row(row))]


def _comments(grid: Grid) -> list[int]:
    first = grid.columns[0]
    is_out = commented_out(first.words if first.numbers is None else ["0"])
    marked = np.flatnonzero(_having(first, lambda word: word.startswith(("#", "%", "//"))))
    return [row for row in marked.tolist() if is_out(grid.row(row), grid.lines[row] in grid.ragged)]


def _header_repeats(grid: Grid, layout: Layout) -> list[int]:
    rows: set[int] = set()
    for names in layout.header_rows:
        same = np.full(len(grid.lines), filled(names) > 1)
        for name, cells in zip(names, grid.columns, strict=False):
            if same.any() and is_word(name):
                same &= _having(cells, name.__eq__)
        if not same.all():
            rows.update(np.flatnonzero(same).tolist())
    return sorted(rows.union(*(range(_title_above(grid, row), row) for row in rows)))


def _title_above(grid: Grid, row: int) -> int:
    """Where the titles start that stand over a header."""
    while row and filled(cells := grid.row(row - 1)) == 1 and is_word(max(cells)):
        row -= 1
    return row


def _drop_later_tables(grid: Grid, layout: Layout) -> None:
    """Another table starts with new names: after a gap, or else over every column of values."""
    worded = np.zeros(len(grid.lines), int)
    for cells in (grid.columns[at] for at in layout.valued if grid.columns[at].words):
        worded += _having(cells, lambda w: not (w[:1] + w[-1:]).isdigit() and is_word(w))
    for row in (np.flatnonzero(worded[1:-1]) + 1).tolist():
        names, below, top = grid.row(row), grid.row(row + 1), _title_above(grid, row)
        top -= top > 1 and not any(map(is_value, grid.row(top - 1)))
        apart = top > 0 and grid.lines[row] - grid.lines[top - 1] > row - top + 1
        if apart and filled(names) == 1 < len(layout.valued) and not worded[row + 1]:
            grid.ragged[grid.lines[row]] = 1  # a heading: the rows under it may or may not belong
        labelled = (
            0 in layout.valued and names[0] != below[0] and is_word(names[0]) and is_word(below[0])
        )
        full = top > 0 and 1 < len(layout.valued) <= min(worded[row], len(set(names)))
        starts = (heads(names, below) and (apart or full)) or (
            apart and labelled and filled(names) > 1
        )
        pairs = ((n, cells) for n, cells in zip(names, grid.columns, strict=True) if is_word(n))
        new = (_having(cells, name.__eq__).argmax() >= top for name, cells in pairs)
        if starts and names not in layout.header_rows and all(new):
            notice = f"Left out another table, from {grid.where(top)} on"
            if grid.place != "column":
                notice += f"; to read it, set skip to {grid.lines[top] - 1}"
            grid.notices.append(notice + ".")
            grid.drop(range(top, len(grid.lines)))
            return


def _cleared_side_notes(grid: Grid, wanted: set[str]) -> list[str]:
    """Notes fill few rows, and have no name or stand apart, beyond an empty column."""
    header = grid.header or [""] * len(grid.columns)
    counts = [int(_filled_rows(cells).sum()) for cells in grid.columns]
    runs = groupby(range(len(counts)), lambda at: bool(header[at] or counts[at]))
    blocks = [list(block) for used, block in runs if used]
    main = max(blocks, key=lambda block: len(block) * sum(counts[at] for at in block), default=[])
    half = max((counts[at] for at in main), default=0) / 2

    def is_note(at: int) -> bool:
        if counts[at] >= half or header[at] in wanted:
            return False
        cells = grid.columns[at]
        prose = len(cells.words) >= counts[at] and not _filled_rows(cells, is_value).any()
        if at in main:
            return prose and grid.header is not None and not header[at]
        return prose or not header[at] or int(np.ptp(np.flatnonzero(_filled_rows(cells)))) < half

    blocks = [[at] for at in main] + [block for block in blocks if block is not main]
    notes = []
    for at in (at for block in blocks if all(map(is_note, block)) for at in block):
        cells = grid.columns[at]
        notes.append(header[at] or cells.word(int(_filled_rows(cells).argmax())))
        header[at], grid.columns[at] = "", Cells.of([""] * len(cells))
    return notes


def _footer(grid: Grid) -> list[int]:
    rows: list[int] = []
    certain = False
    for row in range(len(grid.lines) - 1, 0, -1):
        cells = grid.row(row)
        words = [at for at, cell in enumerate(cells) if is_word(cell)]
        if filled(cells) == 1 and grid.lines[row] > grid.lines[row - 1] + 2:
            note, summary = filled(grid.row(0)) > 1, None
        elif grid.lines[row] in grid.ragged:
            note, summary = _is_prose(cells), None
        elif len(words) != 1 or row < 2 or not _occurs_once(grid, words[0], row):
            break
        else:
            word, alone = cells[words[0]], filled(cells) == 1
            summary = None if alone else _SUMMARY.fullmatch(word)
            note = alone and _is_note(grid, words[0], word)
        if not summary and not note:
            break
        # A last row called Max may well be someone's name.
        certain |= not (summary and summary["name"]) or bool(rows)
        rows.append(row)
    return rows[::-1] if certain else []


def _is_prose(cells: list[str]) -> bool:
    first = cells[0]
    wordy = " " in first or first.endswith(":") or (filled(cells) == 1 and len(first) > 2)
    return wordy and not any(map(is_value, cells[:2]))


def _occurs_once(grid: Grid, column: int, row: int) -> bool:
    codes = grid.columns[column].codes
    return codes is not None and np.count_nonzero(codes == codes[row]) == 1


def _is_note(grid: Grid, column: int, word: str) -> bool:
    """Whether a lone word at the start of a row is too unlike the first row to be data."""
    first = grid.row(0)
    unlike = is_value(first[column]) or " " in word
    return not any(first[:column]) and filled(first) > 1 and unlike
