"""Where compiled kernels are kept, and filling that place from another process."""

import atexit
import functools
import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import platformdirs

from bpviz.kernels.machine import store, tenancy

_TEMPORARY = "bpviz-temporary-"
_COMPILED_IN = ("kernels", "network", "settings")  # the last two give constants and codes
_PACKAGE = Path(__file__).parents[2]
# Workers of a pool are given thread counts of their own, and should share their parent's code.
_OPTION = re.compile(r"NUMBA_(?!.*(THREAD|CACHE)).*")

_needed: set[str] = set()


@functools.cache
def folder() -> Path:
    """A writable folder, named after all that the compiled code depends on."""
    root = Path(os.environ.get("BPVIZ_CACHE") or platformdirs.user_cache_dir("bpviz"))
    name = f"{_digest(_software())}-{_digest(_target())}"
    try:
        return tenancy.move_in(root / name, _PACKAGE)
    except OSError:
        os.environ["BPVIZ_CACHE"] = temporary = tempfile.mkdtemp(prefix=_TEMPORARY)  # for children
        atexit.register(shutil.rmtree, temporary, ignore_errors=True)
        Path(temporary, name).mkdir()
        return Path(temporary, name)


def _digest(parts: list[object]) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[: tenancy.DIGITS]


def _software() -> list[object]:
    """Numba itself notices edits in one file only. Its version is read, as importing it is slow."""
    import llvmlite
    import numpy

    numba = find_spec("numba")
    assert numba is not None
    assert numba.origin is not None
    sources = sorted(file for part in _COMPILED_IN for file in (_PACKAGE / part).rglob("*.py"))
    sources.append(Path(numba.origin).with_name("_version.py"))
    digests = [hashlib.sha256(source.read_bytes()).digest() for source in sources]
    return [sys.version, llvmlite.__version__, numpy.__version__, *digests]


def _target() -> list[object]:
    """The system and its processor, and whatever tells Numba to compile otherwise."""
    from llvmlite import binding

    parts: list[object] = [binding.get_process_triple(), binding.get_host_cpu_name()]
    with suppress(RuntimeError):  # LLVM cannot list every processor's
        parts.append(binding.get_host_cpu_features().flatten())
    with suppress(OSError):
        parts.append(Path(".numba_config.yaml").read_bytes())
    return parts + sorted(pair for pair in os.environ.items() if _OPTION.fullmatch(pair[0]))


def place(key: str) -> Path:
    """The file of one compiled function, which this process needs."""
    path = store.place(folder(), key)
    _needed.add(path.name)
    return path


def is_temporary() -> bool:
    """Whether the user's cache folder could not be written, so that each start compiles again."""
    return folder().parent.name.startswith(_TEMPORARY)


def first_time_notice() -> str:
    again = "Set BPVIZ_CACHE to a folder that can be written, or this happens at every start."
    ending = again if is_temporary() else "This happens once, and takes a few seconds."
    return f"Compiling the training code for this computer. {ending}"


def is_warm(dtype: str) -> bool:
    """Whether every file that this precision needs is there, and sound."""
    listed = store.read(folder() / f"{dtype}.ready")
    return listed is not None and all(store.read(folder() / n) for n in listed.decode().split())


def mark_warm(dtype: str) -> None:
    if not is_warm(dtype):
        store.write(folder() / f"{dtype}.ready", " ".join(_needed).encode())


def start_compiling(dtype: str) -> "subprocess.Popen[bytes]":
    """Compile in a child process: compiling holds the GIL, which would freeze a window."""
    folder()
    return subprocess.Popen(
        [sys.executable, "-P", "-c", f"import bpviz.kernels.entry as e; e.warm({dtype!r})"],
        stdin=subprocess.DEVNULL,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
    )
