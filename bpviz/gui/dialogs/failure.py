"""Telling the user that something could not be done."""

import platform
import sys
import traceback
from typing import Any

from PySide6.QtWidgets import QApplication, QPlainTextEdit, QWidget

from bpviz import __version__
from bpviz.errors import BpvizError
from bpviz.gui.dialogs.base import Dialog
from bpviz.gui.widgets.basics import STRETCH, button, label


def show_message(parent: QWidget, title: str, text: str) -> None:
    dialog = Dialog(parent, title, (460, 150))
    dialog.finish([label(text, wrap=True), STRETCH])
    dialog.open()


class FailureDialog(Dialog):
    def __init__(self, parent: QWidget, details: str) -> None:
        super().__init__(parent, "Something went wrong", (680, 420))
        self.details = QPlainTextEdit(details, readOnly=True)
        self.details.setAccessibleName("Details")
        self.copy = button("Copy the details", lambda: QApplication.clipboard().setText(details))
        words = (
            "bpviz met a fault of its own. Training is paused, and your work is still here "
            "and autosaved. These details will help to mend it."
        )
        self.finish(
            [label(words, wrap=True), (self.details, 1)],
            extra=[self.copy],
        )


def report_failure(window: Any, error: BaseException) -> None:
    """The last resort for an exception in the window's thread. One dialog shows at a time."""
    if isinstance(error, BpvizError):
        window.bench.state.say(str(error), "error")
        return
    if window.findChild(FailureDialog):
        return
    details = f"bpviz {__version__}, Python {platform.python_version()}, {platform.platform()}\n\n"
    details += "".join(traceback.format_exception(error))
    print(details, file=sys.stderr)
    FailureDialog(window, details).open()
    window.bench.playback.pause()
