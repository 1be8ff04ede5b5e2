"""Time loading an MNIST-sized CSV file against a bare `pandas.read_csv`.

Run: python benchmarks/loading.py [ROWS]. Each reader gets a fresh process, for its peak memory.
"""

import sys
import tempfile
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import pairwise
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from bpviz.data.reading import read_table
from bpviz.jobs.changing import coded_ahead
from bpviz.jobs.opening import new_project
from bpviz.settings import Settings


def write_pixels(path: Path, rows: int) -> None:
    random = np.random.default_rng(0)
    pixels = random.integers(1, 256, (1000, 784)) * (random.random((1000, 784)) < 0.2)
    lines = [",".join(map(str, [at % 10, *row])) + "\n" for at, row in enumerate(pixels.tolist())]
    with path.open("w") as file:
        file.writelines(lines[at % 1000] for at in range(rows))


def measure(reader: str, path: Path) -> tuple[float, float, float, float]:
    """Seconds, peak MB, the longest stall of another thread, and the longest gap in progress."""
    reports = [time.perf_counter()]

    def report(share: float) -> None:
        reports.append(time.perf_counter())

    def load() -> None:
        if reader == "pandas":
            pd.read_csv(path, header=None)
        elif reader == "bpviz":
            read_table(path, Settings(), report)
        else:
            coded_ahead(new_project(path, Settings(), report).current)
        reports.append(time.perf_counter())

    thread, process = threading.Thread(target=load), psutil.Process()
    wakes, peak = reports[:], 0
    thread.start()
    while thread.is_alive():
        time.sleep(0.01)
        peak = max(peak, process.memory_info().rss)
        wakes.append(time.perf_counter())
    stall, gap = (max(b - a for a, b in pairwise(times)) for times in (wakes, reports))
    return reports[-1] - reports[0], peak / 1e6, stall, gap


def main() -> None:
    rows = int(sys.argv[1]) if len(sys.argv) > 1 else 60_000
    seconds = {}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "pixels.csv"
        write_pixels(path, rows)
        print(f"{rows:,} x 785, {path.stat().st_size / 1e6:.0f} MB")
        for reader in "pandas", "bpviz", "ready":
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                seconds[reader], peak, stall, gap = pool.submit(measure, reader, path).result()
            print(
                f"{reader:7}{seconds[reader]:6.2f} s, peak {peak:.0f} MB, longest stall "
                f"{stall * 1000:.0f} ms, longest wait for progress {gap:.2f} s"
            )
    for reader, job in ("bpviz", "Reading"), ("ready", "Reading, splitting and scaling"):
        print(f"{job} takes {seconds[reader] / seconds['pandas']:.2f} times as long as pandas")


if __name__ == "__main__":
    main()
