"""Getting the kernels ready without freezing the window."""

import subprocess
import threading
import time
from collections.abc import Callable, Collection
from contextlib import suppress

from bpviz.data.table import Progress
from bpviz.engine.engine import kernels
from bpviz.kernels.machine import cache
from bpviz.training.threads import CORES, serial_blas

# Importing LLVM takes the GIL in turns with the window, so the first frame goes ahead.
_FIRST_FRAME_SECONDS = 0.3

_ready: set[str] = set()


class Warmup:
    def __init__(self) -> None:
        self.compiling = False
        self.error: Exception | None = None
        self._closing = threading.Event()
        self._thread: threading.Thread | None = None

    def is_ready(self, dtype: str) -> bool:
        return dtype in _ready

    def wait_for(
        self, dtypes: Collection[str], report: Progress, stop: Callable[[], bool] = bool
    ) -> None:
        """For a background task, whose `report` raises if it is cancelled."""
        while not (all(map(self.is_ready, dtypes)) or stop()):
            report(0)
            time.sleep(0.1)

    def start(self, first: str) -> None:
        if self._thread is None:
            order = sorted({"float32", "float64"} - _ready, key=lambda dtype: dtype != first)
            self._thread = threading.Thread(
                target=self._warm, args=(order,), name="bpviz-warmup", daemon=True
            )
            self._thread.start()

    def close(self) -> None:
        self._closing.set()
        if self._thread:
            self._thread.join()

    def _warm(self, order: list[str]) -> None:
        try:
            for dtype in order:
                if self._closing.wait(0 if _ready else _FIRST_FRAME_SECONDS):
                    return
                if not cache.is_warm(dtype):
                    self._compile(dtype)
                if self._closing.is_set():
                    return
                kernels().warm(dtype)
                _ready.add(dtype)
            # BLAS's idle threads spin, and would take the trainer's core. The window needs one.
            with serial_blas(), CORES.set_aside(1):
                self._closing.wait()
        except Exception as error:
            self.error = error

    def _compile(self, dtype: str) -> None:
        self.compiling = True
        with cache.start_compiling(dtype) as child:
            while child.poll() is None:
                if self._closing.is_set():
                    child.kill()
                with suppress(subprocess.TimeoutExpired):
                    child.wait(0.05)
        self.compiling = False
