"""Taking results out of the window: the report, the formula and copied tables."""

import math

import pytest
from PySide6.QtWidgets import QApplication


def copied(app, table):
    table.setFocus()
    app.press("Ctrl+A")
    app.press("Ctrl+C")
    return [line.split("\t") for line in QApplication.clipboard().text().splitlines()]


def test_a_report_is_of_the_moment_asked_for_and_quitting_waits_for_it(start, tmp_path):
    app = start("example:xor", epochs=30)
    app.train()
    app.menu("save_report")
    app.give_path(tmp_path / "xor.html")
    app.run.place_cursor(app.run.at(0), rewound=True)
    app.close()
    assert "Run 1, epoch 30" in (tmp_path / "xor.html").read_text("utf-8")
    assert "the last weights are used" in (tmp_path / "xor-files" / "method.txt").read_text()
    assert "In use (epoch 30)" in (tmp_path / "xor-files" / "figure-training.svg").read_text()


def test_a_large_network_is_made_small_and_its_formula_copied(start):
    app = start("example:sine", hidden=(40, 40), epochs=20)
    weights = app.tab("weights")
    app.click(weights.form.buttons["Formula"])
    assert "1,761" in weights.formula.reason.text()
    app.click(weights.formula.remedy)
    app.settle()
    app.train()
    app.click(weights.formula.copy)
    table = app.run.dataset.table
    values = {"tanh": math.tanh, table.names[0]: float(table.columns[0].values[3])}
    exec(QApplication.clipboard().text(), values)
    wanted = app.bench.view().model.predict(table).values[3, 0]
    assert values[table.names[1]] == pytest.approx(wanted, abs=1e-4)


def test_copied_tables_keep_their_headers_and_weights_paste_back(start):
    app = start("example:iris", hidden=2, epochs=5)
    weights = app.tab("weights")
    app.click(weights.form.buttons["Numbers"])
    first = copied(app, weights.table)
    assert first[0] == ["", *app.run.dataset.table.names[:4], "bias"]
    assert [line[0] for line in first[1:]] == ["n1", "n2"]
    app.train()
    app.press("Ctrl+V")
    app.settle()
    assert copied(app, weights.table) == first
    assert copied(app, app.tab("results").table)[0] == ["", "Training", "Validation", "Test"]
