"""Open, watch, export; and keep the result."""

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import bpviz
from bpviz.gui.dialogs.exporting import ExportDialog
from bpviz.gui.dialogs.failure import FailureDialog, report_failure
from bpviz.gui.dialogs.predicting import PredictionsDialog
from bpviz.gui.dialogs.reading import ReadingDialog


def same_weights(run, trained):
    return np.array_equal(run.cursor.weights, trained.model.network.weights)


def test_open_train_and_export_with_mouse_and_keys(start, plants, tmp_path):
    app = start()
    app.open(plants)
    assert "120 rows, to predict kind" in app.status
    before = app.workspace.front().picture.grab().toImage()
    app.train()
    assert "best weights" in app.status
    assert app.workspace.front().picture.grab().toImage() != before
    app.press("Ctrl+E")
    dialog = app.dialog(ExportDialog)
    assert f"Run 1, epoch {app.run.cursor.epoch:,.0f}" in dialog.origin.text()
    app.click(dialog.go)
    app.give_path(tmp_path / "out.npz")
    kinds = [line.rpartition(",")[2] for line in plants.read_text().splitlines()[1:]]
    assert np.mean(bpviz.load(tmp_path / "out.npz").predict(plants) == kinds) > 0.9
    assert same_weights(app.run, bpviz.train(plants))


def test_speed_pauses_steps_and_reopening_do_not_change_the_result(start, plants, tmp_path):
    app = start(plants, epochs=60, seed=3)
    app.press("Right")
    app.settle()
    assert app.run.latest.updates == 1
    app.press("Shift+Right")
    app.settle()
    assert app.run.latest.epoch == 1
    app.window.toolbar.slider.setValue(7)
    app.press("Space")
    app.until(lambda: app.run.latest.updates > 20)
    app.click(app.window.toolbar.auto)
    app.until(lambda: app.run.latest.updates > 40)
    app.press("Space")
    assert not app.run.latest.stopped
    app.press("Ctrl+S")
    app.give_path(tmp_path / "half.bpviz")

    later = start()
    later.open(tmp_path / "half.bpviz")
    later.train()
    assert same_weights(later.run, bpviz.train(plants, epochs=60, seed=3))


def test_the_rate_changes_in_mid_run(start):
    app = start(epochs=10**8, stop="never")
    app.press("Space")
    app.until(lambda: app.run.latest.epoch > 2)
    app.set("learning_rate", "0.002")
    changed_at = app.run.history.changes[0].seen
    app.until(lambda: app.run.latest.seen > changed_at + 5000)
    assert app.bench.playback.training
    assert len(app.project.runs) == 1
    assert app.run.curves()["learning_rate"][[1, -1]].tolist() == [0.01, 0.002]


@pytest.mark.parametrize(
    ("content", "words"),
    [(None, "no such file"), (b"", "empty"), (bytes(range(256)) * 9, "binary")],
)
def test_a_bad_file_leaves_the_work_untouched(start, tmp_path, content, words):
    app, path = start(epochs=3), tmp_path / "bad.csv"
    app.train()
    run = app.run
    if content is not None:
        path.write_bytes(content)
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(path)])
    app.window.dropEvent(
        QDropEvent(
            QPointF(),
            Qt.DropAction.CopyAction,
            dropped,
            Qt.MouseButton.NoButton,
            Qt.KeyboardModifier.NoModifier,
        )
    )
    app.settle()
    assert words in app.status
    assert app.dialogs()
    assert app.run is run


def test_an_ambiguous_file_asks_and_previews(start, tmp_path):
    path = tmp_path / "瓜.csv"
    rows = [f"{i / 7:.2f},{'青绿乌黑'[i % 2 * 2 :][:2]},{'是否'[i > 9]}" for i in range(20)]
    path.write_bytes("\n".join(["密度,色泽,好瓜", *rows]).encode("gbk"))
    app = start()
    app.open(path)
    dialog = app.dialog(ReadingDialog)
    assert "encoding" in dialog.problem.text()
    app.choose(dialog.fields["encoding"].widget, "gbk")
    assert dialog.table.cells.headers == ("密度", "色泽", "好瓜")
    app.click(dialog.go)
    app.settle()
    assert app.run.dataset.encoder.targets == ("好瓜",)


