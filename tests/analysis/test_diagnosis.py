import numpy as np
import pytest

import bpviz
from bpviz.analysis.diagnosis import apply_remedy, diagnose
from bpviz.analysis.scores import scores
from bpviz.data.examples import EXAMPLES
from bpviz.jobs.opening import new_project
from bpviz.model import Model
from bpviz.settings import make_settings

RANDOM = np.random.default_rng(0)
WIDE, PLANE = RANDOM.normal(size=(300, 20)), RANDOM.normal(size=(1000, 2))
NOISY = WIDE, WIDE[:, 0] + RANDOM.normal(size=300)
RARE = PLANE, (np.hypot(*PLANE.T) < 0.45) * 1
UNSCALED = PLANE * 300 + 500, (PLANE[:, 0] > PLANE[:, 1]) * 1
CUBE = RANDOM.uniform(-1, 1, (120, 6))
WAVE = CUBE, np.sin(3 * CUBE[:, 0]) + CUBE[:, 1] / 2 + RANDOM.normal(0, 0.12, 120)
ONE_OF_MANY = WIDE[:90], WIDE[:90, 0] + RANDOM.normal(0, 0.2, 90)
COIN_FLIPS = WIDE, RANDOM.choice(["heads", "tails"], 300)
DEEP = {"hidden": (6,) * 6, "activation": "sigmoid", "optimizer": "sgd", "learning_rate": 0.1}
FAILURES = [
    ("diverged", "example:sine", {"optimizer": "sgd", "learning_rate": 50}),
    (
        "diverged",
        (UNSCALED[0], PLANE[:, 0]),
        {"optimizer": "sgd", "scaling": "none", "activation": "linear"},
    ),
    ("rate_too_high", "example:digits", {"learning_rate": 1}),
    ("rate_too_low", "example:iris", {"learning_rate": 1e-5}),
    ("saturated", "example:spirals", {"init": "normal", "init_scale": 30}),
    ("dead", "example:circles", {"activation": "relu", "hidden": (8, 8), "learning_rate": 1}),
    ("vanishing", "example:circles", DEEP),
    ("identical", "example:circles", {"init": "zeros", "activation": "sigmoid"}),
    ("too_small", "example:xor", {"hidden": "none"}),
    ("too_small", "example:sine", {"hidden": 1}),
    ("too_much_l1", "example:moons", {"l1": 0.3}),
    ("too_much_dropout", "example:circles", {"dropout": 0.95}),
    ("too_much_decay", RARE, {"weight_decay": 1}),
    ("majority", RARE, {"hidden": "none"}),
    ("unfinished", "example:digits", {"epochs": 1}),
]


def error(run, snapshot=None):
    score = [*scores(Model.of(run, snapshot), run.dataset).values()][-1]
    return 1 - score["accuracy"] if "accuracy" in score else score["rmse"]


def remedied(key, data, settings):
    run = bpviz.train(data, **settings).project.current
    finding = {finding.key: finding for finding in diagnose(run)}[key]
    return run, apply_remedy(run, finding, "Mended").train()


@pytest.mark.parametrize(("key", "data", "settings"), FAILURES, ids=[f[0] for f in FAILURES])
def test_a_failure_is_found_and_its_remedy_helps(key, data, settings):
    run, mended = remedied(key, data, settings)
    assert error(mended) < 0.7 * error(run)
    assert key not in [finding.key for finding in diagnose(mended)]


def test_overfitting_is_found_and_its_remedy_keeps_the_validation_error_down():
    settings = {"hidden": (64, 64), "stop": "never", "epochs": 300, "weight_decay": 0}
    run, mended = remedied("overfitting", NOISY, settings)
    last = [each.curves()["validation_error"][-1] for each in (run, mended)]
    assert last[1] < 0.9 * last[0]
    assert diagnose(run, run.at(run.best_seen)) == []


