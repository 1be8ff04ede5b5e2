"""The network as an equation to copy, or the way to a network that has one."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QStackedWidget

from bpviz.gui.theme import GAP
from bpviz.gui.widgets.basics import STRETCH, Segments, button, column, holder, label, row
from bpviz.gui.widgets.code import Code
from bpviz.model import Model
from bpviz.report.formula import Formula, refusal, small_layer
from bpviz.workbench.bench import Workbench

TEXT, LATEX, TABLE = "Text", "LaTeX", "Table of weights"


class FormulaPage(QStackedWidget):
    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self.bench = bench
        self._formula: Formula | None = None
        self.form, self.code = Segments((TEXT, LATEX, TABLE), self._write), Code("Formula")
        self.copy = button("Copy", self._copy, "Copy all of it to the clipboard")
        self.reason, self.remedy = label("", "muted", True), button("", self._mend, kind="primary")
        self.reason.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.addWidget(holder(column(row(self.form, STRETCH, self.copy), (self.code, 1))))
        advice = column(
            STRETCH, self.reason, row(STRETCH, self.remedy, STRETCH), STRETCH, margin=4 * GAP
        )
        self.addWidget(holder(advice))

    def refuses(self, model: Model) -> bool:
        """If so, it says why."""
        reason, neurons = refusal(model, commands=False), small_layer(model)
        if reason and model.encoder.framing:
            reason += " Choose File > Export the network."
        self.setCurrentIndex(bool(reason))
        self.reason.setText(reason or "")
        self.remedy.setText("Distil it" if model.members[1:] else f"Use {neurons} hidden neurons")
        self.remedy.setAccessibleName(self.remedy.text())
        self.remedy.setVisible(bool(neurons and model.is_finite and not model.encoder.framing))
        return bool(reason)

    def show_formula(self, formula: Formula | None) -> None:
        self._formula = formula
        self._write()

    def _write(self) -> None:
        formula, form = self._formula, self.form.value
        self.code.wrap(form != TABLE)
        self.copy.setEnabled(formula is not None)
        forms = {TEXT: formula.text, LATEX: formula.latex, TABLE: formula.table} if formula else {}
        self.code.say(forms.get(form, ""))

    def _copy(self) -> None:
        QApplication.clipboard().setText(self.code.toPlainText())
        self.bench.state.say("The formula is on the clipboard.", "good")

    def _mend(self) -> None:
        model = self.bench.view().model
        if model.members[1:]:
            self.bench.attempt(self.bench.fitter.distil)
        else:
            small = {"hidden": small_layer(model), "activation": None, "init": None}
            self.bench.attempt(self.bench.editor.change, **small)
