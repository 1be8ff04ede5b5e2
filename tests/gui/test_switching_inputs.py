from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from bpviz.gui.panels.fit import MAP
from bpviz.gui.widgets.input_switches import InputSwitches


def inputs_of(app):
    return [feature.name for feature in app.run.dataset.encoder.features]


def test_squares_alone_separate_the_circles(start):
    app = start("example:circles", hidden="none")
    picture = app.tab("network").picture
    assert all(edit[0] != "inputs" for _, edit in picture.buttons)
    QTest.mouseMove(picture, QPoint(200, 200))
    picture.repaint()
    app.click(picture, next(box for box, edit in picture.buttons if edit[0] == "inputs").center())
    switches = app.window.findChild(InputSwitches)
    listed = switches.list
    for title in "x₁²", "x₂²", "x1", "x2":
        (item,) = listed.findItems(title, Qt.MatchFlag.MatchExactly)
        app.click(listed.viewport(), listed.visualItemRect(item).center())
    app.settle()
    assert inputs_of(app) == ["x₁²", "x₂²"]
    switches.close()
    app.train()
    assert app.run.history.curve["train_accuracy"][-1] > 0.95
    assert app.tab("fit").mode.value == MAP


def test_the_keyboard_switches_them_and_hears_of_a_refusal(start):
    app = start("example:iris")
    app.press("Ctrl+I")
    switches = app.window.findChild(InputSwitches)
    app.type_in(switches.search, "petal width/petal length")
    app.settle()
    assert inputs_of(app)[4:] == ["petal width / petal length"]
    app.type_in(switches.search, "species^2")
    app.until(lambda: "is the target" in switches.note.text())
    assert switches.list.topLevelItem(0).checkState(0) == Qt.CheckState.Unchecked
    switches.close()
    app.menu("undo")
    assert len(inputs_of(app)) == 4
