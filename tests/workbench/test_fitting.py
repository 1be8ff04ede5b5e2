"""Best fit, cross-validation and the threshold, as changes to the work in hand."""

import time

import numpy as np
import pytest

from bpviz.analysis.comparison import shared_split, unlike_scores
from bpviz.analysis.naming import Weight
from bpviz.analysis.scores import CROSSED
from bpviz.errors import InputError
from bpviz.jobs.opening import new_project
from bpviz.settings import make_settings


@pytest.fixture
def fitted(bench):
    bench.train()
    bench.fitter.effort = "quick"
    bench.fitter.start()
    assert bench.settle().committee
    return bench


def wait_for_a_network(bench):
    while not (bench.fitter.search and bench.fitter.search.done):
        time.sleep(0.001)
        bench.tick()


def test_undo_returns_to_the_earlier_run_and_keeps_the_committee(fitted):
    first, best = fitted.runs
    assert best.name == "Best fit" and "95% interval" in fitted.state.status.text
    fitted.editor.undo()
    assert fitted.run is first and fitted.runs == [first, best]
    fitted.editor.redo()
    assert fitted.run is best
    fitted.fitter.start()
    assert (
        fitted.settle().name == "Best fit 2" and fitted.run.committee.asked == best.committee.asked
    )


def test_nothing_done_by_hand_destroys_a_committee(fitted):
    best, editor, playback = fitted.run, fitted.editor, fitted.playback
    latest, crossed = best.latest, best.crossed
    for act in playback.toggle, playback.step_update, playback.step_epoch:
        act()
        assert fitted.settle() is best and "trains no further" in fitted.state.status.text
    for act in (
        editor.reset,
        editor.reset_with_new_seed,
        lambda: editor.change(epochs=5000),
        lambda: editor.change(learning_rate=0.5),
        lambda: editor.change(hidden=3),
        lambda: editor.set_weights({Weight(1, 0, 0): 1}),
        lambda: editor.apply(fitted.walk()),
        lambda: (playback.step_back(), playback.step_update()),
        fitted.fitter.open_member,
    ):
        act()
        assert not fitted.settle().committee and best in fitted.runs
        editor.choose(best)
        playback.come_to_rest()
        assert (best.latest, best.crossed) == (latest, crossed) and fitted.view().model.committee


def test_another_target_goes_back_to_the_users_own_settings(fitted):
    run = fitted.change(target="1")
    assert run.asked.hidden is None and len(run.dataset.rows["test"])


def test_a_distilled_run_keeps_its_score_and_lends_no_useless_settings(fitted):
    fitted.fitter.distil()
    small = fitted.settle()
    assert "in place of" in fitted.state.status.text
    assert fitted.train(1) is not small and small.crossed
    fitted.editor.choose(small)
    assert fitted.change(hidden=4).settings.learning_rate > 1e-4


def test_a_stop_keeps_the_best_so_far(bench):
    bench.fitter.effort = "thorough"
    bench.fitter.start()
    wait_for_a_network(bench)
    bench.tasks.shown.stop()
    assert not bench.settle().committee.complete and len(bench.runs) == 1


@pytest.mark.parametrize("finished", [False, True])
def test_a_result_never_joins_another_project(bench, finished):
    bench.fitter.effort = "quick" if finished else "thorough"
    bench.fitter.start()
    while finished and not bench.tasks._running["best fit"][1].done():
        time.sleep(0.01)
    bench.storage.replace(new_project("example:moons", make_settings()), None)
    bench.settle()
    assert not any(run.committee for run in bench.runs) and "given up" in bench.state.status.text


def test_cross_validation_trains_first_and_then_compares_with_a_committee(fitted):
    first, best = fitted.runs
    assert unlike_scores(first, best, CROSSED) == "validation rows"
    fitted.editor.choose(first)
    fitted.editor.reset()
    fitted.fitter.cross_validate()
    again = fitted.settle()
    assert again.crossed and not unlike_scores(again, best, shared_split(fitted.runs, best))
    fitted.fitter.open_member()
    assert unlike_scores(fitted.run, best, CROSSED) == "training rows"
    assert unlike_scores(best, fitted.run, "train") == "out-of-fold rows"


def test_a_threshold_makes_no_run_and_is_undone(open_bench):
    bench = open_bench(new_project("example:moons", make_settings(epochs=5)))
    run, latest = bench.train(), bench.run.latest
    bench.change(threshold="0.2")
    bench.editor.set_threshold(0.3, going_on=True)
    assert (
        bench.runs == [run] and run.latest is latest and bench.view().model.threshold.level == 0.3
    )
    with pytest.raises(InputError):
        bench.editor.change(threshold=3)
    bench.editor.undo()
    assert bench.runs == [run] and run.asked.threshold is None
    bench.editor.redo()
    assert run.asked.threshold == 0.3 and np.array_equal(run.latest.weights, latest.weights)
