import runpy

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from bpviz.gui.dialogs.numpy_script import ScriptDialog
from bpviz.teaching.walkthrough.document import plain_page
from tests.teaching.student import kernel_value


def typed(app, text):
    """Into whatever has the focus."""
    QTest.keyClicks(QApplication.focusWidget(), text)
    app.press("Return")


def in_picture(scene):
    values = [values for _, values in scene.values.values()]
    arrays = [*values, *scene.edges, *scene.edge_labels.values(), *scene.biases[1:]]
    return np.concatenate(arrays, axis=None)


def test_a_whole_update_by_keyboard_shows_no_number_before_its_time(start):
    app = start(None, preset="mazur")
    app.press("Ctrl+T")
    stepper, before = app.tab("stepper"), app.run.cursor.weights.copy()
    answers = [kernel_value(stepper.walk, place) for place in stepper.practice.route]
    assert "0.298" not in app.status
    app.click(stepper.strip, QPoint(stepper.strip.width() - 5, 20))
    assert stepper.stage == 1 and not (stepper.save.isEnabled() or stepper.apply.isEnabled())
    for at, value in enumerate(answers):
        assert not np.isclose(in_picture(stepper.picture.scene)[:, None], answers[at:], 1e-9).any()
        if at == 8:
            typed(app, f"{2 * value:.3f}")
            assert "½ is missing" in stepper.turn.verdict.text()
            typed(app, " ")
        else:
            typed(app, f" {value:.5f} ".replace(".", ","))
    assert stepper.paper.page.title == "28 right of 29 questions"
    assert "missing ½" in plain_page(stepper.paper.page)
    assert not app.run.latest.seen and np.array_equal(app.run.cursor.weights, before)
    app.press("Esc")
    assert stepper.mode == "watch" and "28 right" in app.status
    app.press("Left")
    assert "after" in plain_page(stepper.paper.page) and not stepper.turn.isVisible()


def test_code_starts_it_a_clicker_steps_it_and_other_numbers_restart_it(start):
    app = start("example:iris")
    stepper = app.workspace.bring_forward("stepper")
    stepper.go_to_stage("your turn")
    app.settle()
    assert stepper.paper.page.title == "Layer 1: weighted sums"
    seen = []
    for key in "PgDown", "PgDown", "PgUp":
        app.press(key)
        seen.append((stepper.walk.stages[stepper.stage].kind, stepper.turn.is_asking))
    assert seen == [("sums", False), ("activations", True), ("sums", False)]
    stepper.redo()  # as a change of theme does
    app.settle()
    assert stepper.practice.tally["shown"] == 1
    app.click(stepper.row)
    app.type_in(stepper.row, "9")
    app.settle()
    assert not stepper.practice.marks and stepper.turn.field.hasFocus()
    app.set("hidden", "3")
    app.settle()
    assert len(stepper.practice.walk.signals[0].a) == 3
    app.bench.playback.set_speed(1)  # or it may be over before a frame shows it
    app.menu("train")
    assert stepper.mode == "watch"


def test_what_is_declined_says_why(start):
    app = start("example:digits", hidden="conv2x3")
    stepper = app.tab("stepper")
    app.click(stepper.turn.button)
    assert stepper.mode == "watch" and "Your turn needs dense layers" in app.status
    app.pick(stepper.save_as, stepper.code)
    assert "dense layers only" in app.status


def test_what_is_copied_or_saved_trains_to_the_same_weights(start, plants, tmp_path):
    app = start(plants, epochs=5)
    app.menu("numpy")
    dialog = app.dialog(ScriptDialog)
    assert max(map(len, dialog.code.toPlainText().splitlines())) < 160
    app.click(dialog.copy)
    copied = QApplication.clipboard().text()
    dialog.code.selectAll()
    dialog.code.copy()
    assert QApplication.clipboard().text() == copied
    QApplication.clipboard().clear()
    app.click(dialog.save)
    app.give_path(tmp_path / "mine.py")
    assert (tmp_path / "mine.py").read_text() == copied
    dialog.reject()
    app.menu("train")
    app.settle()
    weights = app.run.problem.layout.views(app.run.cursor.weights)[0].W
    assert runpy.run_path(str(tmp_path / "mine.py"))["W"][1] == pytest.approx(weights, abs=1e-4)


def test_leaving_the_stepper_does_not_widen_the_window(start):
    app = start("example:han_kamber")
    app.workspace.tabs["main"].setMinimumSize(0, 0)  # as on a screen that needs no squeezing
    app.settle()
    least = app.window.minimumSizeHint().width()
    app.tab("stepper")
    assert app.window.width() == 1280 and app.window.minimumSizeHint().width() > least
    app.tab("network")
    assert app.window.minimumSizeHint().width() <= least
