"""The cores and threads that share a batch, and the one owner of BLAS's thread count."""

import functools
import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_CROWDED, _JUDGED_SECONDS, _YIELDED_SECONDS = 0.7, 0.15, 3.0

_lock = threading.Lock()
_limits: list[Any] = []


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _Cores:
    """How many threads to use when it is left to us. It may change at any time, since no result
    depends on it."""

    def __init__(self) -> None:
        self._in_use = 0
        self._ceiling, self._ceiling_until = 0, 0.0  # while other programs want the cores
        self._worked = self._elapsed = 0.0

    @contextmanager
    def set_aside(self, count: int) -> Iterator[None]:
        """For other work of this process."""
        with _lock:
            self._in_use += count
        try:
            yield
        finally:
            with _lock:
                self._in_use -= count

    @contextmanager
    def taken(self, asked: int | None, useful: int) -> Iterator[int]:
        free, now = core_count() - self._in_use, time.monotonic()
        free = min(free, self._ceiling) if now < self._ceiling_until else free
        count, worked = max(min(asked or free, useful), 1), time.process_time()
        with self.set_aside(count):
            yield count
        if count > 1 and not asked:
            self._judge(count, time.process_time() - worked, time.monotonic() - now)

    def _judge(self, count: int, worked: float, elapsed: float) -> None:
        """Threads that wait for each other by spinning must each have a core to themselves."""
        self._worked, self._elapsed = self._worked + worked / count, self._elapsed + elapsed
        if self._elapsed > _JUDGED_SECONDS:
            if (share := self._worked / self._elapsed) < _CROWDED:
                self._ceiling = int(count * share)
                self._ceiling_until = time.monotonic() + _YIELDED_SECONDS
            self._worked = self._elapsed = 0.0


CORES = _Cores()


def in_parallel(
    work: Callable[[Item], Result],
    items: Sequence[Item],
    dismiss: Callable[[], None] = lambda: None,
) -> list[Result]:
    """Each item on a thread of its own, the first on this one. Once that one ends, however it
    does, `dismiss` must release any that wait for it."""
    if len(items) == 1:
        return [work(items[0])]
    with ThreadPoolExecutor(len(items) - 1, "bpviz-batch") as pool:
        try:
            others = [pool.submit(work, item) for item in items[1:]]
            first = work(items[0])
        finally:
            dismiss()
        return [first, *(other.result() for other in others)]


@functools.cache
def _controller() -> Any:
    import scipy.linalg  # noqa: F401 (loads the BLAS that must be found)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@contextmanager
def serial_blas() -> Iterator[None]:
    """BLAS's thread count changes the bits, and is process-wide: hold it at 1 while anyone
    trains, and then give the caller's setting back."""
    with _lock:
        _limits.append(None if _limits else _controller().limit(limits=1, user_api="blas"))
    try:
        yield
    finally:
        with _lock:
            if limit := _limits.pop():
                limit.restore_original_limits()
