"""The `features` setting, from its text to all that answers with it."""

import math

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import bpviz
from bpviz.analysis.importance import importance, importance_shares
from bpviz.data.terms import Term, Terms
from bpviz.errors import InputError
from bpviz.jobs.optimizing.points import Coding

NAMES = ["x1", "x2", "Water (kg, net)", "a*b", "a", "b", "b*c", "c", "log(q)", "T", "t", "01"]
ALL = "x1^2,x1*x2,x1/size,sin(x1),cos(x2),log(size),log(x1+9),sqrt(size),size^-2"


@pytest.fixture(scope="module")
def frame():
    x1, x2, size = np.random.default_rng(0).uniform([-2, -2, 1], [2, 2, 9], (200, 3)).T
    return pd.DataFrame({"x1": x1, "x2": x2, "size": size, "y": 3 * x1 * x2 - (x1 - 0.5) ** 2})


@pytest.fixture(scope="module")
def every(frame):
    given = {"hidden": 3, "activation": "tanh", "dtype": "float64", "ignore": "x2"}
    return bpviz.train(frame, features=ALL, epochs=2, **given)


@pytest.fixture(scope="module")
def exact(frame):
    """It has just the inputs that make y a straight line."""
    given = {"hidden": "none", "optimizer": "lm", "ignore": "x2", "stop": "never", "epochs": 20}
    return bpviz.train(frame, features="x1*x2, x1^2", **given)


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("X1 ** 2, x2²", [("power", ("x1",), 2), ("power", ("x2",), 2)]),
        ("x2*x1,x1*x2,x1*x1", [("product", ("x1", "x2"), 0), ("power", ("x1",), 2)]),
        (
            "x1/water (KG, net),LN(1 + Water (kg, net))",
            [("ratio", ("x1", NAMES[2]), 0), ("log", (NAMES[2],), 1)],
        ),
        ("a*b^2,a*b", [("power", ("a*b",), 2), ("product", ("a", "b"), 0)]),
        ('"a*b"*c', [("product", ("a*b", "c"), 0)]),
        ("sin(log(q)),T*t", [("sine", ("log(q)",), 0), ("product", ("T", "t"), 0)]),
        ("none", []),
    ],
)
def test_terms_are_read_by_the_names_that_exist(text, wanted):
    terms = Terms(NAMES)
    assert terms.read([text]) == wanted
    assert terms.read([",".join(terms.text(Term(*term)) for term in wanted)]) == wanted


def test_columns_without_such_names_are_counted():
    assert Terms(["column 1", "column 2"]).read(["x2^2"]) == [("power", ("column 2",), 2)]


@pytest.mark.parametrize(
    "text", ["a*b*c", "x1", "x9^2", "x1^99", "x1^1", "1^2", "2*x1", "x1*x2*c", "print(x1)", "x1^"]
)
def test_anything_else_is_refused(text):
    with pytest.raises(InputError, match="further input"):
        Terms(NAMES).read([text])


def test_they_are_made_from_raw_values_and_then_scaled(every, frame):
    x1, x2, size = (frame[name] for name in ("x1", "x2", "size"))
    made = [x1, size, x1**2, x1 * x2, x1 / size, np.sin(x1), np.cos(x2), np.log(size)]
    made = np.column_stack([*made, np.log(x1 + 9), size**0.5, size**-2])[every.rows["train"]]
    dataset = every.training_data()
    assert_allclose(dataset.inputs("train"), (made - made.mean(0)) / made.std(0), atol=1e-12)
    names = [feature.name for feature in dataset.encoder.features]
    assert names[2:8] == ["x₁²", "x₁x₂", "x1 / size", "sin x₁", "cos x₂", "log(size)"]


@pytest.mark.parametrize(
    ("features", "more", "words"),
    [
        ("log(x1)", {}, r"no value in rows.*try log\(x1\+2\)"),
        ("x1/zero", {}, "no value in rows 1, 8, .* where 'zero' is 0"),
        ("y^2", {}, "'y' is the target"),
        ("kind*x1", {}, "holds categories"),
        ("sin(day)", {}, "holds dates"),
        ("zero^2", {"group": "zero"}, "is the group"),
        ("x1^2", {"horizon": 2}, "forecast takes no further"),
        ("x1^2", {"image": "2x2", "ignore": "kind,day"}, "Pictures take no further"),
    ],
)
def test_what_cannot_be_made_is_refused(frame, features, more, words):
    days = pd.date_range("2024-01-01", periods=200)
    extra = pd.DataFrame({"zero": np.arange(200) % 7, "kind": ["p", "q"] * 100, "day": days})
    with pytest.raises(InputError, match=words):
        bpviz.train(extra.join(frame), features=features, target="y", epochs=0, **more)


def test_a_new_row_with_no_logarithm_is_told_of_and_counts_as_missing(frame):
    run = bpviz.train(frame, features="log(size)", ignore="size", epochs=1)
    with pytest.warns(UserWarning, match=r"log\(size\) has no value in rows 1 and 2"):
        answers = run.predict([[1, 1, 0], [1, 1, -3], [1, 1, None], [1, 1, 8]])
    assert answers[0] == answers[1] == answers[2] != answers[3]


def test_a_column_that_is_switched_off_still_counts(exact):
    assert exact.predict([1.5, -1, 4])[0] == pytest.approx(-5.5)
    found = importance(exact.model, exact.training_data())
    assert {each.name for each in found if each.loss > 1} == {"x1", "x2"}
    # The picture's shares are those of x1, x2, size, x1*x2 and x1^2.
    shares = importance_shares(exact.model, exact.training_data())
    assert (shares > 0.01).tolist() == [True, False, False, True, True]
    best = exact.optimize("max", limits={"x2": (-0.2, 0.4)})[0]["inputs"]
    assert [best["x1"], best["x2"]] == pytest.approx([1.1, 0.4], abs=1e-3)


def test_slopes_agree_with_differences(every):
    coding, point = Coding(every.model.encoder), np.array([0.7, -1.2, 3.0])
    pulls, nudges = np.linspace(-1, 2, 11), 1e-6 * np.eye(3)
    differences = (coding.coded(point + nudges) - coding.coded(point - nudges)) @ pulls / 2e-6
    assert_allclose(coding.passed_back(point, pulls), differences, rtol=1e-6)


def test_the_formula_works_them_out(every):
    names = {"x1": 0.7, "x2": -1.2, "size": 3.0}
    wanted = every.predict(list(names.values()))[0]
    exec(every.formula().text, vars(math).copy(), names)
    assert names["y"] == pytest.approx(wanted, abs=1e-4)


def test_projects_and_imports_keep_them(every, frame, tmp_path):
    every.export(tmp_path / "m.json")
    again = bpviz.train(frame, start_from=tmp_path / "m.json", epochs=0)
    for run in bpviz.load(every.save(tmp_path / "m.bpviz")), again:
        assert_allclose(run.predict(frame), every.predict(frame))
    refitted = again.training_data().with_rows(again.rows, again.project.current.asked)
    assert refitted.encoder.features == every.model.encoder.features
    with pytest.raises(InputError, match="keeps the inputs"):
        bpviz.train(frame, start_from=tmp_path / "m.json", features="x1^3")


def test_the_csv_names_both_columns_of_a_product(exact, tmp_path):
    exact.export(tmp_path / "m.csv")
    scaling = pd.read_csv(tmp_path / "m.scaling.csv")
    rows = scaling[scaling.name == "x₁x₂"][["part", "column", "function"]].fillna("")
    assert rows.to_numpy().tolist() == [["input", "x1", "product"], ["other", "x2", ""]]
