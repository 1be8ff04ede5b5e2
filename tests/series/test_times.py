"""A series as people save it gives the same forecast, or a message that names the problem."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import bpviz
from bpviz.data.series.seasons import find_seasons
from tests.series.made_up import monthly, shops

CLEAN = monthly()


@pytest.fixture(scope="module")
def clean():
    return bpviz.train(CLEAN).forecast()


def from_file(frame, folder, **saving):
    frame.to_csv(path := folder / "series.csv", index=False, **saving)
    return bpviz.train(path)


DATES = CLEAN["date"].dt
SAVED = {
    "newest first": CLEAN[::-1],
    "shuffled": CLEAN.sample(frac=1, random_state=0),
    "a row twice": pd.concat([CLEAN, CLEAN[40:41]]),
    "year and month": CLEAN[["sales"]].assign(Year=DATES.year, Month=DATES.month),
    "month names": CLEAN[["sales"]].assign(Year=DATES.year, Month=DATES.strftime("%b")),
    "digits": CLEAN.assign(date=DATES.strftime("%Y%m%d")),
    "months alone": CLEAN.assign(date=DATES.strftime("%Y-%m")),
    "numbered": CLEAN.reset_index(names="no"),
    "blank months to come": pd.concat([CLEAN, monthly(99)[96:].assign(sales=np.nan)]),
}


@pytest.mark.parametrize("way", SAVED)
def test_another_way_of_saving_gives_the_same_forecast(way, clean, tmp_path):
    ahead = from_file(SAVED[way], tmp_path, sep=";", decimal=",").forecast()
    assert list(ahead["date"]) == list(pd.date_range("2018", periods=12, freq="MS"))
    np.testing.assert_allclose(ahead[["sales", "low"]], clean[["sales", "low"]], rtol=1e-5)


@pytest.mark.parametrize("index", ["dates", "periods"])
def test_pandas_keeps_its_times_in_the_index(index, clean):
    series = CLEAN.set_index("date")["sales"].rename_axis(None)
    series = series.to_period() if index == "periods" else series
    run = bpviz.train(series)
    pd.testing.assert_frame_equal(run.forecast(), clean)
    pd.testing.assert_frame_equal(run.forecast(series), clean)


@pytest.mark.parametrize("values", [list(CLEAN["sales"]), CLEAN["sales"].to_numpy()])
def test_bare_values_count_their_steps_and_find_their_season(values):
    run = bpviz.train(values)
    assert run.settings["season"] == (12,)
    assert list(run.forecast()["step"]) == list(range(97, 109))


@pytest.mark.parametrize(
    "step", ["10s", "15min", "h", "D", "B", "W", "28D", "SMS", "SME", "ME", "QS", "YE"]
)
def test_future_times_go_on_as_the_calendar_does(step):
    times = pd.date_range("1990-01-01", periods=50, freq=step)
    data = pd.DataFrame({"when": times[:44], "y": monthly(44)["sales"]})
    assert list(bpviz.train(data, horizon=6, epochs=1).forecast()["when"]) == list(times[44:])


def test_quarters_and_years(tmp_path):
    labels = [f"{2000 + n // 4} Q{n % 4 + 1}" for n in range(40)]
    ahead = from_file(
        pd.DataFrame({"period": labels, "y": monthly(40)["sales"]}), tmp_path
    ).forecast()
    assert list(ahead["period"][:2]) == list(pd.to_datetime(["2010-01-01", "2010-04-01"]))
    years = pd.DataFrame({"Year": range(2020, 1990, -1), "y": np.arange(30.0)[::-1] * 2.5})
    first = from_file(years, tmp_path).forecast().iloc[0]
    assert (first["Year"], first["y"]) == (2021, pytest.approx(75, abs=0.5))


def test_missing_rows_and_blank_cells_are_the_same_gaps(tmp_path):
    gone = [20, 21, 22, 50, 93]
    blank = CLEAN.assign(sales=CLEAN["sales"].mask(CLEAN.index.isin(gone)))
    runs = [from_file(each, tmp_path) for each in (blank, CLEAN.drop(gone))]
    assert any("No value at 5 steps; the longest gap is 3 months" in n for n in runs[1].notices)
    pd.testing.assert_frame_equal(*(run.forecast() for run in runs))
    truth = monthly(108, noise=0)["sales"][96:].to_numpy()
    assert np.abs(runs[0].forecast()["sales"] - truth).mean() < 2


def test_a_logger_whose_clock_wavers_keeps_its_steps():
    seconds = np.arange(300) * 601 + np.random.default_rng(0).integers(-20, 20, 300)
    data = pd.DataFrame({"t": pd.to_datetime(seconds, unit="s"), "y": monthly(300)["sales"]})
    run = bpviz.train(data)
    assert run.settings["season"] == (12,)
    assert "a step of 10 minutes" in " ".join(run.notices)
    assert "gap" not in " ".join(run.notices)


def test_the_hour_that_comes_twice_has_its_mean():
    times = pd.date_range("2024-10-20", periods=300, freq="h", tz="Europe/Berlin").tz_localize(None)
    run = bpviz.train(pd.DataFrame({"time": times, "y": monthly(300)["sales"]}), epochs=1)
    assert any("A time is repeated in 1 row" in notice for notice in run.notices)


@pytest.mark.parametrize(
    ("data", "settings", "words"),
    [
        (shops().drop(columns=["shop", "promo"]), {}, "several values for one time"),
        (CLEAN.assign(date=CLEAN["date"].mask(CLEAN.index == 5, "2210-06-01")), {}, "row 6 comes"),
        (CLEAN[:4], {"horizon": 1}, "6 values or more"),
        (CLEAN, {"horizon": 200}, "shorter horizon"),
        (CLEAN, {"lags": 90}, "Ask for fewer"),
        (CLEAN, {"season": 60}, "two cycles"),
        (CLEAN, {"horizon": 3, "task": "regress"}, "make a forecast"),
        (CLEAN, {"horizon": 3, "split": "random"}, "latest part"),
        (CLEAN, {"known": "sales", "target": "sales"}, "cannot be known"),
        (shops(), {"horizon": 3, "target": "promo"}, "needs numbers"),
        (shops(), {"horizon": 3, "time": "promo"}, "cannot order"),
    ],
)
def test_what_cannot_be_forecast_is_named(data, settings, words):
    with pytest.raises(bpviz.InputError, match=words):
        bpviz.train(data, **settings)


def test_a_table_stays_a_table():
    assert bpviz.train(CLEAN, task="regress", epochs=1).settings["horizon"] is None
    for data in CLEAN.assign(price=np.cos(CLEAN.index)), CLEAN.assign(date=CLEAN.index / 7):
        with pytest.raises(bpviz.InputError, match="no forecast"):
            bpviz.train(data, epochs=1).forecast()


def test_a_newer_file_must_have_the_same_step():
    with pytest.raises(bpviz.InputError, match=r"step of 1 day, but .* 1 month"):
        bpviz.train(CLEAN).forecast(CLEAN.assign(date=pd.date_range("2020", periods=96)))


def test_seasons_are_found_where_there_are_some():
    random, steps = np.random.default_rng(0), np.arange(900)
    for length in 4, 7, 12, 31, 100:
        values = 5 * np.sin(steps * 2 * np.pi / length) + steps / 50 + random.normal(size=900)
        assert find_seasons([values], ()) == (length,)
    weekly = 3 * np.sin(steps * np.pi / 12) + 4 * (steps // 24 % 7 > 4) + random.normal(size=900)
    assert find_seasons([weekly], ()) == (24, 168)
    noises = random.normal(size=(20, 900))
    wanders = [*noises.cumsum(axis=1), *lfilter([1], [1, -1.5, 0.8], noises)]
    assert sum(bool(find_seasons([each], ())) for each in wanders) <= 5


def daily(count=500, seed=0):
    steps, noise = np.arange(count), np.random.default_rng(seed).normal(size=count)
    values = 100 + 20 * np.sin(steps * 2 * np.pi / 7) + 3 * noise
    return pd.Series(values, pd.date_range("2022", periods=count), name="y")


def test_a_long_gap_before_the_last_value_does_not_run_away():
    whole = daily(507)
    ahead = bpviz.train(whole[:500].drop(whole.index[299:499])).forecast()
    np.testing.assert_allclose(ahead["y"], whole[500:], rtol=0.15)


@pytest.mark.parametrize(("back", "value"), [(1, 1100), (10, 5000), (1, 0), (3, -999)])
def test_one_wild_value_is_named_and_bends_no_forecast(back, value, clean):
    run = bpviz.train(CLEAN.assign(sales=CLEAN["sales"].mask(CLEAN.index == 96 - back, value)))
    assert any(f"{value} at 2017" in notice for notice in run.notices)
    np.testing.assert_allclose(run.forecast()["sales"], clean["sales"], rtol=0.03)


def test_a_new_level_is_believed_once_it_lasts():
    values = daily(200)
    values.iloc[-25:] += 400
    assert bpviz.train(values).forecast()["y"].mean() == pytest.approx(500, rel=0.1)


def test_closed_hours_are_passed_over():
    times = pd.date_range("2024-01-01 09:30", periods=24 * 63, freq="h")
    times = times[(times.day_of_week < 5) & (times.hour >= 9) & (times.hour < 18)]
    noise = np.random.default_rng(0).normal(size=len(times))
    visits = pd.Series(50 + 20 * np.cos(times.hour.to_numpy()) + noise, times, name="y")
    ahead = bpviz.train(visits[:-50], horizon=20).forecast()
    assert list(ahead["date"]) == list(times[-50:-30])
    np.testing.assert_allclose(ahead["y"], visits[-50:-30], atol=4)


@pytest.mark.parametrize("step", ["h", "B", "MS"])
def test_times_with_a_zone_stay_on_the_clock_of_the_wall(step, tmp_path):
    times = pd.date_range("2023-03-01", periods=103, freq=step, tz="Europe/Berlin")
    data = pd.DataFrame({"when": times[:100], "y": monthly(100)["sales"]})
    for run in from_file(data, tmp_path), bpviz.train(data):
        assert list(run.forecast()["when"][:3]) == list(times[100:].tz_localize(None))


@pytest.mark.parametrize("form", ["%d/%m/%Y", "%m/%d/%Y"])
def test_the_first_of_each_month_settles_the_order_of_day_and_month(form, clean, tmp_path):
    ahead = from_file(CLEAN.assign(date=DATES.strftime(form)), tmp_path).forecast()
    pd.testing.assert_frame_equal(ahead, clean, rtol=1e-5)


def test_other_ways_to_tell_the_time():
    values = CLEAN["sales"]
    from_r = bpviz.train({"time": (2010 + CLEAN.index / 12).to_numpy().round(3), "value": values})
    assert from_r.settings["season"] == (12,)
    assert from_r.forecast()["time"][0] == pytest.approx(2018, abs=0.001)
    mondays = pd.date_range("2019-12-30", periods=97, freq="7D")
    weeks = mondays[:96].isocalendar()[["year", "week"]].astype(int).reset_index(drop=True)
    assert bpviz.train(weeks.assign(y=values)).forecast()["date"][0] == mondays[96]
    late = mondays[:95].append(mondays[95:96] + pd.Timedelta(days=1))
    assert bpviz.train({"date": late, "y": values}).forecast()["date"][0] == mondays[96]


def test_two_cycles_are_enough_for_a_season_and_zeros_before_a_launch_are_no_values():
    sales = monthly(96, noise=0.1)["sales"]
    run = bpviz.train(
        CLEAN[:84].assign(sales=sales[:84].mask(CLEAN.index[:84] < 60, 0)), horizon=12
    )
    np.testing.assert_allclose(run.forecast()["sales"], sales[84:], rtol=0.08)
