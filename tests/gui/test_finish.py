"""What a newcomer trips over: keys that go astray, stale or clipped text, and spoilt slides."""

import os
import re

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QKeySequence, QPainter
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from bpviz.analysis.naming import Weight
from bpviz.data.writing import write_table
from bpviz.gui import capture
from bpviz.gui.dialogs.exporting import ExportDialog
from bpviz.gui.dialogs.help_pages import ManualDialog
from bpviz.gui.dialogs.predicting import PredictionsDialog
from bpviz.gui.dialogs.typed_table import TypedTableDialog
from bpviz.gui.picture import edges, values
from bpviz.gui.widgets import heat, paper
from bpviz.gui.widgets.plot import Plot
from bpviz.gui.widgets.tables import Cells
from bpviz.teaching.walkthrough.document import Page, Text


def type_cells(app, table, *texts):
    for text in texts:
        if not table.indexWidget(table.currentIndex()):
            table.edit(table.currentIndex())
        editor = table.indexWidget(table.currentIndex())
        QTest.keyClicks(editor, text)
        QTest.keyClick(editor, Qt.Key.Key_Tab)
        app.settle()


def grey(image):
    image = image.convertToFormat(QImage.Format.Format_Grayscale8)
    rows = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), -1)
    return rows[:, : image.width()].copy()


def texts_written_by(module, monkeypatch):
    """Each box and text, and whether the text fits."""
    written, write = [], module.write

    def spy(painter, box, text, *rest):
        fits = painter.fontMetrics().horizontalAdvance(text) <= box.width() + 1
        written.append((QRectF(box), text, fits))
        write(painter, box, text, *rest)

    monkeypatch.setattr(module, "write", spy)
    return written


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


def test_menu_entries_have_access_keys_of_their_own(start):
    bar = start().window.menuBar()
    for title in bar.actions():
        texts = [each.text() for each in title.menu().actions() if each.text()]
        keys = [key for text in texts if (key := QKeySequence.mnemonic(text).toString())]
        assert len(set(keys)) == len(keys) >= len(texts) - 2


