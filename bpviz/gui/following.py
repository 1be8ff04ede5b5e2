"""Pointing at a row in any plot or table, and what a click on it offers."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QMenu, QWidget

from bpviz.gui.widgets.rows import RowCells
from bpviz.workbench.bench import Workbench

_PANELS = {"data": "Show in Data", "stepper": "Walk through in Step by step", "trial": "Try it"}


def follow_rows(source: QWidget, bench: Workbench) -> None:
    """`source` has the signals `row_pointed` and `row_clicked`."""
    source.row_pointed.connect(bench.point_at)  # type: ignore[attr-defined]
    source.row_clicked.connect(partial(_offer, source, bench))  # type: ignore[attr-defined]


def _offer(source: QWidget, bench: Workbench, row: int) -> None:
    bench.choose_row(row)
    menu = QMenu(source)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    menu.addAction(bench.state.status.text.replace("&", "&&")).setEnabled(False)
    menu.addSeparator()
    for panel, text in _PANELS.items():
        menu.addAction(text).triggered.connect(lambda _=False, to=panel: bench.open_row(row, to))
    menu.popup(source.menu_place if isinstance(source, RowCells) else QCursor.pos())
