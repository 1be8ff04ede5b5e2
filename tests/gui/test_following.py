"""A row that is pointed at in a plot or a table."""

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent, QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMenu

from bpviz.analysis.scores import predictions


def hover(widget, point):
    point, none = QPointF(point), Qt.MouseButton.NoButton
    move = QMouseEvent(
        QEvent.Type.MouseMove, point, widget.mapToGlobal(point), none, none, Qt.KeyboardModifier(0)
    )
    QApplication.sendEvent(widget, move)


def middle_of(table, line):
    return table.visualRect(table.cells.index(line, 0)).center()


def menus(widget):
    return [menu for menu in widget.findChildren(QMenu) if menu.isVisible()]


def test_the_worst_row_leads_from_results_to_data(start):
    app = start("example:sine", epochs=3)
    app.train()
    results, state = app.tab("results"), app.bench.state
    found = predictions(app.bench.view().model, app.run.dataset, results.split.value.lower())
    worst = np.abs(found.actual - found.predicted).argmax()
    row, canvas = found.rows[worst], results.plots[0].canvas
    dot = QPointF(found.actual[worst, 0], found.predicted[worst, 0])
    hover(canvas.viewport(), canvas.mapFromScene(canvas.getPlotItem().vb.mapViewToScene(dot)))
    assert state.pointed == row
    app.tab("network")
    assert state.pointed is None

    table = app.tab("results").misses.rows
    hover(table.viewport(), middle_of(table, 0))
    assert state.pointed == row
    app.click(table.viewport(), middle_of(table, 0))
    [menu] = menus(table)
    app.click(menu, menu.actionGeometry(menu.actions()[2]).center())
    app.settle()
    rows = app.workspace.front().rows
    assert (rows.chosen_rows(), state.pointed, state.wanted_panel) == ([row], None, "")
    assert rows.viewport().rect().contains(middle_of(rows, row))


def test_in_data_a_click_chooses_and_the_keys_point(start):
    app = start()
    rows, state = app.tab("data").rows, app.bench.state
    app.click(rows.viewport(), place := middle_of(rows, 4))
    assert (state.row, menus(rows)) == (4, [])
    QTest.keyClick(rows, Qt.Key.Key_Down)
    assert state.pointed == 5
    QApplication.sendEvent(rows.viewport(), QEvent(QEvent.Type.Leave))
    assert state.pointed is None
    right_click = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, place, place)
    for ask, row in (
        (lambda: QTest.keyClick(rows, Qt.Key.Key_Return), 5),
        (lambda: QApplication.sendEvent(rows.viewport(), right_click), 4),
    ):
        ask()
        [menu] = menus(rows)
        assert state.row == row
        menu.close()


def test_a_picture_of_a_mistake_can_be_pointed_at(start):
    app = start("example:digits", hidden="4")
    gallery, dataset = app.tab("results").misses.gallery, app.run.dataset
    gallery.repaint()
    hover(gallery, gallery.boxes[1].center())
    found = predictions(app.bench.view().model, dataset, "test")
    assert app.bench.state.pointed in found.rows[found.actual != found.predicted]
    gallery.hide()
    assert app.bench.state.pointed is None
