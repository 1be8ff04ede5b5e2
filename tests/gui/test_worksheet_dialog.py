import json

from PySide6.QtTest import QTest

from bpviz.gui.dialogs.worksheets import WorksheetDialog


def test_worksheets_follow_the_network_in_view_and_refuse_a_large_one(start, tmp_path):
    app = start("example:hagan")
    stepper = app.tab("stepper")
    app.pick(stepper.save_as, stepper.worksheets)
    dialog = app.dialog(WorksheetDialog)
    assert dialog.shape.text() == "1-2-1"
    QTest.keyClicks(dialog.shape, "00")
    assert "limit is 50" in dialog.problem.text() and not dialog.go.isEnabled()
    dialog.reject()
    app.menu("worksheets")
    app.type_in(app.dialog(WorksheetDialog).variants, "2")
    app.give_path(tmp_path / "exam")
    cases = json.loads((tmp_path / "exam" / "key.json").read_text())
    assert [case["activations"] for case in cases] == [["sigmoid", "linear"]] * 2
    assert "Wrote 2 variants" in app.status
