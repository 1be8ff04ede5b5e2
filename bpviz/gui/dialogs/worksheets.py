"""Making worksheets from the window, and saving the solution for the row in view."""

from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFormLayout, QLineEdit, QSpinBox, QWidget

from bpviz.analysis.frozen import Frozen
from bpviz.data.table import Progress
from bpviz.data.wording import counted, listed
from bpviz.errors import InputError
from bpviz.files import unused_name
from bpviz.gui.dialogs.base import Dialog, ask_path, suggested_name
from bpviz.gui.preferences import preferences
from bpviz.gui.theme import GAP
from bpviz.gui.widgets.basics import STRETCH, Choice, label, tip
from bpviz.network.losses import LOSSES
from bpviz.teaching.walkthrough.document import sentences
from bpviz.teaching.walkthrough.walk import Walk
from bpviz.teaching.worksheets.exercise import (
    DECIMALS,
    METHODS,
    MOST_VARIANTS,
    TITLE,
    USUAL_SHAPE,
    Exercise,
    fits_by_hand,
    make_exercise,
)
from bpviz.training.optimizers import OPTIMIZERS
from bpviz.workbench.background import Task
from bpviz.workbench.bench import Workbench
from bpviz.workbench.state import View

_USUAL_VARIANTS = 30


def _described(exercise: Exercise) -> str:
    architecture, settings = exercise.architecture, exercise.settings
    functions = list(dict.fromkeys(layer.function.title for layer in architecture.layers))
    return (
        f"{architecture.weight_count} weights, {'with' if settings.bias else 'without'} biases; "
        f"{listed(functions)} neurons; {LOSSES[settings.loss or ''].title}. "
        + sentences(Frozen.of(settings, architecture).sentence, exercise.notice).words
    )


class WorksheetDialog(Dialog):
    def __init__(self, parent: QWidget, bench: Workbench) -> None:
        super().__init__(parent, "Make worksheets", (460, 470))
        self.bench, self.run, self._owner = bench, bench.state.run, parent
        self.like = Choice("Neurons and loss", self._start_afresh)
        self.like.offer(
            [("As in this network", self.run), ("Sigmoid, half the squared error", None)],
            self.run if fits_by_hand(self.run.problem.architecture) else None,
        )
        self.method = Choice("Method", self._describe)
        self.shape, self.rate = QLineEdit(), QLineEdit(placeholderText="varies")
        self.title = QLineEdit(placeholderText=TITLE, maxLength=120)
        self.variants = QSpinBox(minimum=1, maximum=MOST_VARIANTS, value=_USUAL_VARIANTS)
        self.seed, self.decimals = QSpinBox(maximum=2**31 - 1), Choice("Decimals")
        self.decimals.offer([("auto", None), *((str(each), each) for each in DECIMALS)])
        self.summary, form = label("", "muted", wrap=True), QFormLayout()
        form.setSpacing(GAP)
        for name, field, hint in (
            ("Neurons and loss", self.like, "Where the activations, loss and biases come from"),
            ("Shape", self.shape, "The size of each layer, from inputs to outputs"),
            ("Method", self.method, "The step that students work out"),
            ("Learning rate", self.rate, "If it is empty, each variant has its own"),
            ("Variants", self.variants, "How many different papers"),
            ("Seed", self.seed, "The same seed gives the same papers"),
            ("Decimals", self.decimals, "Of the answers: 4, or more where updates are small"),
            ("Title", self.title, "The heading of each sheet"),
        ):
            field.setAccessibleName(name)
            field.setToolTip(tip(hint))
            form.addRow(name, field)
        about = "Questions on one update, and their worked keys, as PDF, LaTeX, CSV and Moodle XML."
        self.finish([label(about, wrap=True), form, self.summary, STRETCH], "Save…", self._ask)
        self.shape.textEdited.connect(lambda _: self._describe())
        self.rate.textEdited.connect(lambda _: self._describe())
        self._start_afresh()
        self.variants.setFocus()
        self.variants.selectAll()

    def _start_afresh(self) -> None:
        architecture, own = self.run.problem.architecture, self.like.value
        self.shape.setText(str(architecture) if own else USUAL_SHAPE)
        method = (self.run.settings.optimizer or "").removesuffix("w") if own else METHODS[0]
        self.method.offer([(OPTIMIZERS[name].title, name) for name in METHODS], method)
        self._describe()

    def _exercise(self) -> Exercise:
        run, shape = self.like.value, self.shape.text()
        is_own = run and shape == str(run.problem.architecture)
        rate = self.rate.text().strip() or None
        return make_exercise(
            run, None if is_own else shape, optimizer=self.method.value, learning_rate=rate
        )

    def _describe(self) -> None:
        try:
            words, refusal = _described(self._exercise()), ""
        except InputError as error:
            words, refusal = "", str(error)
        self.summary.setText(words)
        self.summary.setVisible(bool(words))
        self.complain(refusal)
        self.go.setEnabled(not refusal)

    def _ask(self) -> None:
        bench, exercise, count = self.bench, self._exercise(), self.variants.value()
        options = self.seed.value(), self.decimals.value, self.title.text()
        kept = bench.state.project.data_files()

        def save(folder: Path) -> None:
            def work(report: Progress) -> Path:
                from bpviz.teaching.worksheets.writing import write_worksheet  # slow to import

                def progress(share: float) -> None:
                    if not bench.closed:  # quitting waits for the worksheets
                        report(share)

                bench.warmup.wait_for({"float64"}, progress)
                return write_worksheet(exercise, folder, count, *options, kept, progress=progress)

            def show() -> None:
                QDesktopServices.openUrl(QUrl.fromLocalFile(folder))

            def done(_: Path) -> None:
                words = f"Wrote {counted(count, 'variant')}, with keys, in {folder.name}."
                bench.state.say(words, "good", ("Open the folder", show))

            bench.tasks.submit(folder, Task(work, done, title="Making worksheets"))

        # A file dialog would enter a folder that exists, and not choose it.
        last = Path(str(preferences().value("folder", Path.cwd())))
        name = unused_name(last / f"worksheets-{exercise.architecture}").name
        ask_path(self._owner, "Name a folder for the worksheets", "Folder (*)", save, name)


def ask_save_solution(
    parent: QWidget, bench: Workbench, view: View, walk: Walk, decimals: int
) -> None:
    def write(path: Path) -> None:
        from bpviz.teaching.worksheets.sheets import origin_of, solution
        from bpviz.teaching.worksheets.writing import write_solution

        sheet = solution(walk, origin_of(view.run, view.model), decimals, view.selection)
        write_solution(sheet, path)

    def save(path: Path) -> None:
        bench.attempt(bench.storage.write, path, lambda: write(path))

    name = suggested_name(view.run.dataset.table.name, "-worked.pdf")
    ask_path(parent, "Save the worked solution", "PDF (*.pdf)", save, name)
