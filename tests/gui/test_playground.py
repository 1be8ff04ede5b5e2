import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import bpviz
from bpviz.api.runs import TrainedRun
from bpviz.errors import InputError
from tests.gui.driver import LEFT


def drag(app, *places):
    """In the plot's own units."""
    plot = app.workspace.front("side").plot
    view = plot.canvas.viewport()
    first, *rest = (QPoint(*map(round, pixel)) for pixel in plot.pixels_of(np.array(places)))
    QTest.mousePress(view, LEFT, pos=first)
    for pixel in rest:
        QTest.mouseMove(view, pixel)
    QTest.mouseRelease(view, LEFT, pos=[first, *rest][-1])
    app.settle()


def playground(app):
    app.press("Ctrl+D")
    app.settle()
    return app.workspace.front("detail")


def places(app):
    return np.column_stack([column.values for column in app.run.dataset.table.columns[:2]])


def test_the_settings_of_a_generated_example():
    def sine(**settings):
        table = bpviz.train("example:sine", epochs=0, **settings).own_table()
        return [column.values for column in table.columns]

    x, y = sine(points=4000, noise=0.5)
    assert len(x) == 4000 and np.std(y - np.sin(x)) == pytest.approx(0.5, 0.05)
    assert np.array_equal(sine(points=4000, noise=0)[0], x)
    assert not np.array_equal(sine(points=4000, draw=1)[0], x)
    with pytest.raises(InputError, match="only to a generated example"):
        bpviz.train("example:iris", points=20)


def test_sliders_redraw_and_retrain_without_heaping_up_runs(start):
    app = start("example:circles", epochs=20)
    assert not app.workspace.tabs["detail"].isTabVisible(2)
    app.train()
    first, tools = app.run, playground(app)
    for name in "noise", "points":
        tools.sliders[name].setFocus()
        app.press("Right")
        app.settle()
    before = places(app)
    app.click(tools.draw)
    app.settle()
    assert (app.run.asked.noise, len(before), app.run.latest.epoch) == (0.09, 500, 20)
    assert not np.array_equal(places(app), before) and app.project.runs == [first, app.run]
    app.press("Ctrl+Z")
    assert np.array_equal(places(app), before)


def test_points_are_painted_moved_and_erased_and_the_rest_keep_their_splits(start):
    app = start("example:blobs", hidden=8, epochs=60, stop="never", noise=0)
    app.train()
    tools, before, splits = playground(app), places(app), app.run.dataset.standings
    corner = {"x1": [-0.6], "x2": [0.6]}
    for name in "AB":
        app.choose(tools.answer, name)
        drag(app, *[(x, 0.6) for x in np.linspace(-0.75, -0.3, 12)])
        assert TrainedRun(app.project).predict(corner)[0] == name
        app.press("Ctrl+Z")
    drag(app, (0.6, -0.6))
    assert np.allclose(places(app), [*before, (0.6, -0.6)], atol=0.02)
    app.click(tools.tools.buttons["Move"])
    drag(app, (0.6, -0.6), (0.4, -0.5), (0.3, -0.7))
    assert np.allclose(places(app), [*before, (0.3, -0.7)], atol=0.02)
    app.click(tools.tools.buttons["Erase"])
    drag(app, (0.3, -0.7))
    assert np.array_equal(places(app), before)
    assert np.array_equal(app.run.dataset.standings, splits)


def test_a_cleared_map_takes_classes_of_ones_own_and_travels_as_a_line(start):
    app = start("example:spirals", epochs=30, features="x1^2", ignore="x1")
    tools = playground(app)
    app.click(tools.clear)
    app.settle()
    assert "paint points of two classes" in app.status
    app.press("Ctrl+Z")
    assert len(app.bench.playground.points.table) == 600
    app.click(tools.clear)
    for name, height in ("A", -0.6), ("B", 0), ("Another class", 0.6):
        app.choose(tools.answer, name)
        drag(app, *[(x, height + x / 9) for x in np.linspace(-0.8, 0.8, 14)])
    app.train()
    run = app.run
    assert run.dataset.encoder.classes == ("A", "B", "C")
    assert [feature.name for feature in run.dataset.encoder.features] == ["x2", "x₁²"]
    app.tab("weights")
    app.press("Ctrl+U")
    app.settle()
    app.menu("example_iris")
    app.tab("network")
    assert QApplication.clipboard().text().startswith("bpviz:cells:")
    app.press("Ctrl+V")
    app.settle()
    assert app.run is not run and np.array_equal(app.run.cursor.weights, run.cursor.weights)
    assert [panel.id for panel in app.workspace.in_sight()[:3]] == [
        "weights",
        "canvas",
        "playground",
    ]


def test_painting_on_a_users_curve_leaves_the_file_alone(start, tmp_path):
    text = "id,x,y\n" + "".join(f"p{n},{n * 7 % 40},{(n * 7 % 40) ** 2}\n" for n in range(40))
    (path := tmp_path / "curve.csv").write_text(text)
    app = start(str(path), target="y")
    playground(app)
    drag(app, (10, 1200))
    table = app.run.dataset.table
    assert (len(table), table.columns[0].text(40)) == (41, "")
    assert table.columns[2].values[40] == pytest.approx(1200, abs=30)
    assert 40 in app.run.dataset.rows["train"] and path.read_text() == text
    with pytest.raises(InputError):
        app.bench.storage.check(path)


def test_other_tables_say_why_they_cannot_be_painted(start):
    app = start("example:iris")
    assert "one or two numbers" in playground(app).remark.words
    assert app.workspace.front("side").id == "fit"


def test_undo_brings_painted_points_back_into_sight(start):
    app = start("example:blobs", points=10, noise=0.6)
    tools, plot = playground(app), app.workspace.front("side").plot
    drag(app, plot.place_of(plot.canvas.viewport().rect().center().toPointF()))
    painted = places(app)
    tools.sliders["noise"].setValue(0)
    app.settle()
    app.press("Ctrl+Z")
    app.settle()
    assert np.array_equal(places(app), painted)
    view = plot.canvas.viewport().rect()
    assert all(view.contains(QPoint(*map(round, pixel))) for pixel in plot.pixels_of(painted))


def test_a_cleared_map_of_a_file_can_be_drawn_anew(start, tmp_path):
    (path := tmp_path / "points.csv").write_text(
        "x,y,kind\n" + "".join(f"{at % 7}.5,{at % 11}.5,{'ab'[at % 7 > 3]}\n" for at in range(77))
    )
    app = start(path)
    app.click(playground(app).clear)
    app.settle()
    (canvas := app.workspace.front("side")).redo()
    assert canvas.plot.canvas.getPlotItem().vb.viewRect().contains(6.5, 10.5)
    drag(app, (3, 3))
    canvas.redo()  # about a single point
    drag(app, (3.2, 3.2))
    assert len(app.bench.playground.points.table) == 2
