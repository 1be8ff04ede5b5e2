"""Stop rules, schedules, divergence, changes and history."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from bpviz import InputError
from tests.training.samples import bits, classes, quantities, start, weights

OVERFITTING = {"hidden": 40, "learning_rate": 0.03, "epochs": 2000, "weight_decay": 0}


def error_at(run, snapshot, split="validation"):
    data = run.problem.coded(split)
    return run.problem.engine().measure(snapshot.weights, *data).loss / len(data.inputs)


def test_patience_waits_and_then_rests_on_the_best_epoch():
    run = start(patience=7, **OVERFITTING).train()
    errors = run.curves()["validation_error"]
    best = errors.argmin()
    assert (run.latest.stopped, run.latest.epoch, run.cursor.epoch) == ("patience", best + 7, best)
    assert error_at(run, run.cursor) == errors[best]
    assert f"best weights, from epoch {best}" in run.outcome()


@pytest.mark.parametrize(("over", "every"), [("previous", 1), ("previous", 3), ("best", 5)])
def test_rise_stops_at_the_first_check_that_is_too_high(over, every):
    errors = start(stop="never", **OVERFITTING).train().curves()["validation_error"]

    def reference(epoch):
        if over == "best":
            return errors[every : epoch + 1 : every].min()
        return errors[epoch - every] if epoch > every else np.inf

    due = next(e for e in range(every, 2000, every) if errors[e] > 1.05 * reference(e))
    run = start(stop="rise", rise="5%", rise_over=over, check_every=every, **OVERFITTING).train()
    assert (run.latest.stopped, run.latest.epoch) == ("rise", due)
    assert run.cursor.epoch == errors[: due + 1].argmin()


@pytest.mark.parametrize("optimizer", ["adam", "lm"])
def test_a_goal_stops_as_soon_as_it_is_met(optimizer):
    run = start(goal=0.02, optimizer=optimizer, validation=0).train()
    errors = run.curves()["train_error"]
    assert run.latest.stopped == "goal"
    assert errors[-1] <= 0.02 < errors[:-1].min()


@pytest.mark.parametrize("epochs", [0, 1, 9])
def test_the_epoch_limit(epochs):
    run = start(epochs=epochs, batch_size=10, patience=10**30, validation=0, test=0).train()
    assert (run.latest.stopped, run.cursor.updates) == ("epochs", 6 * epochs)


@pytest.mark.parametrize(
    ("schedule", "factor"),
    [
        ("constant", lambda e: 1),
        ("step", lambda e: 0.3 ** (e // 4)),
        ("inverse", lambda e: 4 / (4 + e)),
    ],
)
def test_schedules(schedule, factor):
    run = start(
        schedule=schedule, schedule_every=4, schedule_factor=0.3, learning_rate=0.01, epochs=13
    )
    assert_allclose(run.train().curves()["learning_rate"][1:], 0.01 * factor(np.arange(13)))


def test_plateau_lowers_the_rate_after_each_stall():
    settings = {**OVERFITTING, "epochs": 60, "stop": "never"}
    curves = start(schedule="plateau", schedule_every=3, **settings).train().curves()
    rate, best, stalled = 0.03, curves["validation_error"][0], 0
    for error, used in zip(
        curves["validation_error"][1:], curves["learning_rate"][1:], strict=True
    ):
        assert used == pytest.approx(rate)
        best, stalled = min(best, error), 0 if error < best else stalled + 1
        if stalled == 3:
            rate, stalled = rate / 2, 0
    assert rate < 0.03


def test_the_training_curve_is_the_mean_of_the_losses_before_each_update():
    run = start(
        quantities(40), batch_size=10, epochs=1, shuffle=False, validation=0, test=0
    ).train()
    engine, data = run.problem.engine(), run.problem.coded("train")
    losses = [
        engine.measure(run.at(n).weights, *data, np.arange(n, n + 10)).loss
        for n in range(0, 40, 10)
    ]
    assert run.curves()["train_error"][1] == pytest.approx(sum(losses) / 40)


@pytest.mark.parametrize("validation", [0, 0.2])
@pytest.mark.parametrize("rate", [1.5, 1e3, 1e30])
@pytest.mark.parametrize("rows", [60, 13_000])
def test_divergence_stops_and_keeps_good_weights(rows, rate, validation):
    run = start(
        quantities(rows), optimizer="sgd", learning_rate=rate, hidden=4, activation="linear",
        validation=validation, test=0,
    ).train()  # fmt: skip
    assert run.latest.stopped == "diverged"
    assert "diverged" in run.outcome()
    assert error_at(run, run.cursor, "train") <= 1.5 * error_at(run, run.at(0), "train")


@pytest.mark.parametrize("validation", [0, 0.2])
@pytest.mark.parametrize("edited", [False, True])
@pytest.mark.parametrize("rate", [1.4, 1e6])
def test_a_late_divergence_keeps_what_was_learnt(rate, edited, validation):
    run = start(optimizer="sgd", activation="linear", validation=validation, stop="never")
    run.advance(30 * run.problem.rows + 1)
    if edited:
        run.edit(run.latest.weights * 1.01)
    run.change(learning_rate=rate)
    assert run.train().latest.stopped == "diverged"
    assert error_at(run, run.cursor, "train") < error_at(run, run.at(0), "train")


def test_a_change_applies_from_its_moment_and_the_past_replays_without_it():
    changed, unchanged = (start(epochs=20, stop="never", learning_rate=0.01) for _ in range(2))
    rows = changed.problem.rows
    changed.advance(10 * rows)
    changed.change(learning_rate=0.001)
    changed.train(), unchanged.train()
    assert bits(changed.at(7 * rows)) == bits(unchanged.at(7 * rows))
    assert not np.array_equal(weights(changed), weights(unchanged))
    assert changed.history.changes == [(10 * rows, "learning rate 0.001")]
    assert changed.branch(changed.at(7 * rows), "early").asked.learning_rate == 0.01


def test_a_refused_change_leaves_the_run_as_it_was():
    run = start(classes(), epochs=3).train()
    before = run.latest, run.asked
    for given in {"hidden": 2}, {"optimizer": "lm"}, {"freeze": "9"}, {"learning_rate": -1}:
        with pytest.raises(InputError):
            run.change(**given)
        assert (run.latest, run.asked) == before


@pytest.mark.parametrize("other", [None, "lm"])
def test_another_method_brings_its_own_defaults(other):
    run = start(optimizer="sgd", stop="never", validation=0).train()
    done = run.latest.epoch
    run.change(optimizer=other)
    assert run.settings.learning_rate == start(optimizer=other).settings.learning_rate
    assert run.train().latest.epoch > done


def test_edited_weights_are_used_and_the_earlier_best_is_forgotten():
    run = start(epochs=30, stop="never")
    run.advance(25 * run.problem.rows)
    run.edit(run.latest.weights * 3)
    assert np.array_equal(run.cursor.weights, run.latest.weights)
    assert run.train().cursor.epoch > 25


def test_history_keeps_to_its_budget_through_many_changes():
    run = start(hidden="60,60", history_mb=1, epochs=4000, stop="never", learning_rate=0.001)
    rows, past = run.problem.rows, {}
    for count in range(1, 200):
        run.advance(count * 20 * rows - 3 * rows)
        past[run.latest.seen] = weights(run)
        run.advance(count * 20 * rows)
        run.change(learning_rate=0.001 / (1 + count % 3))
        assert run.history.nbytes <= 1e6
    run.train()
    assert error_at(run, run.cursor) == run.curves()["validation_error"].min()
    # A moment whose change was dropped gives way to a kept one; it is never replayed wrongly.
    found = [moment for seen in past if (moment := run.at(seen)).seen == seen]
    assert found
    assert all(np.array_equal(weights(run, moment), past[moment.seen]) for moment in found)


def test_a_million_epochs_leave_a_short_curve_and_a_past_that_replays():
    run, short = (start("example:xor", epochs=epochs).train() for epochs in (10**6, 123_457))
    assert len(run.history.curve) < 70_000
    assert len(run.history.snapshots) < 300
    assert np.array_equal(run.at(short.latest.seen).weights, short.latest.weights)


@pytest.mark.parametrize(
    ("data", "settings", "message"),
    [
        (quantities, {"output_activation": "softmax"}, "needs classes"),
        (quantities, {"loss": "cross_entropy"}, "Cross-entropy"),
        (
            quantities,
            {"loss": "cross_entropy", "output_activation": "sigmoid", "target_coding": "standard"},
            "from 0 to 1",
        ),
        (
            classes,
            {"loss": "cross_entropy", "output_activation": "softmax", "target_coding": "soft"},
            "add up to 1",
        ),
        (classes, {"loss": "cross_entropy", "optimizer": "lm"}, "squared"),
        (classes, {"rule": "rashid", "optimizer": "cg"}, "Rashid"),
        (classes, {"stop": "goal"}, "set goal"),
        (classes, {"hidden": 2, "initial_weights": [1, 2]}, "takes 17 weights"),
    ],
)
def test_settings_that_cannot_work_are_refused(data, settings, message):
    with pytest.raises(InputError, match=message):
        start(data(), **settings)
