import math

import pytest
from numpy import array_equal as same

from bpviz.project import load_project, save_project


def test_a_step_is_one_update_and_an_epoch_step_ends_the_epoch(bench):
    bench.playback.step_update()
    assert bench.settle().latest.updates == 1
    for epoch in 1, 2:
        bench.playback.step_epoch()
        assert bench.settle().latest.epoch == epoch
    assert len(bench.runs) == 1


def test_stepping_back_goes_by_whole_epochs_and_loses_nothing(bench):
    weights = bench.train(1).latest.weights
    run = bench.train(1.5)
    latest = run.latest
    for epoch in 2, 1, 0, 0:
        bench.playback.step_back()
        assert run.cursor.epoch == epoch
        assert same(run.cursor.weights, weights) == (epoch == 1)
    assert run.latest is latest


def test_a_run_ends_on_its_best_epoch_and_best_returns_there(open_bench):
    bench = open_bench(learning_rate=1, epochs=100, stop="patience", patience=3)
    run = bench.train()
    curves = run.curves()
    best = curves["epoch"][curves["validation_error"].argmin()]
    assert 0 < run.cursor.epoch == best < run.latest.epoch
    bench.rewind(0)
    bench.playback.seek_best()
    assert run.cursor.epoch == best


def test_an_ended_run_goes_on_from_its_last_epoch_and_not_its_best(open_bench):
    bench = open_bench(learning_rate=1, epochs=100, stop="patience", patience=3)
    run = bench.train()
    last = run.latest.epoch
    assert run.cursor.epoch < last
    bench.playback.step_epoch()
    assert bench.settle() is run
    assert run.latest.epoch == last + 1


def test_training_after_rewinding_repeats_the_run_as_a_new_one(bench):
    old = bench.train()
    latest = old.latest
    bench.rewind(3)
    new = bench.train()
    assert bench.runs == [old, new]
    assert old.latest is latest
    assert same(new.latest.weights, latest.weights)


def test_going_back_to_the_end_is_no_rewinding(bench):
    run = bench.train(3)
    bench.rewind(1)
    bench.rewind(3)
    assert bench.train(1) is run


def test_a_run_stays_rewound_while_another_is_shown(bench):
    other = bench.train(1)
    bench.editor.reset()
    run = bench.train(4)
    bench.rewind(2)
    bench.editor.choose(other)
    assert bench.train(1) is other
    bench.editor.choose(run)
    assert bench.tick().snapshot.epoch == 2
    assert bench.train(1).latest.epoch == 3
    assert run.latest.epoch == 4


def test_a_run_stays_rewound_in_its_file(bench, open_bench, tmp_path):
    bench.train(4)
    bench.rewind(2)
    save_project(bench.state.project, tmp_path / "run.bpviz")
    again = open_bench(load_project(tmp_path / "run.bpviz"))
    again.train(1)
    assert [run.latest.epoch for run in again.runs] == [4, 3]


@pytest.mark.parametrize("speed", [None, 2000])
def test_pausing_and_pace_never_change_the_result(open_bench, monkeypatch, speed):
    monkeypatch.setattr("bpviz.workbench.pace.WATCHING_SECONDS", 0.05)
    straight, bench = open_bench(optimizer="adam").train(), open_bench(optimizer="adam")
    bench.playback.step_update()
    bench.settle()
    bench.playback.set_speed(1)
    bench.playback.toggle()
    bench.playback.toggle()
    assert not bench.playback.training
    bench.train(1.3)
    bench.playback.set_speed(speed)
    run = bench.train()
    assert same(run.latest.weights, straight.latest.weights)
    assert same(run.curves()["train_error"], straight.curves()["train_error"])


@pytest.fixture
def diverged(open_bench):
    bench = open_bench(output_activation="linear", activation="linear")
    bench.train(2)
    bench.change(learning_rate=1e6)
    assert bench.train().latest.stopped == "diverged"
    return bench


def test_a_diverged_run_goes_on_from_good_weights_as_a_new_run(diverged):
    old = diverged.run
    diverged.playback.step_update()
    new = diverged.settle()
    assert diverged.runs == [old, new]
    assert new.latest.updates == old.cursor.updates + 1


def test_training_from_the_moment_of_divergence_is_refused_and_adds_no_run(diverged):
    diverged.playback.seek(math.inf)
    assert not diverged.attempt(diverged.playback.train)
    assert len(diverged.runs) == 1


def test_a_pause_for_a_dialog_leaves_no_claim_to_be_training(bench):
    bench.playback.train()
    bench.playback.pause()
    assert "Space pauses" not in bench.state.status.text
