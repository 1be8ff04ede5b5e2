"""How good the model is, on each split, at the cursor."""

from itertools import zip_longest

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QHeaderView, QStackedWidget

from bpviz.analysis.coordinates import coordinates_of
from bpviz.analysis.grouping import grouping_of
from bpviz.analysis.score_text import (
    SPLIT_TITLES,
    class_table,
    interval_text,
    score_table,
)
from bpviz.analysis.scores import CROSSED, confusion, scored_splits
from bpviz.analysis.verdict import verdict
from bpviz.data.rarity import has_rare_class, is_lopsided
from bpviz.data.wording import listed
from bpviz.gui import theme
from bpviz.gui.dialogs.predicting import save_out_of_fold
from bpviz.gui.following import follow_rows
from bpviz.gui.panels.base import Panel
from bpviz.gui.theme import GAP
from bpviz.gui.widgets import score_plots
from bpviz.gui.widgets.basics import (
    STRETCH,
    Choice,
    Elided,
    Segments,
    button,
    column,
    holder,
    label,
    row,
)
from bpviz.gui.widgets.heat import HeatMaps
from bpviz.gui.widgets.member_note import MemberNote
from bpviz.gui.widgets.misses import Misses
from bpviz.gui.widgets.plot import Plot
from bpviz.gui.widgets.split_line import SplitLine
from bpviz.gui.widgets.tables import Cells
from bpviz.gui.widgets.threshold import ThresholdControl, level_at
from bpviz.jobs.importing import NO_DATA, is_stand_in
from bpviz.workbench.bench import Workbench
from bpviz.workbench.columns import with_role
from bpviz.workbench.results import Results, results_of, tuning_split, with_error_bars

_ROOM_FOR_FOUR = 1350  # splits in the table of scores
_SHORT = 330  # under this height, the split is left to Data, and the rows are left out
_TALL = 560  # from this height on, the lesser plots stand one above another
CONFUSION, PRECISION, ROC, SURENESS = "Confusion", "Precision-recall", "ROC curves", "How sure"
MAP, AGAINST, RESIDUALS, HISTOGRAM = "Map", "Against actual", "Residuals", "Histogram"


