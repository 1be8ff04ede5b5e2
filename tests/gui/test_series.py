"""A forecast in the window."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtTest import QTest

import bpviz
from tests.gui.driver import LEFT
from tests.series.made_up import monthly, shops


@pytest.fixture
def sales(tmp_path):
    monthly(120).to_csv(path := tmp_path / "sales.csv", index=False)
    return path


def drawn(panel):
    return panel.plot._forecast.getData()[1][1:]


def test_open_press_space_and_save_the_forecast(start, sales, tmp_path):
    user = start()
    user.open(sales)
    assert "Forecasting 'sales' 12 months ahead" in user.status
    assert user.workspace.form.fields["season"].widget.placeholderText() == "auto: 12"
    user.train()
    wanted = bpviz.train(sales).forecast()
    np.testing.assert_allclose(drawn(user.workspace.front("side")), wanted["sales"])
    user.click(user.tab("trial").save)
    user.give_path(out := tmp_path / "ahead.csv")
    pd.testing.assert_frame_equal(pd.read_csv(out, parse_dates=["date"]), wanted)


def test_dragging_the_start_replays_a_past_forecast(start, sales):
    user = start(sales)
    user.train()
    fit = user.workspace.front("side")
    canvas, box = fit.plot.canvas, fit.plot.canvas.getPlotItem().vb

    def at(date):
        day = (pd.Timestamp(date) - pd.Timestamp(0)).days
        return canvas.mapFromScene(box.mapViewToScene(QPointF(day, box.viewRect().center().y())))

    QTest.mousePress(canvas.viewport(), LEFT, pos=at("2019-06-01"))
    QTest.mouseMove(canvas.viewport(), at("2018-09-01"))
    QTest.mouseRelease(canvas.viewport(), LEFT, pos=at("2018-09-01"))
    user.settle()
    error = np.abs(drawn(fit) - monthly(120)["sales"][105:117]).mean()
    assert fit.caption.words == f"From 2018-09-01 (test): off by {error:.3g}"
    assert "2018-09-01" in user.run.dataset.row_words(user.bench.state.row)
    user.click(fit.latest)
    user.settle()
    assert fit.caption.words.startswith("From 2019-12-01")


def test_rewinding_takes_the_forecast_back(start):
    user = start(np.sin(np.arange(200) / 2.7), horizon=10)
    user.train()
    fit, truth = user.workspace.front("side"), np.sin(np.arange(200, 210) / 2.7)
    assert np.abs(drawn(fit) - truth).max() < 0.1
    user.scrub(0)
    assert np.abs(drawn(fit) - truth).max() > 0.5


def test_a_table_becomes_a_forecast_and_goes_back(start, tmp_path):
    shops().to_csv(path := tmp_path / "shops.csv", index=False)
    user = start(path)
    answer = user.workspace.form.fields["task"].widget
    user.choose(answer, "forecast")
    data = user.tab("data")
    data.range.setText("promo")
    user.click(data.role_buttons["known"])
    user.settle()
    assert user.run.dataset.encoder.framing.known == ("promo",)
    user.train()
    for panel in "network", "weights", "stepper", "inputs", "landscape", "best_fit", "runs":
        user.tab(panel)
    assert "needs 'promo'" in user.tab("trial").waiting.text()
    results = user.tab("results")
    assert "clearly beats both" in results.verdict.text()
    assert results.table.cells.text(4, 0) == "MAE, last time"
    user.choose(answer, "quantity")
    assert not user.run.dataset.series
    assert user.tab("results").id == "results"
    assert not results.isVisible()


def test_a_newer_file_is_forecast_from_its_own_end(start, sales, tmp_path):
    user = start(sales)
    user.train()
    monthly(126).to_csv(newer := tmp_path / "newer.csv", index=False)
    user.click(user.tab("trial").newer)
    user.give_path(newer)
    assert user.dialog().rows.cells.text(0, 0) == "2020-07-01"
