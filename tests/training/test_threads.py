"""How many threads are used when it is left to bpviz."""

import itertools
from types import SimpleNamespace

from bpviz.training import threads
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


def test_threads_give_way_to_other_programs_and_come_back(monkeypatch):
    now, worked, cores = [0.0], [0.0], threads._Cores()
    monkeypatch.setattr(threads, "core_count", lambda: 8)
    monkeypatch.setattr(
        threads, "time", SimpleNamespace(monotonic=lambda: now[0], process_time=lambda: worked[0])
    )

    def counts(cores_to_be_had, slices):
        for _ in range(slices):
            with cores.taken(None, 8) as count:
                now[0] += 0.1
                worked[0] += 0.1 * min(count, cores_to_be_had)
            yield count

    assert [count for count, _ in itertools.groupby(counts(3.2, 20))] == [8, 3]
    assert [count for count, _ in itertools.groupby(counts(8, 40))] == [3, 8]
