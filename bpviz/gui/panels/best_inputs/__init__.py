"""Which inputs give the wanted answer: the question, the search on a surface, and its answers."""

import re

from PySide6.QtCore import QModelIndex
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QHeaderView

from bpviz.analysis.probing import plottable, sample_of, telling_inputs
from bpviz.data.encoder import Encoder
from bpviz.data.table import Progress
from bpviz.errors import InputError
from bpviz.gui import theme
from bpviz.gui.following import follow_rows
from bpviz.gui.panels.base import Panel
from bpviz.gui.panels.best_inputs.form import QuestionForm
from bpviz.gui.panels.best_inputs.response import ResponsePlot, Scene, scene_of
from bpviz.gui.theme import GAP
from bpviz.gui.widgets.basics import (
    STRETCH,
    Choice,
    Elided,
    column,
    holder,
    label,
    neat_digits,
    row,
    scrolling,
    set_tone,
)
from bpviz.gui.widgets.tables import Cells
from bpviz.jobs.optimizing import Answer, InputSearch, Question
from bpviz.jobs.optimizing.answers import answer_table, notices_of
from bpviz.jobs.transferring import real_dataset
from bpviz.workbench.background import Task
from bpviz.workbench.bench import Workbench

_INVITATION = (
    "Say what you want, limit or fix any input, and press Search. The weights stay as they are, "
    "and back-propagation moves the inputs instead."
)
_UNTRAINED = "Train the network first. Then it can say which inputs give the answer that you want."
_FADED = "Hatched: far from the data. Faint: outside the limits."


