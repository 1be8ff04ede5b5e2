"""A table and a gallery whose rows of data can be pointed at, as those of a plot can."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QModelIndex, QPoint, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent

from bpviz.gui.widgets.tables import Cells
from bpviz.gui.widgets.tiles import Tiles

_GONE = (QEvent.Type.Leave, QEvent.Type.Hide, QEvent.Type.FocusOut)


class RowCells(Cells):
    row_pointed = Signal(object)  # of the data, or None
    row_chosen = Signal(int)  # by a left click
    row_clicked = Signal(int)  # by a right click, a double click or Enter

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.row_at: Callable[[int], int] = lambda line: line
        self.menu_place = QPoint()  # on the screen; the pointer may be far from a key's row
        self._pointed: int | None = None
        self.setMouseTracking(True)
        self.doubleClicked.connect(self._ask)

    def _point_at(self, index: QModelIndex) -> None:
        row = self.row_at(index.row()) if index.isValid() else None
        if row != self._pointed:
            self._pointed = row
            self.row_pointed.emit(row)

    def _ask(self, index: QModelIndex) -> None:
        if index.isValid():
            self.menu_place = self.viewport().mapToGlobal(self.visualRect(index).bottomLeft())
            self.row_clicked.emit(self.row_at(index.row()))

    def event(self, event: QEvent) -> bool:
        if event.type() in _GONE:
            self._point_at(QModelIndex())
        return super().event(event)

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:  # for a header or a scroll bar
            self._point_at(QModelIndex())
        return super().viewportEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        self._point_at(self.indexAt(event.position().toPoint()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        index = self.indexAt(event.position().toPoint())
        if index.isValid() and event.button() == Qt.MouseButton.LeftButton:
            self.row_chosen.emit(self.row_at(index.row()))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
        self._ask(self.indexAt(event.pos()) if by_mouse else self.currentIndex())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._ask(self.currentIndex())
            return
        before = self.currentIndex()
        super().keyPressEvent(event)
        if self.currentIndex() != before:
            self._point_at(self.currentIndex())


class RowTiles(Tiles):
    row_pointed = Signal(object)
    row_clicked = Signal(int)

    def __init__(self, name: str, largest: int) -> None:
        super().__init__(name, largest)
        self.row_at: Callable[[int], int] = lambda tile: tile
        self.setMouseTracking(True)
        self.picked.connect(lambda tile: self.row_clicked.emit(self.row_at(tile)))

    def _point_at(self, tile: int | None) -> None:
        if tile != self.marked:
            self.marked = tile
            self.update()
            self.row_pointed.emit(None if tile is None else self.row_at(tile))

    def event(self, event: QEvent) -> bool:
        if event.type() in _GONE:
            self._point_at(None)
        return super().event(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._point_at(self.tile_at(event.position()))
