import math
import time

import pytest

from bpviz.engine.engine import kernels
from bpviz.jobs.opening import new_project
from bpviz.settings import make_settings
from bpviz.teaching.walkthrough.walk import row_in_turn, walk_row
from bpviz.workbench.bench import Workbench

SMALL = {"hidden": 3, "optimizer": "sgd", "learning_rate": 0.1, "epochs": 8, "stop": "never"}


class Bench(Workbench):
    """A workbench that is ticked by the test, and not by a window."""

    @property
    def run(self):
        return self.state.run

    @property
    def runs(self):
        return self.state.project.runs

    def settle(self):
        deadline = time.perf_counter() + 60
        while self.playback.training or self.tasks.busy or not self.is_ready():
            assert time.perf_counter() < deadline
            time.sleep(0.001)
            self.tick()
        return self.run

    def train(self, epochs=math.inf):
        self.playback.train(epochs * self.run.problem.rows)
        return self.settle()

    def change(self, **given):
        self.editor.change(**given)
        return self.settle()

    def rewind(self, epoch):
        self.playback.seek(epoch * self.run.problem.rows)

    def walk(self, row=None):
        problem, cursor = self.run.problem, self.run.cursor
        return walk_row(problem, cursor, row_in_turn(problem, cursor, 0) if row is None else row)


@pytest.fixture(scope="session")
def compiled():
    for dtype in "float32", "float64":
        kernels().warm(dtype)


@pytest.fixture
def open_bench(compiled, monkeypatch):
    monkeypatch.setattr("bpviz.workbench.bench.diagnose", lambda run: [])  # its trials are slow
    monkeypatch.setattr("bpviz.workbench.worker._NAP_SECONDS", 0.001)
    opened = []

    def open_bench(project=None, **given):
        bench = Bench(project or new_project("example:iris", make_settings(**SMALL | given)))
        opened.append(bench)
        bench.playback.speed = math.inf
        bench.tick()
        bench.settle()
        return bench

    yield open_bench
    for bench in reversed(opened):  # each puts back the BLAS threads that it found
        bench.close()


@pytest.fixture
def bench(open_bench):
    return open_bench()
