import runpy
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import bpviz
from bpviz.cli.program import run as command_line
from bpviz.errors import KeptFileError
from bpviz.network.activations import HIDDEN_ACTIVATIONS
from bpviz.teaching.script import script as script_module
from bpviz.teaching.walkthrough.walk import row_in_turn, walk_row

_SHORT = {"hidden": (4, 3), "epochs": 4, "stop": "never", "dtype": "float64", "validation": 0}


def assert_same_weights(names, trained, tolerance=1e-9):
    run = trained.project.current
    assert not np.array_equal(run.cursor.weights, run.first.weights)
    for k, layer in enumerate(run.problem.layout.views(run.cursor.weights), 1):
        np.testing.assert_allclose(names["W"][k], layer.W, atol=tolerance, rtol=0)
        np.testing.assert_allclose(
            names["b"][k].ravel() if "b" in names else 0, layer.b, atol=tolerance, rtol=0
        )


def executed(trained):
    exec(trained.as_numpy().text, names := {})
    return names


@pytest.mark.parametrize(
    "settings",
    [
        *({"activation": name, "optimizer": "sgd"} for name in HIDDEN_ACTIVATIONS),
        {"activation": ("relu", "tanh"), "optimizer": "adam", "weight_decay": 0.01, "seed": 7},
        {"optimizer": "adamw", "weight_decay": 0.1, "batch_size": "all"},
        {"optimizer": "momentum", "weight_decay": 0.01, "batch_size": 1, "shuffle": False},
        {"optimizer": "momentum", "momentum_switch": 5, "batch_size": 7},
        {"output_activation": "sigmoid", "loss": "cross_entropy", "hidden": "none"},
        {"output_activation": "softmax", "loss": "squared", "bias": False},
        {"output_activation": "tanh", "loss": "sum_squared", "freeze": "2"},
        {"rule": "rashid", "freeze": "biases"},
        {"init": "steps", "weight_decay": 0.01},
        {"schedule": "step", "schedule_every": 2, "optimizer": "sgd"},
        {"schedule": "inverse", "schedule_every": 3, "optimizer": "momentum"},
        {"schedule": "cosine", "batch_size": 13},
        {"dropout": 0.3, "l1": 0.03, "optimizer": "sgd", "rule": "rashid", "shuffle": False},
        {"dropout": 0.5, "l1": 0.03, "optimizer": "momentum", "init": "steps", "seed": 3},
        {
            "dropout": 0.2,
            "l1": 0.05,
            "optimizer": "adam",
            "learning_rate": 0.1,
            "weight_decay": 0.1,
        },
        {"dropout": 0.2, "l1": 0.05, "optimizer": "adamw", "weight_decay": 0.1, "hidden": "none"},
    ],
    ids=str,
)
def test_the_script_trains_to_the_same_weights(settings):
    trained = bpviz.train("example:iris", **_SHORT | settings)
    assert_same_weights(executed(trained), trained)


def test_the_script_drops_the_same_neurons_behind_a_picture():
    trained = bpviz.train("example:digits", dropout=0.3, **_SHORT | {"epochs": 1})
    assert_same_weights(executed(trained), trained)


def test_the_script_lowers_the_rate_at_the_same_stalls():
    trained = bpviz.train(
        "example:iris", schedule="plateau", schedule_every=1, learning_rate=0.1,
 validation=0, epochs=15,
        dtype="float64",
    )  # fmt: skip
    assert trained.project.current.cursor.position["rate"] < 0.1
    assert_same_weights(executed(trained), trained)


def test_the_defaults_on_iris_run_with_numpy_alone(tmp_path):
    """From the untrained run, to the best epoch of a run that stops early."""
    path = tmp_path / "iris.py"
    assert command_line(["numpy", "example:iris", "-o", str(path)]) == 0
    code = [line for line in path.read_text().splitlines()[2:] if line and line[0] != "#"]
    assert len(code) <= 47
    check = "import runpy, sys; runpy.run_path('iris.py'); assert 'bpviz' not in sys.modules"
    done = subprocess.run([sys.executable, "-I", "-c", check], cwd=tmp_path, capture_output=True)
    assert done.stdout.startswith(b"W =") and not done.stderr and not done.returncode
    assert_same_weights(runpy.run_path(str(path)), bpviz.train("example:iris"), 1e-4)


def test_a_textbook_example_has_its_numbers_written_out():
    trained = bpviz.train(preset="mazur", epochs=1)
    assert "X = np.array([[0.05, 0.1]])" in trained.as_numpy().text
    assert executed(trained)["W"][2][0, 0] == pytest.approx(0.35891648)


@pytest.mark.parametrize("coding", ["single", "one_hot"])
def test_a_table_of_ones_own_with_awkward_names(coding):
    random = np.random.default_rng(0)
    table = pd.DataFrame({
        '"""\nraise SystemExit #': np.where(random.random(60) < 0.1, np.nan, random.random(60)),
        "土\\": random.choice(["it's", "b\rraise SystemExit"], 60),
        "kind": random.choice(["yes", "no"], 60, p=[0.3, 0.7]),
    })  # fmt: skip
    trained = bpviz.train(
        table, target="kind", class_weight="balanced", target_coding=coding, **_SHORT
    )
    assert "土" in trained.as_numpy().text
    assert_same_weights(executed(trained), trained)


def test_a_run_that_is_rewound_or_went_on_or_had_an_update_applied():
    trained = bpviz.train("example:iris", **_SHORT).resume(epochs=2)
    run = trained.project.current
    start = run.latest
    step = walk_row(run.problem, start, row_in_turn(run.problem, start, 0)).step
    run.record(step.points, step.end, "update applied")
    assert_same_weights(executed(trained), trained)
    run.place_cursor(run.at(1.3 * run.problem.rows), rewound=True)
    assert_same_weights(executed(trained), trained)


def test_many_numbers_go_into_a_file_beside_the_script(tmp_path, monkeypatch):
    monkeypatch.setattr(script_module, "_MOST_PACKED", 100)
    script = (trained := bpviz.train("example:iris", **_SHORT)).as_numpy()
    with pytest.raises(bpviz.InputError, match="too many numbers"):
        str(script)
    for _ in range(2):
        path, _ = script.save(tmp_path / "mine.py")
    assert_same_weights(runpy.run_path(str(path)), trained)
    exec(script.text_reading(tmp_path / "it's.npz"), names := {})
    assert_same_weights(names, trained)
    path.write_text(path.read_text() + "# my own work")
    (tmp_path / "other-numbers.npz").write_text("my own work")
    for name in "mine.py", "other.py":
        with pytest.raises(KeptFileError):
            script.save(tmp_path / name)


@pytest.mark.parametrize(
    ("data", "settings", "reason"),
    [
        ("example:iris", {"optimizer": "lm"}, "Levenberg"),
        (([[0], [1]], ["no", "yes"]), {"optimizer": "perceptron"}, "Perceptron"),
        ("example:digits", {"hidden": "conv2x3"}, "dense layers"),
    ],
)
def test_what_it_cannot_repeat_is_refused(data, settings, reason):
    with pytest.raises(bpviz.InputError, match=reason):
        bpviz.train(data, epochs=0, **settings).as_numpy()


def test_a_change_in_mid_run_is_refused():
    trained = bpviz.train("example:iris", **_SHORT).resume(epochs=1, learning_rate=0.5)
    with pytest.raises(bpviz.InputError, match=r"epoch 4 \(learning rate 0.5"):
        trained.as_numpy()
