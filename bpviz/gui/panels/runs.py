"""The runs of the project: what differs between them, and how each scored."""

from typing import NamedTuple

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QHeaderView, QTreeWidget, QTreeWidgetItem

from bpviz.analysis.comparison import differences, nearest_split, shared_split, unlike_scores
from bpviz.analysis.measures import main_measure
from bpviz.analysis.score_text import MEASURE_TITLES, SPLIT_TITLES, measure_text
from bpviz.analysis.scores import CROSSED, score_on
from bpviz.data.writing import kept_as_text
from bpviz.gui import theme
from bpviz.gui.panels.base import Panel
from bpviz.gui.theme import GAP
from bpviz.gui.widgets.basics import Elided, button, column, one_line, row, tip
from bpviz.gui.widgets.run_colours import run_colour
from bpviz.model import Model
from bpviz.training.crossed import OutOfFold
from bpviz.training.run import Run
from bpviz.training.snapshot import Snapshot
from bpviz.workbench.bench import Workbench

NAME, SCORE, DIFFERENCE = range(3)


class _Scored(NamedTuple):
    """All that a run's score depends on."""

    run: Run
    snapshot: Snapshot
    split: str
    threshold: float | None
    crossed: OutOfFold | None


def _score(asked: _Scored) -> str:
    model, dataset = Model.of(asked.run, asked.snapshot), asked.run.dataset
    if asked.split == CROSSED and not model.crossed:  # it has trained on since
        return ""
    found = score_on(model, dataset, asked.split, None if asked.split == CROSSED else 10_000)
    return measure_text(measure := main_measure(dataset), found[measure])


class _List(QTreeWidget):
    """Ctrl+C copies every run, since choosing one makes it the present one."""

    measure = "Score"

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not event.matches(QKeySequence.StandardKey.Copy):
            super().keyPressEvent(event)
            return
        items = [self.headerItem(), *map(self.topLevelItem, range(self.topLevelItemCount()))]
        lines = [[item.text(at) for at in range(self.columnCount())] for item in items if item]
        lines[0][SCORE] = self.measure
        cells = ([kept_as_text(one_line(c.replace("\n", "; "))) for c in line] for line in lines)
        QApplication.clipboard().setText("\n".join(map("\t".join, cells)))


class RunsPanel(Panel):
    id = "runs"
    title = "Runs"
    area = "detail"
    tall = True

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.list = _List()
        self.list.setAccessibleName("Runs; the ticked ones are drawn on the error plot")
        self.list.setHeaderLabels(["Run", "Score", "Differs in"])
        self.list.setRootIsDecorated(False)
        self.list.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.list.header().setSectionResizeMode(DIFFERENCE, QHeaderView.ResizeMode.Stretch)
        self.list.setVerticalScrollMode(QTreeWidget.ScrollMode.ScrollPerPixel)
        self.list.setEditTriggers(QTreeWidget.EditTrigger.NoEditTriggers)
        self.list.itemChanged.connect(self._edited)
        self.list.itemClicked.connect(self._chosen)
        self.list.itemActivated.connect(self._chosen)
        self.list.itemDoubleClicked.connect(lambda *_: self._rename())
        self.rename = button("Rename", self._rename, kind="flat")
        self.delete = button(
            "Delete", lambda: bench.attempt(bench.editor.delete, bench.state.run), kind="flat"
        )
        self.about = Elided(tone="muted")
        self.setLayout(
            column(
                (self.list, 1),
                row((self.about, 1), self.rename, self.delete, spacing=2),
                margin=GAP // 4,
                spacing=0,
            )
        )
        self._runs: list[Run] = []
        self._scores: dict[_Scored, str] = {}
        self._listed: object = None
        self._ticked = False  # a click on a tick box does not also choose that run

    def refresh(self) -> None:
        view = self.view
        resting = None if view.training else view.snapshot
        if self._listed != (key := (view.run, view.revision, resting, theme.look)):
            self._listed = key
            self._list_runs()
        split, known = shared_split(self._runs, view.run), self._scores
        self.list.measure = (
            f"{SPLIT_TITLES[split]} {MEASURE_TITLES[main_measure(view.run.dataset)]}"
        )
        self.about.say(self.list.measure)
        ready = [
            _Scored(run, run.cursor, nearest_split(run, split), run.asked.threshold, run.crossed)
            for run in self._runs
            if self.bench.warmup.is_ready(run.problem.dtype)
        ]
        self.compute(
            lambda _: {each: known.get(each) or _score(each) for each in ready},
            lambda found: self._show_scores(found, split),
            rest=0.3,
        )

    def _list_runs(self) -> None:
        project = self.bench.state.project
        with QSignalBlocker(self.list):
            if self._runs != project.runs:
                self._runs = project.runs
                self.list.clear()
                self.list.addTopLevelItems([QTreeWidgetItem() for _ in self._runs])
            for (run, item), own in zip(
                self._items().items(), differences(self._runs), strict=True
            ):
                item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
                item.setText(NAME, run.name)
                item.setCheckState(
                    NAME, Qt.CheckState.Checked if run.visible else Qt.CheckState.Unchecked
                )
                item.setForeground(
                    NAME,
                    QColor(theme.look.text if run is project.current else run_colour(project, run)),
                )
                item.setText(DIFFERENCE, "\n".join(own))
                item.setToolTip(DIFFERENCE, tip("\n".join(own)))
            self.list.setCurrentItem(self._items()[project.current])
        self.delete.setEnabled(len(self._runs) > 1)

    def _items(self) -> dict[Run, QTreeWidgetItem]:
        return {
            run: item
            for index, run in enumerate(self._runs)
            if (item := self.list.topLevelItem(index))
        }

    def _show_scores(self, found: dict[_Scored, str], split: str) -> None:
        self._scores, items = found, self._items()
        with QSignalBlocker(self.list):
            for scored, score in found.items():
                if scored.run in items:
                    self._show_score(items[scored.run], scored, score, split)

    def _show_score(self, item: QTreeWidgetItem, scored: _Scored, score: str, split: str) -> None:
        """Only a score on the present run's kind of rows stands in the column."""
        current, run = self.bench.state.run, scored.run
        why = unlike_scores(run, current, split)
        hint = f"{SPLIT_TITLES[scored.split]} {MEASURE_TITLES[main_measure(run.dataset)]}: {score}."
        if why:
            hint += f" It does not compare with that of {current.name}: {why}."
        if CROSSED in (split, scored.split) and split != scored.split:
            hint += " Cross-validated runs compare with each other."
        item.setText(SCORE, why or score)
        item.setToolTip(SCORE, tip(hint))
        item.setForeground(SCORE, QColor(theme.look.muted if why else theme.look.text))

    def _rename(self) -> None:
        if (
            item := self.list.currentItem()
        ) and self.list.state() != QTreeWidget.State.EditingState:
            self.list.editItem(item, NAME)

    def _run_of(self, item: QTreeWidgetItem) -> Run:
        return self._runs[self.list.indexOfTopLevelItem(item)]

    def _edited(self, item: QTreeWidgetItem, _: int) -> None:
        self._ticked = self._run_of(item).visible != (
            item.checkState(NAME) == Qt.CheckState.Checked
        )
        self.bench.editor.rename(self._run_of(item), item.text(NAME))
        self.bench.editor.show(self._run_of(item), item.checkState(NAME) == Qt.CheckState.Checked)

    def _chosen(self, item: QTreeWidgetItem, _: int) -> None:
        run, ticked, self._ticked = self._run_of(item), self._ticked, False
        if not ticked and run is not self.bench.state.run and run in self.bench.state.project.runs:
            self.bench.editor.choose(run)
