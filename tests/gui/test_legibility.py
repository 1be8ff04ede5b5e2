"""Text is never clipped or written over."""

import re

import numpy as np
from PySide6.QtCore import QRectF

from bpviz.data.writing import write_table
from bpviz.gui.dialogs.predicting import PredictionsDialog
from bpviz.gui.picture import edges, values
from bpviz.gui.widgets import heat
from bpviz.gui.widgets.plot import Plot
from bpviz.gui.widgets.tables import Cells


def texts_written_by(module, monkeypatch):
    """Each box and text, and whether the text fits."""
    written, write = [], module.write

    def spy(painter, box, text, *rest):
        fits = painter.fontMetrics().horizontalAdvance(text) <= box.width() + 1
        written.append((QRectF(box), text, fits))
        write(painter, box, text, *rest)

    monkeypatch.setattr(module, "write", spy)
    return written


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


def test_predicted_shares_are_legible_in_a_wide_file(start, tmp_path):
    app = start("example:digits", epochs=20)
    app.train()
    with (tmp_path / "digits.csv").open("wb") as file:
        write_table(app.run.dataset.table, file)
    app.menu("predict")
    app.give_path(tmp_path / "digits.csv")
    rows = app.dialog(PredictionsDialog).rows
    assert all(rows.columnWidth(at) >= rows.sizeHintForColumn(at) for at in range(11))
