"""The formula is judged by evaluating what it prints, on raw values."""

import json
import math
import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import bpviz
from bpviz.cli.program import run as command_line
from bpviz.network.activations import HIDDEN_ACTIVATIONS

FUNCTIONS = {name: getattr(math, name) for name in ("tanh", "exp", "sin", "cos", "pi")}
RANDOM = np.random.default_rng(0)
ROWS = pd.DataFrame(
    {
        "dose (mg)": RANDOM.uniform(0, 1e-3, 80),
        "northing": RANDOM.normal(4_864_900, 2, 80),
        "soil": RANDOM.choice(["clay", "it's \\ sand"], 80),
    }
)
SIGNAL = 1e3 * ROWS["dose (mg)"] + (ROWS["northing"] - 4_864_900) / 4 + (ROWS["soil"] == "clay")
GIVEN = ROWS.rename(columns={"dose (mg)": "dose_mg"})


def trained(target, **settings):
    targets = target if isinstance(target, dict) else {"out": target}
    usual = {"target": list(targets), "use": list(ROWS), "hidden": 3, "epochs": 20}
    return bpviz.train(ROWS.assign(**targets), **usual | settings)


def evaluated(text, names, given=GIVEN):
    code, rows = compile(text, "formula", "exec"), given.to_dict("records")
    for row in rows:
        exec(code, dict(FUNCTIONS), row)
    return np.array([[row[name] for name in names] for row in rows])


@pytest.mark.parametrize(
    "settings",
    [
        *({"activation": name} for name in HIDDEN_ACTIVATIONS),
        {"hidden": (4, 2), "scaling": "symmetric", "bias": False},
        {"hidden": "none"},
        {"output_activation": "sigmoid"},
        {"output_activation": "softsign", "target_transform": "log"},
        {"target_transform": "log", "ceiling": 3},
        {"epochs": 0},
    ],
    ids=str,
)
def test_the_text_gives_the_networks_quantities(settings):
    run = trained((np.exp(SIGNAL) - 1).clip(0), task="regress", **settings)
    assert_allclose(evaluated(run.formula(), ["out"])[:, 0], run.predict(ROWS), atol=2e-3)


def test_targets_far_from_zero_keep_their_digits():
    run = trained({"east": SIGNAL + 7e6, "tiny": SIGNAL * 1e-9})
    errors = evaluated(run.formula(), ["east", "tiny"]) - run.predict(ROWS)
    assert (np.abs(errors).max(axis=0) < [1e-3, 1e-12]).all()


@pytest.mark.parametrize(
    ("classes", "settings"),
    [
        ("abc", {}),
        ("abc", {"output_activation": "sigmoid", "target_coding": "soft"}),
        ("abc", {"output_activation": "tanh"}),
        ("ab", {"output_activation": "sigmoid", "threshold": 0.3}),
    ],
    ids=str,
)
def test_the_text_gives_the_probabilities(classes, settings):
    run = trained(pd.qcut(SIGNAL, len(classes), list(classes)).astype(str), **settings)
    found = evaluated(run.formula(), [f"p_{name}" for name in classes])
    assert_allclose(found, run.probabilities(ROWS), atol=5e-4)
    assert ("is over 0.3" in run.formula()) == ("threshold" in settings)


def test_dates_gaps_and_names_that_are_no_symbols():
    days = np.arange(19_000, 19_120)
    odd = ["温度", "h1", "lambda", "import os\nx = 1/0"]
    rows = pd.DataFrame(RANDOM.normal(size=(120, 4)), columns=odd)
    rows = rows.assign(day=pd.to_datetime(days, unit="D"), y=np.sin(days * 2 * np.pi / 7))
    rows.loc[::5, "h1"] = np.nan
    run = bpviz.train(rows, target="y", use=[*range(1, 6)], hidden=2, epochs=5)
    fill = float(re.search(r"x2 +h1:.*take (\S+)", text := run.formula())[1])
    given = rows[odd].set_axis(["x1", "x2", "x3", "import_os_x_1_0"], axis=1)
    given = given.assign(day=days, h1_missing=given["x2"].isna()).fillna(fill)
    assert "sin(" in text
    assert_allclose(evaluated(text, ["y"], given)[:, 0], run.predict(rows), atol=1e-3)


@pytest.mark.parametrize("activation", ["gelu", "sigmoid", "leaky_relu", "softsign"])
def test_the_latex_says_the_same(activation):
    run = trained(np.exp(SIGNAL), activation=activation, target_transform="log")
    text = run.formula().latex.partition("{align*}\n")[2].partition("\n\\end")[0]
    for pattern, plain in {
        r" \\\\\n  &\\qquad": "", r" \\\\|&": "", r"\{\\times\}10\^\{(.*?)\}": r"e\1",
        r"\\,": "*", r"\^": "**", r"\\lvert(.*?)\\rvert": r"abs(\1)",
        r"\\operatorname|[\\{}]|,(?! )": "",
        r"(?m)^(\w+)\(z\) =": r"def \1(z): return",
    }.items():  # fmt: skip
        text = re.sub(pattern, plain, text)
    *lines, function = text.splitlines()
    clay = ROWS["soil"] == "clay"
    given = ROWS.iloc[:, :2].set_axis(["x_1", "x_2"], axis=1).assign(x_31=clay, x_32=~clay)
    found = evaluated("\n".join([function, *lines]), ["y"], given)
    assert_allclose(found[:, 0], run.predict(ROWS), rtol=1e-3)


def test_the_tables_of_weights_give_the_answer():
    run, clay = trained(SIGNAL, activation="tanh"), ROWS["soil"] == "clay"
    first, last = (layer.to_numpy() for layer in run.formula().weights)
    inputs = np.column_stack([ROWS.iloc[:, :2], clay, ~clay])
    hidden = np.tanh(inputs @ first[:, :-1].T + first[:, -1])
    assert_allclose(hidden @ last[0, :-1] + last[0, -1], run.predict(ROWS), atol=1e-5)


def test_the_command_prints_it_for_an_export_too(tmp_path, capsys):
    run, path = trained(SIGNAL), str(tmp_path / "net.json")
    run.export(path)

    def printed(*flags):
        assert command_line(["formula", path, *flags]) == 0
        return capsys.readouterr().out

    assert_allclose(evaluated(printed(), ["out"])[:, 0], run.predict(ROWS), atol=1e-3)
    assert printed("--latex").strip() == run.formula().latex
    assert "Bias" in printed("--weights") and "toprule" in printed("--weights", "--latex")
    assert json.loads(printed("--json"))["weights"][1]["out"].keys() == {"h1", "h2", "h3", "Bias"}


def test_a_large_network_is_told_a_size_that_has_a_formula():
    wide = RANDOM.normal(size=(40, 300)), RANDOM.normal(size=40)
    with pytest.raises(bpviz.InputError, match="--hidden 3,") as refusal:
        bpviz.train(wide, hidden=4, epochs=0).formula()
    assert "1,209" in str(refusal.value)
    assert "h3 =" in bpviz.train(wide, hidden=3, epochs=0).formula()