class BestInputsPage(Panel):
    id = "best inputs"
    title = "Best inputs"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.form: QuestionForm | None = None
        self.answers: list[Answer] = []
        self._searches: list[InputSearch] = []  # filled by the task, once the question is read
        self._chosen = 0
        self._answering: object = None
        self._watched: object = None
        self._axes_chosen = False
        self.response, self.caption = ResponsePlot(), Elided(tone="muted", lines=2)
        follow_rows(self.response.plot, bench)
        self.axes = [Choice(name, self._choose_axes) for name in ("Input across", "Input up")]
        self.table, self.remark = Cells("Best inputs", whole_rows=False), label(wrap=True)
        self.table.line, self.table.least_width = 21, 52
        self.table.setShowGrid(False)
        self.table.setTabKeyNavigation(False)
        self.table.setSelectionBehavior(Cells.SelectionBehavior.SelectColumns)
        self.table.selectionModel().currentColumnChanged.connect(self._choose_answer)
        self._form_area = holder(column())
        self._middle = holder(
            column(row(*self.axes, spacing=4), (self.response, 1), self.caption, spacing=2)
        )
        self._remarks = scrolling(holder(column(self.remark, STRETCH)))
        right = holder(column((self.table, 9), (self._remarks, 2), spacing=4))
        self.setLayout(row((self._form_area, 5), (self._middle, 8), (right, 6), spacing=GAP + 4))

    @property
    def busy(self) -> bool:
        return super().busy or self.bench.tasks.has(self.id)

    def rebuild(self) -> None:
        encoder = self.view.run.dataset.encoder
        if not self.form or _shape(self.form.encoder) != _shape(encoder):
            if self.form:
                self.form.hide()
                self.form.deleteLater()
            self.form = QuestionForm(encoder, self._start_again, self._search)
            self._form_area.layout().addWidget(self.form)  # type: ignore[union-attr]
            self._axes_chosen, self.answers = False, []  # they were of other inputs
        self._form_area.setMaximumWidth(theme.look.px(340))
        self._plottable = plottable(encoder)
        self.caption.setFixedHeight(2 * QFontMetrics(theme.look.font()).height())
        self._middle.setVisible(bool(self._plottable))
        for axis in self.axes:
            axis.offer((encoder.inputs[at].name, at) for at in self._plottable)
            axis.setVisible(len(self._plottable) > 2)
        self.response.show_scene(None)
        self._draw()

    def refresh(self) -> None:
        assert self.form
        self.form.start.setEnabled(self._is_trained and self.view.ready)
        if self._answering != self.view.answering:
            self._answering = self.view.answering
            self._start_again()

    def animate(self) -> None:
        trails = self._searches[0].trails if self._searches else ()
        if self._watched != (key := (id(trails), self.answers, self._chosen)):
            self._watched = key
            self.response.show_search(trails, [a.point for a in self.answers], self._chosen)
        self.response.animate()

    @property
    def _is_trained(self) -> bool:
        return bool(self.view.latest.updates or self.view.run.dataset.past)

    def _start_again(self) -> None:
        """The question or the model is new, so the answers no longer hold."""
        self.bench.tasks.cancel(self.id)
        self.answers, self._searches, self._chosen = [], [], 0
        self.table.hide()
        self._say(_INVITATION if self._is_trained else _UNTRAINED, "muted")
        self._draw()

    def _search(self) -> None:
        assert self.form
        if not self.form.start.isEnabled():
            return
        self.bench.playback.pause()
        self.show_view(self.bench.view())
        self._start_again()
        view, dataset, searches = self.view, real_dataset(self.bench.state.project), self._searches
        try:
            question = self.form.question()
        except InputError as error:
            self._refuse(error)
            return

        def work(report: Progress) -> list[Answer]:
            searches.append(InputSearch(view.model, dataset, question))
            return searches[0].run(report)

        def done(answers: list[Answer]) -> None:
            if view.run is self.bench.state.run:  # out of sight, the page hears of no other run
                self._show_answers(answers)
            else:
                self._answering = None

        task = Task(work, done, self._refuse, "Finding the best inputs")
        self.bench.tasks.submit(self.id, task, at_once=True)

    def _refuse(self, error: Exception) -> None:
        if not isinstance(error, InputError):
            raise error
        self._say(str(error), "error")

    def _show_answers(self, answers: list[Answer]) -> None:
        self.answers, lines = answers, answer_table(answers, self._searches[0])
        self.table.fill((), 0, str)
        self.table.fill(
            [f"No. {at + 1}" for at in range(len(answers))],
            len(lines),
            lambda line, at: _neat(lines[line][at + 1]),
            row_name=lambda line: lines[line][0][:18],
            left=lambda _: False,
            ink=lambda line, at: None if answers[at].in_data else theme.look.warning,
        )
        header, look = self.table.horizontalHeader(), theme.look
        widest = max(self.table.sizeHintForColumn(at) for at in range(len(answers)))
        header.setMinimumSectionSize(min(max(widest + 2, look.px(46)), look.px(150)))
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.setMaximumHeight(look.px(self.table.line) * (len(lines) + 2))
        self.table.show()
        self.table.selectColumn(0)
        self._say("\n".join(notices_of(answers)), "warning")
        self._draw()

    def _say(self, text: str, tone: str) -> None:
        self.remark.setText(text)
        set_tone(self.remark, tone)

    def _choose_answer(self, index: QModelIndex) -> None:
        if self.answers and index.isValid() and index.column() != self._chosen:
            self._chosen = index.column()
            self._draw()

    def _choose_axes(self) -> None:
        across, up = self.axes
        if across.value == up.value:
            up.setCurrentIndex((up.currentIndex() + 1) % up.count())
        self._axes_chosen = True
        self._draw()

    def _draw(self) -> None:
        assert self.form
        if not self._plottable:
            return
        view, dataset = self.view, real_dataset(self.bench.state.project)
        point = self.answers[self._chosen].point if self.answers else None
        axes = tuple(axis.value for axis in self.axes) if self._axes_chosen else None
        plain = Question(target=self.form.target.value)
        try:
            question = self.form.question()
        except InputError:
            question = plain

        def work(_: Progress) -> Scene:
            try:
                search = InputSearch(view.model, dataset, question)
            except InputError:  # it may be half typed
                search = InputSearch(view.model, dataset, plain)
            telling = telling_inputs(view.run.dataset, sample_of(view.run.dataset))
            free = sorted(telling or self._plottable, key=lambda at: not search.space.sliding[at])
            return scene_of(search, axes or tuple(sorted(free[:2])), point)

        def done(scene: Scene) -> None:
            for axis, at in zip(self.axes, scene.section.inputs, strict=False):
                if not axis.view().isVisible():
                    axis.setCurrentIndex(self._plottable.index(at))
            held = f"as in answer {self._chosen + 1}" if point is not None else "typical"
            others = len(scene.section.inputs) < len(view.model.encoder.inputs)
            words = [f"Other inputs {held}."] * others + [_FADED] * (scene.pixels is not None)
            self.caption.say(" ".join(words))
            self.response.show_scene(scene)

        def failed(error: Exception) -> None:
            self.response.show_scene(None)
            self._refuse(error)

        self.compute(work, done, failed=failed, rest=0.3)


def _shape(encoder: Encoder) -> object:
    return encoder.inputs, encoder.answer_names


def _neat(text: str) -> str:
    """A label or a date keeps its hyphens."""
    return neat_digits(text) if re.fullmatch(r"-?[\d.,]+(e[-+]\d+)?", text) else text
