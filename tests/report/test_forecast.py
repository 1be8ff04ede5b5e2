"""A forecast's report, checked against the file that it was made from."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

import bpviz
from bpviz.cli.program import run as command_line
from bpviz.report.command import repeat_command
from bpviz.report.figures.courses import course_plates
from bpviz.report.method import method
from bpviz.report.series import tables
from bpviz.report.series.results import SeriesResults

RANDOM, STEPS = np.random.default_rng(0), np.arange(120)
SALES = pd.Series(
    5000 * np.exp(0.01 * STEPS + 0.2 * np.sin(STEPS * np.pi / 6) + RANDOM.normal(0, 0.03, 120)),
    pd.date_range("2010-01", periods=120, freq="MS", name="month"),
    name="sales",
).round()
SALES.iloc[30] = np.nan


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    SALES.to_csv(path := tmp_path_factory.mktemp("series") / "sales.csv")
    return bpviz.train(str(path), horizon=6, epochs=20)


def results_of(run):
    return SeriesResults.of(run.project.current, lambda share: None)


def frame(sheet):
    return pd.DataFrame({c.name: list(map(c.text, range(len(sheet)))) for c in sheet.columns})


def test_the_tables_are_in_the_files_units(run, tmp_path, quick_figures):
    folder = run.report(tmp_path / "r.html")
    rows = pd.read_csv(folder / "predictions.csv", parse_dates=["Origin", "Time"])
    assert_allclose(rows["Actual"], SALES[rows["Time"]])
    assert ((rows["Time"].dt.month - rows["Origin"].dt.month) % 12 == rows["Ahead"]).all()
    assert_allclose(rows["Error"], rows["Actual"] - rows["Forecast"], atol=1e-6)
    assert rows["Forecast"].between(rows["Low"], rows["High"]).all()

    test = rows[rows["Period"] == "Test"]
    assert test["Time"].min() == SALES.index[-18] and len(test) == 18 * 6 - 15
    guesses = {
        "This model": test["Forecast"],
        "Same as last time": SALES[test["Origin"]],
        "Same as last season": SALES.shift(12)[test["Time"]],
    }
    scores = pd.read_csv(folder / "scores.csv", index_col=[0, 1]).sort_index().loc["Test"]
    steps = pd.read_csv(folder / "steps-ahead.csv")
    for way, guess in guesses.items():
        errors = (test["Actual"] - guess.to_numpy()).abs()
        wanted = errors.mean(), (errors**2).mean() ** 0.5, 100 * (errors / test["Actual"]).mean()
        assert_allclose(scores.loc[way, ["MAE", "RMSE", "MAPE (%)"]], wanted)
        assert_allclose(steps[way], errors.groupby(test["Ahead"]).mean())
    assert scores.loc["Smoothing alone", "MAPE (%)"] < 10

    future = pd.read_csv(folder / "forecast.csv")
    assert future["month"][0] == "2020-01-01"
    assert_allclose(future.iloc[:, 1:], run.forecast().iloc[:, 1:])
    columns = pd.read_csv(folder / "columns.csv", index_col=0)
    assert columns["Role"].to_dict() == {"sales": "target", "month": "time"}
    assert columns.loc["sales", "Maximum"] == SALES.max()
    assert "corrections" in (folder / "importance.csv").read_text("utf-8")

    page, said = (tmp_path / "r.html").read_text("utf-8"), (folder / "method.txt").read_text()
    assert page.count("<svg") == 8 and not re.search(r"\bnan\b", page)
    covered = test["Actual"].between(test["Low"], test["High"]).mean()
    facts = "119 values", "step of 1 month", "No value at 1 step", "season of 1 year"
    facts += "for testing from 2018-07-01", f"holds {covered:.0%}", "trained again on the whole"
    assert [fact for fact in facts if fact not in said] == []


def test_the_command_repeats_the_forecast(run, tmp_path):
    words = shlex.split(repeat_command(run.project)[0])[1:]
    assert command_line([*words, "-o", str(tmp_path / "again.bpviz")]) == 0
    assert bpviz.load(tmp_path / "again.bpviz").forecast().equals(run.forecast())


def test_without_the_known_future_it_says_so_and_goes_on(tmp_path, quick_figures):
    rows = SALES.reset_index().assign(offer=RANDOM.integers(0, 2, 120))
    run = bpviz.train(rows, target="sales", horizon=1, known="offer", epochs=0, test=0)
    folder = run.report(tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "The forecast needs" in page and "There is no test period" in page
    assert "trained again" not in page and not list(folder.glob("*forecast*"))


def test_the_first_few_series_are_drawn_each_with_its_own_values(monkeypatch):
    shops = {name: SALES[at:] * 10**at for at, name in enumerate("abcde")}
    rows = pd.concat(shops, names=["shop"]).reset_index()
    run = bpviz.train(rows, target="sales", group="shop", horizon=4, epochs=2)
    results, future = results_of(run), run.forecast().query("shop == 'c'")
    plates = {plate.subject: plate for plate in course_plates(results)}
    assert "past-4" in plates and "past-5" not in plates and "4 of the 5" in results.left_out[0]
    plates["forecast-3"].draw(axes := Figure().add_subplot())
    actual, forecast = (line.get_ydata() for line in axes.lines[:2])
    assert_allclose(actual, shops["c"][-len(actual) :])
    assert_allclose(forecast, future["sales"])

    monkeypatch.setattr(tables, "_OTHER_ROWS", 40)
    sheet = tables.row_sheet(results)
    listed = frame(sheet)
    assert (listed["Period"] == "Training").sum() <= 40 < (listed["Period"] == "Test").sum()
    assert "10 of the" in sheet.caption
    wanted = [shops[name][time] for name, time in listed[["Series", "Time"]].to_numpy()]
    assert_allclose(listed["Actual"].astype(float), wanted)


def test_a_committee_has_out_of_fold_forecasts():
    fitted = bpviz.fit(SALES.reset_index(), effort="quick", horizon=2, epochs=3)
    results = results_of(fitted)
    errors = frame(tables.row_sheet(results)).query("Period == 'Out-of-fold'")["Error"]
    assert errors.astype(float).abs().mean() == pytest.approx(
        fitted.scores["cross_validation"]["mae"]
    )
    assert "each network is trained again" in method(fitted.project, results)


def test_the_formula_is_refused_with_the_way_to_the_exports(run, tmp_path, capsys):
    with pytest.raises(bpviz.InputError, match=r"\.py and \.m exports"):
        run.formula()
    assert command_line(["formula", str(run.save(tmp_path / "run.bpviz"))]) == 2
    assert "bpviz export RUN.bpviz" in capsys.readouterr().err