class ResultsPanel(Panel):
    id = "results"
    title = "Results"
    wide = True

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.split = Segments(list(SPLIT_TITLES.values()), self.refresh)
        lesser_kinds = PRECISION, ROC, SURENESS, AGAINST, RESIDUALS, HISTOGRAM
        self.page, self.target = Segments(lesser_kinds, self._arrange), Choice("Target", self.redo)
        self.verdict, self.table = label(wrap=True), Cells("Scores")
        self.note, self.split_line = MemberNote(bench, inside=False), SplitLine(bench)
        self.ignore = button(
            "", lambda: bench.attempt(self._ignore_suspects), "Start again without"
        )
        self.cross = button(
            "Cross-validate",
            lambda: bench.attempt(bench.fitter.cross_validate),
            "Train these settings five times, each without a fifth of the rows, for a surer score",
        )
        self.save = button(
            "Save out-of-fold…",
            lambda: bench.attempt(save_out_of_fold, self, bench),
            "Write each row with the answer of networks that never saw it",
        )
        self.by_class = button("By class", self._show_again, "Figures for each class", "flat")
        self.by_class.setCheckable(True)
        self.heat, self.misses = HeatMaps("Confusion matrix"), Misses(bench)
        self.table.line = self.misses.rows.line = 20
        self.remark = Elided(tone="title")
        self.heat.picked.connect(self._open_cell)
        self.threshold = ThresholdControl(self._slid)
        self.threshold.slider.sliderReleased.connect(self._let_go)
        self.plots = [Plot("Results") for _ in range(4)]  # the chief one, and the lesser ones
        for plot in self.plots:
            follow_rows(plot, bench)
            plot.pressed.connect(lambda x, y, plot=plot: self._drag(plot, x, y))
            plot.clicked.connect(self._let_go)
        self._chief = QStackedWidget()
        self._chief.addWidget(self.heat)
        self._chief.addWidget(self.plots[0])
        lesser = column(*((plot, 1) for plot in self.plots[1:]), self.threshold, spacing=GAP // 2)
        figures = column((self.table, 4), (self.misses, 3), spacing=GAP // 2)
        self._split_holder = holder(column(self.split_line))
        controls = row(self.split, self.by_class, STRETCH, self.target, self.page)
        self.setLayout(
            column(
                self.note,
                row(
                    (column(self.verdict, self.remark, spacing=2), 1),
                    self.ignore,
                    self.cross,
                    self.save,
                ),
                self._split_holder,
                controls,
                (row((holder(figures), 16), (self._chief, 10), (lesser, 9)), 1),
                margin=GAP,
                spacing=GAP // 2,
            )
        )
        self._dataset: object = None
        self._results: Results | None = None
        self._kinds: list[str] = []  # what each of the plots shows
        self._splits: list[str] = []
        self._dragging = False  # the threshold, which keeps the test scores out of sight
        self._crossed: object = None

    def rebuild(self) -> None:
        dataset = self.view.run.dataset
        encoder, self._place = dataset.encoder, coordinates_of(dataset)
        classify = encoder.task == "classify"
        suspects = [dataset.table.names[at][:20] for at in dataset.suspects]
        self.ignore.setText(f"Ignore {listed(suspects, 2)}".replace("&", "&&"))
        self.ignore.setAccessibleName(self.ignore.text())
        self.ignore.setVisible(bool(suspects))
        if fresh := self._dataset is not dataset:
            self._dataset, self._splits = dataset, []
            self.verdict.setText("")
            self._remark_on(None)
            self.table.fill((), 0, str)
            self.misses.clear()
        if classify:
            rare = has_rare_class(dataset) or is_lopsided(dataset)
            self._kinds = [CONFUSION, *([PRECISION] if rare else []), ROC, SURENESS]
        else:
            self._kinds = [*([MAP] if self._place else []), AGAINST, RESIDUALS, HISTOGRAM]
        self.page.allow(self._kinds[1:], fresh)
        self.target.offer((name, index) for index, name in enumerate(encoder.targets))
        self.target.setVisible(len(encoder.targets) > 1)
        self.by_class.setVisible(classify)
        self.threshold.setVisible(
            len(encoder.classes) == 2 and self.view.run.settings.applies("threshold")
        )
        self._chief.setCurrentIndex(not classify)
        self._cell: tuple[int, int] | None = None
        self._results, self._dragging = None, False
        self._asked: object = None
        for plot in self.plots:
            plot.reset("", "")
        self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.misses.setVisible(roomy := self.height() >= _SHORT)
        self._split_holder.setVisible(roomy)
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
        self._show_again()

    def refresh(self) -> None:
        view, target = self.view, self.target.value
        self.note.show_view(view)
        self._offer_splits()
        split = next(split for split, title in SPLIT_TITLES.items() if title == self.split.value)
        asked = view.answering, split, view.training, view.wants_error_bars, self._dragging
        if is_stand_in(self.bench.state.project.source):
            self.verdict.setText(NO_DATA)
        elif self._asked != asked:
            self._asked = asked
            self.bench.tasks.cancel((self.id, "error bars"))

            def take(results: Results) -> None:
                self._show(results)
                if view.wants_error_bars and self._asked is asked:
                    self.compute(
                        lambda _: with_error_bars(results, view, target), self._show, "error bars"
                    )

            self.compute(lambda _: results_of(view, split, target), take, rest=0.2)
            if not self._dragging:
                self.compute(
                    lambda _: verdict(view.model, view.run.dataset),
                    self.verdict.setText,
                    "verdict",
                    rest=0.5,
                )

    def _offer_splits(self) -> None:
        """The fairest comes forward on new data, and out-of-fold answers when they are new."""
        view, before = self.view, self._splits
        self._splits = splits = scored_splits(view.model, view.run.dataset)
        self.split.allow(SPLIT_TITLES[split] for split in reversed(splits))
        if not before:
            self._choose_split(splits[-1])
        elif view.crossed and view.crossed is not self._crossed:
            self._choose_split(CROSSED)
        self._crossed = view.crossed
        self.split_line.show_run(view.run)
        self.cross.setVisible(not view.run.crossed)
        self.save.setVisible(bool(view.crossed))

    def _choose_split(self, split: str) -> None:
        self.split.buttons[SPLIT_TITLES[split]].setChecked(True)

    def _show_again(self) -> None:
        if self._results:
            self._show(self._results)

    def _show(self, results: Results) -> None:
        self._results, dataset, found = results, self.view.run.dataset, results.found
        self._show_table(results)
        self._remark_on(results)
        if classes := dataset.encoder.classes:
            counts, title = confusion(found, len(classes)), "Click a cell for its rows"
            self.heat.show_maps([score_plots.confusion_heat(counts, classes, title, self._cell)])
            self.misses.show_classes(dataset, found, results.order, self._cell)
        else:
            target = self.target.value
            self.misses.show_quantities(dataset, found, results.order, target, results.ends)
        if results.level:
            self.threshold.show_level(results.level, self.view.run.asked.threshold is None)
        for plot, kind in zip(self.plots, self._kinds, strict=False):
            if not plot.isHidden():
                self._draw(plot, kind, results)

    def _show_table(self, results: Results) -> None:
        if self.by_class.isChecked() and self.view.run.problem.classify:
            header, *lines = class_table(results.scores[results.split])
        else:
            shown = dict(results.scores)
            if len(shown) > 3 and self.width() < theme.look.px(_ROOM_FOR_FOUR):
                del shown["train" if results.split == "validation" else "validation"]
            header, *lines = score_table(shown)
            if self._dragging and "test" in results.scores:
                lines = [[*line[:-1], "…"] for line in lines]
        self.table.fill_rows(header, lines)
        self.table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.table.widen(range(1, len(header)))
        heading = self.table.horizontalHeader().sizeHint().height()
        self.table.setMaximumHeight(heading + self.table.verticalHeader().length() + 2)

    def _remark_on(self, results: Results | None) -> None:
        remarks = []
        if results and CROSSED in results.scores:
            remarks.append(f"Cross-validated {interval_text(results.scores[CROSSED])}.")
        if results and results.coverage:
            remarks.append(results.coverage)
        if self._place and self._place.unit:
            remarks.append(f"Distances are in {self._place.unit}.")
        self.remark.say("  ".join(remarks))
        # Its line is kept while error bars are on their way, so that nothing jumps.
        self.remark.setVisible(bool(remarks) or not self.view.run.problem.classify)

    def _draw(self, plot: Plot, kind: str, results: Results) -> None:
        dataset, found, target = self.view.run.dataset, results.found, self.target.value
        encoder, name = dataset.encoder, dataset.encoder.targets[target]
        plot.setAccessibleName(kind)
        if kind in (PRECISION, ROC):
            draw = score_plots.draw_roc if kind == ROC else score_plots.draw_precision
            draw(plot, results.curves, encoder.classes, results.level)
        elif kind == SURENESS:
            score_plots.draw_sureness(plot, found)
        elif kind == AGAINST:
            score_plots.draw_against(plot, found, grouping_of(dataset), target, name, results.ends)
        elif kind == RESIDUALS:
            score_plots.draw_residuals(plot, found, grouping_of(dataset), target, name)
        elif kind == HISTOGRAM:
            score_plots.draw_histogram(plot, found, target, name)
        elif self._place:
            score_plots.draw_map(plot, found, self._place, encoder.targets)

    def _turn_to_tuning_rows(self) -> str | None:
        """Those that a threshold may be set on, which then come into view."""
        state = self.bench.state
        if not (split := tuning_split(state.run)):
            words = "A threshold is set on validation or out-of-fold rows, and this run has none."
            state.say(words, "warning", ("Cross-validate", self.bench.fitter.cross_validate))
            self._show_again()
        elif self.split.value != (title := SPLIT_TITLES[split]):
            self._choose_split(split)
            self.refresh()
            state.say(f"Showing {title.lower()} rows, so that the test score stays a fair one.")
        return split

    def _drag(self, plot: Plot, x: float, y: float) -> None:
        kind, results = plot.accessibleName(), self._results
        if kind not in (PRECISION, ROC) or not (results and results.level and results.curves):
            return
        if results.split == self._turn_to_tuning_rows():
            (curve,) = results.curves.values()
            points = score_plots.curve_points(curve, kind == PRECISION)
            self._set_threshold(level_at(curve, int(plot.gaps(points, x, y).argmin())), True)

    def _slid(self, level: float | None) -> None:
        if level is None or self._turn_to_tuning_rows():
            self._set_threshold(level, self.threshold.slider.isSliderDown())

    def _set_threshold(self, level: float | None, dragging: bool) -> None:
        state, before = self.bench.state, self.bench.state.revision
        self.bench.attempt(self.bench.editor.set_threshold, level, self._dragging)
        if state.revision != before:
            self._dragging = dragging
            if level and "test" in self._splits:
                rows = self.split.value.lower()
                state.say(f"{state.status.text} Choose it by the {rows} rows, not the test rows.")

    def _let_go(self) -> None:
        if self._dragging:
            self._dragging = False
            self.refresh()

    def _ignore_suspects(self) -> None:
        run = self.view.run
        self.bench.editor.change(**with_role(run, list(run.dataset.suspects), "ignored"))

    def _open_cell(self, _: int, actual: int, predicted: int) -> None:
        self._cell = None if self._cell == (actual, predicted) else (actual, predicted)
        self._show_again()
