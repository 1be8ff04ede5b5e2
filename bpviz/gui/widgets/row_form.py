"""A form with a field for each column of one row."""

from collections.abc import Callable, Mapping

from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from bpviz.data.dataset import Dataset
from bpviz.data.features import Source
from bpviz.data.notation import Notation
from bpviz.data.table import Table
from bpviz.gui.widgets.basics import Choice, label, number, one_line
from bpviz.workbench.typed import fields, texts_of, typed_row

_MOST_FIELDS = 80  # further columns keep the values of the row that was loaded


def _range(source: Source, notation: Notation) -> str:
    span, unit = f"{number(source.low)} … {number(source.high)}", notation.unit_words(source.name)
    return f"{span} ({unit})" if unit else span


class RowForm(QWidget):
    def __init__(
        self, dataset: Dataset, row: int, with_targets: bool, changed: Callable[[], object]
    ) -> None:
        super().__init__()
        self.dataset, self._with_targets = dataset, with_targets
        self.editors: dict[str, QLineEdit | Choice] = {}
        self._fields, form = fields(dataset, with_targets), QFormLayout(self)
        form.setContentsMargins(0, 0, 4, 0)
        form.setVerticalSpacing(4)
        ranges = {
            s.name: _range(s, dataset.encoder.notations.get(s.name, Notation()))
            for s in dataset.encoder.inputs
            if s.kind == "number"
        }
        for position, (name, (kind, _)) in enumerate(self._fields.items()):
            if position >= _MOST_FIELDS and name not in dataset.encoder.targets:
                continue
            editor: QLineEdit | Choice = (
                Choice(name, changed) if kind == "category" else QLineEdit()
            )
            if isinstance(editor, QLineEdit):
                editor.setAccessibleName(name)
                editor.setPlaceholderText("missing")
                editor.setToolTip(f"In training: {ranges[name]}" if name in ranges else "")
                editor.textEdited.connect(lambda _: changed())
            self.editors[name] = editor
            form.addRow(label(one_line(name)[:24]), editor)
        if hidden := len(self._fields) - len(self.editors):
            form.addRow(label(f"{hidden:,} more columns keep the row's values.", "muted", True))
        self.load(texts_of(dataset, row))

    def load(self, texts: Mapping[str, str]) -> None:
        self._texts = dict(texts)
        for name, editor in self.editors.items():
            if isinstance(editor, QLineEdit):
                editor.setText(texts[name])
            else:
                known = self._fields[name][1]
                unseen = [] if texts[name] in ("", *known) else [texts[name]]
                editor.offer(
                    [*((word, word) for word in (*known, *unseen)), ("missing", "")], texts[name]
                )

    def table(self) -> Table:
        typed = {
            n: e.text() if isinstance(e, QLineEdit) else e.value for n, e in self.editors.items()
        }
        return typed_row(self.dataset, self._texts | typed, self._with_targets)
