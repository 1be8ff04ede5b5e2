"""Gathering the rows under the header into columns."""

from collections.abc import Iterable

import numpy as np

from bpviz.data.limits import check_shape
from bpviz.data.reading.assembly import column_names
from bpviz.data.reading.grid import CellGrid, Cells, trimmed
from bpviz.data.reading.layout import Layout
from bpviz.data.reading.objects import cells_of
from bpviz.data.reading.rows import FileLine


class Body:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.parts: list[list[Cells]] = [[] for _ in range(layout.width)]
        self.lines = [np.zeros(0, int)]
        self.ragged: dict[int, int] = {}

    def add_rows(self, rows: Iterable[FileLine]) -> None:
        width = self.layout.width
        kept, lines = [], []
        for line, cells in rows:
            if line >= self.layout.start:
                if len(cells) != width and not self.layout.takes(trimmed(cells)):
                    self.ragged[line] = len(cells)
                kept.append(self.layout.fitted(cells))
                lines.append(line)
        if kept:
            self.add_columns(list(map(cells_of, zip(*kept, strict=True))), np.array(lines))

    def add_columns(self, columns: list[Cells], lines: np.ndarray) -> None:
        self.lines.append(lines)
        check_shape(sum(map(len, self.lines)), self.layout.width)
        for parts, cells in zip(self.parts, columns, strict=True):
            parts.append(cells)

    def grid(self) -> CellGrid:
        # Each column's parts are let go as it is joined, so that memory holds the table once.
        columns = [Cells.joined(self.parts.pop(0)) for _ in range(self.layout.width)]
        layout, lines = self.layout, np.concatenate(self.lines)
        grid = CellGrid(columns, layout.header, lines, layout.place, notices=layout.notices)
        grid.ragged, grid.declared = self.ragged, layout.declared
        names = column_names(layout.header or [], [])
        grid.roles = {names[at]: role for at, role in layout.roles.items()}
        grid.units = dict(zip(names, layout.units, strict=False))
        return grid
