"""The best inputs, the score of a predicted file, and a project whose file has changed."""

from pathlib import Path
from threading import Event

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QFileDialog
from scipy.io import savemat

import bpviz
from bpviz.gui.dialogs.changed_file import ChangedFileDialog
from bpviz.gui.dialogs.predicting import PredictionsDialog
from bpviz.gui.questions import Questions
from bpviz.jobs.optimizing import InputSearch


def write_mixes(path, count):
    a, b, c = np.random.default_rng(0).random((count, 3)).T
    y = 50 - 40 * (a - 0.3) ** 2 - 60 * (b - 0.6) ** 2 + 5 * c
    pd.DataFrame({"a": a, "b": b, "c": c, "y": y}).round(5).to_csv(path, index=False)
    return path


def cell(cells, row, column):
    return cells.cells.text(row, column)


def test_the_best_inputs_are_asked_for_and_watched(start, tmp_path):
    app = start(write_mixes(tmp_path / "mix.csv", 300), epochs=150)
    page = app.tab("best inputs")
    form = page.form
    assert not form.start.isEnabled()
    app.train()
    app.type_in(form.limits["b"], "much")
    app.settle()
    assert "'b' must be a number" in page.remark.text()
    app.type_in(form.limits["b"], "<0,4")
    app.type_in(form.limits["c"], "0.5")
    app.settle()
    found = [float(cell(page.table, row, 0)) for row in (0, 4, 5, 6)]
    assert found == pytest.approx([50.1, 0.3, 0.4, 0.5], rel=0.02, abs=0.05)
    section = page.response.scene.section
    assert section.inputs == (0, 1)
    assert section.values[section.allowed].max() == pytest.approx(found[0], abs=0.2)
    app.until(lambda: not page.response.moving)
    drawn = np.column_stack(page.response.paths.getData())
    assert np.nanmin(np.hypot(*(drawn - page.answers[0].point[:2]).T)) < 1e-6
    assert len(page.response.scene.rows) == 255

    app.click(page.table.viewport(), page.table.visualRect(page.table.cells.index(0, 1)).center())
    app.settle()
    assert "answer 2" in page.caption.words
    for name in "ab":
        app.click(form.ticks[name], QPoint(6, form.ticks[name].height() // 2))
    assert not page.table.isVisible()
    app.type_in(form.total, "0.5")
    app.settle()
    assert [answer.point[:2].sum() for answer in page.answers[:2]] == pytest.approx([0.5, 0.5])
    app.press("Ctrl+R")
    app.settle()
    assert not page.answers


def test_a_reopened_project_scores_its_new_rows_and_trains_on_them(start, tmp_path):
    data = write_mixes(tmp_path / "mix.csv", 200)
    first = bpviz.train(data, epochs=20)
    first.save(tmp_path / "mix.bpviz")
    new = pd.read_csv(write_mixes(data, 230))[200:]
    rmse = np.sqrt(np.mean((first.predict(new) - new["y"]) ** 2))
    app = start()
    app.open(tmp_path / "mix.bpviz")
    assert app.status == "mix.csv has changed: 30 new rows."

    app.menu("predict")
    app.give_path(data)
    dialog = app.dialog(PredictionsDialog)
    assert [cell(dialog.score.table, 0, at) for at in (0, 1)] == ["Unseen rows", "60"]
    assert "170 of the 230 rows" in dialog.score.notices.text()
    dialog.reject()

    app.click(app.window.status.button)
    dialog = app.dialog(ChangedFileDialog)
    assert float(cell(dialog.score.table, 0, 2)) == pytest.approx(rmse, rel=1e-3)
    app.click(dialog.cancel)
    app.click(app.window.status.news)
    app.click(app.dialog(ChangedFileDialog).go)
    app.settle()
    assert [(len(run.dataset.table), run.latest.epoch) for run in app.project.runs] == [
        (200, 20),
        (230, 20),
    ]
    assert set(first.rows["test"]) < set(app.run.dataset.rows["test"])
    assert not app.window.status.news.isVisible()


def test_a_file_that_is_gone_is_asked_for(start, tmp_path):
    data = write_mixes(tmp_path / "mix.csv", 100)
    bpviz.train(data, epochs=20).save(tmp_path / "mix.bpviz")
    data.unlink()
    app = start()
    app.open(tmp_path / "mix.bpviz")
    assert "mix.csv is no longer at" in app.status
    app.menu("update")
    app.give_path(write_mixes(tmp_path / "other.csv", 110))
    assert "10 new rows" in app.dialog(ChangedFileDialog).about.text()


def test_answers_are_dropped_when_a_file_with_other_inputs_opens(start, tmp_path, monkeypatch):
    data, narrow = write_mixes(tmp_path / "mix.csv", 100), tmp_path / "other" / "narrow.csv"
    narrow.parent.mkdir()
    pd.read_csv(data).drop(columns="c").to_csv(narrow, index=False)
    app = start(data, epochs=5)
    page = app.tab("best inputs")
    app.train()
    app.click(page.form.start)
    app.settle()
    assert page.answers
    drawn, draw = [], page._draw
    monkeypatch.setattr(page, "_draw", lambda: (drawn.append(len(page.answers)), draw()))
    app.open(narrow)
    app.settle()
    assert set(drawn) == {0}
    assert list(page.form.limits) == ["a", "b"]


def test_outputs_are_offered_beside_a_file_that_no_dialog_opened(start, tmp_path):
    (tmp_path / "lab").mkdir()
    app = start()
    app.window.files.open(write_mixes(tmp_path / "lab" / "mix.csv", 50))  # as a drop does
    app.settle()
    app.press("Ctrl+S")
    assert Path(app.dialog(QFileDialog).directory().path()) == tmp_path / "lab"


def test_a_search_that_ends_out_of_sight_after_its_file_has_gone(start, tmp_path, monkeypatch):
    app, may_end = start(write_mixes(tmp_path / "mix.csv", 100), epochs=5), Event()
    search = InputSearch.run
    monkeypatch.setattr(InputSearch, "run", lambda *given: may_end.wait(20) and search(*given))
    page = app.tab("best inputs")
    app.train()
    page.form.start.click()
    app.workspace.bring_forward("network")
    app.window.files.open("example:sine")
    app.until(lambda: "mix" not in app.bench.state.project.source.table.name)
    may_end.set()
    app.settle()
    assert not page.answers


def test_targets_that_came_apart_are_not_called_a_guess(start, tmp_path):
    table = pd.read_csv(data := write_mixes(tmp_path / "mix.csv", 50)).to_numpy()
    savemat(tmp_path / "lab.mat", {"P": table[:, :3].T, "T": table[:, 3]})
    for path in data, tmp_path / "lab.mat":
        assert start(path).window.findChild(Questions).isVisible() == (path is data)
