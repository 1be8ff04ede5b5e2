import math
from types import SimpleNamespace

import pytest
from numpy import array_equal as same

from bpviz.analysis.naming import Weight
from bpviz.errors import InputError

W = Weight(1, 0, 0)


def test_a_training_setting_goes_on_in_the_same_run(bench):
    run = bench.train(2)
    weights = run.latest.weights
    bench.change(learning_rate=0.5)
    assert bench.runs == [run]
    assert same(run.latest.weights, weights)
    assert (run.latest.epoch, run.settings.learning_rate) == (2, 0.5)


def test_a_training_setting_does_not_pause_training(bench):
    run = bench.train(1)
    bench.playback.set_speed(1)
    bench.playback.train()
    bench.editor.change(learning_rate=0.5)
    assert bench.playback.training
    bench.playback.set_speed(math.inf)
    assert bench.settle() is run
    assert (run.latest.epoch, run.settings.learning_rate) == (8, 0.5)


def test_a_training_setting_branches_from_a_rewound_cursor(bench):
    old = bench.train(4)
    bench.rewind(2)
    new = bench.change(learning_rate=0.5)
    assert bench.runs == [old, new]
    assert same(new.latest.weights, old.cursor.weights)
    assert (new.latest.epoch, new.settings.learning_rate) == (2, 0.5)
    assert (old.latest.epoch, old.settings.learning_rate) == (4, 0.1)


def test_a_later_value_can_be_tried_from_an_earlier_moment(bench):
    old = bench.train(3)
    bench.change(learning_rate=0.5)
    bench.train(2)
    bench.rewind(1)
    assert bench.change(learning_rate=0.1) is old  # which is what the form shows there
    new = bench.change(learning_rate=0.5)
    assert (new.latest.epoch, new.settings.learning_rate) == (1, 0.5)


def test_an_ended_run_goes_on_for_more_epochs_but_branches_for_another_rate(bench):
    run = bench.train()
    bench.change(epochs=10)
    assert bench.train() is run
    assert run.latest.epoch == 10
    assert bench.change(learning_rate=0.5) is not run
    assert run.settings.learning_rate == 0.1


@pytest.mark.parametrize("given", [{"hidden": 4}, {"activation": "relu"}, {"scaling": "unit"}])
def test_other_settings_restart_and_replace_only_an_untrained_run(bench, given):
    bench.change(hidden=2)
    old = bench.train(2)
    assert [run.name for run in bench.runs] == ["Run 1"]
    new = bench.change(**given)
    assert bench.runs == [old, new]
    assert (old.latest.epoch, new.latest.epoch, new.name) == (2, 0, "Run 2")


def test_a_refused_setting_changes_nothing(bench):
    run = bench.train(2)
    assert not bench.attempt(bench.editor.change, stop="goal")
    assert (bench.runs, run.settings.stop, bench.editor.history.undo_text) == ([run], "never", "")


def test_which_runs_stay_depends_on_no_clock(bench, monkeypatch):
    monkeypatch.setattr("bpviz.training.timing.time", SimpleNamespace(perf_counter=lambda: 0.0))
    first = bench.train(1)
    bench.change(hidden=4).stopwatch.seconds = 100
    second = bench.change(hidden=5)
    bench.train(1)
    bench.editor.undo()
    bench.editor.undo()
    assert first.stopwatch.seconds == second.stopwatch.seconds == 0
    assert bench.runs == [first, second]


def test_edits_of_a_trained_run_share_one_new_run(bench):
    old = bench.train(2)
    weights, at = old.latest.weights.copy(), W.position(old.problem.architecture)
    for value in 5, 6, 7:
        bench.editor.set_weights({W: value})
    assert bench.runs == [old, bench.run]
    assert same(old.latest.weights, weights)
    weights[at] = 7
    assert same(bench.run.latest.weights, weights)
    assert bench.run.latest.epoch == 2


def test_a_branch_that_alone_holds_some_training_is_not_replaced(bench):
    old = bench.train(2)
    bench.editor.set_weights({W: 7})
    heir = bench.run
    bench.editor.delete(old)
    new = bench.change(hidden=4)
    assert bench.runs == [heir, new]


@pytest.mark.parametrize("value", [math.nan, math.inf])
def test_a_weight_must_be_finite(bench, value):
    run = bench.run
    with pytest.raises(InputError, match="finite"):
        bench.editor.set_weights({W: value})
    assert bench.runs == [run]


def test_applying_an_update_is_a_step_of_training(bench, open_bench):
    twin = open_bench()
    twin.playback.step_update()
    bench.editor.apply(bench.walk())
    assert len(bench.runs) == 1
    assert bench.run.latest.weights == pytest.approx(twin.settle().latest.weights, abs=1e-6)
    assert bench.run.latest.seen == twin.run.latest.seen
    applied = bench.run
    bench.change(hidden=4)
    assert applied in bench.runs


def test_an_update_out_of_turn_leaves_the_epoch_where_it_was(bench):
    before = bench.train(1).latest
    walks = (bench.walk(int(row)) for row in bench.run.dataset.rows["train"])
    walk = next(walk for walk in walks if not walk.step.in_turn)
    bench.editor.apply(walk)
    assert same(bench.run.latest.weights, walk.step.weights)
    assert bench.run.latest.seen == before.seen


def test_applying_an_update_keeps_the_time_spent_training(bench):
    bench.train(1).stopwatch.seconds = 100
    bench.editor.apply(bench.walk())
    assert bench.run.stopwatch.seconds == 100


def test_an_update_after_rewinding_makes_a_new_run(bench):
    old = bench.train(3)
    bench.rewind(1)
    bench.editor.apply(bench.walk())
    assert bench.runs == [old, bench.run]
    assert bench.run.latest.updates == old.cursor.updates + 1


def test_a_stale_or_held_out_update_is_refused(bench):
    stale = bench.walk()
    run = bench.train(1)
    with pytest.raises(InputError, match="moved on"):
        bench.editor.apply(stale)
    with pytest.raises(InputError, match="held out"):
        bench.editor.apply(bench.walk(int(run.dataset.rows["test"][0])))


def test_reset_keeps_the_first_weights_with_their_edits_but_no_later_ones(bench):
    bench.editor.set_weights({W: 0.5})
    first = bench.run.latest.weights
    bench.train(2)
    bench.editor.set_weights({W: 7})
    bench.editor.reset()
    assert same(bench.run.latest.weights, first)
    assert bench.run.latest.epoch == 0


def test_reset_keeps_the_network_after_a_change_of_method(open_bench):
    bench = open_bench(loss="squared")
    bench.change(hidden=None)
    old = bench.train(1)
    assert bench.change(optimizer="lm") is old
    bench.editor.reset()
    assert bench.run.problem.architecture == old.problem.architecture
    assert same(bench.run.latest.weights, old.first.weights)


def test_a_new_seed_gives_other_weights_on_the_same_rows(bench):
    old = bench.train(1)
    bench.editor.reset_with_new_seed()
    new = bench.settle()
    assert not same(new.first.weights, old.first.weights)
    assert same(new.dataset.rows["test"], old.dataset.rows["test"])


def test_the_only_run_cannot_be_deleted(bench):
    with pytest.raises(InputError, match="only run"):
        bench.editor.delete(bench.run)
