"""Every panel on every kind of problem, and the panels that judge a fit."""

import numpy as np
import pytest
from PIL import Image, ImageDraw
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QLabel, QMenu

from bpviz.gui.dialogs.help_pages import ManualDialog
from bpviz.gui.panels import PANELS
from bpviz.gui.widgets.basics import Elided, Segments

PROBLEMS = {
    "one output": ("example:xor", {"epochs": 50}),
    "curve": ("example:curve", {"epochs": 5}),
    "coordinates": ("example:positioning", {"epochs": 3, "bias": False}),
    "convolution": ("example:digits", {"hidden": "conv4x3,maxpool2,conv3x2,8", "epochs": 1}),
    "pictures": ("example:digits", {"epochs": 1, "optimizer": "sgd", "rule": "rashid"}),
    "diverged": ("example:sine", {"optimizer": "sgd", "learning_rate": 1e30}),
}


def visit_everything(app):
    for kind in PANELS:
        panel = app.tab(kind.id)
        for segments in panel.findChildren(Segments):
            for option in [each for each in segments.buttons.values() if each.isVisible()][::-1]:
                app.click(option)
                app.settle()
                while panel.step(1) and panel.next.isEnabled():
                    panel.repaint()
        assert panel.view == app.bench.view()
        assert not panel.grab().toImage().allGray()
        assert app.window.minimumSizeHint().width() <= 1280
        assert app.window.minimumSizeHint().height() <= 720


@pytest.mark.parametrize("problem", PROBLEMS)
def test_every_panel_shows_every_kind_of_problem(start, problem):
    data, settings = PROBLEMS[problem]
    app = start(data, **settings)
    app.train()
    if problem == "diverged":
        app.bench.playback.seek(app.run.latest.seen)
    visit_everything(app)


def test_users_text_stays_text(start, tmp_path):
    rows = [f'{i % 7},{i * 37 % 11},"<img src=x>&{"甲乙"[i % 7 > 3]}"' for i in range(60)]
    (tmp_path / "odd.csv").write_text("\n".join(['"<b>a</b>","=b*/\nc",<i>k', *rows]), "utf-8")
    app = start(tmp_path / "odd.csv", epochs=5)
    app.train()
    app.menu("theme_dark")
    visit_everything(app)
    labels = [each for each in app.window.findChildren(QLabel) if "<" in each.text()]
    assert labels
    assert all(each.textFormat() == Qt.TextFormat.PlainText for each in labels)
    assert not any(
        "<img" in each.toolTip() or "<i>" in each.toolTip()
        for each in app.window.findChildren(Elided)
    )
    axis = app.tab("fit").plot.canvas.getPlotItem().getAxis("bottom")
    assert axis.label.toPlainText().strip() == "<b>a</b>"


def test_everything_has_a_name_and_no_key_does_two_things(start):
    app = start()
    for kind in PANELS:
        panel = app.tab(kind.id)
        assert all(
            b.accessibleName() or b.text()
            for b in panel.findChildren(QAbstractButton)
            if b.isVisible() and b.focusPolicy() != Qt.FocusPolicy.NoFocus
        )
    keys = [
        k.toString()
        for menu in app.window.findChildren(QMenu)
        for a in menu.actions()
        for k in a.shortcuts()
    ]
    assert len(keys) == len(set(keys))
    assert {"Space", "Right", "Ctrl+R", "Ctrl+O", "Ctrl+S", "Ctrl+E", "Ctrl+Z", "Ctrl+Q"} <= set(
        keys
    )
    app.press("F1")
    assert "tutorial" in app.dialog(ManualDialog).text.toPlainText().lower()


def test_a_confusion_cell_opens_its_rows(start, plants):
    app = start(plants)
    app.train()
    results = app.tab("results")
    assert "guessing" in results.verdict.text()
    results.heat.repaint()
    app.click(results.heat, results.heat.boxes[0].center())
    cells = results.misses.rows.cells
    assert cells.count == results.heat.maps[0].values[1, 1] > 0
    assert {cells.text(row, column) for row in range(cells.count) for column in (0, 1, 6)} == {
        "tall"
    }


def test_the_prediction_follows_the_keys(start, plants):
    app = start(plants)
    app.train()
    trial = app.tab("trial")
    app.type_in(trial.form.editors["width"], "5")
    for height, answer in ("9.5", "tall"), ("0.5", "wide"), ("5", "round"):
        app.type_in(trial.form.editors["height"], height)
        app.settle()
        assert trial.answers[0][1].words == answer
    app.type_in(trial.form.editors["height"], "900")
    app.settle()
    assert "height" in trial.remark.text()


def test_a_drawing_and_a_scan_are_recognised(start, tmp_path):
    app = start("example:digits")
    app.train()
    trial = app.tab("trial")
    square, turns = trial.pad.square, np.linspace(0, 2 * np.pi, 24)
    ring = [
        square.center() + QPointF(0.15 * np.sin(t) - 0.2, 0.25 * np.cos(t)) * square.width()
        for t in turns
    ]
    QTest.mousePress(trial.pad, Qt.MouseButton.LeftButton, pos=ring[0].toPoint())
    for point in ring:
        QTest.mouseMove(trial.pad, point.toPoint())
    QTest.mouseRelease(trial.pad, Qt.MouseButton.LeftButton, pos=ring[-1].toPoint())
    app.settle()
    assert trial.answers[0][1].words == "0"
    scan = Image.new("RGB", (500, 400), (235, 230, 220))
    ImageDraw.Draw(scan).line([(300, 60), (390, 60), (345, 230)], "navy", 22)
    ImageDraw.Draw(scan).line([(325, 140), (405, 140)], "navy", 22)
    scan.save(tmp_path / "seven.png")
    app.click(trial.open_picture)
    app.give_path(tmp_path / "seven.png")
    assert trial.answers[0][1].words == "7"


def test_a_sweep_sorts_and_a_row_opens_as_a_run(start):
    app = start("example:circles")
    sweep = app.tab("sweep")
    app.type_in(sweep.vary, "hidden=1,6  learning_rate=0.01,0.02")
    app.settle()
    assert [line.values["hidden"] for line in sweep.listed] == [("6",), ("6",), ("1",), ("1",)]
    sweep.table.horizontalHeader().sectionClicked.emit(2)
    sweep.table.selectRow(0)
    app.click(sweep.open)
    app.settle()
    assert str(app.run.problem.architecture) == "2-1-2"
    assert app.run.latest.stopped


def test_a_sentinel_is_replaced_in_the_data_panel(start, tmp_path):
    path = tmp_path / "gauge.csv"
    path.write_text(
        "a,y\n" + "".join(f"{n % 17 / 3 if n % 9 else -9999},{n % 13 / 7}\n" for n in range(90))
    )
    app = start(str(path))
    field = app.tab("data").sentinels.widget
    assert field.isVisible()
    app.type_in(field, "-105")
    app.settle()
    assert app.run.asked.sentinels == -105


def test_positions_open_on_the_map_and_each_target_has_its_figure(start):
    app = start("example:sine")
    app.tab("results")
    app.window.files.open("example:positioning")
    app.settle()
    assert app.tab("results").plots[0].accessibleName() == "Map"
    shown = [title.words for title, figure in app.tab("trial").answers if figure.isVisible()]
    assert shown == ["Predicted x", "Predicted y"]
