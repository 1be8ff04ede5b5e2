"""Stepping, editing, rewinding and making slides."""

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPointF, Qt
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from bpviz.analysis.naming import Weight
from bpviz.gui import capture, recording, theme
from bpviz.gui.dialogs.typed_row import TypedRowDialog
from bpviz.gui.dialogs.typed_table import TypedTableDialog
from bpviz.teaching.walkthrough.document import plain_page


def layer(app, number):
    return app.bench.view().model.network.layers[number - 1]


def click_through(app):
    stepper = app.tab("stepper")
    pages = [plain_page(stepper.paper.page)]
    while stepper.next.isEnabled():
        app.click(stepper.next)
        pages.append(plain_page(stepper.paper.page))
    return "\n".join(pages)


def test_mazurs_example_from_the_menu_to_the_update(start):
    app = start()
    app.menu("example_mazur")
    app.settle()
    text = click_through(app)
    assert "= 0.298371109" in text
    assert "0.4 − 0.5·0.082167041 = 0.35891648" in text
    app.click(app.workspace.front().apply)
    assert layer(app, 2).W[0, 0] == pytest.approx(0.35891648, abs=1e-9)
    app.press("Ctrl+Z")
    assert layer(app, 2).W[0, 0] == 0.4


@pytest.mark.parametrize(
    ("preset", "decimals", "printed"),
    [
        ("hagan", 3, ["0.321", "0.368", "0.446", "−2.522", "−0.265", "0.732"]),
        ("hagan", 4, ["−0.0495", "0.0997"]),
        ("han_kamber", 3, ["−0.7", "0.332", "0.525", "0.474", "0.131", "−0.261", "0.218", "0.192"]),
    ],
)
def test_textbook_values_show_as_printed(start, preset, decimals, printed):
    app = start(f"example:{preset}")
    app.tab("stepper").decimals.setValue(decimals)
    words = click_through(app).split()
    assert [value for value in printed if value not in words] == []


def test_clicking_an_edge_leads_to_its_chain_rule(start):
    app = start("example:mazur")
    stepper = app.tab("stepper")
    x1, y1, x2, y2 = stepper.picture.places.lines[0][1, 1]
    app.click(stepper.picture, QPointF((x1 + x2) / 2, (y1 + y2) / 2))
    assert app.bench.state.selection == Weight(1, 1, 1)
    assert plain_page(stepper.paper.page).count("0.000995425") == 3  # chain rule, check and table
    app.press("Left")
    assert stepper.paper.page.title == "Layer 2: gradients"


def test_a_typed_row_is_walked_and_applied_with_adam(start, plants):
    app = start(plants, epochs=5)
    app.train()
    stepper = app.tab("stepper")
    app.click(stepper.type_row)
    dialog = app.dialog(TypedRowDialog)
    dialog.form.editors["height"].setText("oops")
    app.click(dialog.go)
    assert "height must be a number" in dialog.problem.text()
    dialog.form.editors["height"].setText("3,5")
    app.click(dialog.go)
    app.settle()
    assert "height is 3.5" in click_through(app)
    shown = stepper.walk.step.weights
    app.click(stepper.apply)
    assert np.array_equal(app.run.cursor.weights, shown)


def test_the_example_on_the_board_is_typed_in(start):
    app = start()
    app.press("Ctrl+N")
    dialog = app.dialog(TypedTableDialog)
    dialog.targets.setValue(2)
    dialog.table.setCurrentIndex(dialog.table.cells.index(0, 0))
    for text in "0.05", "0.1", "0.01", "0.99":
        QTest.keyClicks(dialog.table, text[0])
        editor = dialog.table.indexWidget(dialog.table.currentIndex())
        QTest.keyClicks(editor, text[1:])
        QTest.keyClick(editor, Qt.Key.Key_Tab)
        QApplication.processEvents()
    app.click(dialog.go)
    app.settle()
    weights = app.tab("weights")
    app.click(weights.form.buttons["Numbers"])
    for name, cells in (
        ("Layer 1", "0.15\t0.2\t0.35\n0.25\t0.3\t0.35"),
        ("Layer 2", "[.4 .45 .6; .5 .55 .6]"),
    ):
        app.choose(weights.layer, name)
        QApplication.clipboard().setText(cells)
        weights.table.setFocus()
        app.press("Ctrl+V")
    app.click(weights.freeze_biases)
    assert "= 0.298371109" in click_through(app)
    app.click(app.workspace.front().apply)
    assert layer(app, 2).W[0, 0] == pytest.approx(0.35891648)
    assert layer(app, 2).b.tolist() == [0.6, 0.6]
    assert len(app.project.runs) == 1


