"""Time loading an MNIST-sized CSV file against a bare `pandas.read_csv`.

Run: python benchmarks/loading.py [ROWS]. Each reader gets a fresh process, for its peak memory.
With `sparse` in place of ROWS, it times the work on tables that are mostly empty.
"""

import sys
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import pairwise
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import psutil

import bpviz
from bpviz.analysis.importance import importance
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


def write_categories(path: Path, columns: int, rows: int = 5000) -> None:
    """Of 1,000 levels each, but for two that the target follows."""
    random = np.random.default_rng(0)
    codes = random.integers(0, [20, 50] + [1000] * (columns - 2), (rows, columns))
    frame = "k" + pd.DataFrame(codes).add_prefix("c").astype(str)
    frame["y"] = (codes[:, :2] % 2).sum(axis=1) + random.normal(0, 0.3, rows).round(3)
    frame.to_csv(path, index=False)


def write_texts(path: Path, words: int, rows: int = 9000, width: int = 19_996) -> None:
    """A sparse ARFF file of word counts, in which a fifth of the words tell the class."""
    random, shares = np.random.default_rng(0), 1 / (np.arange(width) + 20)
    classes = random.integers(0, 4, (rows, 1))
    drawn = random.choice(width, (rows, words), p=shares / shares.sum())
    drawn = np.where(random.random(drawn.shape) < 0.2, drawn // 4 * 4 + classes, drawn)
    with path.open("w") as file:
        file.write("@relation texts\n")
        file.writelines(f"@attribute w{at} numeric\n" for at in range(width))
        file.write("@attribute class {a,b,c,d}\n@data\n")
        for own, kind in zip(drawn, classes[:, 0], strict=True):
            cells = [*zip(*np.unique(own, return_counts=True), strict=True), (width, "abcd"[kind])]
            file.write("{" + ",".join(f"{at} {cell}" for at, cell in cells) + "}\n")


def work_on(path: Path) -> str:
    """Processor seconds for each step, and the peak of memory."""
    process, peak, parts = psutil.Process(), [0], []

    def watch() -> None:
        while True:
            peak[0] = max(peak[0], process.memory_info().rss)
            time.sleep(0.05)

    def timed(step: str, work: Callable[[], Any]) -> Any:
        start, result = time.process_time(), work()
        parts.append(f"{step} {time.process_time() - start:.1f}")
        return result

    bpviz.train("example:xor")  # loads the kernels
    threading.Thread(target=watch, daemon=True).start()
    run = timed("open", lambda: bpviz.train(path, epochs=0))
    run = timed("epoch", lambda: run.resume(epochs=1))
    timed("verdict", lambda: (run.verdict, run.findings))
    timed("importance", lambda: importance(run.model, run.project.current.dataset))
    timed("predict", lambda: run.predict(path))
    saved = timed("save", lambda: run.save(path.with_suffix(".bpviz")))
    timed("reopen", lambda: bpviz.load(saved))
    return f"{run.model}: {', '.join(parts)} s; peak {peak[0] / 1e6:.0f} MB"


def main_for_sparse() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name, write, size in (
            ("100 categories.csv", write_categories, 100),
            ("190 categories.csv", write_categories, 190),
            ("3 words.arff", write_texts, 3),
            ("80 words.arff", write_texts, 80),
        ):
            write(path := Path(folder) / name, size)
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                found = pool.submit(work_on, path).result()
            print(f"{name}, {path.stat().st_size / 1e6:.1f} MB. {found}", flush=True)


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
    main_for_sparse() if sys.argv[1:] == ["sparse"] else main()
