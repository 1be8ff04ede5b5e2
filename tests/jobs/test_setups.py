"""A set-up's line leads back to the very same weights, and reaches nothing else."""

import base64
import random
import zlib
from urllib.parse import quote

import numpy as np
import pytest

import bpviz
from bpviz.errors import InputError
from bpviz.jobs.setups.line import as_line, from_line
from bpviz.jobs.setups.setup import Setup
from bpviz.training.changes import differences
from bpviz.training.presets import PRESETS


def assert_same(run, line=None):
    ours, theirs = run.project.current, bpviz.load(line or run.setup()).project.current
    assert np.array_equal(ours.cursor.weights, theirs.cursor.weights)
    assert all(
        np.array_equal(rows, theirs.dataset.rows[s]) for s, rows in ours.dataset.rows.items()
    )
    assert set(differences(ours.cursor.settings, theirs.cursor.settings)) <= {"initial_weights"}
    return theirs


@pytest.mark.parametrize("name", [name for name, preset in PRESETS.items() if preset.example])
def test_every_example_comes_back(name):
    run = bpviz.train(preset=name, epochs=4)
    assert assert_same(run).cursor.seen == run.project.current.cursor.seen


@pytest.mark.parametrize("seed", range(12))
def test_changes_in_mid_run_and_a_rewound_cursor_come_back(seed):
    pick = random.Random(seed)
    given = pick.choice([{}, {"optimizer": "sgd", "dropout": 0.2}, {"features": "x1*x2"}])
    run = bpviz.train("example:moons", noise=0.2, draw=seed, epochs=5, seed=seed, **given)
    options = [{"learning_rate": 0.003}, {"optimizer": "momentum"}, {"batch_size": 7}, {}]
    for change in pick.sample([*options, {"freeze": "1"}, {"weight_decay": 0.01}], 3):
        run.resume(epochs=3, **change)
    own = run.project.current
    if seed % 2:
        own.place_cursor(own.at(pick.randrange(own.latest.seen)), rewound=True)
    assert assert_same(run).cursor.seen == own.cursor.seen


def test_an_automatic_network_survives_a_change_of_method():
    x = np.random.default_rng(0).normal(size=(200, 3))
    assert_same(bpviz.train((x, x[:, 0] * x[:, 1]), epochs=3).resume(optimizer="sgd", epochs=2))


def test_weights_edited_by_hand_come_back_as_first_weights():
    run = bpviz.train("example:circles", epochs=3, validation=0)
    own = run.project.current
    own.edit(own.latest.weights * 0.5)
    assert assert_same(run).cursor.seen == 0


def test_cells_that_come_from_no_file_travel_in_the_line():
    table = {"a b": [1.5, None, 3, 4] * 10, "c&d": ["x", "=y", None, "x"] * 10, "t": range(40)}
    run = bpviz.train(table, target="t", epochs=2)
    assert_same(run)
    for damaged in run.setup()[:60], run.setup().replace("cells:e", "cells:f"):
        with pytest.raises(InputError, match="damaged"):
            bpviz.load(damaged)


def test_columns_that_the_run_leaves_out_stay_behind():
    x = np.random.default_rng(0).normal(size=40)
    table = {"patient": [f"Name {n}" for n in range(40)], "x": x, "y": np.sin(x)}
    theirs = assert_same(bpviz.train(table, epochs=2))
    assert theirs.dataset.table.columns[0].missing.all()


def test_a_file_goes_by_its_name_alone(tmp_path, monkeypatch):
    (folder := tmp_path / "private").mkdir()
    rng = np.random.default_rng(1)
    for name in "my data.csv", "test.csv":
        rows = (f"{a:.3f};{b:.3f};{a * b:.3f}" for a, b in rng.normal(size=(60, 2)))
        (folder / name).write_text("\n".join(["a;b, c;y", *rows]))
    run = bpviz.train(folder / "my data.csv", test=folder / "test.csv", ignore="b, c", epochs=2)
    line = run.setup()
    assert "private" not in line and " " not in line
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="which was not found"):
        bpviz.load(line)
    monkeypatch.chdir(folder)
    assert np.array_equal(bpviz.load(line).predict("test.csv"), run.predict("test.csv"))


@pytest.mark.parametrize("path", ["/etc/hosts", "../a.csv", "\\\\server\\a.csv", "~", "C:a.csv"])
@pytest.mark.parametrize("form", ["file:{}", "moons?test={}", "moons?targets_from={}"])
def test_a_line_cannot_name_another_folder(form, path):
    with pytest.raises(InputError, match="without its folder"):
        bpviz.load("bpviz:" + form.format(quote(path, "")))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("bpviz:nothing", "no example"),
        ("bpviz:moons?hiden=3", "Try 'hidden'"),
        ("bpviz:moons?at=soon", r"\(at: it should"),
        ("bpviz:moons?at=5&at=2", "must come after"),
        ("bpviz:?at=2", "names no data"),
        ("bpviz:moons?at=2&hidden=3&at=4", "cannot change in mid-run"),
        ("bpviz:iris?noise=1", "only to a generated example"),
        ("bpviz:moons?features=__import__('os')", "import"),
        (
            "bpviz:cells:" + base64.urlsafe_b64encode(zlib.compress(b" " * 10**7)).decode(),
            "damaged",
        ),
    ],
    ids=lambda value: value[:30],
)
def test_a_faulty_line_is_refused_with_the_cause(line, cause):
    with pytest.raises(InputError, match=cause):
        bpviz.load(line)


def test_a_line_survives_mail():
    sight = {"show": ("weights", "fit"), "choose": ("A b: c&d",), "row": 3, "select": "W1[2,1]"}
    setup = Setup(data="example:xor", settings={"hidden": "3,2"}, at=1.25, **sight)
    line = as_line(setup)
    assert from_line(f" <{line[:20]}\r\n  {line[20:].replace('&', '&amp;')}>\n") == setup
    assert from_line(f"{line.replace('bpviz:', 'bpviz://')}.") == setup


def test_training_from_a_line_goes_on_to_the_end():
    whole = bpviz.train("example:moons", epochs=9, seed=2)
    line = bpviz.train("example:moons", epochs=3, seed=2).setup()
    assert_same(bpviz.train(line, epochs=9), whole.setup())


def test_what_a_line_cannot_hold_is_refused(tmp_path):
    first = bpviz.train("example:moons", epochs=2)
    with pytest.raises(InputError, match="Save the project"):
        bpviz.train("example:moons", start_from=first, epochs=1).setup()
