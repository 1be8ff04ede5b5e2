"""Unsaved work: restoring it, discarding it, and quitting when it could not be autosaved."""

import time
from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from bpviz.data.wording import counted
from bpviz.gui.dialogs.base import Dialog
from bpviz.gui.widgets.basics import STRETCH, button, card, label
from bpviz.gui.widgets.tables import Cells
from bpviz.project.autosave import MOST_EXAMPLES, Leftover, discard
from bpviz.workbench.storage import Storage
from bpviz.workbench.work import Work


def when_saved(left: Leftover) -> str:
    return time.strftime("%d %b, %H:%M", time.localtime(left.saved))


class UnsavedWorkDialog(Dialog):
    def __init__(self, parent: QWidget, storage: Storage) -> None:
        super().__init__(parent, "Unsaved work", (620, 420))
        self.storage, self.listed = storage, list[Leftover]()
        self.table = Cells("Unsaved work")
        self.discard = button("Discard…", self._ask_to_discard)
        about = (
            "Work on your own data stays here until you restore or discard it. "
            f"Of work on examples, the last {MOST_EXAMPLES} stay."
        )
        self.finish(
            [label(about, "muted", wrap=True), (card(self.table), 1)],
            "Restore",
            lambda: storage.recover(self._chosen()[0]),
            [self.discard],
        )
        self.cancel.setText("Close")  # what was discarded stays discarded
        self.table.selectionModel().selectionChanged.connect(lambda *_: self._enable())
        self.table.activated.connect(lambda _: self.go.click())
        self._list()

    def _chosen(self) -> list[Leftover]:
        return [self.listed[at] for at in self.table.chosen_rows()]

    def _list(self) -> None:
        self.listed = self.storage.recoverable()
        rows = [
            (left.title, when_saved(left), f"{max(left.size / 1e6, 0.1):,.1f} MB")
            for left in self.listed
        ]
        self.table.fill_rows(("Work", "Autosaved", "Size"), rows, left=lambda place: place < 2)
        header = self.table.horizontalHeader()
        header.setSectionResizeMode(0, header.ResizeMode.Stretch)
        self.table.selectRow(0)
        self._enable()

    def _enable(self) -> None:
        self.go.setEnabled(len(self._chosen()) == 1)
        self.discard.setEnabled(bool(self._chosen()))

    def _ask_to_discard(self) -> None:
        chosen = self._chosen()

        def act() -> None:
            for left in chosen:
                discard(left.path)
            self._list()

        what = f"the work on {chosen[0].title}"
        if len(chosen) > 1:
            what = f"these {counted(len(chosen), 'autosave')}"
        question = Dialog(self, "Discard unsaved work", (420, 130))
        words = label(f"Discard {what}? This cannot be undone.", wrap=True)
        question.finish([words, STRETCH], "Discard", act)
        question.cancel.setDefault(True)
        question.open()


class QuitDialog(Dialog):
    def __init__(
        self, parent: QWidget, work: Work, save: Callable[[], object], give_up: Callable[[], object]
    ) -> None:
        super().__init__(parent, "Save before quitting?", (520, 170))
        self.give_up = button("Quit without saving", self.reject)
        self.give_up.clicked.connect(lambda: give_up())
        heading = label(
            f"Your work on {work.title} will be lost unless you save it.", "title", True
        )
        self.finish(
            [heading, label(work.failure, "muted", wrap=True), STRETCH],
            "Save" if work.path else "Save…",
            save,
            [self.give_up],
        )
        self.go.setFocus()