def test_an_svg_of_a_plot_keeps_its_axes_and_a_known_font(start, tmp_path):
    app = start(epochs=30)
    app.train()
    panel, path = app.workspace.front("timeline"), tmp_path / "error.svg"
    capture.save_picture(panel, path)
    app.settle()
    image = QImage(panel.size(), QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        QSvgRenderer(str(path)).render(painter)
    assert (grey(image)[-24:, 60:] < 170).sum() > 30  # the numbers along the bottom
    svg = path.read_text()
    # Qt's own renderer ignores clipping, which browsers obey: the last axis must be within reach.
    outlines = re.findall(r'<clipPath[^>]*>\s*<path[^>]* d="([^"]*)"', svg)
    lowest = [max(map(float, re.findall(r",(-?[\d.]+)", each))) for each in outlines]
    assert sum(y > panel.height() - 12 for y in lowest) > 1
    assert all("sans-serif" in each for each in re.findall(r'<text[^>]*family="([^"]*)', svg))


def test_a_slide_of_the_network_has_no_buttons(start, tmp_path):
    app = start()
    panel = app.workspace.front()
    capture.save_picture(panel, tmp_path / "network.svg")
    app.settle()
    svg = (tmp_path / "network.svg").read_text()
    assert "neurons" in svg
    assert "+ layer" not in svg
    panel.picture.repaint()
    assert panel.picture.buttons


def test_a_line_is_as_thick_on_a_slide_as_on_the_screen(qtbot):
    plot = Plot("A line")
    qtbot.addWidget(plot)
    plot.resize(300, 200)
    plot.reset("", "", grid=False)
    plot.show_range((0, 1), (0, 1))
    plot.line("#000000", 4, [0, 1], [0.5, 0.5])
    plot.show()
    assert 7 <= (grey(capture.as_picture(plot))[:, 340] < 60).sum() <= 9


def test_a_worked_solution_uses_the_width_of_the_page(qapp, monkeypatch):
    widths, sheet = [], paper.Sheet
    monkeypatch.setattr(paper, "Sheet", lambda *given: widths.append(given[1]) or sheet(*given))
    paper.as_pdf([Page("Title", [Text("Words")])])
    assert widths[0] / 110 * 25.4 > 160  # millimetres, of 210


def test_axis_names_stay_within_the_plot_and_a_log_axis_has_a_scale(qtbot):
    plot = Plot("Narrow")
    qtbot.addWidget(plot)
    plot.resize(240, 150)
    plot.show()
    for name in "x", "residual of Wirkungsgrad [%]":
        plot.reset(name, "error", log=True)
        label = plot.canvas.getPlotItem().getAxis("bottom").label
        assert label.sceneBoundingRect().right() <= plot.canvas.width() + 4
    [(_, ticks)] = plot.canvas.getPlotItem().getAxis("left").tickValues(-3.75, -0.25, 80)
    assert len(ticks) >= 2


def test_large_counts_are_never_cut_short(qtbot, monkeypatch):
    written, maps = texts_written_by(heat, monkeypatch), heat.HeatMaps("Confusion")
    qtbot.addWidget(maps)
    maps.resize(270, 330)
    maps.show_maps([heat.Heat("", np.eye(10, dtype=int) * 1123, str, str)])
    maps.grab()
    assert [fits for _, text, fits in written if text == "1123"] == [True] * 10


def test_values_on_edges_keep_clear_of_those_on_neurons(start, monkeypatch):
    app = start("example:spirals")
    stepper = app.tab("stepper")
    on_edges, others = texts_written_by(edges, monkeypatch), texts_written_by(values, monkeypatch)
    labelled = 0
    while stepper.next.isEnabled():
        app.click(stepper.next)
        on_edges.clear()
        others.clear()
        stepper.picture.grab()
        labelled += len(on_edges)
        written = [box for box, text, _ in others if re.fullmatch(r"[−\d.e]+", text)]
        assert not any(box.intersects(value) for box, *_ in on_edges for value in written)
    assert labelled


def test_a_wide_table_does_not_inherit_narrow_columns(qtbot):
    table = Cells("Rows")
    qtbot.addWidget(table)
    table.fill(["a", "b"], 1, lambda *_: "1")
    table.fill([f"WAP{n:03}" for n in range(100)], 1, lambda *_: "100")
    assert table.columnWidth(0) == table.columnWidth(99)


def test_sweep_scores_fit_their_columns_as_they_come_in(start):
    app = start("example:sine", epochs=5)
    sweep = app.tab("sweep")
    assert sweep.invitation.isVisible()
    app.type_in(sweep.vary, "hidden=2,3")
    app.settle()
    sweep.table.setColumnWidth(1, 20)  # as when it held no score yet
    sweep.table.horizontalHeader().sectionClicked.emit(0)
    assert sweep.table.columnWidth(1) >= sweep.table.sizeHintForColumn(1)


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
    assert app.tab("results").page.value == "Map"
    shown = [title.words for title, figure in app.tab("trial").answers if figure.isVisible()]
    assert shown == ["Predicted x", "Predicted y"]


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


def test_predicted_shares_are_legible_in_a_wide_file(start, tmp_path):
    app = start("example:digits", epochs=20)
    app.train()
    with (tmp_path / "digits.csv").open("wb") as file:
        write_table(app.run.dataset.table, file)
    app.menu("predict")
    app.give_path(tmp_path / "digits.csv")
    rows = app.dialog(PredictionsDialog).rows
    assert all(rows.columnWidth(at) >= rows.sizeHintForColumn(at) for at in range(11))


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


def test_the_tutorial_fits_the_manual(start):
    app = start()
    app.press("F1")
    manual = app.dialog(ManualDialog)
    app.settle()
    assert manual.contents.item(1).text() == "The window"
    assert manual.text.horizontalScrollBar().maximum() == 0
