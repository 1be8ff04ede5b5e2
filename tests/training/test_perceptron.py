import re

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import Perceptron

import bpviz
from bpviz.analysis.diagnosis import apply_remedy, diagnose
from bpviz.project import load_project, save_project
from bpviz.sklearn import Classifier
from bpviz.teaching.walkthrough.document import Formula
from tests.analysis.markup import evaluated
from tests.training.samples import assert_same_run, classes, project, quantities, start, weights

ALL = {"optimizer": "perceptron", "validation": 0, "test": 0}


def sides(rows=80, gap=0.3, noise=0.0):
    random = np.random.default_rng(0)
    x = random.normal(size=(rows, 3))
    height = x @ [1, -2, 0.5] + 0.7
    x, height = x[abs(height) > gap], height[abs(height) > gap]
    return x, np.where(height + random.normal(0, noise, len(x)) > 0, "yes", "no")


def wrong(run, moment=None):
    (x, t), (*w, b) = run.problem.coded("train"), weights(run, moment or run.cursor)
    return np.count_nonzero((x @ w + b > 0) != t[:, 0])


def test_each_update_is_the_rule_by_hand_and_scikit_learns():
    run = start(sides(noise=1), shuffle=False, learning_rate=0.25, epochs=3, **ALL).train()
    (x, t), first = run.problem.coded("train"), weights(run, run.at(0))
    w = first
    for seen in range(3 * len(x)):
        row = np.append(x[seen % len(x)], 1)
        w = w + 0.25 * (t[seen % len(x), 0] - (w @ row > 0)) * row
        assert_allclose(weights(run, run.at(seen + 1)), w, atol=1e-12)
    peer = Perceptron(eta0=0.25, shuffle=False, max_iter=3, tol=None)
    peer.fit(x, t[:, 0], coef_init=first[:-1].copy(), intercept_init=first[-1:].copy())
    assert_allclose(w, [*peer.coef_[0], *peer.intercept_])
    assert run.history.curve["train_error"][-1] == pytest.approx(wrong(run, run.latest) / len(x))


@pytest.mark.parametrize(
    ("data", "settings"),
    [
        ("example:and", {}),
        ("example:or", {}),
        (sides(), {"optimizer": "perceptron", "batch_size": 16, "dtype": "float32"}),
        (sides(20_000, 0.02), {"optimizer": "perceptron"}),  # an epoch that is usually in parts
    ],
)
def test_it_stops_when_no_row_is_wrong(data, settings):
    run = start(data, **settings).train()
    assert "no training row is wrong" in run.outcome()
    assert wrong(run) == 0 < wrong(run, run.at(0))
    assert run.latest.updates == run.latest.seen
    assert run.rests_on(run.cursor)
    assert diagnose(run) == []


@pytest.mark.parametrize("data", ["example:xor", "example:circles"])
def test_where_no_line_will_do_it_says_so_and_a_hidden_layer_mends_it(data):
    run = start(data, optimizer="perceptron", learning_rate=1).train()
    (finding,) = diagnose(run)
    assert "Found no line" in run.outcome()
    assert "No straight line can" in finding.sentence
    mended = apply_remedy(run, finding, "mended").train()
    assert mended.history.curve["train_accuracy"][-1] > 0.98


def test_a_line_that_exists_is_not_denied():
    run = start(sides(900, 0.01), epochs=2, **ALL).train()
    (finding,) = diagnose(run)
    assert "A line can separate" in finding.sentence
    while findings := diagnose(run):
        run = apply_remedy(run, findings[0], "longer").train()
    assert wrong(run) == 0


def test_without_a_line_it_keeps_its_best_epoch_and_replays_exactly(tmp_path):
    run = start(sides(noise=1.5), epochs=30, **ALL).train()
    each = [wrong(run, run.at(epoch * run.problem.rows)) for epoch in range(31)]
    assert wrong(run) == min(each) < each[-1]
    paused = project(sides(noise=1.5), epochs=30, **ALL)
    paused.current.advance(333)
    save_project(paused, tmp_path / "paused.bpviz")
    assert_same_run(load_project(tmp_path / "paused.bpviz").current.train(), run)


def test_a_sum_that_is_zero_by_hand_answers_0():
    trained = bpviz.train("example:and", initial_weights=(0.1, 0.2, -0.3), epochs=0)
    assert 0.1 + 0.2 - 0.3 > 0
    assert trained.explain(4)["outputs"] == [0]
    assert "y = [0 > 0] = 0" in str(trained.explain(4))


@pytest.mark.parametrize("row", [1, 2, 3, 4])
def test_its_pages_add_up_and_do_not_speak_of_gradients(row):
    explanation = bpviz.train("example:and", epochs=0).explain(row)
    assert not re.search("gradient|delta|∂|loss", str(explanation), re.IGNORECASE)
    for block in (block for page in explanation.pages() for block in page.blocks):
        if isinstance(block, Formula) and not block.general:
            *_, worked, result = re.split(" = | ← ", block.markup)
            assert evaluated(worked) == pytest.approx(evaluated(result.strip("«»")))


@pytest.mark.parametrize(
    ("data", "settings", "words"),
    [
        (classes(), ALL, "two classes apart.* has 3"),
        (quantities(), ALL, "is a quantity"),
        (sides(), ALL | {"hidden": 3}, "no hidden layer"),
        (sides(), ALL | {"threshold": 0.2}, "no probabilities"),
        (sides(), ALL | {"target_coding": "one_hot"}, "answers 0 or 1"),
        (sides(), {"optimizer": "adam", "output_activation": "step"}, "no slope"),
        (sides(), {"activation": "step"}, "Activation cannot be"),
    ],
)
def test_what_is_no_perceptron_is_refused(data, settings, words):
    with pytest.raises(bpviz.InputError, match=words):
        start(data, **settings)


@pytest.mark.parametrize("change", [{"hidden": 3}, {"optimizer": "sgd"}])
def test_its_examples_become_networks_on_request(change):
    run = start("example:and", **change)
    assert run.problem.architecture.hidden
    assert run.train().history.curve["train_accuracy"][-1] == 1


def test_an_exported_one_goes_on_as_a_perceptron(tmp_path):
    first = bpviz.train("example:moons", optimizer="perceptron", epochs=2)
    first.export(tmp_path / "line.json")
    again = bpviz.train("example:moons", start_from=tmp_path / "line.json", epochs=1)
    assert again.settings["optimizer"] == "perceptron"
    assert np.array_equal(again.project.current.first.weights, first.model.network.weights)


def test_as_an_estimator():
    x, y = sides()
    assert Classifier(optimizer="perceptron").fit(x, y).score(x, y) == 1
