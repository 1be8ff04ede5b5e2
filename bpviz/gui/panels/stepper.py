"""One update, a stage at a time: the picture beside the working."""

import random
from typing import Literal

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QMenu, QSpinBox, QSplitter

from bpviz.data.series.describing import origin_words
from bpviz.data.table import Progress, Table
from bpviz.errors import InputError
from bpviz.gui import theme
from bpviz.gui.dialogs.numpy_script import show_as_numpy
from bpviz.gui.dialogs.typed_row import TypedRowDialog
from bpviz.gui.dialogs.worksheets import WorksheetDialog, ask_save_solution
from bpviz.gui.panels.base import Panel
from bpviz.gui.panels.your_turn import YourTurn
from bpviz.gui.picture import scenes
from bpviz.gui.picture.view import NetworkView
from bpviz.gui.picture.walk_view import show_focus, stage_about
from bpviz.gui.theme import GAP
from bpviz.gui.widgets.basics import (
    Elided,
    Segments,
    button,
    column,
    holder,
    label,
    menu_button,
    row,
    scrolling,
)
from bpviz.gui.widgets.member_note import MemberNote
from bpviz.gui.widgets.paper import Paper
from bpviz.gui.widgets.stage_strip import StageStrip
from bpviz.teaching.practice import Practice
from bpviz.teaching.practice.pages import focus_at, turn_page
from bpviz.teaching.walkthrough.document import Digits, Page, Text
from bpviz.teaching.walkthrough.explanation import page_of, usual_decimals
from bpviz.teaching.walkthrough.focus import Focus
from bpviz.teaching.walkthrough.walk import Walk, row_in_turn, walk_row
from bpviz.workbench.bench import Workbench
from bpviz.workbench.state import Selection

Mode = Literal["watch", "practice"]

_YOUR_TURN = "your turn"  # in place of the name of a stage
_ANY_HEIGHT = 2**24 - 1


