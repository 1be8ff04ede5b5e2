"""No work is lost in the window."""

import os
import signal
from pathlib import Path

import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLabel, QLineEdit

import bpviz
from bpviz.gui.dialogs.unsaved import QuitDialog, UnsavedWorkDialog
from bpviz.project.autosave import leftovers
from tests.gui.test_process import launch


@pytest.fixture
def no_autosave(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bpviz-home").mkdir()
    (tmp_path / "bpviz-home" / "autosave").write_text("a file where the folder should be")


def titles(app):
    return [left.title for left in app.bench.storage.recoverable()]


def open_example(app):
    app.menu("example_xor")
    app.settle()


def test_two_windows_that_save_one_project_keep_both_runs(start, tmp_path):
    bpviz.train("example:iris", epochs=2, stop="never").save(path := tmp_path / "r.bpviz")
    apps = start(), start()
    for app in apps:
        app.open(path)
    for app in *apps, apps[1]:
        app.train()
    for app in apps:
        app.press("Ctrl+S")
        app.settle()
    words = " ".join(label.text() for label in app.dialog().findChildren(QLabel))
    assert "r.bpviz" in words and "r-2.bpviz" in words
    assert app.window.windowTitle().startswith("r-2.bpviz")
    assert [bpviz.load(tmp_path / name).epochs for name in ("r.bpviz", "r-2.bpviz")] == [4, 6]


def test_work_on_own_data_outlasts_any_number_of_examples_until_discarded(start, plants):
    app = start(plants, epochs=3)
    app.train()
    for _ in range(12):
        open_example(app)
        app.press("Right")
        app.settle()
    assert titles(app)[0] == "plants.csv, epoch 3"
    menu = app.window.commands.named["recover"].menu()
    menu.aboutToShow.emit()
    menu.actions()[-1].trigger()
    dialog = app.dialog(UnsavedWorkDialog)
    app.click(dialog.discard)
    assert len(titles(app)) == 11
    app.click(app.dialog().go)
    assert len(titles(app)) == dialog.table.cells.count == 10
    assert "plants.csv, epoch 3" not in titles(app)


def test_undoing_an_open_keeps_the_training_done_since(start, plants):
    app = start()
    app.open(plants)
    app.train()
    epoch = app.run.latest.epoch
    app.press("Ctrl+Z")
    app.window.close()
    (left,) = app.bench.storage.recoverable()
    assert left.load().current.latest.epoch == epoch


def test_opening_something_else_stops_a_sweep_and_keeps_its_results(start, plants):
    app = start(plants, epochs=2)
    panel = app.tab("sweep")
    panel.seeds.setValue(100)
    app.type_in(panel.vary, f"hidden={','.join(map(str, range(1, 200)))}")
    app.until(lambda: panel.sweep and panel.sweep.done)
    app.press("Ctrl+1")
    open_example(app)
    (left,) = app.bench.storage.recoverable()
    assert len(left.load().sweeps[0].outcomes) == panel.sweep.done < panel.sweep.total
    assert "memory" not in app.status


def test_pasted_cells_are_kept_before_any_training(start):
    app = start()
    QApplication.clipboard().setText("x\ty\n1\t2.5\n2\t4.5\n3\t7")
    app.press("Ctrl+V")
    app.settle()
    app.window.close()
    assert titles(app) == ["Pasted cells, epoch 0"]


def test_quitting_asks_when_the_autosave_has_failed(start, no_autosave):
    app = start(epochs=3)
    app.train()
    app.press("Ctrl+Q")
    app.dialog(QuitDialog).reject()
    assert app.window.isVisible()
    app.press("Ctrl+Q")
    app.click(app.dialog(QuitDialog).give_up)
    app.until(lambda: not app.window.isVisible())
    assert not list(Path().glob("*.bpviz"))


def test_opening_something_else_keeps_work_that_could_not_be_autosaved(start, plants, no_autosave):
    app = start(plants, epochs=3)
    app.train()
    open_example(app)
    assert "plants.csv, epoch 3 is held in memory" in app.status
    open_example(app)
    app.press("Ctrl+Q")
    app.click(app.dialog(QuitDialog).go)
    app.give_path(path := plants.with_suffix(".bpviz"))
    app.until(lambda: not app.window.isVisible())
    assert bpviz.load(path).epochs == 3


def test_the_window_keeps_source_code_and_read_only_projects(start, tmp_path):
    bpviz.train("example:iris", epochs=2).save(path := tmp_path / "r.bpviz")
    path.chmod(0o444)
    (tmp_path / "net.h").write_text("int mine;")
    app, before = start(), path.read_bytes()
    app.open(path)
    app.train()
    app.press("Ctrl+S")
    assert "read-only" in app.status
    app.click(app.window.status.button)
    app.give_path(tmp_path / "mine.bpviz")
    assert path.read_bytes() == before != (tmp_path / "mine.bpviz").read_bytes()
    app.press("Ctrl+E")
    app.click(app.dialog().go)
    app.give_path(tmp_path / "net.c")
    assert "source code" in app.status
    assert (tmp_path / "net.h").read_text() == "int mine;"


def test_sweeps_come_back_from_the_autosave_and_from_the_project(start, tmp_path):
    def shown(app):
        return [(line.values, line.scores) for line in app.tab("sweep").listed]

    first, results = start(epochs=3), []
    for text in "hidden=2,3", "activation=tanh,relu":
        first.type_in(first.tab("sweep").vary, text)
        first.settle()
        results.append(shown(first))
    first.window.close()
    second, third = start(), start()
    second.window.files.offer_last_work()
    second.press("Ctrl+Return")
    second.settle()
    second.press("Ctrl+S")
    second.give_path(tmp_path / "swept.bpviz")
    third.open(tmp_path / "swept.bpviz")
    assert shown(third) == results[1]
    panel = third.tab("sweep")
    third.choose(panel.earlier, panel.earlier.itemText(0))
    assert shown(third) == results[0] != results[1]
    third.click(panel.open)
    third.settle()
    assert third.run.asked.hidden == results[0][0][0]["hidden"]


@pytest.mark.skipif(os.name != "posix", reason="it needs POSIX signals")
@pytest.mark.parametrize(("name", "autosaves"), [("SIGHUP", True), ("SIGTERM", False)])
def test_a_signal_saves_without_a_question(name, autosaves, tmp_path, request):
    if not autosaves:
        request.getfixturevalue("no_autosave")
    process = launch(
        """
storage._AUTOSAVE_SECONDS = 1000
def script(window, bench):
    if not bench.playback.training:
        bench.playback.train()
    elif bench.state.run.latest.seen:
        window.timer.stop()
        print(flush=True)
""",
        PYTHONPATH=str(Path(bpviz.__file__).parents[1]),
    )
    process.stdout.readline()
    process.send_signal(getattr(signal, name))
    _, said = process.communicate(timeout=60)
    if autosaves:
        (left,) = leftovers(tmp_path / "bpviz-home" / "autosave")
        assert left.load().current.latest.seen
    else:
        assert "spirals.bpviz" in said
        assert bpviz.load("spirals.bpviz").updates


def test_the_next_start_offers_the_later_of_a_project_and_an_autosave(start, tmp_path):
    first, path = start(epochs=3), tmp_path / "kept.bpviz"
    first.train()
    first.press("Ctrl+S")
    first.give_path(path)
    first.train()
    first.bench.close()
    app = start()
    for shift, offer in (-100, "Restore it"), (200, "Open it"):
        os.utime(path, (0, path.stat().st_mtime + shift))
        app.window.files.offer_last_work()
        assert app.bench.state.status.action[0] == offer
    app.press("Ctrl+Return")
    app.settle()
    assert app.bench.state.path == path


def test_a_whole_path_can_be_typed_in_its_own_folder(start, plants):
    app = start()
    app.press("Ctrl+O")
    (dialog := app.dialog(QFileDialog)).setDirectory(str(plants.parent))
    QTest.keyClicks(dialog.findChild(QLineEdit, "fileNameEdit"), str(plants))
    assert list(map(Path, dialog.selectedFiles())) == [plants]
