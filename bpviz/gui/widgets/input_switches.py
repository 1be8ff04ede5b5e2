"""A list that opens beside the picture, in which inputs are ticked on and off."""

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QApplication,
    QFrame,
    QLineEdit,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from bpviz.errors import InputError
from bpviz.gui import theme
from bpviz.gui.theme import GAP
from bpviz.gui.widgets.basics import column, label, one_line, set_tone, tip
from bpviz.jobs.importing import NO_DATA, is_stand_in
from bpviz.workbench.bench import Workbench
from bpviz.workbench.switches import Switch, Switches, title_of, why_fixed

_MOST_LINES = 12
_HINT = "Click to switch. Type for others, such as a^3, a/b or cos(a)."


class InputSwitches(QFrame):
    """It stays open, so that several can be switched and the picture watched."""

    def __init__(self, parent: QWidget, bench: Workbench) -> None:
        state = bench.state
        if why := NO_DATA if is_stand_in(state.project.source) else why_fixed(state.run.dataset):
            raise InputError(why)
        super().__init__(parent, Qt.WindowType.Popup)
        self.setObjectName("card")
        self.setAccessibleName("Inputs")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.bench = bench
        self.search = QLineEdit(placeholderText="Find or type an input")
        self.search.setAccessibleName("Find or type an input")
        self.search.textChanged.connect(self._offer)
        self.search.installEventFilter(self)
        self.list = QTreeWidget()
        self.list.setHeaderHidden(True)
        self.list.setRootIsDecorated(False)
        self.list.setUniformRowHeights(True)
        self.list.setAccessibleName("Inputs to switch on or off")
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.list.itemClicked.connect(self._switch)
        self.note = label("", "muted", wrap=True)
        self.setLayout(column(self.search, (self.list, 1), self.note, margin=GAP, spacing=GAP // 2))
        self._shown: list[Switch] = []
        self._read()
        self._offer()
        self._waiting = QTimer(self, interval=30)
        self._waiting.timeout.connect(self._catch_up)

    def open_beside(self, picture: QWidget) -> None:
        """To its left if there is room, so that the inputs stay in sight."""
        look, lines = theme.look, min(len(self._shown), _MOST_LINES)
        self.list.setMinimumHeight(max(lines, 4) * self.list.sizeHintForRow(0) + 4)
        longest = self.list.sizeHintForColumn(0) + 6 * GAP
        self.setFixedWidth(min(max(longest, look.px(230)), look.px(440)))
        self.resize(self.width(), self.heightForWidth(self.width()))
        corner, edge = picture.mapToGlobal(QPoint()), picture.window().geometry().left()
        self.move(max(corner.x() - self.width(), edge), corner.y())
        self.show()
        self.search.setFocus()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """The list is worked from the search field."""
        if not (isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress):
            return False
        keys = Qt.Key
        if event.key() in (keys.Key_Up, keys.Key_Down, keys.Key_PageUp, keys.Key_PageDown):
            QApplication.sendEvent(self.list, event)
        elif event.key() in (keys.Key_Return, keys.Key_Enter):
            if item := self.list.currentItem():
                self._switch(item)
        else:
            return False
        return True

    def _read(self) -> None:
        run = self.bench.state.run
        self._switches = Switches(run.dataset, run.asked)
        self._wanted = list(self._switches.on)

    def _offer(self) -> None:
        self._shown, more = self._switches.offered(self.search.text())
        self.list.clear()
        for switch in self._shown:
            item = QTreeWidgetItem(self.list, [one_line(title_of(switch))])
            item.setFlags(Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable)
            item.setToolTip(0, tip(title_of(switch)))
        if first := self.list.topLevelItem(0):
            self.list.setCurrentItem(first)
        self._tick()
        self._say("Type a name or two to find the rest." if more else _HINT)

    def _tick(self) -> None:
        for at, switch in enumerate(self._shown):
            if item := self.list.topLevelItem(at):
                states = Qt.CheckState
                item.setCheckState(
                    0, states.Checked if switch in self._wanted else states.Unchecked
                )

    def _say(self, text: str, tone: str = "muted") -> None:
        self.note.setText(text)
        set_tone(self.note, tone)

    def _switch(self, item: QTreeWidgetItem) -> None:
        switch = self._shown[self.list.indexOfTopLevelItem(item)]
        others = [other for other in self._wanted if other != switch]
        self._wanted = others if switch in self._wanted else [*others, switch]
        self._tick()
        self._status = self.bench.state.status
        self.bench.attempt(self.bench.editor.change, **self._switches.settings_for(self._wanted))
        self._waiting.start()

    def _catch_up(self) -> None:
        """The ticks show what was asked for until the data is ready, and then what came of it."""
        if self.bench.tasks.has("data"):
            return
        self._waiting.stop()
        self._read()
        self._tick()
        status = self.bench.state.status
        refused = status is not self._status and status.tone == "error"
        self._say(*(status.text, "error") if refused else (_HINT, "muted"))
