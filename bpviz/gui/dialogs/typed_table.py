"""Typing a small table, such as the example on the board."""

from collections.abc import Callable

from PySide6.QtWidgets import QCheckBox, QSpinBox, QWidget

from bpviz.data.reading import read_text
from bpviz.data.table import Table
from bpviz.errors import InputError
from bpviz.gui.dialogs.base import Dialog
from bpviz.gui.widgets.basics import STRETCH, card, label, one_line, row
from bpviz.gui.widgets.tables import Cells
from bpviz.settings import Settings, make_settings
from bpviz.training.presets import BOARD

_ROWS, _MOST_INPUTS, _MOST_TARGETS = 40, 12, 6
NAME = "Typed table"


class TypedTableDialog(Dialog):
    def __init__(
        self, parent: QWidget, present: Table, use: Callable[[Table, Settings], object]
    ) -> None:
        super().__init__(parent, "Type a table", (640, 480))
        self.texts: dict[tuple[int, int], str] = {}
        self.inputs, self.targets = (
            QSpinBox(minimum=1, maximum=_MOST_INPUTS, value=2),
            QSpinBox(minimum=1, maximum=_MOST_TARGETS),
        )
        if present.name == NAME:  # carry on with the table that was typed before
            self.texts = {
                (r, c): column.text(r)
                for c, column in enumerate(present.columns)
                for r in range(len(present))
            }
            self.targets.setValue(sum(name.startswith("t") for name in present.names))
            self.inputs.setValue(len(present.columns) - self.targets.value())
        self.as_given = QCheckBox(
            "As on the board: no scaling, sigmoids, squared error, one row at a time"
        )
        self.as_given.setChecked(True)
        self.table = Cells("Rows", whole_rows=False)
        self.table.paste = self._paste
        for box, name in (self.inputs, "Inputs"), (self.targets, "Targets"):
            box.setAccessibleName(name)
            box.valueChanged.connect(lambda _: self._show())
        sizes = row(
            label("Inputs"),
            self.inputs,
            label("Targets"),
            self.targets,
            STRETCH,
            label("Tab moves on. Empty rows are left out.", "muted"),
        )
        self.finish(
            [sizes, (card(self.table), 1), self.as_given],
            "Use this table",
            lambda: use(*self._result()),
        )
        self._show()
        self.table.setFocus()
        self.table.setCurrentIndex(self.table.cells.index(0, 0))

    def _names(self) -> list[str]:
        return [
            f"{letter}{n + 1}"
            for letter, box in (("x", self.inputs), ("t", self.targets))
            for n in range(box.value())
        ]

    def _show(self) -> None:
        self.table.fill(
            self._names(), _ROWS, lambda *cell: self.texts.get(cell, ""),
            row_name=lambda r: str(r + 1), left=lambda _: False,
            edit=lambda r, c, text: self.texts.update({(r, c): text}),
        )  # fmt: skip

    def _paste(self, text: str) -> None:
        here = self.table.currentIndex()
        for r, line in enumerate(text.splitlines()):
            self.texts |= {
                (here.row() + r, here.column() + c): cell for c, cell in enumerate(line.split("\t"))
            }
        self._show()

    def _result(self) -> tuple[Table, Settings]:
        names = self._names()
        rows = [
            [one_line(self.texts.get((r, c), "")) for c in range(len(names))] for r in range(_ROWS)
        ]
        if not (rows := [cells for cells in rows if any(cells)]):
            raise InputError("Type at least one row.")
        inputs, asked = self.inputs.value(), make_settings(separator="tab", header=True)
        table = read_text("\n".join(map("\t".join, [names, *rows])), asked, NAME)
        asked = make_settings(target=names[inputs:], use=names[:inputs])
        if not self.as_given.isChecked():
            return table, asked
        target = table.columns[-1]
        truth = len(names) == inputs + 1 and set(target.values) == {0, 1}
        classes = truth or target.kind != "number"
        task = {"task": "classify", "target_coding": None} if classes else {}
        bounded = target.kind != "number" or all(
            0 <= c.values.min() <= c.values.max() <= 1 for c in table.columns[inputs:]
        )
        output = {} if bounded else {"output_activation": "linear", "learning_rate": 0.1}
        return table, asked.changed(**{**BOARD, "learning_rate": 0.5, **task, **output})
