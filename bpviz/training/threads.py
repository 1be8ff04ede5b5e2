"""The cores and threads that share a batch, and the one owner of BLAS's thread count."""

import functools
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_HELPERS = 1024  # they start only as they are needed

_lock = threading.Lock()
_limits: list[Any] = []


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _Cores:
    """How many threads to use when it is left to us. It may change at any time, since no result
    depends on it."""

    def __init__(self) -> None:
        self._in_use = 0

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

    @property
    def free(self) -> int:
        return max(core_count() - self._in_use, 1)


CORES = _Cores()


@functools.cache
def _helpers(process: int) -> ThreadPoolExecutor:
    """They are kept, since starting one takes as long as several batches. A forked process has
    none of them, and so gets its own."""
    return ThreadPoolExecutor(_MOST_HELPERS, "batch-helper")


def in_parallel(
    work: Callable[[Item], Result],
    items: Sequence[Item],
    dismiss: Callable[[], None] = lambda: None,
) -> list[Result]:
    """Each item on a thread of its own, the first on this one. Once that one ends, however it
    does, `dismiss` must release any that wait for it."""
    others = []
    with CORES.set_aside(len(items)):
        try:
            for item in items[1:]:
                others.append(_helpers(os.getpid()).submit(work, item))
            first = work(items[0])
        finally:
            dismiss()
            rest = [other.result() for other in others]
    return [first, *rest]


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
        if _limits[-1]:
            _let_go()
    try:
        yield
    finally:
        with _lock:
            if limit := _limits.pop():
                limit.restore_original_limits()
                _let_go()


def _let_go() -> None:
    """threadpoolctl ignores all other threads until the one that set a limit leaves a `with`."""
    with _controller().limit():
        pass
