"""Runs started from the error surface, runs side by side, and the layers' histograms."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF

from bpviz.gui.widgets.dots import Dots
from bpviz.model import Model, TypicalRows


def open_page(app, title):
    panel = app.tab("landscape")
    app.click(panel.pages.buttons[title])
    app.until(lambda: not panel.busy)
    app.settle()
    return panel.page


def click_at(app, plot, x, y):
    canvas = plot.canvas
    point = canvas.mapFromScene(canvas.getPlotItem().vb.mapViewToScene(QPointF(x, y)))
    app.click(canvas.viewport(), point)
    app.settle()


def weights_at(page, run, snapshot):
    return snapshot.weights[[w.position(run.problem.architecture) for w in page.drawn.pair]]


def drawn_ends(page, run):
    return np.array(page.lines[run].getData()).T[[0, -1]]


def test_a_click_starts_a_run_there_and_the_view_stays(start):
    app = start("example:moons", hidden="3", epochs=8)
    app.train()
    page, earlier = open_page(app, "Error surface"), app.run
    before, point = page.drawn, np.array(page.drawn.frame) @ [0.8, 0.2]
    click_at(app, page.plot, *point)

    assert app.project.runs == [earlier, app.run]
    assert app.run.latest.epoch == 8
    assert weights_at(page, app.run, app.run.first) == pytest.approx(point, abs=0.03)
    assert (app.run.first.weights != earlier.cursor.weights).sum() == 2
    assert (page.drawn.pair, page.drawn.frame) == (before.pair, before.frame)
    assert list(page.lines) == app.project.runs
    assert "A slice" in page.caption.words
    app.press("Ctrl+Z")
    assert app.run is earlier

    app.set("hidden", "2")
    app.settle()
    assert list(page.lines) == [app.run]
    assert "Run 1 (another network)" in page.caption.words


def test_three_methods_race_from_one_point_and_rewind_together(start):
    app = start("example:curve", hidden="none", epochs=20)  # its own method is a full-batch one
    page = open_page(app, "Error surface")
    assert "whole error surface" in page.caption.words
    app.choose(page.starts, "A race: descent, momentum, Adam")
    click_at(app, page.plot, *np.array(page.drawn.frame) @ [0.8, 0.2])

    runs = app.project.runs
    methods = {run.name: run.settings.optimizer for run in runs}
    assert methods == {"Gradient descent": "sgd", "Momentum": "momentum", "Adam": "adam"}
    assert len({colour for _, colour in page.key.entries}) == 3
    first = weights_at(page, app.run, app.run.first)
    for run in runs:
        assert run.latest.epoch == 20
        last = weights_at(page, run, run.cursor)
        np.testing.assert_allclose(drawn_ends(page, run), [first, last])
    app.scrub(3)
    assert 0 < app.run.cursor.epoch < 6
    for run in runs:
        then = weights_at(page, run, run.at(app.run.cursor.seen))
        np.testing.assert_allclose(drawn_ends(page, run)[1], then, atol=1e-6)


def test_rivals_stop_when_their_time_is_up(start, monkeypatch):
    monkeypatch.setattr("bpviz.training.racing.RIVAL_SECONDS", 0.02)
    app = start("example:xor", epochs=10**8, stop="never")
    app.bench.editor.start_from({}, race=True)
    app.until(lambda: app.bench.playback.training)
    assert "Adam ran out of time" in app.bench.state.status.text


def test_each_tile_shows_its_own_run(start):
    app = start("example:iris", target="1", epochs=5)
    app.train()
    page = open_page(app, "Runs side by side")
    assert page.invitation.isVisible()
    app.set("hidden", "2")
    app.train()
    open_page(app, "Runs side by side")

    assert not page.invitation.isVisible()
    assert list(page.tiles) == app.project.runs
    assert "hidden 2" in page.tiles[app.run].differs.words
    for run, tile in page.tiles.items():
        items = tile.plot.canvas.scene().items()
        dots = max((item for item in items if isinstance(item, Dots)), key=lambda d: len(d.points))
        actual, predicted = dots.points[-len(run.dataset.rows["validation"]) :].T
        rmse = np.sqrt(np.mean((actual - predicted) ** 2))
        assert float(tile.score.words.split()[-1]) == pytest.approx(rmse, 1e-3)
    app.bench.editor.show(app.project.runs[0], False)
    open_page(app, "Runs side by side")
    assert list(page.tiles) == [app.run]


def test_the_histograms_follow_the_cursor(start):
    app = start("example:moons", hidden="4,4", epochs=30)
    page = open_page(app, "By layer")
    untrained = page.deltas.medians.points
    app.train()
    assert page.deltas.medians.points[-1, 1] < untrained[-1, 1] - 0.3
    app.bench.playback.seek(0)
    app.settle()
    np.testing.assert_array_equal(page.deltas.medians.points, untrained)


def test_each_decision_map_is_its_own_runs_and_runs_are_ticked_here(start):
    app = start("example:moons", hidden="1", epochs=40)
    app.train()
    app.set("hidden", "12")
    app.train()
    page, (earlier, _) = open_page(app, "Runs side by side"), app.project.runs
    (across, up), said = page._question.axes, []
    for run, tile in page.tiles.items():
        model = Model.of(run, run.cursor)
        for x, y in zip(across[3::9], up[::-7], strict=False):
            asked = TypicalRows(1).varied({0: np.array([x]), 1: np.array([y])})
            (shares,) = model.predict(asked).values
            said.append(tile.plot.describe(x, y))
            assert said[-1].endswith(f"{model.encoder.classes[shares.argmax()]} {shares.max():.0%}")
        assert tile.name.words == f"{run.name}, at epoch {run.cursor.epoch:g}"
    assert said[: len(said) // 2] != said[len(said) // 2 :]

    menu = app.tab("landscape").runs.menu()
    menu.aboutToShow.emit()
    menu.actions()[0].trigger()
    app.until(lambda: list(page.tiles) == [app.run])
    assert not earlier.visible


def test_no_one_band_fills_the_surface(start, plants):
    app = start(plants, epochs=40)
    app.train()
    bands = open_page(app, "Error surface").drawn.surface.bands
    assert np.bincount(bands.ravel()).max() < 0.4 * bands.size