@pytest.mark.parametrize(
    ("key", "data", "settings"),
    [
        ("no_biases", "example:circles", {"bias": False}),
        ("no_biases", RARE, {"bias": False, "activation": "tanh"}),
        ("frozen", "example:circles", {"freeze": "biases"}),
        ("frozen", "example:spirals", {"freeze": "1,2"}),
        ("too_small", "example:circles", {"activation": "linear"}),
        ("unfinished", "example:spirals", {"epochs": 5}),
        ("unfinished", "example:sine", {"epochs": 5}),
        ("unfinished", "example:spirals", {"patience": 1}),
        ("unfinished", "example:sine", {"goal": 0.3}),
        ("bounded_output", "example:sine", {"output_activation": "relu", "target_coding": "none"}),
        ("unscaled", (PLANE / 1000, PLANE[:, 0] * PLANE[:, 1]), {"scaling": "none"}),
        ("large_batches", (PLANE, PLANE[:, 0] * PLANE[:, 1]), {"batch_size": "all", "epochs": 20}),
        ("too_much_decay", "example:sine", {"optimizer": "lm", "weight_decay": 1}),
    ],
)
def test_only_the_setting_at_fault_is_blamed(key, data, settings):
    run, mended = remedied(key, data, settings)
    assert {finding.key for finding in diagnose(run)} - {"majority"} == {key}
    assert error(mended) < 0.7 * error(run)


@pytest.mark.parametrize(
    ("data", "settings"),
    [
        (WAVE, {"validation": 0}),
        (WAVE, {"stop": "never", "weight_decay": 0}),
        (WAVE, {"optimizer": "lm", "validation": 0}),
        (WAVE, {"optimizer": "bayes", "epochs": 8}),
        (ONE_OF_MANY, {"weight_decay": 0}),
        (ONE_OF_MANY, {"optimizer": "lm"}),
    ],
)
def test_overfitting_is_found_with_or_without_a_stop_rule(data, settings):
    run, mended = remedied("overfitting", data, settings)
    assert error(mended) < 0.85 * error(run)
    assert diagnose(mended) == []


def test_later_rows_that_drift_are_not_called_memorising():
    random = np.random.default_rng(1)
    drift = np.maximum(np.linspace(-7, 3, 300), 0)
    walks = random.normal(size=(300, 4)).cumsum(axis=0)
    for data in (WIDE[:, :3], WIDE[:, 0] + drift), (walks[:, :3], walks[:, 3] + 10 * drift):
        trained = bpviz.train(data, split="order", stop="never", epochs=200)
        assert trained.scores["test"]["rmse"] > 3 * trained.scores["train"]["rmse"]
        assert diagnose(trained.project.current) == []


def test_a_nearly_perfect_fit_is_not_called_memorising():
    data = CUBE[:, :2], np.sin(3 * CUBE[:, 0]) + CUBE[:, 1] + np.sin(1e3 * CUBE[:, 2]) / 40
    trained = bpviz.train(data, optimizer="lm", validation=0, epochs=100)
    assert trained.scores["test"]["rmse"] > 2 * trained.scores["train"]["rmse"]
    assert diagnose(trained.project.current) == []


@pytest.mark.parametrize("settings", [{}, {"weight_decay": 1}, {"hidden": 1, "bias": False}])
def test_no_remedy_is_offered_for_coin_flips(settings):
    assert diagnose(bpviz.train(COIN_FLIPS, **settings).project.current) == []


def test_noise_is_not_blamed_on_the_size_of_the_network():
    assert diagnose(bpviz.train(NOISY, hidden="none").project.current) == []


@pytest.mark.parametrize("name", EXAMPLES)
def test_healthy_examples_are_left_in_peace_from_start_to_end(name):
    for seed in range(10):
        run = new_project(f"example:{name}", make_settings(seed=seed)).current
        while not run.latest.stopped:
            assert diagnose(run) == [], (seed, run)
            run.advance(2 * run.latest.seen + run.problem.rows)
        assert diagnose(run) == [], (seed, run)
