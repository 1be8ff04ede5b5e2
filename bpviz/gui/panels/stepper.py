"""One update, a stage at a time: the picture beside the working."""

import random

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QSpinBox, QSplitter

from bpviz.analysis.activity import steep_weights
from bpviz.analysis.naming import Neuron, Weight
from bpviz.data.series.describing import origin_words
from bpviz.data.table import Progress, Table
from bpviz.errors import InputError
from bpviz.files import write_bytes
from bpviz.gui.dialogs.base import ask_path, suggested_name
from bpviz.gui.dialogs.typed_row import TypedRowDialog
from bpviz.gui.panels.base import Panel
from bpviz.gui.picture import scenes
from bpviz.gui.picture.view import NetworkView
from bpviz.gui.picture.walk_scene import busiest_neurons, walk_scene
from bpviz.gui.theme import GAP
from bpviz.gui.widgets.basics import Elided, Segments, button, column, label, row, scrolling
from bpviz.gui.widgets.member_note import MemberNote
from bpviz.gui.widgets.paper import Paper, as_pdf
from bpviz.gui.widgets.stage_strip import StageStrip
from bpviz.teaching.walkthrough.document import Digits, Page, Text
from bpviz.teaching.walkthrough.explanation import Explanation, page_of, usual_decimals
from bpviz.teaching.walkthrough.focus import Focus
from bpviz.teaching.walkthrough.walk import Stage, Walk, row_in_turn, walk_row
from bpviz.workbench.bench import Workbench
from bpviz.workbench.state import Selection

_PITCH = 30


class StepperPanel(Panel):
    id = "stepper"
    title = "Step by step"
    wide = True

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.walk: Walk | None = None
        self.stage = 0
        self.typed: Table | None = None
        self._followed: int | None = None  # the row shown, while it is training that picks it
        self._asked: object = None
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
        self.strip.picked.connect(self.go_to)
        self.back = button("Back", lambda: self.step(-1), "The stage before (Left)")
        self.next = button("Next", lambda: self.step(1), "The next stage (Right)", "primary")
        self.apply = button("Apply", lambda: bench.attempt(self._apply), "Make exactly this update")
        self._scroll, body = (
            scrolling(self.paper),
            QSplitter(childrenCollapsible=False, handleWidth=2 * GAP),
        )
        body.addWidget(self.picture)
        body.addWidget(self._scroll)
        body.setSizes([1000, 1000])
        self.type_row = button("Type a row…", self._type_row, kind="flat")
        self.save = button("Save…", self._save, "Save every stage as a printable PDF", "flat")
        self.note = MemberNote(bench)
        controls = row(
            label("Row"), self.row,
            button("Random", self._random_row, "Take another training row", "flat"),
            self.type_row,
            (self.about, 1), self.form, label("Decimals", "muted"), self.decimals,
            self.save,
        )  # fmt: skip
        self.setLayout(
            column(
                self.note,
                controls,
                (body, 1),
                row((self.strip, 1), self.back, self.next, self.apply),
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
            self._followed = int(run.dataset.rows["train"][0])
            self.decimals.setValue(usual_decimals(run.problem.dtype))
        self.paper.show_page(Page("", ()))

    def refresh(self) -> None:
        view, chosen = self.view, self.view.row if self.typed is None else self.typed
        self.note.show_view(view)
        if chosen != self._followed:
            self._followed = None
        follows = self._followed is not None and not view.training
        with QSignalBlocker(self.row):
            self.row.setRange(1, len(view.run.dataset.table))
            self.row.setValue(view.row + 1)
        if self._asked == (asked := (view.snapshot, chosen, view.ready, follows)):
            self._show()
            return
        self._asked = asked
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
        self.go_to(self.stage + direction)
        return True

    def go_to(self, stage: int) -> None:
        if self.walk and 0 <= stage < len(self.walk.stages) and stage != self.stage:
            self.stage = stage
            self._scroll.verticalScrollBar().setValue(0)
            self._show(travel=True)

    def _take(self, walk: Walk) -> None:
        self.walk, self.stage = walk, min(self.stage, len(walk.stages) - 1)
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
        self.paper.show_page(Page("Choose another row", [Text(str(error))]))

    def _show(self, travel: bool = False) -> None:
        if not (walk := self.walk):
            return
        view = self.view
        focus = Focus(walk, walk.stages[self.stage], view.selection, Digits(self.decimals.value()))
        kind = focus.stage.kind
        subject: Selection = view.selection
        if kind != "inputs":
            subject = (
                focus.weight
                if kind in ("gradients", "update")
                else Neuron(focus.number, focus.unit)
            )
        diagram = scenes.diagram_for(self.picture, view, subject, _PITCH, busiest_neurons(walk))
        lit = subject if kind in ("gradients", "inputs") else None
        scene = walk_scene(diagram, focus)
        scene.mark_steps(steep_weights(view.run))
        self.picture.show_scene(scene, lit, travel)
        self.paper.show_page(page_of(focus, self.form.value == "Matrices"))
        self.strip.show_stages(walk.stages, self.stage)
        self.back.setEnabled(self.stage > 0)
        self.next.setEnabled(self.stage < len(walk.stages) - 1)
        self.apply.setEnabled(not view.training and walk.step.start is view.snapshot)

    def _pick(self, subject: Selection) -> None:
        """A weight leads to its chain rule, and a neuron to the like stage of its own layer."""
        self.bench.select(subject)
        self.show_view(self.bench.view())
        if self.walk and (subject := self.view.selection):
            kind = self.walk.stages[self.stage].kind
            if isinstance(subject, Weight):
                kind = "update" if kind == "update" or self.walk.is_perceptron else "gradients"
            elif kind == "unpool":
                kind = "deltas"
            elif kind in ("inputs", "pool") or (
                kind in ("loss", "after")
                and subject.layer < self.walk.number(len(self.walk.signals))
            ):
                kind = "activations"
            stage = (
                Stage(kind, self.walk.index(subject.layer)) if subject.layer else Stage("inputs")
            )
            self.go_to(self.walk.stages.index(stage))

    def _use_row(self, row: int) -> None:
        self.typed, self.bench.state.row = None, row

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
        if not (walk := self.walk):
            return
        explanation, origin = Explanation(walk), self.view.model.origin
        origin += ", first member" if self.view.run.committee else ""
        pages = [
            Page(
                "One update, worked through",
                [Text(f"{origin}. {explanation.heading}")],
            ),
            *explanation.pages(self.view.selection, self.decimals.value()),
        ]
        name, data = suggested_name(self.view.run.dataset.table.name, "-worked.pdf"), as_pdf(pages)
        ask_path(
            self,
            "Save the worked solution",
            "PDF (*.pdf)",
            lambda path: self.bench.storage.write(path, lambda: write_bytes(path, data)),
            name,
        )
