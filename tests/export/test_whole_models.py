"""Committees, thresholds and error bars that come from real training, out and in again."""

import runpy

import numpy as np
import pandas as pd
import pytest

import bpviz
from bpviz.errors import InputError
from bpviz.export import export_model
from bpviz.jobs.importing import network_alone
from bpviz.jobs.transferring import on_other_data
from bpviz.model import Model
from bpviz.settings import make_settings

X = np.random.default_rng(0).normal(size=(200, 3))
SKEWED = np.exp(X[:, 0] + np.random.default_rng(1).normal(0, 0.3, 200)) + (X[:, 1] > 0)


@pytest.fixture(scope="module")
def fitted():
    run = bpviz.fit((X, SKEWED), effort="quick")
    assert len(run.model.members) > 1
    return run


def test_a_best_fit_answers_alike_in_its_exports(fitted, tmp_path):
    for suffix in ".npz", ".json", ".py":
        fitted.export(tmp_path / f"m{suffix}")
    for again in map(bpviz.load, (tmp_path / "m.npz", tmp_path / "m.json")):
        assert np.array_equal(again.predict(X), fitted.predict(X))
        assert np.array_equal(again.interval(X, 0.7), fitted.interval(X, 0.7))
    module = runpy.run_path(tmp_path / "m.py")
    np.testing.assert_allclose(module["predict"](X), fitted.predict(X), 1e-4, 1e-4)
    np.testing.assert_allclose(module["interval"](X), fitted.interval(X), 1e-4, 1e-4)


def test_one_member_is_never_taken_for_the_committee(fitted, tmp_path):
    fitted.export(path := tmp_path / "m.npz")
    for start in path, fitted:
        with pytest.raises(InputError, match=r"committee.*distil"):
            bpviz.train((X, SKEWED), start_from=start)
    with pytest.raises(InputError, match=r"m\.npz holds a committee"):
        network_alone(path)


def test_training_goes_on_with_the_logarithm(tmp_path):
    bpviz.train((X, SKEWED), target_transform="log", epochs=2).export(tmp_path / "log.npz")
    later = bpviz.train((X, SKEWED), start_from=tmp_path / "log.npz", epochs=1)
    assert later.model.encoder.log_shift and later.project.current.asked.target_transform == "log"
    bpviz.train((X, SKEWED), epochs=2).export(tmp_path / "plain.npz")
    with pytest.raises(InputError, match="logarithm"):
        bpviz.train((X, SKEWED), start_from=tmp_path / "plain.npz", target_transform="log")


@pytest.mark.parametrize("level", [0.01, 0.7], ids=["typical row is rare", "is common"])
def test_an_imported_threshold_carries_over(level, tmp_path):
    frame = pd.DataFrame(X, columns=[*"abc"]).assign(y=np.where(X[:, 0] > 0.5, "rare", "usual"))
    frame.to_csv(data := tmp_path / "data.csv", index=False)
    run = bpviz.train(data, target="y", threshold=level, epochs=3)
    run.export(path := tmp_path / "m.json")
    table, alone = run.project.source.table, network_alone(path)
    wanted = run.model.predict(table).predicted
    assert np.array_equal(Model.of(alone.current).predict(table).predicted, wanted)
    moved, _ = on_other_data(alone.current, alone.source, data, make_settings(), lambda _: None)
    assert Model.of(moved).threshold == run.model.threshold
    assert bpviz.train(data, start_from=path, epochs=1).threshold == level
    assert bpviz.train(data, start_from=path, epochs=1, threshold=0.3).threshold == 0.3


def test_the_csv_files_are_enough_for_a_committee_and_its_interval(fitted, tmp_path):
    fitted.export(tmp_path / "m.csv")
    weights = pd.concat([pd.read_csv(tmp_path / name) for name in ("m.csv", "m.interval.csv")])
    parts = dict(list(pd.read_csv(tmp_path / "m.scaling.csv").groupby("part")))
    functions = {
        "linear": lambda z: z,
        "tanh": np.tanh,
        "relu": lambda z: z.clip(0),
        "sigmoid": lambda z: 1 / (1 + np.exp(-z)),
        "softsign": lambda z: z / (1 + abs(z)),
        "gelu": lambda z: z / 2 * (1 + np.tanh((2 / np.pi) ** 0.5 * (z + 0.044715 * z**3))),
    }

    def answer(name):
        x = ((X[0] - parts["input"].offset) * parts["input"].scale).to_numpy()
        for number, function in enumerate(parts[f"{name}_layer"].function, 1):
            own = weights[weights.layer == f"{name}_{number}"].value.to_numpy()
            x = functions[function](own.reshape(-1, len(x) + 1) @ [*x, 1])
        [output] = parts[f"{name}_output"].itertuples()
        y = x[0] * output.scale + output.offset
        y = np.exp(y) - output.argument if output.function.startswith("exp") else y
        return max(y, 0) if output.function.endswith("non_negative") else y

    value = sum(row.scale * answer(row.name) for row in parts["share"].itertuples())
    assert value == pytest.approx(fitted.predict(X)[0], rel=1e-4)
    [interval] = parts["interval"].itertuples()
    half, shift = interval.scale * answer("width"), parts["member1_output"].argument.item()
    high = (
        (value + shift) * np.exp(half) - shift if interval.function == "logarithm" else value + half
    )
    assert high == pytest.approx(fitted.interval(X)[1][0], rel=1e-4)


def test_the_csv_names_the_threshold(cases, tmp_path):
    export_model(model := cases["threshold"].model, tmp_path / "m.csv")
    row = pd.read_csv(tmp_path / "m.scaling.csv").iloc[-1]
    assert (row.part, row["name"], row.argument) == ("threshold", "yes", model.threshold.level)
