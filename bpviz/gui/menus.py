"""Menus made from commands that are given as data."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from bpviz.gui.widgets.basics import one_line
from bpviz.workbench.bench import Workbench
from bpviz.workbench.keys import bound


@dataclass(frozen=True)
class Command:
    text: str
    run: Callable[[], object]
    keys: str = ""  # several are separated by "; "
    id: str = ""  # its key in `Menus.named`; one made on the fly needs none


@dataclass(frozen=True)
class Submenu:
    text: str
    entries: Callable[[], Sequence["Entry"]]  # asked each time that it opens
    id: str = ""


Entry = Command | Submenu | QMenu | None


def _menu_text(text: str, menu: QMenu) -> str:
    """With the first letter that is free in `menu` as its key, and initials before others."""
    text = one_line(text).replace("&", "&&")
    taken = {QKeySequence.mnemonic(each.text()).toString()[-1:] for each in menu.actions()}
    free = [
        at for at, c in enumerate(text) if c.isascii() and c.isalnum() and c.upper() not in taken
    ]
    if not free:
        return text
    at = min(free, key=lambda at: at > 0 and text[at - 1] != " ")
    return f"{text[:at]}&{text[at:]}"


class Menus(QObject):
    def __init__(self, window: QWidget, bench: Workbench) -> None:
        super().__init__(window)
        self.bench = bench
        self.named: dict[str, QAction] = {}  # by id
        self._texts: dict[QAction, str] = {}  # as declared, for the list of shortcuts
        self._keys: dict[QAction, list[QKeySequence]] = {}

    def _add(self, menu: QMenu, command: Command) -> QAction:
        action = menu.addAction(_menu_text(command.text, menu))
        action.triggered.connect(lambda: self.bench.attempt(command.run))
        if command.id:
            self.named[command.id] = action
        if command.keys:
            self._texts[action] = command.text
            self._keys[action] = [QKeySequence(bound(keys)) for keys in command.keys.split("; ")]
            action.setShortcuts(self._keys[action])
        return action

    def _fill(self, menu: QMenu, entries: Sequence[Entry]) -> None:
        for entry in entries:
            if entry is None:
                menu.addSeparator()
            elif isinstance(entry, QMenu):
                entry.setTitle(_menu_text(entry.title(), menu))
                menu.addMenu(entry)
            elif isinstance(entry, Submenu):
                submenu = menu.addMenu(_menu_text(entry.text, menu))
                submenu.aboutToShow.connect(partial(self._refill, submenu, entry))
                if entry.id:
                    self.named[entry.id] = submenu.menuAction()
            else:
                self._add(menu, entry)

    def _refill(self, menu: QMenu, submenu: Submenu) -> None:
        menu.clear()
        self._fill(menu, submenu.entries())
        if menu.isEmpty():
            menu.addAction("Nothing yet").setEnabled(False)

    def shortcuts(self) -> list[tuple[str, str]]:
        native = QKeySequence.SequenceFormat.NativeText
        return [
            (text, ", ".join(keys.toString(native) for keys in self._keys[action]))
            for action, text in self._texts.items()
        ]
