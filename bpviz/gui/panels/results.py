"""How good the network is, on each split, at the cursor."""

from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

import numpy as np
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QHeaderView, QStackedWidget

from bpviz.analysis.coordinates import coordinates_of
from bpviz.analysis.grouping import grouping_of
from bpviz.analysis.score_text import SPLIT_TITLES, score_table
from bpviz.analysis.scores import (
    Predictions,
    Roc,
    confusion,
    held_out,
    predictions,
    roc,
    scores,
    worst_first,
)
from bpviz.analysis.verdict import verdict
from bpviz.data.rarity import rare_class
from bpviz.data.wording import listed
from bpviz.gui import theme
from bpviz.gui.following import follow_rows
from bpviz.gui.panels.base import Panel
from bpviz.gui.theme import GAP
from bpviz.gui.widgets import score_plots
from bpviz.gui.widgets.basics import Choice, Elided, Segments, button, column, holder, label, row
from bpviz.gui.widgets.heat import HeatMaps
from bpviz.gui.widgets.misses import Misses
from bpviz.gui.widgets.plot import Plot
from bpviz.gui.widgets.split_line import SplitLine
from bpviz.gui.widgets.tables import Cells
from bpviz.jobs.importing import NO_DATA, is_stand_in
from bpviz.workbench.bench import Workbench
from bpviz.workbench.columns import with_role
from bpviz.workbench.state import View

_ROWS_WHILE_TRAINING, _MOST_CURVES = 2000, 10
_TALL = 560  # from this height on, the lesser plots stand one above another
CONFUSION, ROC, SURENESS = "Confusion", "ROC curves", "How sure"
MAP, AGAINST, RESIDUALS, HISTOGRAM = "Map", "Against actual", "Residuals", "Histogram"


@dataclass(frozen=True, eq=False)
class _Results:
    scores: dict[str, dict[str, Any]]
    found: Predictions
    curves: dict[int, Roc]
    order: np.ndarray


def _work_out(view: View, split: str, target: int) -> _Results:
    model, dataset, most = (
        view.model,
        view.run.dataset,
        _ROWS_WHILE_TRAINING if view.training else None,
    )
    found, classes = predictions(model, dataset, split, most), len(dataset.encoder.classes)
    wanted = [rare_class(dataset)] if classes == 2 else range(min(classes, _MOST_CURVES))
    curves = {i: curve for i in wanted if (curve := roc(found, i))}
    return _Results(scores(model, dataset, most), found, curves, worst_first(found, target))


