"""Apply, in Step by step: which row comes next, and what the header says."""

import numpy as np
import pytest

from bpviz.gui.widgets.basics import number


@pytest.fixture
def app(start, tmp_path):
    path = tmp_path / "two.csv"
    path.write_text("a,b,y\n0.1,0.9,0.2\n0.8,0.3,0.7\n")
    return start(
        path, task="regress", hidden="2", activation="tanh", optimizer="sgd", batch_size=1,
        learning_rate=0.3, shuffle=False,
    )  # fmt: skip


def apply(app, row=None):
    stepper = app.tab("stepper")
    if row:
        app.type_in(stepper.row, str(row))
        app.settle()
    app.click(stepper.apply)
    app.settle()
    return stepper


def step(app):
    app.tab("network")
    app.click(app.window.toolbar.step)
    app.settle()


def header(app):
    return app.window.toolbar.progress.words


def error_by_hand(app):
    x, t = app.run.problem.coded("train")
    hidden, output = app.bench.view().model.network.layers
    y = np.tanh(x[:, :2] @ hidden.W.T + hidden.b) @ output.W.T + output.b
    return 0.5 * ((y - t) ** 2).sum() / len(x)


def test_two_applies_are_the_epoch_that_training_would_make(app):
    assert apply(app).row.value() == 2
    assert apply(app).row.value() == 1
    applied = app.run.latest
    app.press("Ctrl+R")
    app.click(app.window.toolbar.epoch)
    app.settle()
    assert applied.epoch == app.run.latest.epoch == 1
    assert np.array_equal(applied.weights, app.run.latest.weights)


def test_the_same_row_again_is_trained_but_is_no_epoch(app):
    apply(app)
    once = app.run.latest
    stepper = apply(app, row=1)
    assert not np.array_equal(app.run.latest.weights, once.weights)
    assert header(app).startswith("Epoch 0.50 ")
    assert "out of turn" in app.status
    assert stepper.row.value() == 2
    apply(app)
    assert (app.run.latest.epoch, app.run.latest.updates) == (1, 3)


def test_reset_takes_back_a_first_update_that_was_out_of_turn(app):
    first = app.run.latest.weights
    apply(app, row=2)
    assert (app.run.latest.epoch, app.run.latest.updates) == (0, 1)
    app.press("Ctrl+R")
    assert np.array_equal(app.run.latest.weights, first)


def test_the_header_has_the_error_of_the_weights_shown(app):
    seen = set()
    for act in apply, apply, step:
        act(app)
        seen.add(expected := number(error_by_hand(app), 3))
        assert header(app).endswith(f"Error {expected}")
    assert len(seen) == 3


def test_applies_follow_a_shuffled_order_of_batches(start):
    app = start("example:iris", batch_size=8)
    for _ in range(3):
        apply(app)
    applied = app.run.latest
    app.press("Ctrl+R")
    for _ in range(3):
        step(app)
    assert np.array_equal(applied.weights, app.run.latest.weights)
