"""What each ticked run has learnt, in a grid on shared axes."""

import math

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout

from bpviz.analysis.alongside import (
    Asking,
    Question,
    asking,
    cannot_answer,
    question_for,
    score_words,
)
from bpviz.analysis.comparison import differences, unlike
from bpviz.analysis.probing import answers_for
from bpviz.gui.following import follow_rows
from bpviz.gui.panels.base import Panel
from bpviz.gui.panels.landscape.run_tile import RunTile, shared_ranges
from bpviz.gui.panels.landscape.ticked import colour_of, ticked_runs
from bpviz.gui.theme import GAP
from bpviz.gui.widgets.basics import Elided, column, label, number
from bpviz.model import Answers, Model
from bpviz.training.run import Run
from bpviz.workbench.bench import Workbench

_MOST_TILES, _MOST_ACROSS = 8, 5
_INVITATION = (
    "Another run will stand here.\n\nTrain this one, then change a setting such as the layers, and "
    "train again. Or click on the error surface. Runs show while they are ticked."
)


class SideBySidePage(Panel):
    id = "landscape side by side"
    title = "Runs side by side"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.caption, self.invitation = Elided(tone="muted"), label(_INVITATION, "muted", wrap=True)
        self.invitation.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.invitation.setMargin(6 * GAP)
        self._grid = QGridLayout()
        self._grid.setSpacing(GAP)
        self._grid.addWidget(self.invitation, 0, 1)
        self.setLayout(column((self._grid, 1), self.caption, spacing=2))
        self._pool: list[RunTile] = []
        self._for_differences: object = None

    @property
    def busy(self) -> bool:
        return super().busy or len(self.tiles) < len(self._asked)

    def rebuild(self) -> None:
        self._question: Question | None = None
        self._for_runs: object = None
        self._runs: list[Run] = []
        self._clear()
        dataset = self.view.run.dataset
        self.compute(lambda _: question_for(dataset), self._take_question, needs_kernels=False)

    def refresh(self) -> None:
        if self._question and self._for_runs != (key := (self.view.run, self.view.revision)):
            self._for_runs = key
            self._list_runs(self._question)
        project = self.bench.state.project
        for index, (run, tile) in enumerate(self.tiles.items()):
            epoch = (self.view.snapshot if run is self.view.run else run.cursor).epoch
            name = f"{run.name}, first member" if run.committee else run.name
            tile.entitle(f"{name}, at epoch {number(epoch)}", colour_of(project, run))
            self._ask(index, run, tile)
        moments = [run.cursor for run in self.tiles], self.view.revision
        if self._for_differences != moments and len(self.tiles) == len(self._runs) > 0:
            self._for_differences, runs = moments, self._runs
            self.compute(
                lambda _: dict(zip(runs, differences(runs), strict=True)),
                self._show_differences, "differences", needs_kernels=False, rest=1.0,
            )  # fmt: skip

    def animate(self) -> None:
        if self._question and not self._runs:
            self.refresh()
        if len(self.tiles) < len(self._asked):
            self._add_tile(len(self.tiles))

    def _add_tile(self, index: int) -> None:
        """Making a plot takes most of a frame, so each frame makes one."""
        assert self._question
        if index == len(self._pool):
            self._pool.append(RunTile())
            follow_rows(self._pool[-1].plot, self.bench)
        run, tile, classes = (
            self._runs[index],
            self._pool[index],
            self.view.run.dataset.encoder.classes,
        )
        ranges = shared_ranges(self._question, self._asked[self.view.run], len(classes))
        tile.lay_out(run.dataset, self._question, self._asked[run], ranges)
        for text in tile.score, tile.differs:
            text.say("")
        self._grid.addWidget(tile, *divmod(index, self._across))
        tile.show()
        self.tiles[run] = tile
        self.refresh()

    def _clear(self) -> None:
        self.tiles: dict[Run, RunTile] = {}
        self._asked: dict[Run, Asking] = {}
        self._moments: dict[Run, object] = {}
        self._for_differences = None
        for each in *self._pool, self.invitation:
            each.hide()

    def _take_question(self, question: Question) -> None:
        self._question = question

    def _list_runs(self, question: Question) -> None:
        current = self.view.run
        runs, left_out = ticked_runs(
            self.bench.state.project, lambda run: cannot_answer(run, current, question)
        )
        notes = [left_out]
        if question.inputs and len(current.dataset.encoder.inputs) > len(question.inputs):
            notes.insert(0, "The other inputs are held at typical values.")
        if len(runs) > _MOST_TILES:
            notes.append(f"Only {_MOST_TILES} of {len(runs)} runs fit: untick some.")
            older = [run for run in runs if run is not current][: len(runs) - _MOST_TILES]
            runs = [run for run in runs if run not in older]
        self.caption.say(" ".join(filter(None, notes)))
        self.caption.setVisible(any(notes))
        if runs != self._runs:
            self._runs = runs
            self._cancel_tasks()
            self._clear()
            self.compute(
                lambda _: {run: asking(run.dataset, question) for run in runs},
                self._arrange, needs_kernels=False,
            )  # fmt: skip

    def _arrange(self, asked: dict[Run, Asking]) -> None:
        self._asked, count = asked, len(asked)
        down = 1 if count <= (_MOST_ACROSS if self.width() > 2 * self.height() else 3) else 2
        self._across = max(math.ceil(count / down), 2)
        for place in range(_MOST_TILES):
            self._grid.setColumnStretch(place, int(place < self._across))
            self._grid.setRowStretch(place, int(place < down))
        self.invitation.setVisible(count == 1)

    def _ask(self, index: int, run: Run, tile: RunTile) -> None:
        moment = self.view.snapshot if run is self.view.run else run.cursor
        key = moment, run.asked.threshold, run.crossed
        if self._moments.get(run) == key or not self.view.ready:
            return
        self._moments[run], rows = key, self._asked[run].rows
        why = unlike(run, self.view.run)

        def answer(_: object) -> Answers:
            return answers_for(Model.of(run, moment).alone, rows)

        def score(_: object) -> str:
            return f"{score_words(run, moment)} ({why})" if why else score_words(run, moment)

        self.compute(answer, tile.draw, f"answers {index}", rest=0.04)
        self.compute(score, tile.score.say, f"score {index}", rest=0.3)

    def _show_differences(self, found: dict[Run, list[str]]) -> None:
        single = sum(not run.committee for run in found)
        for run, tile in self.tiles.items():
            alike = "the same settings" if single > 1 else str(run.problem.architecture)
            tile.differs.say(", ".join(found[run]) or alike)
