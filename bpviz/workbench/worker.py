"""The thread that trains. It never sees Qt: the window reads the run's newest snapshot."""

import math
import threading
import time

from bpviz.training.run import Run
from bpviz.workbench.pace import Speed, pace_for

# Between slices the trainer waits for the GIL, which painting holds for a few milliseconds. Strokes
# are tweened in between, so the picture still moves in every frame.
_SLICE_SECONDS = 0.03
_NAP_SECONDS = 0.008


class Worker:
    def __init__(self, run: Run, speed: Speed, until: float = math.inf) -> None:
        self.run, self.speed, self.until = run, speed, until
        self.error: Exception | None = None
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._work, name="bpviz-training")
        self._thread.start()

    @property
    def finished(self) -> bool:
        return not self._thread.is_alive()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()

    def _work(self) -> None:
        try:
            self._train()
        except Exception as error:
            self.error = error

    def _train(self) -> None:
        run, stopping = self.run, self._stopping.is_set
        pace, started = pace_for(run, self.speed, stopping, self.until), time.perf_counter()
        rows = run.rows_in(_SLICE_SECONDS)
        while not (stopping() or run.latest.stopped or run.latest.seen >= self.until):
            now, seen = time.perf_counter(), run.latest.seen
            due = int(min(pace(now - started), self.until, seen + rows))
            if due > seen:
                run.advance(due, stopping)
            if due < seen + rows:
                self._stopping.wait(_NAP_SECONDS)
            else:
                factor = _SLICE_SECONDS / max(time.perf_counter() - now, 1e-4)
                rows = max(int(rows * min(max(factor, 0.7), 1.3)), 1)
