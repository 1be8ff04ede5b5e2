"""A lock on a folder, among threads and processes. It leaves no file, even if its holder dies."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_PATIENCE_SECONDS, _RETRY_SECONDS = 10.0, 0.005

if sys.platform == "win32":
    _BUSY = (FileExistsError, PermissionError)  # the second while the last holder's file is going

    def _take(folder: Path) -> int:
        return os.open(folder / ".bpviz.lock", os.O_CREAT | os.O_EXCL | os.O_TEMPORARY)

else:
    import fcntl

    _BUSY = (BlockingIOError,)

    def _take(folder: Path) -> int:
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            os.close(descriptor)
            raise
        return descriptor


@contextmanager
def locked(folder: Path) -> Iterator[bool]:
    """Yields whether the lock is held. A drive without locks, or a holder that is suspended, must
    not stop a save."""
    descriptor = _wait_for(folder)
    try:
        yield descriptor is not None
    finally:
        if descriptor is not None:
            os.close(descriptor)


def _wait_for(folder: Path) -> int | None:
    deadline = time.perf_counter() + _PATIENCE_SECONDS
    while time.perf_counter() < deadline:
        try:
            return _take(folder)
        except _BUSY:
            time.sleep(_RETRY_SECONDS)
        except OSError:
            break
    return None
