"""The best inputs, against finite differences, brute force and known optima."""

import functools
import itertools
import json
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import bpviz
from bpviz.cli.program import run as command
from bpviz.errors import InputError
from bpviz.jobs.optimizing.points import Coding, as_rows, points_of
from bpviz.model.slopes import answer_and_slopes

KNOWN = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "best_inputs.py"))


@functools.cache
def trained(case):
    return bpviz.train(
        KNOWN["table_for"](case, 500), target="y", hidden=24, optimizer="lm", epochs=30
    )


@functools.cache
def mixed_table():
    random = np.random.default_rng(0)
    a, b, days = random.random(200), random.integers(0, 9, 200), random.integers(0, 900, 200)
    kind = random.choice(["oak", "ash"], 200)
    y = np.exp(a + b / 9 + np.sin(days / 58.13) + (kind == "oak"))
    when = pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D")
    grade = np.array(["low", "mid", "top"])[np.digitize(a + b / 9, [0.7, 1.2])]
    columns = {"a": 50 * a, "b": b, "when": when, "kind": kind, "y": y, "z": 3 - a, "grade": grade}
    return pd.DataFrame(columns | {"passed": np.where(a > 0.4, "yes", "no")})


def on_mixed(targets, make=bpviz.train, **settings):
    table = mixed_table()[["a", "b", "when", "kind", *targets]]
    return make(table, target=targets, use=["when"], split="random", **settings)


@pytest.mark.parametrize(
    ("targets", "settings"),
    [
        (["y"], {"target_transform": "log"}),
        (["y", "z"], {"output_activation": "sigmoid"}),
        (["y"], {"hidden": "none", "ceiling": 9}),
        (["grade"], {}),
        (["grade"], {"output_activation": "sigmoid", "target_coding": "soft"}),
        (["passed"], {"target_coding": "single"}),
        (["y"], {"make": functools.partial(bpviz.fit, effort="quick")}),
    ],
)
def test_slopes_match_finite_differences(targets, settings):
    run = on_mixed(targets, dtype="float64", epochs=8, activation="tanh", **settings)
    model, coding = run.model, Coding(run.model.encoder)
    assert len(model.members) > 1 or "make" not in settings
    assert {"value", "is", "sin", "cos"} <= {feature.op for feature in model.encoder.features}
    points, at = points_of(run.training_data(), np.arange(12)), len(model.encoder.answer_names) - 1
    values, slopes = answer_and_slopes(model, coding.coded(points), at)
    assert values == pytest.approx(model.predict(as_rows(points)).values[:, at])
    found = np.array([coding.passed_back(*pair) for pair in zip(points, slopes, strict=True)])
    for source, step in enumerate(1e-5 * np.eye(4)[:3]):
        up, down = (model.predict(as_rows(points + s)).values[:, at] for s in (step, -step))
        assert np.abs(up - down).max() > 0
        assert found[:, source] == pytest.approx((up - down) / 2e-5, rel=1e-4, abs=1e-8)


@pytest.mark.parametrize(
    "case",
    ["Limited and fixed", "A wanted value", "Two hills", "A corner of five", "Between levels"],
)
def test_the_answer_is_within_two_percent_of_a_known_optimum(case):
    assert KNOWN["misses"](case, trained(case))[0] < 0.02


def test_answers_are_distinct_ordered_repeatable_and_what_the_model_predicts():
    run, limits = trained("Limited and fixed"), {"b": (None, 0.4), "c": 0.9}
    answers = run.optimize("max", limits=limits, seed=3)
    assert answers == run.optimize("max", limits={"B": "<0.4", "c": "0.9"}, seed=3)
    rows, predicted = [a["inputs"] for a in answers], [a["predicted"] for a in answers]
    assert len(rows) == 3
    assert all(row["b"] <= 0.4 and row["c"] == 0.9 for row in rows)
    assert predicted == sorted(predicted, reverse=True) == pytest.approx(run.predict(rows))
    ends = np.array([(a["low"], a["high"]) for a in answers]).T
    assert ends == pytest.approx(np.array(run.interval(rows)))
    for one, other in itertools.combinations(rows, 2):
        assert np.hypot(one["a"] - other["a"], (one["b"] - other["b"]) / 0.4) > 0.19


def test_categories_and_whole_numbers_match_brute_force():
    run = trained("A category and a count")
    grid = list(itertools.product(np.linspace(0.01, 0.99, 99), range(10), ["oak", "ash", "elm"]))
    best = run.optimize("max")[0]
    assert best["predicted"] >= run.predict(grid).max() - 1e-3
    assert [best["inputs"][name] for name in ("n", "kind")] == [4, "ash"]
    for answer in run.optimize("min", {"kind": ["oak", "elm"], "n": (2.5, 6.5)}):
        assert answer["inputs"]["kind"] != "ash"
        assert answer["inputs"]["n"] in (3, 4, 5, 6)


@pytest.mark.parametrize("whole", ["none", "a+b+c", "a"])
def test_a_sum_is_held(whole):
    answers = trained("Shares of 100").optimize("max", sums={"a+b+c": 100}, whole=whole)
    assert list(answers[0]["inputs"].values()) == pytest.approx([45, 25, 30], abs=3)
    for inputs in (answer["inputs"] for answer in answers):
        assert sum(inputs.values()) == pytest.approx(100, abs=1e-6)
        assert all(isinstance(inputs[name], int) for name in inputs if name in whole)