def test_editing_a_trained_weight_keeps_the_run_and_can_be_undone(start):
    app = start(epochs=20)
    app.train()
    before = layer(app, 1).W[2, 1]
    app.bench.select(Weight(1, 2, 1))
    app.type_in(app.tab("summary").value, "7.5")
    assert layer(app, 1).W[2, 1] == 7.5
    assert len(app.project.runs) == 2
    app.press("Ctrl+Z")
    assert (layer(app, 1).W[2, 1], len(app.project.runs)) == (before, 1)
    app.press("Ctrl+Y")
    assert layer(app, 1).W[2, 1] == 7.5


def test_layers_are_edited_on_the_picture(start):
    app = start("example:xor", hidden="none")
    app.train()
    assert "too small" in app.status
    picture = app.workspace.front().picture
    for action, shape in ("insert", "2-4-1"), ("grow", "2-5-1"), ("shrink", "2-4-1"):
        picture.repaint()
        app.click(picture, next(box for box, edit in picture.buttons if edit[0] == action).center())
        assert str(app.run.problem.architecture) == shape
    assert [run.latest.epoch for run in app.project.runs] == [10_000, 0]


def test_rewinding_branches_and_unchanged_repeats_the_run(start):
    app = start(epochs=200, stop="never")
    app.train()
    original = app.run
    app.scrub(60)
    assert app.run.cursor.epoch == pytest.approx(60, abs=1)
    assert f"Epoch {app.run.cursor.epoch:.0f}" in app.window.toolbar.progress.words
    app.train()
    assert app.run is not original
    assert np.array_equal(app.run.latest.weights, original.latest.weights)

    app.scrub(60)
    app.set("learning_rate", "0.1")
    app.train()
    assert not np.array_equal(app.run.latest.weights, original.latest.weights)
    app.press("Ctrl+R")
    assert np.array_equal(app.run.cursor.weights, original.at(0).weights)
    runs = app.tab("runs")
    assert [runs.list.topLevelItem(i).text(2)[:17] for i in (0, 2)] == [
        "learning rate 0.0",
        "learning rate 0.1",
    ]
    app.click(runs.delete)
    assert len(app.project.runs) == 3


def test_pictures_curves_and_an_animation_for_slides(start, tmp_path, monkeypatch):
    monkeypatch.setattr(recording, "_FRAMES", 5)
    app = start(epochs=30)
    app.train()
    for panel in app.workspace.in_sight():
        for suffix in "png", "svg":
            capture.ask_save_picture(panel)
            app.give_path(tmp_path / f"{panel.title}.{suffix}")
        picture = Image.open(tmp_path / f"{panel.title}.png")
        assert picture.width == 2 * panel.width()
        assert len(picture.getcolors(10**6)) > 20
        assert QSvgRenderer(str(tmp_path / f"{panel.title}.svg")).isValid()
    assert (tmp_path / "Network.svg").read_text().count("<path") > 40
    app.press("Ctrl+Shift+C")
    assert not QApplication.clipboard().image().isNull()
    app.menu("save_curves")
    app.give_path(tmp_path / "curves.csv")
    assert len((tmp_path / "curves.csv").read_text().splitlines()) == 32
    cursor = app.run.cursor
    app.menu("save_gif")
    app.give_path(tmp_path / "run.gif")
    app.until((tmp_path / "run.gif").exists)
    assert Image.open(tmp_path / "run.gif").n_frames == 5
    assert app.run.cursor is cursor
    app.pick(app.tab("stepper").save_as, app.tab("stepper").save)
    app.give_path(tmp_path / "worked.pdf")
    assert (tmp_path / "worked.pdf").read_bytes().count(b"/Type /Page\n") > 2


def test_presentation_mode_enlarges_and_takes_a_clicker(start):
    app = start("example:mazur")
    stepper = app.tab("stepper")
    app.press("F11")
    app.settle()
    assert theme.look.zoom > 1
    app.press("PgDown")
    app.press("PgDown")
    app.press("PgUp")
    assert stepper.stage == 1
    app.press("Esc")
    assert theme.look.zoom == 1


def test_a_held_out_row_is_explained_but_never_trained_on(start):
    app = start()
    stepper = app.tab("stepper")
    stepper.row.setValue(app.run.dataset.rows["test"][0] + 1)
    app.settle()
    assert stepper.about.words.startswith("A test row")
    app.click(stepper.apply)
    assert "held out" in app.status
    assert app.run.latest.updates == 0
