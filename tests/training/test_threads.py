"""How many threads are used when it is left to bpviz."""

import threading

import pytest

from bpviz.training import threads
from bpviz.training.headcount import Headcount
from bpviz.training.trainer import Trainer
from tests.training.samples import classes, start


def test_a_small_network_keeps_to_one_thread_and_a_large_one_takes_the_free_cores(monkeypatch):
    monkeypatch.setattr(threads, "core_count", lambda: 4)
    monkeypatch.setattr("bpviz.training.trainer.CORES", cores := threads._Cores())

    def used(hidden, **settings):
        run = start(classes(300, 20), hidden=hidden, batch_size=128, **settings)
        (trainer := Trainer(run.problem, run.latest)).advance(1)
        return trainer.recipes[0].threads

    assert [used("16"), used("16", threads=4), used("200,200"), used("200,200", threads=2)] == [
        1,
        1,
        4,
        2,
    ]
    with cores.set_aside(1):
        assert used("200,200") == 3


def counts(headcount, rates, slices=400):
    """The numbers of threads that are used, on a machine where each gives that rate."""
    used = []
    for _ in range(slices):
        used.append(headcount.within(max(rates)))
        headcount.note(1000, 1000 / rates[used[-1]])
    return used


@pytest.mark.parametrize(
    ("rates", "best"),
    [
        ({1: 100, 2: 190, 4: 350, 8: 600}, 8),
        ({1: 100, 2: 190, 4: 350, 8: 355}, 4),  # two processors to a core
        ({1: 100, 2: 80, 4: 60, 8: 20}, 1),
        ({1: 100, 3: 250, 6: 180}, 3),
        ({1: 100}, 1),
    ],
)
def test_the_fastest_number_of_threads_is_found_and_trials_cost_little(rates, best):
    used = counts(Headcount(), rates)
    assert used[:20].count(best) > 8 and used[20:].count(best) > 0.97 * 380


def test_threads_give_way_to_other_programs_and_come_back():
    headcount, alone = Headcount(), {1: 100, 2: 190, 4: 350, 8: 600}
    counts(headcount, alone)
    assert counts(headcount, {1: 100, 2: 180, 4: 120, 8: 60})[20:].count(2) > 360
    assert counts(headcount, alone)[200:].count(8) > 190


def test_a_forked_process_has_helpers_of_its_own(monkeypatch):
    before = threads.in_parallel(lambda _: threading.current_thread(), [0, 1])
    monkeypatch.setattr(threads.os, "getpid", lambda: -1)
    assert threads.in_parallel(lambda _: threading.current_thread(), [0, 1])[1] not in before
