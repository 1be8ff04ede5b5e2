"""Taking a forecast's results out of the window."""

import numpy as np
import pandas as pd
from numpy.testing import assert_allclose
from PySide6.QtWidgets import QApplication

import bpviz
from bpviz.report import writing


def test_the_report_the_formula_and_the_list_of_runs(start, tmp_path, monkeypatch):
    monkeypatch.setattr(writing, "plates_of", lambda results: [])  # tests/report draws them
    values = 50 + 9 * np.sin(np.arange(90) / 2) + np.random.default_rng(0).normal(size=90)
    np.savetxt(path := tmp_path / "level.txt", values)
    app = start(str(path), epochs=30)
    app.train()
    app.menu("save_report")
    app.give_path(tmp_path / "level.html")
    app.until((tmp_path / "level.html").exists)
    wanted = bpviz.train(str(path), epochs=30)
    assert_allclose(pd.read_csv(tmp_path / "level-files" / "forecast.csv"), wanted.forecast())

    weights = app.tab("weights")
    app.click(weights.form.buttons["Formula"])
    assert ".py and .m exports" in weights.formula.reason.text()
    assert not weights.formula.remedy.isVisible()

    app.bench.editor.rename(app.run, "=first")
    app.set("hidden", "3")
    runs = app.tab("runs")
    runs.list.setFocus()
    app.press("Ctrl+C")
    heading, first, second = (
        line.split("\t") for line in QApplication.clipboard().text().splitlines()
    )
    assert heading == ["Run", "Validation MAE", "Differs in"]
    assert first[0] == "'=first" and "3" in second[2]
    assert_allclose(float(first[1]), wanted.scores["validation"]["mae"], rtol=0.01)
