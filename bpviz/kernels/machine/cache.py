"""Where compiled kernels are kept, and filling that place from another process."""

import atexit
import functools
import hashlib
import os
import platform
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import platformdirs

from bpviz.kernels.machine import store

_TEMPORARY = "bpviz-temporary-"
_COMPILED_IN = ("kernels", "network", "settings")  # the last two give constants and codes


@functools.cache
def folder() -> Path:
    """A writable folder named after the sources, since Numba notices edits in one file only."""
    numba = find_spec("numba")
    assert numba is not None
    assert numba.origin is not None
    digest = hashlib.sha256(f"{sys.version}{platform.node()}".encode())
    package = Path(__file__).parents[2]
    sources = sorted(file for part in _COMPILED_IN for file in (package / part).rglob("*.py"))
    for source in [Path(numba.origin), *sources]:
        digest.update(f"{source}{source.stat().st_mtime_ns}{source.stat().st_size}".encode())
    root = Path(os.environ.get("BPVIZ_CACHE") or platformdirs.user_cache_dir("bpviz"))
    try:
        return _writable(root / digest.hexdigest()[:16])
    except OSError:
        os.environ["BPVIZ_CACHE"] = temporary = tempfile.mkdtemp(prefix=_TEMPORARY)  # for children
        atexit.register(shutil.rmtree, temporary, ignore_errors=True)
        return _writable(Path(temporary, digest.hexdigest()[:16]))


def _writable(path: Path) -> Path:
    path.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=path).close()
    return path


def is_temporary() -> bool:
    """Whether the user's cache folder could not be written, so that each start compiles again."""
    return folder().parent.name.startswith(_TEMPORARY)


def first_time_notice() -> str:
    again = "Set BPVIZ_CACHE to a folder that can be written, or this happens at every start."
    ending = again if is_temporary() else "This happens once, and takes a few seconds."
    return f"Compiling the training code for this computer. {ending}"


def is_warm(dtype: str) -> bool:
    """Whether that precision is compiled. Damaged code is cleared away, to be compiled again."""
    if damaged := store.damaged(folder()):
        for path in *folder().glob("*.ready"), *damaged:
            with suppress(OSError):
                path.unlink()
    return (folder() / f"{dtype}.ready").exists()


def start_compiling(dtype: str) -> "subprocess.Popen[bytes]":
    """Compile in a child process: compiling holds the GIL, which would freeze a window."""
    folder()
    return subprocess.Popen(
        [sys.executable, "-P", "-c", f"import bpviz.kernels.entry as e; e.warm({dtype!r})"],
        stdin=subprocess.DEVNULL,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
    )
