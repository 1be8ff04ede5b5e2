"""Gathering the rows under the header into columns, and dealing with those that do not fit."""

from collections.abc import Iterable

import numpy as np

from bpviz.data.limits import check_shape
from bpviz.data.reading.grid import Cells, Grid, line_list
from bpviz.data.reading.layout import Layout
from bpviz.data.reading.rows import Row, is_blank, is_comment, is_value
from bpviz.data.wording import counted
from bpviz.errors import InputError


class Body:
    def __init__(self, layout: Layout, skip_bad_rows: bool) -> None:
        self.layout, self.skip_bad_rows = layout, skip_bad_rows
        self.parts: list[list[Cells]] = [[] for _ in range(layout.width)]
        self.lines: list[np.ndarray] = []
        self.skipped: list[int] = []
        self.comments: list[int] = []
        # Rows of prose that are a footer if no data follows them.
        self.notes: list[Row] = []

    def add_rows(self, rows: Iterable[Row]) -> None:
        width = self.layout.width
        kept, lines = [], []
        for row in rows:
            line, cells = row
            if line < self.layout.start or is_blank(cells):
                continue
            if width > 1 and is_comment(cells, width):
                self.comments.append(line)
            elif len(cells) == width or self._fits(cells):
                self._refuse_notes()
                kept.append(cells if len(cells) == width else (cells + [""] * width)[:width])
                lines.append(line)
            elif not any(is_value(cell.strip()) for cell in cells[:2]) and self._is_prose(cells):
                self.notes.append(row)
            else:
                self._refuse_notes()
                self._refuse(row)
        if kept:
            self._append([Cells.of(cells) for cells in zip(*kept, strict=True)], np.array(lines))

    def add_columns(self, columns: list[Cells], lines: np.ndarray) -> None:
        self._refuse_notes()
        self._append(columns, lines)

    def grid(self) -> Grid:
        notices = list(self.layout.notices)
        for lines, what in (
            (self.comments, "comments"),
            (self.skipped, "too few or too many cells"),
            ([row.line for row in self.notes], "notes under the table"),
        ):
            if lines:
                notices.append(f"Left out {line_list('line', lines)}: {what}.")
        columns = []
        for parts in self.parts:
            columns.append(Cells.joined(parts))
            parts.clear()
        every = np.concatenate([np.zeros(0, int), *self.lines])
        return Grid(columns, self.layout.header, every, notices=notices)

    def _append(self, columns: list[Cells], lines: np.ndarray) -> None:
        self.lines.append(lines)
        check_shape(sum(map(len, self.lines)), self.layout.width)
        for parts, cells in zip(self.parts, columns, strict=True):
            parts.append(cells)

    def _fits(self, cells: list[str]) -> bool:
        return len(cells) >= self.layout.needed and not "".join(cells[self.layout.width :]).strip()

    def _is_prose(self, cells: list[str]) -> bool:
        first = cells[0].strip()
        return " " in first or first.endswith(":") or (len(cells) == 1 and len(first) > 2)

    def _refuse_notes(self) -> None:
        while self.notes:
            self._refuse(self.notes.pop(0))

    def _refuse(self, row: Row) -> None:
        if self.skip_bad_rows:
            self.skipped.append(row.line)
            return
        found, width = len(row.cells), self.layout.width
        fault = f"runs past column {width}" if found > width else f"ends before column {found + 1}"
        raise InputError(
            f"Line {row.line} has {counted(found, 'cell')} where the table has {width}, so "
            f"it {fault}; mend it, or set bad_rows to skip."
        )
