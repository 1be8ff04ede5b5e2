"""What Windows alone refuses, in plainer words than its "Access denied"."""

import errno
import time
from collections.abc import Callable
from pathlib import Path

_ILLEGAL = '<>:"|?*'
_SHARING_VIOLATION = 32
# A virus scanner or a syncing program lets go in a moment. Excel holds on until it is closed.
_TRIES, _RETRY_SECONDS = 20, 0.025
_HELD = "it is open in another program, such as Excel. Close it there, or choose another name"


def check(file: Path) -> None:
    if set(_ILLEGAL) & set(file.name):
        words = f"Windows allows none of {' '.join(_ILLEGAL)} in a name. Choose another name"
        raise OSError(errno.EINVAL, words)
    _patiently(lambda: _require_free(file))


def replace(part: Path, destination: Path) -> None:
    """Even a program that only asks the file's size is in the way while it does."""
    _patiently(lambda: part.replace(destination))


def _patiently(attempt: Callable[[], object]) -> None:
    for _ in range(_TRIES):
        try:
            attempt()
            return
        except PermissionError:
            time.sleep(_RETRY_SECONDS)
    raise PermissionError(errno.EACCES, _HELD)


def _require_free(file: Path) -> None:
    """Giving a file its own name changes nothing, and fails if another program holds it."""
    try:
        file.rename(file)
    except OSError as error:
        if getattr(error, "winerror", None) == _SHARING_VIOLATION:
            raise