class StepperPanel(Panel):
    id = "stepper"
    title = "Step by step"
    wide = True

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.walk: Walk | None = None
        self.stage = 0  # in `walk.stages`
        self._wanted: str | None = None  # a stage that was set before there was a walk
        self.typed: Table | None = None
        self._followed: int | None = None  # the row shown, while it is training that picks it
        self._asked: object = None
        self._pending = True  # the walk that was asked for has yet to come
        self._dataset: object = None
        self.row, self.decimals = QSpinBox(), QSpinBox(minimum=2, maximum=12)
        self.row.setAccessibleName("Row to walk through")
        self.row.setKeyboardTracking(False)
        self.row.valueChanged.connect(lambda value: self._use_row(value - 1))
        self.decimals.setMaximumWidth(52)
        self.decimals.setAccessibleName("Decimals")
        self.decimals.valueChanged.connect(lambda _: self._show())
        self.about, self.form = Elided(tone="muted"), Segments(("Numbers", "Matrices"), self._show)
        self.picture, self.paper, self.strip = (
            NetworkView(self._pick, unit_size=54),
            Paper(),
            StageStrip(),
        )
        self.picture.describe = lambda subject: scenes.describe(subject, self.view)
        self.picture.room_changed.connect(self._show)
        self.paper.picked.connect(lambda chosen: bench.select(chosen[0]))
        self.strip.picked.connect(self._look_at)
        self.turn = YourTurn(bench.state)
        self.turn.moved.connect(self._turned)
        self.turn.switched.connect(self._switched)
        self.back = button("Back", lambda: self.step(-1), "The stage before (Left)")
        self.next = button("Next", lambda: self.step(1), "The next stage (Right)", "primary")
        self.apply = button("Apply", lambda: bench.attempt(self._apply), "Make exactly this update")
        self._scroll, body = (
            scrolling(self.paper),
            QSplitter(childrenCollapsible=False, handleWidth=2 * GAP),
        )
        bar = self._scroll.verticalScrollBar()
        self.turn.field.scrolled.connect(lambda way: bar.setValue(bar.value() + way * 5 * GAP))
        body.addWidget(self.picture)
        working = column((self._scroll, 1), self.turn, spacing=4)
        working.addStretch(0)
        body.addWidget(holder(working))
        body.setSizes([1000, 1000])
        self.type_row = button("Type a row…", self._type_row, kind="flat")
        menu = QMenu(self)
        self.save = menu.addAction("Worked solution…", self._save)
        self.worksheets = menu.addAction("Worksheets…", lambda: WorksheetDialog(self, bench).open())
        self.code = menu.addAction(
            "NumPy script…", lambda: bench.attempt(show_as_numpy, self, bench)
        )
        self.save_as = menu_button("Save as", menu, "A worked solution, exam questions or code")
        self.note = MemberNote(bench)
        controls = row(
            label("Row"), self.row,
            button("Random", self._random_row, "Take another training row", "flat"),
            self.type_row,
            (self.about, 1), self.form, label("Decimals", "muted"), self.decimals,
            self.save_as,
        )  # fmt: skip
        self.setLayout(
            column(
                self.note,
                controls,
                (body, 1),
                row((self.strip, 1), self.back, self.next, self.apply, self.turn.button),
                margin=GAP,
                spacing=4,
            )
        )

    def rebuild(self) -> None:
        run = self.view.run
        self.walk = self._asked = self.picture.scene = None
        self.picture.classes = run.problem.classify
        if self._dataset is not run.dataset:
            self._dataset, self.typed, self.stage = run.dataset, None, 0
            self.turn.begin(None)
            self._followed = int(run.dataset.rows["train"][0])
            self.decimals.setValue(usual_decimals(run.problem.dtype))
            self.decimals.setProperty("usual", self.decimals.value())
        self.paper.show_page(Page("", ()))

    def refresh(self) -> None:
        view, chosen = self.view, self.view.row if self.typed is None else self.typed
        self.note.show_view(view)
        if view.training:
            self.set_mode("watch")
        if chosen != self._followed:
            self._followed = None
        follows = self._followed is not None and not view.training
        with QSignalBlocker(self.row):
            self.row.setRange(1, len(view.run.dataset.table))
            self.row.setValue(view.row + 1)
        if self._asked == (asked := (view.snapshot, chosen, view.ready, follows)):
            self._show()
            return
        self._asked, self._pending = asked, True
        self.apply.setEnabled(False)

        def work(report: Progress) -> Walk | int:
            """The walk, or the row to move on to."""

            def interrupted() -> bool:
                report(0)  # raises once the task is cancelled
                return False

            problem = view.run.problem
            if follows and (due := row_in_turn(problem, view.snapshot, view.row)) != view.row:
                return due
            return walk_row(problem, view.snapshot, chosen, interrupted)

        def done(found: Walk | int) -> None:
            if isinstance(found, Walk):
                self._take(found)
            elif self._followed == self.bench.state.row:
                self._followed = self.bench.state.row = found

        self.compute(work, done, failed=self._refuse, rest=0.2)

    def animate(self) -> None:
        self.picture.animate()

    def step(self, direction: int) -> bool:
        if self.mode == "practice":
            self.turn.step(direction)
        else:
            self.go_to(self.stage + direction)
        return True

    def can_step(self, direction: int) -> bool:
        """False at either end, where a lesson may take the clicker over."""
        if self.practice:
            return not self.turn.at_tally if direction > 0 else self.turn.position > 0
        return bool(self.walk and 0 <= self.stage + direction < len(self.walk.stages))

    def go_to(self, stage: int) -> None:
        """In Your turn, no further than the open question."""
        if self.practice:
            self.turn.go_to_stage(stage)
        elif self.walk and 0 <= stage < len(self.walk.stages) and stage != self.stage:
            self.stage = stage
            self._turned()

    @property
    def is_asking(self) -> bool:
        return self.mode == "practice"

    @property
    def stage_name(self) -> str:
        if self.mode == "practice":
            return _YOUR_TURN
        return self.walk.stage_names[self.stage] if self.walk and self.stage else ""

    def go_to_stage(self, name: str) -> None:
        """Now, or once the walk is worked out."""
        if (row := self.bench.state.row) == self.bench.state.run.dataset.rows["train"][0]:
            self.typed, self._followed, self._asked = None, row, None  # no row was named
        self.set_mode("watch")
        self.show_view(self.bench.view())
        self.refresh()
        self._wanted = name
        if self.walk and not self._pending:
            self._go_to_wanted(self.walk)

    def _go_to_wanted(self, walk: Walk) -> None:
        name, self._wanted = self._wanted, None
        if name == _YOUR_TURN:
            self.set_mode("practice")
        elif name is not None:
            self.go_to(walk.stage_names.index(name) if name in walk.stage_names else 0)

    @property
    def practice(self) -> Practice | None:
        return self.turn.practice

    @property
    def mode(self) -> Mode:
        return "practice" if self.turn.is_on else "watch"

    def set_mode(self, mode: Mode) -> None:
        """Your turn begins at the first question, now or once the walk is worked out. Where it
        is declined, the status line says why and the mode goes back to `watch`."""
        self.turn.switch(mode == "practice")

    def _switched(self) -> None:
        self.setFocusProxy(self.turn.field if self.turn.is_on else None)  # type: ignore[arg-type]
        if self.turn.is_on:
            self.bench.playback.pause()
            self.show_view(self.bench.view())
        elif self.turn.field.hasFocus():
            self.setFocus()
        if self.walk and not self._pending:
            self.turn.follow(self.walk, self.decimals.value())
        self._show()

    def _look_at(self, stage: int) -> None:
        self.go_to(stage)
        if self.practice and stage > self.stage:
            self.turn.tell(None, "Later stages open as you answer.")

    def _turned(self) -> None:
        if self.practice:
            self.stage = self.practice.stage_of(self.turn.position)
        self._scroll.verticalScrollBar().setValue(0)
        self._show(travel=True)

    def _take(self, walk: Walk) -> None:
        self.walk, self.stage = walk, min(self.stage, len(walk.stages) - 1)
        self._pending = False
        self.turn.follow(walk, self.decimals.value())
        self._go_to_wanted(walk)
        split = next(
            (name for name, rows in self.view.run.dataset.rows.items() if self.view.row in rows), ""
        )
        what = (
            "A typed row"
            if self.typed is not None
            else f"A {split.replace('train', 'training')} row"
        )
        if (series := self.view.run.dataset.series) and self.typed is None:
            origin = origin_words(series.framed, series.windows.origins[self.view.row])
            what = f"From {origin} ({split.replace('train', 'training')})"
        if walk.step.rows > 1:
            what += f", with a batch of {walk.step.rows:,}"
        if not (walk.step.in_turn or walk.held_out):
            what += ", out of turn"
        self.about.say(what)
        self._show()

    def _refuse(self, error: Exception) -> None:
        if not isinstance(error, InputError):
            raise error
        self.walk = None
        self.turn.decline(error)
        self.paper.show_page(Page("Choose another row", [Text(str(error))]))

    def _show(self, travel: bool = False) -> None:
        if not (walk := self.walk) or (self.mode == "practice" and not self.practice):
            return
        view, as_matrices = self.view, self.form.value == "Matrices"
        if practice := self.practice:
            practice.decimals, position = self.decimals.value(), self.turn.position
            focus = focus_at(practice, position)
            page = turn_page(practice, position, focus if as_matrices else None)
        else:
            digits = Digits(self.decimals.value())
            focus = Focus(walk, walk.stages[self.stage], view.selection, digits)
            page = page_of(focus, as_matrices)
        show_focus(self.picture, view, walk, focus, travel)
        self.paper.show_page(page)
        # On a tall screen, the answer field stays near its question.
        room = max(self.paper.minimumHeight(), theme.look.px(220)) if practice else _ANY_HEIGHT
        self._scroll.setMaximumHeight(room)
        self.strip.show_stages(walk.stages, self.stage)
        self.back.setEnabled(self.can_step(-1))
        self.next.setEnabled(self.can_step(1))
        self.next.setText("Show me" if self.turn.is_asking else "Next")
        self.next.setAccessibleName(self.next.text())
        # Applying or saving would give the answers away.
        is_open = not practice or practice.finished
        self.apply.setEnabled(is_open and not view.training and walk.step.start is view.snapshot)
        self.save.setEnabled(is_open)

    def _pick(self, subject: Selection) -> None:
        if self.practice:
            self.turn.field.setFocus()
            return
        self.bench.select(subject)
        self.show_view(self.bench.view())
        if (walk := self.walk) and (subject := self.view.selection):
            self.go_to(walk.stages.index(stage_about(subject, walk, walk.stages[self.stage])))

    def _use_row(self, row: int) -> None:
        self.typed, self.bench.state.row = None, row
        if self.practice:
            self.turn.field.setFocus()

    def _random_row(self) -> None:
        self._use_row(int(random.choice(self.view.run.dataset.rows["train"])))
        self.refresh()

    def _type_row(self) -> None:
        dataset = self.view.run.dataset

        def use(table: Table) -> None:
            if dataset is self.view.run.dataset:
                self.typed = table
                self.refresh()

        TypedRowDialog(self, dataset, self.view.row, use).open()

    def _apply(self) -> None:
        if self.walk:
            self.bench.editor.apply(self.walk)
            self.stage, self.typed, self._followed = 0, None, self.bench.state.row

    def _save(self) -> None:
        if self.walk:
            ask_save_solution(self, self.bench, self.view, self.walk, self.decimals.value())
