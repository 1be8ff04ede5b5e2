"""How good the network is, on each split, at the cursor."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from PySide6.QtWidgets import QHeaderView, QStackedWidget

from bpviz.analysis.coordinates import coordinates_of
from bpviz.analysis.pictures import framing_of, raw_pixels
from bpviz.analysis.score_text import SPLIT_TITLES, score_table
from bpviz.analysis.scores import (
    Predictions,
    Roc,
    confusion,
    held_out,
    predictions,
    rare_class,
    roc,
    scores,
)
from bpviz.analysis.verdict import verdict
from bpviz.data.wording import listed
from bpviz.gui import theme
from bpviz.gui.panels.base import Panel
from bpviz.gui.theme import GAP
from bpviz.gui.widgets import score_plots
from bpviz.gui.widgets.basics import Choice, Elided, Segments, button, column, holder, label, row
from bpviz.gui.widgets.heat import HeatMaps
from bpviz.gui.widgets.plot import Plot
from bpviz.gui.widgets.split_line import SplitLine
from bpviz.gui.widgets.tables import Cells
from bpviz.gui.widgets.tiles import Tiles
from bpviz.jobs.importing import NO_DATA, is_stand_in
from bpviz.workbench.bench import Workbench
from bpviz.workbench.columns import with_role
from bpviz.workbench.state import View

_ROWS_WHILE_TRAINING, _MOST_CURVES, _MOST_PICTURES = 2000, 10, 40
MISTAKES, ROC = "Mistakes", "ROC curves"
AGAINST, RESIDUALS, MAP = "Predicted against actual", "Residuals", "Map"


@dataclass(frozen=True, eq=False)
class _Results:
    scores: dict[str, dict[str, Any]]
    found: Predictions
    curves: dict[int, Roc]


def _work_out(view: View, split: str, with_curves: bool) -> _Results:
    model, dataset, most = (
        view.model,
        view.run.dataset,
        _ROWS_WHILE_TRAINING if view.training else None,
    )
    found, classes = predictions(model, dataset, split, most), len(dataset.encoder.classes)
    wanted = [rare_class(dataset)] if classes == 2 else range(min(classes, _MOST_CURVES))
    curves = {i: curve for i in wanted if with_curves and (curve := roc(found, i))}
    return _Results(scores(model, dataset, most), found, curves)


class ResultsPanel(Panel):
    id = "results"
    title = "Results"
    wide = True

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.split = Segments(list(SPLIT_TITLES.values()), self.refresh)
        self.page, self.target = (
            Segments((MISTAKES, ROC, MAP, AGAINST, RESIDUALS), self.redo),
            Choice("Target", self.redo, 10),
        )
        self.verdict, self.table = label(wrap=True), Cells("Scores")
        self.split_line = SplitLine(bench)
        self.ignore = button(
            "", lambda: bench.attempt(self._ignore_suspects), "Start again without"
        )
        self.heat, self.rows, self.gallery = (
            HeatMaps("Confusion matrix"),
            Cells("Rows"),
            Tiles("Pictures of the rows", 64),
        )
        self.unit = Elided(tone="muted")
        self.heat.picked.connect(self._open_cell)
        self.rows.picked.connect(lambda at, _: self._take_row(at))
        self.gallery.picked.connect(self._take_row)
        self.caption, self.plots = Elided(tone="title"), [Plot("Results") for _ in range(2)]
        self._listing = holder(column(self.caption, (self.rows, 1), (self.gallery, 1), spacing=2))
        self._left, self._right = QStackedWidget(), QStackedWidget()
        for stack, pages in (
            (self._left, (self.heat, self.plots[0])),
            (self._right, (self._listing, self.plots[1])),
        ):
            for page in pages:
                stack.addWidget(page)
        controls = row(self.split, (self.unit, 1), self.target, self.page)
        self.setLayout(
            column(
                row((self.verdict, 1), self.ignore),
                self.split_line,
                controls,
                (row((self.table, 15), (self._left, 9), (self._right, 10)), 1),
                margin=GAP,
            )
        )
        self._dataset: object = None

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
            self.split.buttons[SPLIT_TITLES[held_out(dataset)]].setChecked(True)
            self.verdict.setText("")
            self.table.fill((), 0, str)
        if classify:
            pages = [MISTAKES, ROC]
        elif self._place:
            pages = [MAP, AGAINST, RESIDUALS]
        else:
            pages = [AGAINST, RESIDUALS]
        self.page.allow(pages, fresh)
        self.target.offer((name, index) for index, name in enumerate(encoder.targets))
        self.target.setVisible(len(encoder.targets) > 1)
        self.table.setMaximumWidth(theme.look.px(400 if classify else 460))
        self._left.setCurrentIndex(not classify)
        self._right.setCurrentIndex(self.page.value != MISTAKES)
        self.rows.setVisible(not encoder.image)
        self.gallery.setVisible(bool(encoder.image))
        self._cell: tuple[int, int] | None = None
        self._results: _Results | None = None
        self._asked: object = None

    def refresh(self) -> None:
        view, with_curves = self.view, self.page.value == ROC
        split = next(split for split, title in SPLIT_TITLES.items() if title == self.split.value)
        if is_stand_in(self.bench.state.project.source):
            self.verdict.setText(NO_DATA)
        elif self._asked != (asked := (view.snapshot, split, view.training, view.ready)):
            self._asked = asked
            self.compute(lambda _: _work_out(view, split, with_curves), self._show, rest=0.2)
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
        unit = self._place.unit if self._place else ""
        self.unit.say(f"Distances are in {unit}." if unit else "")
        found, page, target = results.found, self.page.value, self.target.value
        if encoder.task == "classify":
            counts = confusion(found, len(encoder.classes))
            self.heat.show_maps(
                [
                    score_plots.confusion_heat(
                        counts, encoder.classes, "Click a cell for its rows", self._cell
                    )
                ]
            )
            if page == MISTAKES:
                self._list_rows(found)
            else:
                score_plots.draw_roc(self.plots[1], results.curves, encoder.classes)
            return
        first = score_plots.draw_residuals if page == RESIDUALS else score_plots.draw_against
        first(self.plots[0], found, target, encoder.targets[target])
        if page == MAP and self._place:
            score_plots.draw_map(self.plots[1], found, self._place, encoder.targets)
        else:
            score_plots.draw_histogram(self.plots[1], found, target, encoder.targets[target])

    def _list_rows(self, found: Predictions) -> None:
        dataset = self.view.run.dataset
        classes, table = dataset.encoder.classes, dataset.table
        chosen, words = found.actual != found.predicted, "wrong"
        if self._cell:
            chosen = (found.actual == self._cell[0]) & (found.predicted == self._cell[1])
            words = f"are {classes[self._cell[0]]} and taken for {classes[self._cell[1]]}"
        self._listed, actual, predicted = (
            found.rows[chosen],
            found.actual[chosen],
            found.predicted[chosen],
        )
        rows = self._listed
        cut = bool(dataset.encoder.image) and len(rows) > _MOST_PICTURES
        shown = f"; {_MOST_PICTURES} shown" if cut else ""
        self.caption.say(f"{len(rows):,} of {len(chosen):,} rows {words}{shown}")
        if dataset.encoder.image:
            framing, pixels = framing_of(dataset), raw_pixels(dataset, rows[:_MOST_PICTURES])
            captions = [
                f"{classes[a]}→{classes[p]}"
                for a, p in zip(actual, predicted[:_MOST_PICTURES], strict=False)
            ]
            self.gallery.show_tiles(
                theme.look.inked((pixels - framing.paper) / (framing.ink - framing.paper)), captions
            )
            return

        def text(at: int, place: int) -> str:
            return (
                classes[(actual, predicted)[place][at]]
                if place < 2
                else table.columns[place - 2].text(rows[at])
            )

        self.rows.fill(
            ["actual", "predicted", *table.names],
            len(rows),
            text,
            row_name=lambda at: str(rows[at] + 1),
            left=lambda place: place < 2,
        )

    def _ignore_suspects(self) -> None:
        run = self.view.run
        self.bench.editor.change(**with_role(run, list(run.dataset.suspects), "ignored"))

    def _open_cell(self, _: int, actual: int, predicted: int) -> None:
        cell = None if self._cell == (actual, predicted) else (actual, predicted)
        self.page.buttons[MISTAKES].setChecked(True)
        self._right.setCurrentIndex(0)
        self._cell = cell
        if self._results:
            self._show(self._results)

    def _take_row(self, index: int) -> None:
        self.bench.state.row = int(np.take(self._listed, index))
        self.bench.state.say(
            f"Row {self.bench.state.row + 1} is now the one in Step by step and Try it."
        )
