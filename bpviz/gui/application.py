"""The application object, to which macOS hands the files opened from Finder or the Dock."""

import sys
from pathlib import Path

from PySide6.QtCore import QEvent, QTimer, Signal
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from bpviz.files import same_file

_GATHERING_MS, _LAUNCH_MS = 50, 1000


class Application(QApplication):
    files_given = Signal(list)

    def __init__(self, arguments: list[str]) -> None:
        self._files: list[Path] = []
        # At launch macOS also hands over the command line's words, Python's script among them.
        self._own_words = [*sys.orig_argv]
        super().__init__(arguments)
        QTimer.singleShot(0, self._launched)

    def _launched(self) -> None:
        QTimer.singleShot(_LAUNCH_MS, self._own_words.clear)

    def event(self, event: QEvent) -> bool:
        if not (isinstance(event, QFileOpenEvent) and event.file()):
            return super().event(event)
        path = Path(event.file())
        if not any(event.file() == word or same_file(path, word) for word in self._own_words):
            if not self._files:  # files that are opened together come one at a time
                QTimer.singleShot(_GATHERING_MS, self._pass_on)
            self._files.append(path)
        return True

    def _pass_on(self) -> None:
        files, self._files = self._files, []
        self.files_given.emit(files)
