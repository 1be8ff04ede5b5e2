"""The theme, presentation mode, and the layout that is remembered."""

from PySide6.QtCore import QObject
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMainWindow

from bpviz.gui.preferences import preferences
from bpviz.gui.theme import apply_theme
from bpviz.gui.workspace import Workspace

THEMES = ("system", "light", "dark")
_TITLE_BAR = 30  # pixels, which a window does not know until it is shown


class Appearance(QObject):
    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        self.window, self.presenting = window, False
        self.theme = str(preferences().value("theme", "system"))
        self._apply()
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._apply)

    def attach(self, workspace: Workspace) -> None:
        self.workspace, stored = workspace, preferences()
        room = self.window.screen().availableSize()
        self.window.resize(min(1440, room.width()), min(900, room.height() - _TITLE_BAR))
        if stored.contains("geometry"):
            self.window.restoreGeometry(stored.value("geometry"))
        workspace.reset_layout()
        for name, splitter in workspace.splitters.items():
            if stored.contains(f"splitters/{name}"):
                splitter.restoreState(stored.value(f"splitters/{name}"))

    def remember(self) -> None:
        if not self.presenting:
            stored = preferences()
            stored.setValue("geometry", self.window.saveGeometry())
            for name, splitter in self.workspace.splitters.items():
                stored.setValue(f"splitters/{name}", splitter.saveState())

    def choose_theme(self, name: str) -> None:
        self.theme = name
        preferences().setValue("theme", name)
        self._apply()

    def present(self, on: bool) -> None:
        """Full screen, with large text and without the form."""
        if on != self.presenting:
            self.remember()
            self.presenting = on
            self.workspace.sidebar.setVisible(not on)
            self._apply()
            self.window.showFullScreen() if on else self.window.showNormal()

    def _apply(self) -> None:
        large = min(max(self.window.screen().size().height() / 680, 1.2), 1.8)
        apply_theme(self.theme, round(large, 1) if self.presenting else 1.0)