def test_it_stays_where_there_are_data_and_says_when_it_has_left():
    random = np.random.default_rng(0)
    a = random.random(400)
    b = a + random.uniform(-0.1, 0.1, 400)
    run = bpviz.train({"a": a, "b": b, "y": 5 + a - b}, hidden="none", use=["a", "b"], epochs=60)
    near, far = (run.optimize("max", leave_data=leave, count=1)[0] for leave in (False, True))
    assert near["in_data"]
    assert 0.09 < near["inputs"]["a"] - near["inputs"]["b"] < 0.13
    assert far["inputs"]["a"] - far["inputs"]["b"] > 0.9
    forced = run.optimize("max", {"a": (0.8, 1), "b": (0, 0.2)})[0]
    assert forced["inputs"]["a"] - forced["inputs"]["b"] < 0.7
    for answer in far, forced:
        assert not answer["in_data"]
        assert "No training row is near" in answer["notices"][0]
    assert run.optimize("max", {"a": (0, 9)})[0]["inputs"]["a"] <= 1
    beyond = run.optimize("max", {"a": (0, 9)}, leave_data=True)[0]
    assert beyond["inputs"]["a"] == 9
    assert "'a' is outside its training range" in beyond["notices"][0]
    assert "as near to 70 as" in run.optimize(70)[0]["notices"][0]


def test_a_class_a_target_and_a_date_are_chosen():
    run = on_mixed(["grade"], epochs=60)
    best = run.optimize("max", {"when": "2021-03-01..2021-03-31"}, target="mid", count=1)[0]
    assert best["others"] == {"grade": "mid"}
    assert best["predicted"] == pytest.approx(run.probabilities([best["inputs"]])[0, 1])
    assert pd.Timestamp(best["inputs"]["when"]).strftime("%Y-%m %H:%M") == "2021-03 00:00"
    assert run.optimize(0.3, target="top", count=1)[0]["predicted"] == pytest.approx(0.3, abs=1e-3)
    with pytest.raises(InputError, match="which class"):
        run.optimize("max")
    run = on_mixed(["y", "z"], epochs=60)
    best = run.optimize("min", target="z", count=1)[0]
    assert best["inputs"]["a"] > 45
    assert [best["others"]["y"], best["predicted"]] == pytest.approx(
        run.predict([best["inputs"]])[0]
    )


def test_more_inputs_than_move_at_once():
    random = np.random.default_rng(0)
    x, signs = random.random((1500, 700)), random.choice([-1, 1], 700)
    run = bpviz.train((x, 100 + x @ signs), hidden="none", validation=0, test=0, epochs=60)
    best = run.optimize("max", leave_data=True, count=1)[0]
    assert list(best["inputs"].values()) == pytest.approx(signs.clip(0), abs=0.03)
    assert not best["in_data"]
    wanted = run.optimize(105, {1: 0.3}, sums={"2+3+4": 1}, count=1)[0]
    assert wanted["predicted"] == pytest.approx(105, abs=0.05)
    assert wanted["in_data"]


def test_no_training_row_beats_the_answer():
    x = np.random.default_rng(0).normal(size=(40_000, 2))
    x[-1] = 9  # too far from the others to climb to, and too rare for a sample
    run = bpviz.train((x, x.sum(axis=1)), hidden="none", validation=0, test=0, sentinels="keep")
    assert run.optimize("max", count=1)[0]["predicted"] >= run.predict(x).max() - 1e-4


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ({"aim": "biggest"}, "max or min"),
        ({"aim": float("inf")}, "cannot be"),
        ({"limits": {"aa": 1}}, "no column 'aa'"),
        ({"limits": {"y": 1}}, "not an input"),
        ({"limits": {"a": (1, 0)}}, "No value"),
        ({"limits": {"a": float("nan")}}, "must be a number"),
        ({"limits": {"n": (2.2, 2.8)}}, "whole numbers"),
        ({"limits": {"kind": "pine"}}, "choose from"),
        ({"limits": ["a"]}, "dict"),
        ({"sums": {"a+n": 50}}, "add up to between"),
        ({"sums": {"a+n": 3.5}, "limits": {"a": 0.1}}, "No inputs keep"),
        ({"sums": {"a+kind": 1}}, "Only numbers"),
        ({"count": 0}, "answers"),
    ],
)
def test_a_bad_question_is_refused(question, words):
    with pytest.raises(InputError, match=words):
        trained("A category and a count").optimize(**{"aim": "max"} | question)


@pytest.mark.parametrize("name", ["run.bpviz", "run.npz"])
def test_the_command_line(name, tmp_path, capsys):
    run, path = trained("A category and a count"), str(tmp_path / name)
    run.save(path) if name.endswith("bpviz") else run.export(path)
    question = ["optimize", path, "--aim", "max", "--limit", "a=0..0.5", "--limit", "kind=oak"]
    assert command([*question, "--json"]) == 0
    best = json.loads(capsys.readouterr().out)[0]
    assert best["inputs"] == {"a": pytest.approx(0.2, abs=0.05), "n": 4, "kind": "oak"}
    assert best["low"] < best["predicted"] < best["high"]
    assert ("export holds no rows" in " ".join(best["notices"])) == name.endswith("npz")
    assert command(question) == 0
    assert "Answer 3" in capsys.readouterr().out
    assert command([*question, "--limit", "n"]) == 2


def test_limits_as_people_type_them(tmp_path, capsys):
    path = str(on_mixed(["y"], epochs=20).save(tmp_path / "run.bpviz"))
    ask = ["optimize", path, "--aim", "max", "--count", "1", "--json", "--limit"]
    assert command([*ask, "a<=20", "--limit", "b=2.5"]) == 0
    (best,) = json.loads(capsys.readouterr().out)
    assert best["inputs"]["a"] <= 20
    assert "'b' is fixed at 2.5, but otherwise takes whole numbers." in best["notices"]
    assert command([*ask, "a=10-20"]) == 2
    assert "A range is written 10..20." in capsys.readouterr().err
