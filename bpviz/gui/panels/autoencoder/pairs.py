"""Rows beside their reconstructions: as pictures, or as values."""

import numpy as np
from PySide6.QtWidgets import QWidget

from bpviz.analysis.codes import Rebuilt, paired
from bpviz.data.dataset import Dataset
from bpviz.gui import theme
from bpviz.gui.following import follow_rows
from bpviz.gui.widgets.basics import column, number
from bpviz.gui.widgets.rows import RowCells, RowTiles
from bpviz.workbench.bench import Workbench


class Pairs(QWidget):
    def __init__(self, bench: Workbench, beside: bool = True) -> None:
        super().__init__()
        self._beside = beside
        self.cells, self.tiles = RowCells("Reconstructions"), RowTiles("Reconstructions", 150)
        self.cells.line = 20
        self.cells.row_chosen.connect(self.cells.row_clicked)
        for source in self.cells, self.tiles:
            follow_rows(source, bench)
        self.setLayout(column(self.cells, self.tiles))

    def clear(self, dataset: Dataset) -> None:
        self.tiles.setVisible(bool(dataset.encoder.image))
        self.cells.setVisible(not dataset.encoder.image)
        self.tiles.show_tiles(np.empty(0))
        self.cells.fill((), 0, str)

    def show_rows(self, dataset: Dataset, found: Rebuilt) -> None:
        rows = found.rows.tolist()
        if dataset.encoder.image:
            self.tiles.row_at = rows.__getitem__
            pixels = theme.look.inked(paired(dataset, found, self._beside))
            self.tiles.show_tiles(pixels, marked=self.tiles.marked)
            return
        self.cells.row_at = lambda line: rows[line // 2]
        self.cells.fill(
            dataset.encoder.targets,
            2 * len(rows),
            lambda line, at: number((found.values if line % 2 else found.actual)[line // 2, at]),
            row_name=lambda line: "rebuilt" if line % 2 else f"row {rows[line // 2] + 1}",
            left=lambda _: False,
            ink=lambda line, _: theme.look.accent if line % 2 else None,
        )
