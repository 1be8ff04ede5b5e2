"""A small picture of the network, lit by the row under the pointer, where no other is in sight."""

import time

from PySide6.QtCore import Qt
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QFrame

from bpviz.gui import theme
from bpviz.gui.panels import Panel
from bpviz.gui.picture.living import LivingPicture
from bpviz.gui.theme import GAP
from bpviz.gui.widgets.basics import column
from bpviz.gui.workspace import Workspace
from bpviz.workbench.bench import Workbench
from bpviz.workbench.state import View

_WIDTH, _HEIGHT = 520, 330
# It waits for a pointer that is only passing, and stays for one that is between two dots.
_WAIT_SECONDS = 0.25


class _LitNetwork(Panel):
    id = "inset"
    title = "The network, lit by the row under the pointer"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.picture = LivingPicture(bench, self.compute)
        self.setLayout(column(self.picture))

    def rebuild(self) -> None:
        self.picture.forget()

    def refresh(self) -> None:
        self.picture.show_view(self.view)

    def animate(self) -> None:
        self.picture.animate()


class RowInset(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.workspace, self.lit = workspace, _LitNetwork(workspace.bench)
        self.setObjectName("inset")
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setLayout(column(self.lit, margin=GAP // 2))
        self.hide()
        self._unchanged_at = 0.0

    def show_view(self, view: View) -> None:
        now, wanted = time.perf_counter(), self.workspace.bench.state.pointed is not None
        if wanted:
            pictures = self.workspace.front().findChildren(LivingPicture)
            wanted = not any(picture.isVisible() for picture in pictures)
        if wanted == self.isVisible():
            self._unchanged_at = now
        elif now > self._unchanged_at + _WAIT_SECONDS:
            self.setVisible(wanted)
            self.raise_()
        if wanted:
            self._keep_clear_of_pointer()
        if wanted or self.isVisible():
            self.lit.show_view(view)

    def _keep_clear_of_pointer(self) -> None:
        room, look = self.workspace.rect(), theme.look
        self.resize(
            min(look.px(_WIDTH), room.width() // 2 - GAP), min(look.px(_HEIGHT), room.height())
        )
        pointer = self.workspace.mapFromGlobal(QCursor.pos())
        on_the_left = pointer.x() > self.width() + 2 * GAP
        self.move(0 if on_the_left else room.width() - self.width(), room.height() - self.height())
