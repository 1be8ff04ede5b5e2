"""Work that is too slow for the window's thread. Results are handed over when it asks."""

import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from bpviz.data.table import Progress
from bpviz.errors import Cancelled

# While a network trains, a task that repeats rests this many times as long as it ran.
_REST = 12
_LONGEST_REST = 3.0


@dataclass(eq=False)
class Task:
    work: Callable[[Progress], Any]
    done: Callable[[Any], None]
    failed: Callable[[Exception], None] | None = None
    title: str = ""  # a task with a title shows its progress, and can be cancelled
    vital: bool = False  # it writes the user's file, so it always finishes
    rest: float = 0.0  # the least seconds between repeats during training
    stop: Callable[[], None] | None = None  # ends it early with a result, in place of cancelling
    share: float = 0.0
    cancelled: bool = False
    seconds: float = 0.0

    def report(self, share: float) -> None:
        if self.cancelled:
            raise Cancelled
        self.share = share

    def run(self) -> Any:
        started = time.thread_time()
        try:
            return self.work(self.report)
        finally:
            self.seconds = time.thread_time() - started


class Background:
    """Each key has at most one task running and one waiting: only the newest request matters."""

    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(8, "bpviz-task")
        self._running: dict[Hashable, tuple[Task, Future]] = {}
        self._waiting: dict[Hashable, Task] = {}
        self._rested: dict[Hashable, float] = {}
        self.sparing = False  # leave the processor to training

    @property
    def busy(self) -> bool:
        return bool(self._running or self._waiting)

    def has(self, key: Hashable) -> bool:
        return key in self._running or key in self._waiting

    @property
    def shown(self) -> Task | None:
        """The task whose progress the user should see."""
        return next((j for j, _ in self._running.values() if j.title and not j.cancelled), None)

    def submit(self, key: Hashable, task: Task, at_once: bool = False) -> None:
        """With `at_once`, the running task is abandoned and not waited for."""
        if at_once:
            self.cancel(key)
        self._waiting[key] = task
        self._start()

    def cancel(self, key: Hashable) -> None:
        """Its result, if one still comes, is dropped."""
        self._waiting.pop(key, None)
        self._rested.pop(key, None)
        if key in self._running:
            self._running[key][0].cancelled = True

    def deliver(self) -> None:
        """Hand over results. The error of a task with no `failed` is raised here."""
        for key, (task, future) in list(self._running.items()):
            if not future.done() or self._running.pop(key, None) is None or task.cancelled:
                continue
            self._rested[key] = time.perf_counter() + max(
                min(_REST * task.seconds, _LONGEST_REST), task.rest
            )
            if (error := future.exception()) is None:
                task.done(future.result())
            elif task.failed and isinstance(error, Exception):
                task.failed(error)
            else:
                raise error
        self._start()

    def close(self) -> None:
        for task, _ in self._running.values():
            task.cancelled = not task.vital
        self._pool.shutdown()
        for task in self._waiting.values():
            if task.vital:
                task.run()
        self._waiting.clear()
        self._running.clear()

    def _start(self) -> None:
        for key, task in list(self._waiting.items()):
            resting = (
                self.sparing and not task.title and time.perf_counter() < self._rested.get(key, 0)
            )
            if key not in self._running and not resting:
                self._running[key] = task, self._pool.submit(self._waiting.pop(key).run)
