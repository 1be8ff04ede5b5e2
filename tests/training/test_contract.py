"""What every method in the table must do."""

import itertools

import numpy as np
import pytest

from bpviz.project import load_project, save_project
from bpviz.training.optimizers import GRADIENT_METHODS, OPTIMIZERS
from tests.training.samples import (
    assert_same_run,
    bits,
    classes,
    project,
    quantities,
    start,
    weights,
)

EPOCHS = 12
REGULARISED = {"optimizer": "adam", "dropout": 0.3, "l1": 0.02, "learning_rate": 0.03}


@pytest.fixture(params=[*({"optimizer": name} for name in GRADIENT_METHODS), REGULARISED], ids=str)
def settings(request):
    return {
        **request.param, "hidden": "5,3", "epochs": EPOCHS, "batch_size": 8,
        "weight_decay": 0.001, "schedule": "plateau", "schedule_every": 2, "momentum_switch": 9,
    }  # fmt: skip


@pytest.fixture
def whole(settings):
    return start(**settings).train()


@pytest.mark.parametrize("optimizer", GRADIENT_METHODS)
@pytest.mark.parametrize("data", [quantities, classes])
def test_lowers_the_error_with_no_other_settings(optimizer, data):
    run = start(data(200), optimizer=optimizer).train()
    engine, rows = run.problem.engine(), run.problem.coded("train")
    first, last = (engine.measure(s.weights, *rows).loss for s in (run.at(0), run.latest))
    assert last < 0.5 * first
    assert run.latest.stopped != "diverged"


@pytest.mark.parametrize("rows", [1, 29, 100])
def test_the_pace_changes_nothing(settings, whole, rows):
    run = start(**settings)
    while not run.latest.stopped:
        run.advance(run.latest.seen + rows)
        run.release()
    assert_same_run(run, whole)


def test_interruptions_take_effect_and_change_nothing(settings, whole):
    run, cut_short = start(**settings), 0
    for allowed in itertools.count():
        asked = itertools.count()
        run.advance(run.latest.seen + 50, lambda: next(asked) >= allowed)  # noqa: B023
        if run.latest.stopped:
            break
        cut_short += run.latest.seen == 0
    assert cut_short >= (4 if OPTIMIZERS[settings["optimizer"]].step else 2)
    assert_same_run(run, whole)


def test_saving_and_resuming_change_nothing(settings, whole, tmp_path):
    paused = project(**settings)
    paused.current.advance(5 * whole.problem.rows + 11)
    save_project(paused, tmp_path / "paused.bpviz")
    assert_same_run(load_project(tmp_path / "paused.bpviz").current.train(), whole)


@pytest.mark.parametrize("epoch", [0, 3, 6.4])
def test_rewinding_and_going_on_repeats_the_run(settings, whole, epoch):
    seen, stopped_there = round(epoch * whole.problem.rows), start(**settings)
    stopped_there.advance(seen)
    moment = whole.at(seen)
    assert bits(moment) == bits(stopped_there.latest)
    assert_same_run(whole.branch(moment, "again").train(), whole)


@pytest.mark.parametrize("freeze", ["1", "biases", "2,3", "1,2,3"])
def test_frozen_weights_and_padding_stay(settings, freeze):
    run = start(freeze=freeze, init="normal", init_scale=0.5, **settings)
    before, layout = run.latest.weights, run.problem.layout
    after = run.train().latest.weights
    for number, (old, new) in enumerate(zip(*map(layout.views, (before, after)), strict=True), 1):
        assert np.array_equal(old.W, new.W) == (str(number) in freeze)
        assert np.array_equal(old.b, new.b) == (str(number) in freeze or freeze == "biases")
    assert not np.delete(after, layout.live).any()


def test_trains_a_convolution(settings):
    run = start(classes(60, 16), **{**settings, "image": "4x4", "hidden": "conv3x2,meanpool3"})
    errors = run.train().history.curve["train_error"]
    assert errors[-1] < errors[0]
    assert not np.delete(run.latest.weights, run.problem.layout.live).any()


@pytest.mark.parametrize("other", GRADIENT_METHODS)
def test_hands_over_to_any_other_method_in_mid_epoch(settings, other):
    run = start(**settings)
    run.advance(2 * run.problem.rows + 5)
    turn = run.latest.seen
    run.change(optimizer=other)
    run.train()
    assert run.latest.seen > turn
    assert np.isfinite(weights(run)).all()
    assert np.all(np.diff(run.history.curve["seen"]) > 0)
    assert_same_run(run.branch(run.at(turn + 1), "again").train(), run)
