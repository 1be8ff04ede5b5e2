"""Nothing from the future reaches a forecast, and its scores mean what they say."""

import numpy as np
import pandas as pd
import pytest

import bpviz
from bpviz.model.periods import Period
from tests.series.made_up import monthly, river, shops

CASES = {
    "monthly": (monthly, "sales", {}),
    "lawful": (lambda: pd.DataFrame({"y": np.sin(np.arange(200) / 2.7)}), "y", {}),
    "other columns": (river, "level", {"horizon": 3}),
    "groups": (lambda: shops().sort_values("day", ignore_index=True), "sales", {"known": "promo"}),
}


def replayed(run, moment):
    """Every forecast that starts before that moment, with its band."""
    forecaster = run.model.forecaster
    framed = forecaster.series.framed
    origins = framed.timeline.known[framed.timeline.moments[framed.timeline.known] < moment]
    return np.array(forecaster.forecast(Period.of(framed, origins)))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("case", CASES)
def test_later_rows_do_not_move_earlier_forecasts(case, seed):
    make, target, settings = CASES[case]
    data, random = make(), np.random.default_rng(seed)
    each = 2 if case == "groups" else 1
    steps = len(data) // each
    cut = int(random.integers(0.88 * steps, steps - 3))
    # One gap reaches up to the change, where filling from both sides would show.
    data.loc[[*random.integers(30, cut * each, 4), cut * each - 1], target] = np.nan
    changed = data.copy()
    numbers = changed.select_dtypes("number").columns
    changed.loc[cut * each :, numbers] *= random.uniform(
        -1, 3, (len(data) - cut * each, len(numbers))
    )
    one, other = (bpviz.train(own, epochs=20, **settings) for own in (data, changed))
    np.testing.assert_array_equal(one.weights[0], other.weights[0])
    np.testing.assert_allclose(replayed(one, cut), replayed(other, cut), rtol=1e-9)
    assert not np.allclose(replayed(one, steps), replayed(other, steps), equal_nan=True)


def test_no_row_learns_from_a_later_period():
    dataset = bpviz.train(monthly(200), epochs=0).project.current.dataset
    last = dataset.series.moments + dataset.series.framing.horizon
    for split, bound in zip(("train", "validation"), dataset.series.bounds, strict=True):
        assert last[dataset.rows[split]].max() == bound - 1


def test_scores_are_those_of_each_origin_in_the_test_period():
    data = monthly(120)
    run, values = bpviz.train(data, horizon=4), data["sales"].to_numpy()
    forecasts = replayed(run, 120)[0]
    pairs = [
        (start, step) for start in range(101, 119) for step in range(1, 5) if start + step < 120
    ]
    errors = {
        "own": [values[s + k] - forecasts[s, k - 1] for s, k in pairs],
        "same as last time": [values[s + k] - values[s] for s, k in pairs],
        "same as last season": [values[s + k] - values[s + k - 12] for s, k in pairs],
    }
    means, score = {way: np.abs(own).mean() for way, own in errors.items()}, run.scores["test"]
    assert score["rows"] == 18
    assert score["mae"] == pytest.approx(means.pop("own"))
    assert score["mase"] == pytest.approx(score["mae"] / np.abs(values[12:84] - values[:72]).mean())
    assert means == pytest.approx({way: score["baselines"][way] for way in means})
    assert "clearly beats both" in run.verdict


def test_a_random_walk_gets_no_claim_of_skill():
    walks = np.random.default_rng(0).normal(size=(20, 250)).cumsum(axis=1)
    verdicts = [bpviz.train(walk, horizon=6).verdict for walk in walks]
    assert sum("no skill" in each or "no clear skill" in each for each in verdicts) >= 19
    assert any('"same as last time" wins' in each for each in verdicts)


def test_the_verdict_says_when_last_season_wins():
    values = np.tile([3.0, 9, 4, 1, 7, 2], 20)
    assert '"same as last season"' in bpviz.train(values, season=6).verdict.rpartition(":")[2]


def test_the_band_holds_most_of_the_real_future():
    within = []
    for seed in range(15):
        data = monthly(108, seed, noise=4)
        ahead, future = bpviz.train(data[:96]).forecast(), data["sales"][96:].to_numpy()
        within.append((ahead["low"] <= future) & (future <= ahead["high"]))
    assert 0.85 < np.mean(within) < 0.995


def test_the_real_future_learns_from_the_held_out_periods_too():
    data = river(900)
    run = bpviz.train(data, horizon=3, use="rain")
    trained_on = run.project.current.dataset.rows["train"]
    assert "whole series" in run.final.origin
    again = run.project.current.sequel.seats[0].run.dataset
    assert len(again.rows["train"]) > 1.4 * len(trained_on)
    assert again.series.moments.max() + 3 == len(data) - 1
