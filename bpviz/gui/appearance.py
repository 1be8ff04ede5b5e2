"""The theme, presentation mode, and the layout that is remembered."""

from PySide6.QtCore import QMargins, QObject, QPoint, QRect, QSize, QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMainWindow

from bpviz.gui.preferences import preferences
from bpviz.gui.theme import apply_theme
from bpviz.gui.workspace import Workspace

THEMES = ("system", "light", "dark")
_FIRST_SIZE, _ROOMY = QSize(1440, 900), QSize(1240, 660)
_FRAME = QMargins(8, 48, 8, 12)  # ample, since a window does not know its frame until it is shown


def fitted(wanted: QRect, screen: QRect) -> QRect:
    """The nearest place at which a window and its frame are wholly on the screen."""
    room = screen.marginsRemoved(_FRAME)
    place = QRect(wanted.topLeft(), wanted.size().boundedTo(room.size()))
    place.moveLeft(max(min(place.left(), room.right() + 1 - place.width()), room.left()))
    place.moveTop(max(min(place.top(), room.bottom() + 1 - place.height()), room.top()))
    return place


class Appearance(QObject):
    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        self.window, self.presenting = window, False
        self.theme = str(preferences().value("theme", "system"))
        self._apply()
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._apply)

    def attach(self, workspace: Workspace) -> None:
        self.workspace, stored = workspace, preferences()
        window, wanted = self.window, QRect(QPoint(), _FIRST_SIZE)
        wanted.moveCenter(window.screen().availableGeometry().center())
        if stored.contains("geometry") and window.restoreGeometry(stored.value("geometry")):
            wanted = window.geometry()
        if not (window.isMaximized() or window.isFullScreen()):
            screen = QGuiApplication.screenAt(wanted.center()) or window.screen()
            window.setGeometry(fitted(wanted, screen.availableGeometry()))
        room = window.screen().availableSize()
        if room.width() < _ROOMY.width() or room.height() < _ROOMY.height():
            workspace.squeeze()
        workspace.reset_layout()
        self._restore_splitters()

    def _restore_splitters(self) -> None:
        stored = preferences()
        self.workspace.share_room(set())
        for name, splitter in self.workspace.splitters.items():
            if stored.contains(f"splitters/{name}"):
                splitter.restoreState(stored.value(f"splitters/{name}"))

    def remember(self) -> None:
        if not self.presenting:
            self.workspace.share_room(set())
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
            if on:
                self.workspace.sidebar.hide()
                self._apply()
                self.window.showFullScreen()
            else:
                self._apply()
                # Only once the text has shrunk, or the form would push the window off the screen.
                QTimer.singleShot(0, self, self._stop_presenting)

    def _stop_presenting(self) -> None:
        if not self.presenting:
            self.window.showNormal()
            self.workspace.sidebar.show()
            self._restore_splitters()

    def _apply(self) -> None:
        large = min(max(self.window.screen().size().height() / 680, 1.2), 1.8)
        apply_theme(self.theme, round(large, 1) if self.presenting else 1.0)
