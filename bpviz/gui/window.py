"""The main window: it lays out the parts, and its one timer brings them up to date."""

from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon
from PySide6.QtWidgets import QMainWindow

from bpviz.gui import theme
from bpviz.gui.actions import Actions
from bpviz.gui.appearance import Appearance
from bpviz.gui.file_commands import FileCommands
from bpviz.gui.inset import RowInset
from bpviz.gui.lesson_bar import LessonBar
from bpviz.gui.sight import show_sight
from bpviz.gui.status import StatusLine
from bpviz.gui.theme import GAP
from bpviz.gui.toolbar import Toolbar
from bpviz.gui.widgets.basics import column, holder
from bpviz.gui.workspace import Workspace
from bpviz.project import Project
from bpviz.workbench.bench import Workbench

_FRAME_MS, _IDLE_MS = 16, 33
_FRAMES_UNTIL_IDLE = 60


class Window(QMainWindow):
    closed = Signal()

    def __init__(self, project: Project) -> None:
        super().__init__()
        self.appearance = Appearance(self)
        self.bench = Workbench(project)
        self.workspace = Workspace(self.bench)
        self.inset = RowInset(self.workspace)
        self.files = FileCommands(self, self.bench, self.workspace)
        self.commands = Actions(self, self.bench, self.workspace, self.files, self.appearance)
        self.toolbar, self.status = Toolbar(self.bench, self.commands), StatusLine(self.bench)
        self.lesson = LessonBar(self.files.teaching)
        body = column(self.toolbar, self.lesson, (self.workspace, 1), self.status, spacing=GAP - 2)
        body.setContentsMargins(GAP, 2, GAP, GAP // 2)
        self.setCentralWidget(holder(body))
        self.setWindowIcon(QIcon(str(theme.ASSETS / "icon.svg")))
        self.setAcceptDrops(True)
        self.appearance.attach(self.workspace)
        self.workspace.setFocus()
        self._view, self._still_frames = self.bench.view(), 0
        self.clock = QTimer(self, interval=_FRAME_MS, timerType=Qt.TimerType.PreciseTimer)
        self.clock.timeout.connect(self.tick)
        self.clock.start()
        theme.application().focusChanged.connect(self.commands.share_keys)

    def tick(self) -> None:
        view, state = self.bench.tick(), self.bench.state
        if sight := state.wanted_sight:
            state.wanted_sight = None
            show_sight(self.workspace, sight)
        parts = self.toolbar, self.lesson, self.status, self.commands, self.workspace, self.inset
        for part in parts:
            part.show_view(view)
        # On a projector the caption needs the room, and a diagnosis would give the lesson away.
        self.status.setHidden(self.appearance.presenting and self.bench.lessons.leading)
        busy = view != self._view or view.training or self.bench.tasks.busy
        self._view, self._still_frames = view, 0 if busy else self._still_frames + 1
        interval = _IDLE_MS if self._still_frames > _FRAMES_UNTIL_IDLE else _FRAME_MS
        if interval != self.clock.interval():
            self.clock.setInterval(interval)
        title = f"{state.path.name if state.path else state.project.source.table.name} – bpviz"
        if title != self.windowTitle():
            self.setWindowTitle(title)

    def shut_down(self) -> None:
        """Stop the clock and every thread, and autosave. Safe to call twice."""
        if self.clock.isActive():
            self.clock.stop()
            self.appearance.remember()
            theme.application().focusChanged.disconnect(self.commands.share_keys)
        self.bench.close()

    def end(self) -> None:
        """Close with no question, for when nobody may be there to answer one."""
        try:
            self.shut_down()
        finally:
            self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.files.may_quit():
            event.ignore()
            return
        self.shut_down()
        self.closed.emit()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        urls = event.mimeData().urls()
        self.open_files([Path(url.toLocalFile()) for url in urls if url.isLocalFile()])

    def open_files(self, paths: list[Path]) -> None:
        if len(paths) > 1:
            self.files.open_together(paths)
        else:
            self.files.open(paths[0])
