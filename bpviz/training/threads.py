"""Threads that share a batch, and the one owner of BLAS's thread count."""

import functools
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_lock = threading.Lock()
_limits: list[Any] = []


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
