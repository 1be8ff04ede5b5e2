"""What an autoencoder has learnt so far: the map of its codes, and some rows rebuilt."""

from PySide6.QtGui import QResizeEvent

from bpviz.analysis.codes import Rebuilt, of_each_kind
from bpviz.analysis.comparison import compared_split
from bpviz.analysis.probing import sample_of
from bpviz.analysis.score_text import SPLIT_TITLES
from bpviz.gui.panels.autoencoder.code_map import CodeMap
from bpviz.gui.panels.autoencoder.pairs import Pairs
from bpviz.gui.panels.base import Panel
from bpviz.gui.theme import GAP
from bpviz.gui.widgets.basics import Choice, column
from bpviz.model import TableRows
from bpviz.model.halves import Halves
from bpviz.workbench.bench import Workbench

MAP, REBUILT = "Map of the codes", "Reconstructions"
_IN_A_STRIP, _ALONE = 10, 20


class CodeFitPanel(Panel):
    id = "code_fit"
    title = "Fit"
    area = "side"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.mode, self.map = Choice("Kind of plot", self.redo, 10), CodeMap(bench, self.redo)
        self.strip, self.pairs = Pairs(bench, beside=False), Pairs(bench)
        parts = self.mode, (self.map, 1), self.strip, (self.pairs, 1)
        self.setLayout(column(*parts, margin=GAP // 2, spacing=2))
        self._shape = (1, 1)

    def rebuild(self) -> None:
        run, dataset = self.view.run, self.view.run.dataset
        image, split = dataset.encoder.image, compared_split(dataset)
        self.mode.offer(
            [
                (f"{MAP}, and reconstructions" if image else MAP, MAP),
                (f"{REBUILT} of {SPLIT_TITLES[split].lower()} rows", REBUILT),
            ]
        )
        is_map = self.mode.value == MAP
        self.map.setVisible(is_map)
        self.strip.setVisible(is_map and bool(image))
        self.pairs.setVisible(not is_map)
        self._shown, self._shape = self.strip if is_map else self.pairs, image or (1, 1)
        self._shown.clear(dataset)
        self._fit_strip()
        count = _IN_A_STRIP if is_map else _ALONE
        self._examples = TableRows(dataset.table, of_each_kind(dataset, split, count))
        if is_map:
            self._sample = sample_of(dataset)
            self.map.axes.offer(run.problem.architecture)
            self.map.lay_out(dataset, self._sample.rows.rows, self._sample.held_out)

    def refresh(self) -> None:
        view, examples = self.view, self._examples
        if not self.map.isHidden():
            rows = self._sample.rows
            self.compute(
                lambda _: Halves.of(view.model).codes(rows), self.map.show_codes, rest=0.04
            )
        if not self._shown.isHidden():
            self.compute(
                lambda _: Rebuilt.of(view.model, examples),
                lambda found: self._shown.show_rows(view.run.dataset, found),
                "pairs",
                rest=0.1,
            )

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_strip()

    def _fit_strip(self) -> None:
        height = 2 * (self.width() / _IN_A_STRIP - 5) * self._shape[0] / self._shape[1] + 4
        self.strip.setFixedHeight(int(max(min(height, self.height() / 5), 20)))
