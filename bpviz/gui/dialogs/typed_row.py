"""Typing one row, with its target, to walk through."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from bpviz.data.dataset import Dataset
from bpviz.data.table import Table
from bpviz.gui.dialogs.base import Dialog
from bpviz.gui.widgets.basics import scrolling
from bpviz.gui.widgets.row_form import RowForm


class TypedRowDialog(Dialog):
    def __init__(
        self, parent: QWidget, dataset: Dataset, row: int, use: Callable[[Table], object]
    ) -> None:
        super().__init__(parent, "Type a row", (380, 420))
        self.form = RowForm(dataset, row, True, lambda: self.complain(""))
        self.finish([(scrolling(self.form), 1)], "Walk through it", lambda: use(self.form.table()))
