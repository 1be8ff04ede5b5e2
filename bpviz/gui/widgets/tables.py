"""A table view over functions, so that a million rows cost no more than a screenful."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QAbstractItemView,
    QApplication,
    QHeaderView,
    QTableView,
    QWidget,
)

from bpviz.data.writing import kept_as_text
from bpviz.gui import theme
from bpviz.gui.widgets.basics import one_line, tip

Role = Qt.ItemDataRole
Hint = QAbstractItemDelegate.EndEditHint
Cell = Callable[[int, int], Any]
_MOST_FITTED = 40  # columns; measuring more would take too long
_MOST_COPIED = 500_000  # cells
_ROOT = QModelIndex()
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class _Model(QAbstractTableModel):
    def __init__(self, view: "Cells") -> None:
        super().__init__(view)
        self.headers: Sequence[str] = ()
        self.count = 0
        self.text: Cell = lambda row, column: ""
        self.row_name: Callable[[int], str] | None = None
        self.left: Callable[[int], bool] = lambda column: column == 0
        self.ink: Cell | None = None
        self.fill: Cell | None = None
        self.edit: Callable[[int, int, str], object] | None = None

    def rowCount(self, parent: Any = _ROOT) -> int:
        return 0 if parent.isValid() else self.count

    def columnCount(self, parent: Any = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.headers)

    def data(self, index: Any, role: int = Role.DisplayRole) -> Any:
        if role in (Role.DisplayRole, Role.EditRole):
            return one_line(self.text(index.row(), index.column()))
        if role == Role.TextAlignmentRole:
            return None if self.left(index.column()) else _RIGHT
        if role == Role.ToolTipRole:
            text = self.text(index.row(), index.column())
            return tip(text) if len(text) > 16 else None
        if role == Role.ForegroundRole:
            paint = self.ink
        elif role == Role.BackgroundRole:
            paint = self.fill
        else:
            return None
        colour = paint and paint(index.row(), index.column())
        return QColor(colour) if colour else None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> Any:
        across = orientation == Qt.Orientation.Horizontal
        if role == Role.TextAlignmentRole:
            left = across and self.left(section)
            return Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter if left else _RIGHT
        if role != Role.DisplayRole or section >= (len(self.headers) if across else self.count):
            return None
        if across:
            return one_line(self.headers[section])[:40]
        return one_line(self.row_name(section))[:40] if self.row_name else ""

    def flags(self, index: Any) -> Qt.ItemFlag:
        usual = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        return usual | Qt.ItemFlag.ItemIsEditable if self.edit else usual

    def setData(self, index: Any, value: Any, role: int = Role.EditRole) -> bool:
        if self.edit and value != self.data(index):
            self.edit(index.row(), index.column(), value)
        return True


class Cells(QTableView):
    picked = Signal(int, int)  # row and column, by a click or by Enter

    def __init__(self, name: str, whole_rows: bool = True) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.cells, self.least_width = _Model(self), 52 if whole_rows else 110
        self.line = 24  # the height of a row
        self.verticalHeader().setMinimumSectionSize(16)
        self.paste: Callable[[str], object] | None = None
        # Told of a Tab forward or back past the end, it says whether it has moved the focus.
        self.turn_page: Callable[[bool], bool] = lambda forward: False
        self.setModel(self.cells)
        for chosen in self.clicked, self.activated:
            chosen.connect(lambda at: self.picked.emit(at.row(), at.column()))
        self.setWordWrap(False)
        self.setMinimumWidth(120)
        self.setTabKeyNavigation(not whole_rows)
        self.setShowGrid(not whole_rows)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setResizeContentsPrecision(30)
        self.verticalHeader().setHighlightSections(False)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        if whole_rows:
            self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)

    def fill(self, headers: Sequence[str], count: int, text: Any, **parts: Any) -> None:
        """`parts` are the model's row_name, left, ink, fill and edit. The same shape keeps the
        selection and the scroll position."""
        model = self.cells
        same = list(headers) == list(model.headers) and count == model.count
        if not same:
            model.beginResetModel()
        model.headers, model.count, model.text = headers, count, text
        for name, part in parts.items():
            setattr(model, name, part)
        self.verticalHeader().setDefaultSectionSize(theme.look.px(self.line))
        self.verticalHeader().setVisible(model.row_name is not None)
        if same:
            self.viewport().update()
            self.verticalHeader().viewport().update()
            return
        model.endResetModel()
        self.horizontalHeader().setDefaultSectionSize(theme.look.px(84))
        fitted = len(headers) <= _MOST_FITTED
        for index in range(min(len(headers), _MOST_FITTED)):
            self.setColumnWidth(index, theme.look.px(self.least_width if fitted else 84))
        self.widen(range(len(headers) if fitted else 0))

    def widen(self, columns: Iterable[int]) -> None:
        """Make room for what these columns hold now."""
        for index in columns:
            need = max(
                self.sizeHintForColumn(index), self.horizontalHeader().sectionSizeHint(index)
            )
            self.setColumnWidth(
                index, max(self.columnWidth(index), min(need + 6, theme.look.px(380)))
            )

    def fill_rows(
        self, headers: Sequence[str], rows: Sequence[Sequence[str]], **parts: Any
    ) -> None:
        self.fill(headers, len(rows), lambda row, column: rows[row][column], **parts)

    def chosen_rows(self) -> list[int]:
        ranges = self.selectionModel().selection().toList()
        return sorted({row for part in ranges for row in range(part.top(), part.bottom() + 1)})

    def closeEditor(self, editor: QWidget, hint: Hint) -> None:
        forward = hint == Hint.EditNextItem
        if hint in (Hint.EditNextItem, Hint.EditPreviousItem) and self._at_end(forward):
            super().closeEditor(editor, Hint.NoHint)
            self.focusNextPrevChild(forward)
        else:
            super().closeEditor(editor, hint)

    def focusNextPrevChild(self, forward: bool) -> bool:
        """Qt would wrap around to the first cell, where the next number would replace one."""
        if not (self.tabKeyNavigation() and self._at_end(forward)):
            return super().focusNextPrevChild(forward)
        if self.turn_page(forward):
            return True
        self.setTabKeyNavigation(False)
        left = super().focusNextPrevChild(forward)
        self.setTabKeyNavigation(True)
        return left

    def corner(self, last: bool) -> QModelIndex:
        model = self.cells
        return model.index(model.count - 1, len(model.headers) - 1) if last else model.index(0, 0)

    def _at_end(self, forward: bool) -> bool:
        return self.currentIndex() == self.corner(last=forward)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            QApplication.clipboard().setText(self._copied())
        elif event.matches(QKeySequence.StandardKey.Paste) and self.paste:
            self.paste(_without_headers(QApplication.clipboard().text()))
        else:
            super().keyPressEvent(event)

    def _copied(self) -> str:
        """The chosen cells under their headers, and beside their rows' names. One goes alone."""
        model, ranges = self.cells, self.selectionModel().selection().toList()
        columns = sorted({c for part in ranges for c in range(part.left(), part.right() + 1)})
        rows = self.chosen_rows()[: _MOST_COPIED // max(len(columns), 1)]
        lines = [[model.text(r, c) for c in columns] for r in rows]
        if len(rows) * len(columns) > 1:
            lines.insert(0, [model.headers[c] for c in columns])
            if model.row_name:
                names = ["", *map(model.row_name, rows)]
                lines = [[name, *line] for name, line in zip(names, lines, strict=True)]
        return "\n".join("\t".join(kept_as_text(one_line(cell)) for cell in line) for line in lines)


def _without_headers(text: str) -> str:
    """Cells that were copied from here can be pasted back. Their corner is empty, and words
    follow it."""
    first, *rest = text.splitlines() or [""]
    corner, *headers = first.split("\t")
    if corner or not (rest and headers and all(h[:1].isalpha() for h in headers)):
        return text
    return "\n".join(line.partition("\t")[2] for line in rest)
