import numpy as np
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from bpviz.model import Model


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
