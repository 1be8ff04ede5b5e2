"""Defaults, presets and resuming, as a script meets them."""

import csv

import numpy as np
import pytest

import bpviz
from bpviz.data.examples import EXAMPLES
from bpviz.settings import make_settings
from bpviz.training.optimizers import GRADIENT_METHODS
from bpviz.training.presets import PRESETS
from bpviz.training.revising import with_preset
from tests.training.samples import classes, quantities

# The least accuracy or R², on the test rows where there are any.
GOOD = {
    "xor": 1, "circles": 0.95, "moons": 0.93, "spirals": 0.95, "sine": 0.94, "curve": 0.99,
    "iris": 0.85, "digits": 0.94, "positioning": 0.95, "blobs": 0.97, "quadrants": 0.93,
    "slope": 0.97, "hills": 0.9,
}  # fmt: skip


def score(run):
    scores = run.scores.get("test") or run.scores["train"]
    return scores["accuracy"] if "accuracy" in scores else scores["r2"]


@pytest.mark.parametrize("name", GOOD)
def test_examples_succeed_with_their_presets(name):
    scores = [score(bpviz.train(preset=name, seed=seed)) for seed in range(10)]
    # From its textbook start, XOR now and then settles in a local minimum.
    assert sorted(scores)[name == "xor"] >= GOOD[name]


@pytest.mark.parametrize("name", GOOD)
def test_examples_succeed_as_plain_tables(name):
    assert score(bpviz.train(EXAMPLES[name].table())) >= GOOD[name]


@pytest.mark.parametrize("optimizer", GRADIENT_METHODS)
def test_every_method_solves_xor_with_no_other_settings(optimizer):
    assert score(bpviz.train(EXAMPLES["xor"].table(), optimizer=optimizer)) == 1


@pytest.mark.parametrize("batch", [None, 1])
@pytest.mark.parametrize("optimizer", ["sgd", "momentum", "adam"])
def test_the_automatic_rate_suits_many_correlated_inputs(optimizer, batch):
    random = np.random.default_rng(0)
    level = random.normal(size=120)
    spectra = level[:, None] + random.normal(0, 0.2, (120, 300))
    run = bpviz.train((spectra, level), optimizer=optimizer, batch_size=batch, activation="relu")
    assert not run.diverged
    assert score(run) > 0.9


def test_a_named_method_comes_without_decay_or_schedule():
    automatic, named = (
        bpviz.train(quantities(8000), epochs=0, optimizer=name).settings for name in (None, "adam")
    )
    assert automatic["weight_decay"] > named["weight_decay"] == 0
    assert (automatic["schedule"], named["schedule"]) == ("plateau", "constant")


def test_one_activation_for_each_layer_sets_the_automatic_depth():
    run = bpviz.train(classes(), activation="relu,tanh,sigmoid", epochs=0)
    assert len(run.weights) == 4


def test_the_shared_files_train_well_with_no_settings(shared):
    with (shared / "files/MANIFEST.tsv").open(encoding="utf-8") as file:
        entries = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    for entry in entries:
        if entry["file"] != "two-spiral.train":
            encoding = "gbk" if entry["encoding"] == "gbk" else None
            run = bpviz.train(
                shared / "files" / entry["file"], target=entry["target"], encoding=encoding
            )
            least = 0.6 if run.split.startswith("The latest rows") else 0.7  # the future is harder
            assert score(run) > (0.3 if entry["task"] == "either" else least), entry["file"]


@pytest.mark.parametrize("name", PRESETS)
def test_a_preset_is_only_ordinary_settings(name):
    expected = make_settings(**PRESETS[name].settings, preset=name, seed=3)
    assert with_preset(make_settings(preset=name, seed=3)) == expected


def test_another_optimizer_does_not_inherit_a_presets_rate():
    automatic = bpviz.train(EXAMPLES["iris"].table(), optimizer="sgd", epochs=0).settings
    at_first = bpviz.train("example:iris", optimizer="sgd")
    later = bpviz.train("example:iris", epochs=1).resume(optimizer="sgd")
    for run in at_first, later:
        assert run.settings["learning_rate"] == automatic["learning_rate"]
        assert run.settings["hidden"] == ("6",)
    given = bpviz.train("example:iris", optimizer="sgd", learning_rate=0.01)
    assert given.settings["learning_rate"] == 0.01


def test_a_per_batch_method_does_not_inherit_the_few_epochs_of_lm():
    assert score(bpviz.train("example:curve", optimizer="adam")) > 0.99


def test_another_shape_does_not_inherit_a_presets_weights():
    assert bpviz.train("example:mazur", hidden=5, epochs=1).weights[0].shape == (5, 2)


def test_resuming_counts_further_epochs_and_equals_one_run(tmp_path):
    settings = {"stop": "never", "validation": 0}
    bpviz.train(quantities(), epochs=4, **settings).save(tmp_path / "run.bpviz")
    resumed = bpviz.train(tmp_path / "run.bpviz", epochs=6)
    whole = bpviz.train(quantities(), epochs=10, **settings)
    assert resumed.history.equals(whole.history)
    assert np.array_equal(resumed.weights[0], whole.weights[0])
    assert resumed.resume().epochs > 10


def test_a_diverged_run_goes_on_only_with_other_settings():
    run = bpviz.train(quantities(), optimizer="sgd", learning_rate=50)
    assert run.diverged
    with pytest.raises(bpviz.InputError, match="lower learning rate"):
        run.resume()
    assert not run.resume(learning_rate=0.02).diverged
    assert run.scores["train"]["r2"] > 0.8
    assert len(run.project.runs) == 2


@pytest.mark.parametrize(
    ("given", "name", "implied"),
    [
        ({"momentum": 0.5}, "optimizer", "momentum"),
        ({"rule": "rashid"}, "optimizer", "sgd"),
        ({"rise": 0.1}, "stop", "rise"),
        ({"patience": 3, "validation": 0}, "stop", "patience"),
    ],
)
def test_a_value_chooses_the_method_that_it_belongs_to(given, name, implied):
    x = np.linspace(0, 1, 60)[:, None]
    run = bpviz.train((x, x[:, 0] > 0.5), epochs=2, **given)
    assert run.settings[name] == implied
    assert not any("no effect" in notice for notice in run.notices)


def test_a_setting_without_effect_is_pointed_out():
    run = bpviz.train("example:iris", optimizer="lm", learning_rate=0.3, epochs=1)
    assert run.notices[-1] == "Learning rate has no effect beside the other settings."
