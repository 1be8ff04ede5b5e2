"""How well an autoencoder rebuilds each split's rows, at the cursor."""

from typing import Any

import numpy as np
from PySide6.QtWidgets import QHeaderView

from bpviz.analysis.codes import Rebuilt, of_each_kind
from bpviz.analysis.score_text import SPLIT_TITLES, column_score_table, score_table
from bpviz.analysis.scores import SCORED, scores, spread
from bpviz.analysis.verdict import verdict
from bpviz.gui.panels.autoencoder.code_map import CodeMap
from bpviz.gui.panels.autoencoder.pairs import Pairs
from bpviz.gui.panels.base import Panel
from bpviz.gui.theme import GAP
from bpviz.gui.widgets.basics import STRETCH, Elided, Segments, button, column, holder, label, row
from bpviz.gui.widgets.split_line import SplitLine
from bpviz.gui.widgets.tables import Cells
from bpviz.jobs.importing import NO_DATA, is_stand_in
from bpviz.model import SplitRows, TableRows
from bpviz.model.halves import Halves
from bpviz.workbench.bench import Workbench

EXAMPLES, WORST = "Examples", "The worst"
_MOST_DOTS, _MOST_PAIRS, _ROWS_WHILE_TRAINING = 2000, 30, 500


class RebuildingPanel(Panel):
    id = "rebuilding"
    title = "Results"
    wide = True

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.verdict, self.split_line = label(wrap=True), SplitLine(bench)
        self.split = Segments([SPLIT_TITLES[split] for split in SCORED], self.redo)
        self.which = Segments((EXAMPLES, WORST), self.redo)
        self.by_column = button("By column", self.redo, "Figures for each column", "flat")
        self.by_column.setCheckable(True)
        self.table, self.map, self.pairs = Cells("Scores"), CodeMap(bench, self.redo), Pairs(bench)
        self.table.line, self.caption = 20, Elided(tone="muted")
        figures = column(row(self.split, self.by_column, STRETCH), (self.table, 1), spacing=2)
        rows = column(row(self.which, (self.caption, 1)), (self.pairs, 1), spacing=2)
        body = row((holder(figures), 11), (self.map, 9), (holder(rows), 11))
        self.setLayout(column(self.verdict, self.split_line, (body, 1), margin=GAP, spacing=4))
        self._dataset: object = None

    def rebuild(self) -> None:
        run, dataset = self.view.run, self.view.run.dataset
        splits = {SPLIT_TITLES[s]: s for s in reversed(SCORED) if len(dataset.rows[s])}
        self.split.allow(splits, self._dataset is not dataset)
        self._dataset, self._split = dataset, splits[self.split.value]
        self.split_line.show_run(run)
        self.by_column.setVisible(not dataset.encoder.image)
        self.caption.say("original, then rebuilt")
        self.pairs.clear(dataset)
        picks = spread(len(dataset.rows[self._split]), _MOST_DOTS)
        self._rows = SplitRows(dataset, self._split, picks)
        self._examples = TableRows(dataset.table, of_each_kind(dataset, self._split, _MOST_PAIRS))
        self.map.axes.offer(run.problem.architecture)
        self.map.lay_out(dataset, self._rows.rows)
        self._asked: object = None

    def refresh(self) -> None:
        view, dataset, dots, split = self.view, self.view.run.dataset, self._rows, self._split
        if is_stand_in(self.bench.state.project.source):
            self.verdict.setText(NO_DATA)
            return
        if self._asked == (asked := (view.answering, view.training)):
            return
        self._asked, most = asked, _ROWS_WHILE_TRAINING if view.training else None
        shown, worst = self._examples, self.which.value == WORST
        if worst:
            shown = SplitRows(dataset, split, spread(len(dataset.rows[split]), most))

        def pictures(_: object) -> tuple[np.ndarray, Rebuilt]:
            found = Rebuilt.of(view.model, shown)
            return Halves.of(view.model).codes(dots), found.worst(_MOST_PAIRS) if worst else found

        def draw(found: tuple[np.ndarray, Rebuilt]) -> None:
            self.map.show_codes(found[0])
            self.pairs.show_rows(dataset, found[1])

        self.compute(pictures, draw, rest=0.1)
        self.compute(lambda _: scores(view.model, dataset, most), self._show, "scores", rest=0.3)
        self.compute(
            lambda _: verdict(view.model, dataset), self.verdict.setText, "verdict", rest=2
        )

    def _show(self, found: dict[str, dict[str, Any]]) -> None:
        own = found[self._split]
        by_column = self.by_column.isChecked() and own["columns"]
        header, *lines = column_score_table(own) if by_column else score_table(found)
        self.table.fill_rows(header, lines)
        self.table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.table.widen(range(1, len(header)))
