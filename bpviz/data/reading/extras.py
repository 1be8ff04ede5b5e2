"""Leaving out what shares the table's rows or columns but is not its data."""

import re
from dataclasses import replace

import numpy as np

from bpviz.data.likeness import last_place
from bpviz.data.limits import TINY
from bpviz.data.reading.body import Body
from bpviz.data.reading.grid import CellGrid, Cells, Like, cell_text
from bpviz.data.reading.layout import Layout
from bpviz.data.reading.neighbours import cleared_side_notes, drop_later_tables, title_above
from bpviz.data.reading.numbers import parse
from bpviz.data.reading.rows import commented_out, filled, is_blank, is_value, is_word
from bpviz.data.wording import counted, listed
from bpviz.errors import InputError
from bpviz.settings import Settings

_SUMMARY = re.compile(
    r"((grand |sub)?totals?|sum|summe|gesamt|合计|总计|mean|average|avg|median|std\.?( ?dev\.?)?|"
    r"(?P<name>min|max|sd)|minimum|maximum):?",
    re.IGNORECASE,
)


def trimmed_grid(body: Body, settings: Settings, like: Like | None) -> CellGrid:
    """Every rule here sees whole columns, so neither a file's format nor its size matters."""
    grid, layout = body.grid(), body.layout
    grid.dialect = replace(grid.dialect, skip=layout.top - 1)
    grid.drop(_blank_rows(grid))
    grid.drop(_comments(grid), "comments")
    drop_later_tables(grid, layout)
    grid.drop(_header_repeats(grid, layout), "the header again")
    if not grid.declared and (grid.header or not like):
        wanted = {*(like or ()), *settings.numbers, *settings.categories, *settings.target}
        layout.side_notes += cleared_side_notes(grid, wanted)
    if layout.side_notes:
        notes = listed(list(map(cell_text, layout.side_notes)))
        grid.notices.append(f"Left out notes beside the table: {notes}.")
        grid.drop(_blank_rows(grid))
    grid.drop(_footer(grid), "a total or note under the table")
    grid.drop(_unlabelled_totals(grid), "sums or means of the rows above")
    drop_ragged(grid, settings)
    cases, width = len(grid.lines), len(grid.columns)
    oblong = cases > 1 and width > cases * (3 if cases < TINY else 10)
    if oblong and not (grid.header or like) and settings.transpose is None:
        grid.notices.append(f"Read {cases} long rows; if each column is a case, set transpose.")
    return grid


def drop_ragged(grid: CellGrid, settings: Settings) -> None:
    rows = np.flatnonzero(np.isin(grid.lines, list(grid.ragged))).tolist()
    if rows and settings.bad_rows != "skip":
        found, width = grid.ragged[grid.lines[rows[0]]], len(grid.columns)
        fault = f"runs past column {width}" if found > width else f"ends before column {found + 1}"
        raise InputError(
            f"{grid.where(rows[0]).capitalize()} has {counted(found, 'cell')} where the table has "
            f"{width}, so it {fault}; mend it, or set bad_rows to skip."
        )
    grid.drop(rows, "too few or too many cells")


def _blank_rows(grid: CellGrid) -> list[int]:
    rows = np.arange(len(grid.lines))
    for cells in grid.columns:
        if len(rows):
            rows = rows[~cells.filled(lambda word: word[:1].isalnum())[rows]]
    return [row for row in rows.tolist() if is_blank(grid.row(row))]


def _comments(grid: CellGrid) -> list[int]:
    first = grid.columns[0]
    is_out = commented_out(first.words if first.numbers is None else ["0"])
    marked = np.flatnonzero(first.having(lambda word: word.startswith(("#", "%", "//"))))
    return [row for row in marked.tolist() if is_out(grid.row(row), grid.lines[row] in grid.ragged)]


def _header_repeats(grid: CellGrid, layout: Layout) -> list[int]:
    rows: set[int] = set()
    for names in layout.header_rows:
        same = np.full(len(grid.lines), filled(names) > 1)
        for name, cells in zip(names, grid.columns, strict=False):
            if same.any() and is_word(name):
                same &= cells.having(name.__eq__)
        if not same.all():
            rows.update(np.flatnonzero(same).tolist())
    return sorted(rows.union(*(range(title_above(grid, row), row) for row in rows)))


def _footer(grid: CellGrid) -> list[int]:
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


def _unlabelled_totals(grid: CellGrid) -> list[int]:
    """A last row of sums. Means need an empty row above: a design's centre point is one too."""
    count = len(grid.lines)
    if count < 12:
        return []
    gaps = np.flatnonzero(np.diff(grid.lines[-7:]) > 1)
    start = count - 6 + int(gaps[0]) if len(gaps) else count - 1
    cells = [(column, parse(column.word(start)).either) for column in grid.columns]
    stated = [(column, value) for column, value in cells if value == value]

    def sums_up(column: Cells, value: float) -> bool:
        values = column.values(lambda word: parse(word).either)[:start]
        values, slack = values[~np.isnan(values)].astype(float), last_place(np.array([value]))
        made = [values.sum(), *([values.mean()] if len(gaps) and len(values) else [])]
        return any(abs(one - value) <= max(0.51 * slack, 1e-6 * abs(value)) for one in made)

    telling = sum(abs(value) > 1 or value % 1 != 0 for _, value in stated) > 1
    return list(range(start, count)) if telling and all(sums_up(*one) for one in stated) else []


def _is_prose(cells: list[str]) -> bool:
    first = cells[0]
    wordy = " " in first or first.endswith(":") or (filled(cells) == 1 and len(first) > 2)
    return wordy and not any(map(is_value, cells[:2]))


def _occurs_once(grid: CellGrid, column: int, row: int) -> bool:
    codes = grid.columns[column].codes
    return codes is not None and np.count_nonzero(codes == codes[row]) == 1


def _is_note(grid: CellGrid, column: int, word: str) -> bool:
    """Whether a lone word at the start of a row is too unlike the first row to be data."""
    first = grid.row(0)
    unlike = is_value(first[column]) or " " in word
    return not any(first[:column]) and filled(first) > 1 and unlike
