"""What Windows alone refuses, in plainer words than its "Access denied"."""

import errno
import time
from pathlib import Path

_ILLEGAL = '<>:"|?*'
_SHARING_VIOLATION = 32
# A virus scanner or a syncing program lets go in a moment. Excel holds on until it is closed.
_TRIES, _RETRY_SECONDS = 20, 0.025


def check_name(file: Path) -> None:
    if set(_ILLEGAL) & set(file.name):
        words = f"Windows allows none of {' '.join(_ILLEGAL)} in a name. Choose another name"
        raise OSError(errno.EINVAL, words)


def wait_until_free(file: Path) -> None:
    for _ in range(_TRIES):
        if not _is_held(file):
            return
        time.sleep(_RETRY_SECONDS)
    words = "it is open in another program, such as Excel. Close it there, or choose another name"
    raise PermissionError(errno.EACCES, words)


def _is_held(file: Path) -> bool:
    """Giving a file its own name changes nothing, and needs the access that replacing it does."""
    try:
        file.rename(file)
    except OSError as error:
        return getattr(error, "winerror", None) == _SHARING_VIOLATION
    return False
