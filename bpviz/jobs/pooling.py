"""Running many trainings on all cores, or on an executor of the user's."""

import itertools
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from typing import Any, TypeVar

import numpy as np

from bpviz.data.table import Table
from bpviz.training.threads import core_count
from bpviz.training.trainer import Interrupt, never

Key = TypeVar("Key")
Result = TypeVar("Result")

_MOST_IN_FLIGHT, _BYTES_IN_FLIGHT = 512, 1e9


def is_local(executor: Executor | None) -> bool:
    """Whether the work shares this process's memory, and so its coded rows."""
    return executor is None or isinstance(executor, ThreadPoolExecutor)


def as_finished(
    work: Callable[..., Result | None],
    jobs: Iterable[tuple[Key, tuple[Any, ...]]],
    table: Table,
    executor: Executor | None,
    interrupted: Interrupt,
) -> Iterator[tuple[Key, Result]]:
    """Call `work` with each job's arguments and a way to hear of an interruption, after which it
    may return None. `interrupted` is asked twenty times a second, and may raise."""
    if executor is None:
        with ThreadPoolExecutor(core_count(), "bpviz-pool") as pool:
            yield from as_finished(work, jobs, table, pool, interrupted)
        return
    local, ended, jobs = is_local(executor), threading.Event(), iter(jobs)
    stop = ended.is_set if local else never  # an event cannot be sent to another process
    most = 2 * core_count() if local else _most_in_flight(table)
    waiting: dict[Future[Result | None], Key] = {}
    try:
        while not interrupted():
            for key, arguments in itertools.islice(jobs, most - len(waiting)):
                waiting[executor.submit(work, *arguments, stop)] = key
            if not waiting:
                break
            for future in wait(waiting, 0.05, FIRST_COMPLETED).done:
                key = waiting.pop(future)
                if (result := future.result()) is not None:
                    yield key, result
    finally:
        ended.set()
        for future in waiting:
            future.cancel()


def _most_in_flight(table: Table) -> int:
    """Each job that is sent away carries its own copy of the table."""
    size = sum(column.cells.nbytes for column in table.columns)
    return int(np.clip(_BYTES_IN_FLIGHT / size, 4, _MOST_IN_FLIGHT))