def test_roles_change_for_a_range_or_a_selection(start, plants):
    app = start(plants)
    data = app.tab("data")
    QTest.keyClicks(data.range, "2-3")
    app.click(data.role_buttons["ignored"])
    app.settle()
    assert [source.name for source in app.run.dataset.encoder.inputs] == ["height"]
    data.columns.selectRow(1)
    app.click(data.role_buttons["target"])
    app.settle()
    assert (app.run.dataset.encoder.targets, app.run.dataset.encoder.task) == (
        ("width",),
        "regress",
    )


def test_a_bad_setting_is_named_and_the_form_goes_back(start):
    app = start()
    app.set("hidden", "many")
    assert "'many' is not a layer" in app.status
    assert app.workspace.form.fields["hidden"].widget.text() == "6,4"


def test_divergence_keeps_good_weights_and_the_remedy_helps(start):
    app = start("example:sine", optimizer="sgd", learning_rate=30)
    app.train()
    assert "diverged" in app.status
    assert np.isfinite(app.run.cursor.weights).all()
    assert not app.dialogs()
    app.click(app.window.status.button)
    app.settle()
    errors = app.run.curves()["train_error"]
    assert len(app.project.runs) == 2
    assert errors[-1] < errors[0]


def test_unsaved_work_is_offered_to_the_next_window_only_once_its_own_is_gone(start):
    first, second = start(epochs=5), start("example:iris", epochs=7)
    for app in first, second:
        app.train()
        app.bench.storage.autosave()
        app.settle()
    third = start()
    assert not third.window.files.recoverable()
    weights = second.run.cursor.weights
    first.window.close()
    second.window.close()
    assert len(third.window.files.recoverable()) == 2
    third.window.files.offer_last_work()
    third.window.tick()
    third.click(third.window.status.button)
    third.settle()
    assert np.array_equal(third.run.cursor.weights, weights)


def test_a_file_is_predicted_and_the_data_is_never_overwritten(start, plants, tmp_path):
    app = start(plants)
    app.train()
    app.menu("predict")
    app.give_path(plants)
    app.click(app.dialog(PredictionsDialog).go)
    app.give_path(tmp_path / "answers.csv")
    assert "predicted kind,p(round),p(tall),p(wide)" in (tmp_path / "answers.csv").read_text()
    before = plants.read_bytes()
    assert not app.bench.attempt(app.bench.storage.write, plants, plants.unlink)
    assert plants.read_bytes() == before


def test_an_export_opens_alone_and_then_trains_on_data(start, plants, tmp_path):
    trained = bpviz.train(plants, epochs=20)
    trained.export(tmp_path / "net.json")
    app = start()
    app.open(tmp_path / "net.json")
    assert same_weights(app.run, trained)
    assert app.tab("trial").answers[0][1].words in trained.classes
    app.train()
    assert "without data" in app.status
    app.menu("use_on_other_data")
    app.give_path(plants)
    assert same_weights(app.run, trained)
    app.train()
    assert app.run.latest.epoch > 0


def test_an_unexpected_fault_can_be_copied_and_the_work_stays(start):
    app = start(epochs=3)
    app.train()
    for _ in range(2):
        report_failure(app.window, ZeroDivisionError("made up"))
    (dialog,) = app.dialogs(FailureDialog)
    app.click(dialog.copy)
    assert "ZeroDivisionError: made up" in QApplication.clipboard().text()
    assert app.run.latest.epoch == 3


def test_pasted_cells_train_and_their_blank_rows_are_predicted(start):
    app = start()
    rows = [f"{x / 10}\t{x * x / 100}" for x in range(-20, 21, 2)]
    QApplication.clipboard().setText("\n".join(["side\tarea", *rows, "1.5\t"]))
    app.press("Ctrl+V")
    app.settle()
    app.train()
    app.click(app.tab("trial").blank)
    cells = app.dialog(PredictionsDialog).rows.cells
    assert (cells.count, float(cells.text(0, 0))) == (1, pytest.approx(2.25, abs=0.1))


def test_export_remembers_the_format(start, tmp_path):
    app = start()
    app.press("Ctrl+E")
    dialog = app.dialog(ExportDialog)
    dialog.formats.setCurrentRow(1)
    suffix = dialog.suffix
    app.click(dialog.go)
    app.give_path(tmp_path / f"network{suffix}")
    app.press("Ctrl+E")
    assert app.dialog(ExportDialog).suffix == suffix
