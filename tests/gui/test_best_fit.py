"""Best fit, cross-validation and sweeps, worked as a user would."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF

from bpviz.gui.dialogs.exporting import ExportDialog
from bpviz.gui.panels import PANELS
from bpviz.gui.panels.runs import SCORE
from bpviz.project import load_project


def best_fit(app):
    page = app.tab("search")
    app.click(page.effort.buttons["Quick"])
    app.click(app.window.toolbar.best_fit)
    app.settle()
    assert app.run.committee
    return page


def scores_in_runs(app):
    runs = app.tab("runs").list
    return [runs.topLevelItem(at).text(SCORE) for at in range(runs.topLevelItemCount())]


def test_there_are_nine_main_tabs():
    assert sum(kind.area == "main" for kind in PANELS) == 9


def test_one_button_finds_a_committee_whose_members_open_and_which_distils(start, plants):
    app = start(str(plants), epochs=5)
    app.train()
    page, best = best_fit(app), app.run
    errors = [placing.error for placing in page.race.placings]
    assert errors == sorted(errors) and page.plot.isVisible()
    assert page.card.figure.words.startswith("Accuracy") and "95%" in page.card.interval.words
    app.until(lambda: not app.bench.storage._work.at_risk)  # autosaved
    members = page.card.members
    app.click(members.viewport(), members.visualRect(members.cells.index(1, 0)).center())
    app.click(page.card.open)
    seat = best.committee.seats[1].run
    assert app.run.name == seat.name and app.workspace.front().id == "network"
    assert np.array_equal(app.run.cursor.weights, seat.cursor.weights)
    app.click(app.tab("search").card.distil)
    app.settle()
    assert app.run.name == "Distilled" and "against the committee's" in page.card.given_up.text()
    app.click(page.card.use)
    assert app.run is best


def test_stop_in_the_status_line_keeps_the_best_and_the_project_shows_it_again(start, tmp_path):
    app = start("example:iris")
    app.bench.fitter.effort = "thorough"
    app.press("Ctrl+F")
    page = app.workspace.front().page
    app.until(lambda: any(placing.folds for placing in page.race.placings))
    assert page.start.text() == app.window.toolbar.best_fit.text() == "Stop"
    app.click(app.window.status.cancel)
    app.settle()
    assert "Stopped early" in app.status
    app.press("Ctrl+S")
    app.give_path(path := tmp_path / "best.bpviz")
    assert load_project(path).current.committee
    again = start()
    again.open(path)
    reopened = again.tab("search")
    assert reopened.race.placings == page.race.placings
    assert reopened.card.figure.words == page.card.figure.words != "–"


def test_a_committee_is_told_from_its_first_member_everywhere(start, plants):
    app = start(str(plants), epochs=5, target="height")
    app.train()
    best_fit(app)
    best = app.run
    for tab in "network", "weights", "stepper", "landscape", "trial":
        note = app.tab(tab).note
        assert note.isVisible() and "member 1 of" in note.text.words
    assert app.workspace.front("timeline").plot._legend.entries[0][0] == "First member:"
    results = app.tab("results")
    assert results.split.value == "Out-of-fold" and "the committee" in results.verdict.text()
    assert not results.note.isVisible() and not results.cross.isVisible()
    figure = app.tab("summary").figures["cross_validation"].words
    assert scores_in_runs(app) == ["validation rows", figure]
    app.press("Space")
    assert app.run is best and "trains no further" in app.status
    app.press("Ctrl+E")
    dialog = app.dialog(ExportDialog)
    assert "committee of" in dialog.origin.text()
    dialog.reject()
    app.scrub(best.latest.epoch / 2)
    assert "answers alone" in app.tab("results").note.text.words
    app.click(results.note.go)
    app.settle()
    assert results.split.value == "Out-of-fold" and app.bench.view().model.committee


def test_any_run_is_cross_validated_and_its_answers_saved(start, plants, tmp_path):
    app = start(str(plants), epochs=20)
    results = app.tab("results")
    app.click(results.cross)
    app.settle()
    assert results.split.value == "Out-of-fold" and "95% interval" in results.remark.words
    app.click(results.save)
    app.give_path(path := tmp_path / "folds.csv")
    header, *lines = path.read_text().splitlines()
    assert "fold,predicted kind" in header and len(lines) == len(app.run.crossed.rows)
    before = plants.read_text()
    app.bench.attempt(app.bench.storage.check, plants)
    assert app.bench.state.status.tone == "error" and plants.read_text() == before
    app.set("epochs", "25")
    app.train()
    assert results.split.value == "Test" and results.cross.isVisible()


def test_a_sweep_plots_the_score_against_the_value(start):
    app = start(epochs=3)
    sweep = app.tab("sweep")
    sweep.seeds.setValue(1)
    app.type_in(sweep.vary, "activation=tanh,relu learning_rate=0.001..0.1")
    app.settle()
    assert "done" in app.status and "held out" in sweep.notices.words
    for line in sweep.listed:
        x, y = sweep.plot.points[line.number]
        assert x == pytest.approx(np.log10(line.values["learning_rate"]), abs=0.03)
        assert y == pytest.approx(100 * line.mean)
    canvas = sweep.plot.canvas
    point = canvas.getPlotItem().vb.mapViewToScene(QPointF(x, y))
    app.click(canvas.viewport(), canvas.mapFromScene(point))
    assert sweep.table.chosen_rows() == [len(sweep.listed) - 1]
    app.choose(sweep.across, "Across: activation")
    assert {round(x) for x, _ in sweep.plot.points.values()} == {0, 1}


@pytest.mark.parametrize(
    ("vary", "words"),
    [
        ("hidden=9..3", "should rise"),
        ("hidden=conv3x3", "refused"),
        ("learning_rate=1e20 optimizer=sgd", "diverged"),
        ("hidden=2,conv3x3", "Only 3"),
    ],
)
def test_a_sweep_that_fails_is_not_done(start, vary, words):
    app = start("example:sine", epochs=3, optimizer="sgd")
    app.type_in(app.tab("sweep").vary, vary)
    app.settle()
    assert words in app.status and "done" not in app.status
