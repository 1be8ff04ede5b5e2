import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from bpviz.analysis.naming import Weight
from bpviz.gui.dialogs.typed_table import TypedTableDialog
from bpviz.gui.widgets.tables import Cells
from bpviz.model import Model


def type_cells(app, table, *texts):
    for text in texts:
        if not table.indexWidget(table.currentIndex()):
            table.edit(table.currentIndex())
        editor = table.indexWidget(table.currentIndex())
        QTest.keyClicks(editor, text)
        QTest.keyClick(editor, Qt.Key.Key_Tab)
        app.settle()


def test_tab_leads_through_every_layer_and_then_out_of_the_table(start):
    app = start("example:mazur")
    weights = app.tab("weights")
    weights.start_typing()
    for number in range(1, 13):
        QTest.keyClicks(QApplication.focusWidget(), str(number)[0])
        QTest.keyClicks(QApplication.focusWidget(), f"{str(number)[1:]}\t")
        app.settle()
    typed = [np.column_stack(layer).ravel() for layer in Model.of(app.run).network.layers]
    assert np.concatenate(typed).tolist() == list(range(1, 13))
    QTest.keyClicks(QApplication.focusWidget(), "13\t")
    app.settle()
    assert Model.of(app.run).network.layers[-1].b[-1] == 12
    assert "last weight" in app.status

    weights.start_typing()
    app.press("Shift+Backtab")
    assert (weights.layer.value, weights.table.currentIndex().data()) == (1, "6")


def test_a_typed_table_leads_to_its_weights_which_show_as_they_are_typed(start):
    app = start()
    app.press("Ctrl+N")
    dialog = app.dialog(TypedTableDialog)
    type_cells(app, dialog.table, "0.35", "0.9", "0.5")
    app.click(dialog.go)
    app.settle()
    assert "1 row," in app.status
    app.click(app.window.status.button)
    table = app.workspace.front().table
    type_cells(app, table, "0.1", "0.8")
    assert table.state() == Cells.State.EditingState
    assert [table.cells.text(0, at) for at in (0, 1)] == ["0.1", "0.8"]


def test_keys_alone_select_a_weight_and_step_through_it(start):
    app = start("example:mazur")
    app.tab("stepper")
    weights = app.tab("weights")
    weights.start_typing()
    app.press("Down")
    app.press("Return")
    assert app.bench.state.selection == Weight(1, 1, 0)
    app.press("Ctrl+3")
    app.settle()
    app.press("Right")
    assert app.workspace.front().stage == 1
    app.press("Tab")
    assert app.workspace.front().isAncestorOf(QApplication.focusWidget())
