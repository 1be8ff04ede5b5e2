"""What forecasts learn, and that the rest of bpviz works on them."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import bpviz
from bpviz.cli.program import run as command
from tests.series.made_up import monthly, river, shops

ONE_SERIES = Path(__file__).parents[1] / "cases/one_series.txt"


def test_a_trend_and_a_season_are_carried_on():
    ahead = bpviz.train(monthly(noise=0)).forecast()
    assert list(ahead) == ["date", "sales", "low", "high"]
    np.testing.assert_allclose(ahead["sales"], monthly(108, noise=0)["sales"][96:], atol=0.3)


def test_one_column_is_a_forecast_with_no_settings():
    run = bpviz.train(ONE_SERIES)
    assert run.scores["test"]["mae"] < 0.3 * run.scores["test"]["baselines"]["same as last time"]
    assert not run.findings


def test_the_network_learns_a_law_that_smoothing_cannot():
    values = [0.3]
    for _ in range(601):
        values.append(3.9 * values[-1] * (1 - values[-1]))
    ahead = bpviz.train(values[:600], horizon=2).forecast()
    np.testing.assert_allclose(ahead.iloc[:, 1], values[600:], atol=0.05)


def test_the_past_of_another_column_is_used_if_it_helps():
    data = river(603)
    run = bpviz.train(data[:600], horizon=3)
    names = [source.name for source in run.model.encoder.inputs]
    assert {"level, 1 step ago", "rain, 2 steps ago"} <= set(names)
    assert not [name for name in names if "junk" in name or " in " in name]
    np.testing.assert_allclose(run.forecast()["level"], data["level"][600:], atol=1.2)


def test_series_of_any_size_share_a_file_and_a_known_future():
    data = shops()
    future = data["day"] > "2024-10-19"
    assert (data["promo"][future] == "yes").any()
    run = bpviz.train(data.assign(sales=data["sales"].mask(future)), known="promo")
    ahead = run.forecast()
    assert list(ahead["shop"]) == list(data["shop"][future])
    np.testing.assert_allclose(ahead["sales"], data["sales"][future], rtol=0.04)
    shouted = data.assign(sales=data["sales"].mask(future), promo=data["promo"].str.upper())
    pd.testing.assert_frame_equal(run.forecast(shouted), ahead)
    with pytest.raises(bpviz.InputError, match="needs 'promo' for the 7 days after 2024-10-26"):
        run.forecast(data)


def test_many_windows_at_once_equal_each_alone():
    framed = bpviz.train(monthly(400), epochs=0).project.current.dataset.series.framed
    together, picks = framed.at(np.arange(20, 399)), [0, 90, 200, 378]
    alone = framed.at(together.origins[picks])
    np.testing.assert_allclose(together.course[picks], alone.course, rtol=1e-10)


@pytest.mark.parametrize(
    "values", [[5.0] * 30, [0.0] * 30, [0, 0, 3, 0, 0, 0, 1] * 9, range(7), [0] * 5 + [1] * 55]
)
def test_degenerate_series_get_finite_forecasts(values):
    ahead = bpviz.train(list(values), horizon=3).forecast().to_numpy()[:, 1:]
    assert np.isfinite(ahead).all()
    assert 0 <= ahead.min() <= ahead[:, 0].max() <= max(values) + 4


def test_units_do_not_matter():
    plain = bpviz.train(monthly()).forecast()["sales"]
    for factor in 1e-9, 1e12:
        data = monthly().assign(sales=lambda own, by=factor: own["sales"] * by)
        np.testing.assert_allclose(bpviz.train(data).forecast()["sales"] / factor, plain, rtol=1e-3)


def test_a_target_named_low_keeps_its_name():
    ahead = bpviz.train(monthly().rename(columns={"sales": "low"})).forecast()
    assert list(ahead) == ["date", "low", "low low", "high low"]


def test_a_project_keeps_its_forecast_and_the_command_writes_it(tmp_path, capsys):
    data, project = tmp_path / "sales.csv", str(tmp_path / "sales.bpviz")
    monthly().to_csv(data, index=False)
    assert command(["train", str(data), "--horizon", "3", "-o", project]) == 0
    wanted, opened = bpviz.train(data, horizon=3), bpviz.load(project)
    assert opened.project.current.sequel
    assert opened.scores == wanted.scores
    assert command(["forecast", project, "-o", str(tmp_path / "out.csv")]) == 0
    written = pd.read_csv(tmp_path / "out.csv", parse_dates=["date"])
    pd.testing.assert_frame_equal(written, wanted.forecast())

    monthly(100).to_csv(newer := tmp_path / "newer.csv", index=False, sep=";", decimal=",")
    capsys.readouterr()
    assert command(["forecast", project, str(newer), "--json"]) == 0
    first = json.loads(capsys.readouterr().out)[0]
    assert first["date"] == "2018-05-01"
    assert first["low"] < monthly(101, noise=0)["sales"][100] < first["high"]
    assert command(["forecast", project, "-o", str(data)]) == 2
    assert command(["predict", project, str(newer)]) == 2
    assert "Use forecast" in capsys.readouterr().err


@pytest.mark.parametrize("part", [{"window": 10**9}, {"lags": [5000]}, {"horizon": 2}])
def test_a_damaged_framing_is_refused(part, tmp_path):
    bpviz.train(monthly(), epochs=1).save(path := tmp_path / "a.bpviz")
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(tmp_path / "b.bpviz", "w") as new:
        for name in old.namelist():
            content = old.read(name)
            if name.startswith("dataset") and name.endswith(".json"):
                entry = json.loads(content)
                entry["encoder"]["framing"] |= part
                content = json.dumps(entry)
            new.writestr(name, content)
    with pytest.raises(bpviz.InputError, match="damaged"):
        bpviz.load(tmp_path / "b.bpviz")


def test_best_fit_and_distilling(tmp_path):
    data = river(603)
    best = bpviz.fit(data[:600], horizon=3, effort="quick")
    assert list(best.scores) == ["train", "validation", "cross_validation", "test"]
    np.testing.assert_allclose(best.forecast()["level"], data["level"][600:], atol=1.2)
    opened = bpviz.load(best.save(tmp_path / "best.bpviz"))
    pd.testing.assert_frame_equal(opened.forecast(), best.forecast())
    np.testing.assert_allclose(best.distil().forecast()["level"], data["level"][600:], atol=1.5)


def test_a_sweep_finds_how_many_lags_are_needed():
    values = np.zeros(800)
    for at, noise in enumerate(np.random.default_rng(0).normal(size=800)):
        values[at] = -0.8 * values[at - 5] + noise
    found = bpviz.sweep(values, horizon=1, season="none", vary={"lags": [2, 6]}, seeds=1)
    assert found.best["lags"] == 6


def test_step_by_step_names_the_lags_and_the_diagnosis_sees_a_bad_rate():
    assert "sales, 1 month ago" in str(bpviz.train(monthly()).explain(3))
    wild = bpviz.train(river(), horizon=3, optimizer="sgd", learning_rate=50)
    assert "learning rate" in wild.findings[0]


def test_next_months_values_score_the_forecast_and_then_train_it(tmp_path):
    monthly(96).to_csv(path := tmp_path / "sales.csv", index=False)
    run = bpviz.train(path, horizon=2)
    (data := monthly(99)).to_csv(path, index=False)
    actual = data["sales"].to_numpy()
    errors = [
        abs(value - actual[end + step])
        for end in (96, 97, 98)
        for step, value in enumerate(run.forecast(data[:end])["sales"][: 99 - end])
    ]
    assert run.score(path)["scores"]["mae"] == pytest.approx(np.mean(errors))
    assert run.changes()["score"]["rows"] == 3
    assert str(run.update().forecast()["date"][0].date()) == "2018-04-01"


def test_a_known_column_may_be_blank_on_ordinary_days():
    data = shops(sizes=[("North", 1)]).drop(columns="shop").replace({"no": None})
    run = bpviz.train(data.assign(sales=data["sales"].mask(data.index >= 293)), known="promo")
    np.testing.assert_allclose(run.forecast()["sales"], data["sales"][293:], rtol=0.04)


def test_the_mase_of_a_series_that_starts_late_has_no_unit():
    def mase(size):
        data = shops(sizes=[(1, 1), (2, size)]).drop(index=range(300, 540), columns="promo")
        return bpviz.train(data, horizon=3, target_transform="log").scores["test"]["mase"]

    assert mase(1000) == pytest.approx(mase(1), rel=0.05)


def test_a_stored_forecast_stays_as_it_was():
    ahead = bpviz.load(Path(__file__).parents[1] / "project/version2_forecast.bpviz").forecast()
    assert str(ahead["day"][0].date()) == "2024-03-08"
    np.testing.assert_allclose(ahead.iloc[0, 1:].astype(float), [96.328, 94.529, 98.1612], 1e-5)