class ResultsPanel(Panel):
    id = "results"
    title = "Results"
    wide = True

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.split = Segments(list(SPLIT_TITLES.values()), self.refresh)
        self.page, self.target = (
            Segments((ROC, SURENESS, AGAINST, RESIDUALS, HISTOGRAM), self._arrange),
            Choice("Target", self.redo, 10),
        )
        self.verdict, self.table = label(wrap=True), Cells("Scores")
        self.split_line = SplitLine(bench)
        self.ignore = button(
            "", lambda: bench.attempt(self._ignore_suspects), "Start again without"
        )
        self.heat, self.misses = HeatMaps("Confusion matrix"), Misses(bench)
        self.unit = Elided(tone="muted")
        self.heat.picked.connect(self._open_cell)
        self.plots = [Plot("Results") for _ in range(4)]  # the chief one, and the lesser ones
        for plot in self.plots:
            follow_rows(plot, bench)
        self._chief = QStackedWidget()
        self._chief.addWidget(self.heat)
        self._chief.addWidget(self.plots[0])
        lesser = column(*((plot, 1) for plot in self.plots[1:]), spacing=GAP // 2)
        figures = column((self.table, 1), (self.misses, 1), spacing=GAP // 2)
        controls = row(self.split, (self.unit, 1), self.target, self.page)
        self.setLayout(
            column(
                row((self.verdict, 1), self.ignore),
                self.split_line,
                controls,
                (row((holder(figures), 14), (self._chief, 10), (lesser, 9)), 1),
                margin=GAP,
                spacing=GAP // 2,
            )
        )
        self._dataset: object = None
        self._results: _Results | None = None
        self._kinds: list[str] = []  # what each of the plots shows

    def rebuild(self) -> None:
        dataset = self.view.run.dataset
        encoder, self._place = dataset.encoder, coordinates_of(dataset)
        classify = encoder.task == "classify"
        self.split_line.show_run(self.view.run)
        suspects = [dataset.table.names[at][:20] for at in dataset.suspects]
        self.ignore.setText(f"Ignore {listed(suspects, 2)}".replace("&", "&&"))
        self.ignore.setAccessibleName(self.ignore.text())
        self.ignore.setVisible(bool(suspects))
        self.split.allow(title for split, title in SPLIT_TITLES.items() if len(dataset.rows[split]))
        if fresh := self._dataset is not dataset:
            self._dataset = dataset
            self.split.buttons[SPLIT_TITLES[held_out(self.view.model, dataset)]].setChecked(True)
            self.verdict.setText("")
            self.table.fill((), 0, str)
            self.misses.clear()
        if classify:
            self._kinds = [CONFUSION, ROC, SURENESS]
        else:
            self._kinds = [*([MAP] if self._place else []), AGAINST, RESIDUALS, HISTOGRAM]
        self.page.allow(self._kinds[1:], fresh)
        self.target.offer((name, index) for index, name in enumerate(encoder.targets))
        self.target.setVisible(len(encoder.targets) > 1)
        self._chief.setCurrentIndex(not classify)
        self._cell: tuple[int, int] | None = None
        self._results = None
        self._asked: object = None
        for plot in self.plots:
            plot.reset("", "")
        self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._kinds and self._is_tall != self.page.isHidden():
            self._arrange()

    @property
    def _is_tall(self) -> bool:
        return self.height() >= theme.look.px(_TALL)

    def _arrange(self) -> None:
        """Show every plot where there is room, and otherwise the chief and the chosen one."""
        self.page.setHidden(self._is_tall)
        for plot, kind in zip_longest(self.plots[1:], self._kinds[1:]):
            plot.setVisible(kind == self.page.value or (kind is not None and self._is_tall))
        if self._results:
            self._show(self._results)

    def refresh(self) -> None:
        view, target = self.view, self.target.value
        split = next(split for split, title in SPLIT_TITLES.items() if title == self.split.value)
        if is_stand_in(self.bench.state.project.source):
            self.verdict.setText(NO_DATA)
        elif self._asked != (asked := (view.snapshot, split, view.training, view.ready)):
            self._asked = asked
            self.compute(lambda _: _work_out(view, split, target), self._show, rest=0.2)
            self.compute(
                lambda _: verdict(view.model, view.run.dataset),
                self.verdict.setText,
                "verdict",
                rest=0.5,
            )

    def _show(self, results: _Results) -> None:
        self._results, encoder = results, self.view.run.dataset.encoder
        header, *lines = score_table(results.scores)
        self.table.fill_rows(header, lines)
        self.table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.table.widen(range(1, len(header)))
        heading = self.table.horizontalHeader().sizeHint().height()
        self.table.setMaximumHeight(heading + self.table.verticalHeader().length() + 2)
        unit = self._place.unit if self._place else ""
        self.unit.say(f"Distances are in {unit}." if unit else "")
        dataset, found = self.view.run.dataset, results.found
        if encoder.task == "classify":
            counts, title = confusion(found, len(encoder.classes)), "Click a cell for its rows"
            self.heat.show_maps(
                [score_plots.confusion_heat(counts, encoder.classes, title, self._cell)]
            )
            self.misses.show_classes(dataset, found, results.order, self._cell)
        else:
            self.misses.show_quantities(dataset, found, results.order, self.target.value)
        for plot, kind in zip(self.plots, self._kinds, strict=False):
            if not plot.isHidden():
                self._draw(plot, kind, results)

    def _draw(self, plot: Plot, kind: str, results: _Results) -> None:
        dataset, found, target = self.view.run.dataset, results.found, self.target.value
        encoder, name = dataset.encoder, dataset.encoder.targets[target]
        plot.setAccessibleName(kind)
        if kind == ROC:
            score_plots.draw_roc(plot, results.curves, encoder.classes)
        elif kind == SURENESS:
            score_plots.draw_sureness(plot, found)
        elif kind == AGAINST:
            score_plots.draw_against(plot, found, grouping_of(dataset), target, name)
        elif kind == RESIDUALS:
            score_plots.draw_residuals(plot, found, grouping_of(dataset), target, name)
        elif kind == HISTOGRAM:
            score_plots.draw_histogram(plot, found, target, name)
        elif self._place:
            score_plots.draw_map(plot, found, self._place, encoder.targets)

    def _ignore_suspects(self) -> None:
        run = self.view.run
        self.bench.editor.change(**with_role(run, list(run.dataset.suspects), "ignored"))

    def _open_cell(self, _: int, actual: int, predicted: int) -> None:
        self._cell = None if self._cell == (actual, predicted) else (actual, predicted)
        if self._results:
            self._show(self._results)
