"""The jobs that every contender trains: the same rows, first weights, loss and update rule."""

import functools
import gzip
import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

# Debian's dataset-fashion-mnist, of whose pixels half are zero.
FASHION = Path(os.environ.get("BPVIZ_PICTURES", "/usr/share/datasets/fashion-mnist"))
SIDE, FILTERS, FILTER_SIDE, POOL = 28, 20, 9, 2
MOMENTUM = 0.9
TIMING_SECONDS = 0.5  # a quick contender trains on for this long, for a steady figure


@dataclass(frozen=True)
class Workload:
    sizes: tuple[int, ...]
    activation: str
    batch: int
    optimizer: str
    rate: float
    rows: int  # a whole number of batches
    epochs: int  # after which the errors are compared
    softmax: bool = True  # with cross-entropy; otherwise sigmoid outputs and half the squared error
    convolution: bool = False  # the first hidden size is then that of the pooled picture
    main: bool = True

    @property
    def pictures(self) -> bool:
        return self.sizes[0] == SIDE * SIDE

    def __str__(self) -> str:
        shape = "ufldl convolution" if self.convolution else "-".join(map(str, self.sizes))
        return f"{shape} {self.activation}, batch {self.batch}, {self.optimizer}"


WORKLOADS = {
    "tiny": Workload((4, 8, 3), "sigmoid", 1, "sgd", 0.1, 5000, 4, softmax=False),
    "small": Workload((2, 8, 8, 2), "tanh", 10, "sgd", 0.03, 5000, 10),
    "medium": Workload((12, 64, 64, 3), "relu", 32, "adam", 0.001, 16_000, 5),
    "rashid": Workload((784, 200, 10), "sigmoid", 1, "sgd", 0.1, 4000, 2, softmax=False),
    "wide": Workload((784, 128, 10), "relu", 64, "adam", 0.001, 19_200, 4),
    "ufldl": Workload((784, 2000, 10), "sigmoid", 256, "momentum", 0.01, 2560, 4, convolution=True),
    "deep": Workload((30, 20, 20, 20, 20, 5), "tanh", 8, "momentum", 0.003, 8000, 5, main=False),
    "odd": Workload((100, 300, 50, 7), "relu", 100, "sgd", 0.05, 10_000, 10, main=False),
    "large": Workload((200, 512, 512, 20), "relu", 512, "adam", 0.001, 10_240, 4, main=False),
    "even": Workload((60, 128, 128, 4), "tanh", 128, "adam", 0.001, 12_800, 5, main=False),
    "steep": Workload((400, 100, 100, 12), "relu", 16, "momentum", 0.002, 8000, 4, main=False),
}


class Job(NamedTuple):
    """A workload with its data. Weights are W[to][from], filters (filter, row x column)."""

    spec: Workload
    x: np.ndarray
    labels: np.ndarray
    layers: list[tuple[np.ndarray, np.ndarray]]
    threads: int

    @property
    def targets(self) -> np.ndarray:
        return np.eye(self.spec.sizes[-1], dtype=np.float32)[self.labels]

    def error(self, outputs: np.ndarray) -> float:
        """The mean loss of a contender's outputs, worked out the same way for all."""
        if self.spec.softmax:
            return float(-np.log(outputs[np.arange(len(outputs)), self.labels] + 1e-30).mean())
        return float(((outputs - self.targets) ** 2).sum(axis=1).mean() / 2)


class Result(NamedTuple):
    rate: float  # rows a second, over about TIMING_SECONDS
    start_up: float  # seconds of compiling, or of loading compiled code
    error: float
    call_rate: float = 0.0  # bpviz only: with reading, scaling and set-up counted
    burst: float = 0.0  # peers only: the rate of the fastest epoch


@functools.lru_cache(1)
def job_for(spec: Workload, threads: int) -> Job:
    random = np.random.default_rng(0)
    x, labels = _fashion(spec.rows) if spec.pictures else _generated(spec, random)
    shapes = list(zip(spec.sizes[1:], spec.sizes, strict=False))
    if spec.convolution:
        shapes[0] = (FILTERS, FILTER_SIDE**2)
    layers = [
        (random.normal(0, n**-0.5, (m, n)).astype(np.float32), np.zeros(m, np.float32))
        for m, n in shapes
    ]
    return Job(spec, x.astype(np.float32), labels, layers, threads)


def _fashion(rows: int) -> tuple[np.ndarray, np.ndarray]:
    def read(name: str, header: int, count: int) -> np.ndarray:
        with gzip.open(FASHION / name) as file:
            return np.frombuffer(file.read(header + count), np.uint8, offset=header)

    pixels = read("train-images-idx3-ubyte.gz", 16, rows * SIDE * SIDE).reshape(rows, -1)
    return pixels / 255, read("train-labels-idx1-ubyte.gz", 8, rows).astype(int)


def _generated(spec: Workload, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Classes given by a random network, with noise so that the error has a floor."""
    inputs, classes = spec.sizes[0], spec.sizes[-1]
    x = random.normal(size=(spec.rows, inputs))
    scores = np.tanh(x @ random.normal(0, 2 * inputs**-0.5, (inputs, 16)))
    scores = scores @ random.normal(size=(16, classes))
    return x, (scores + random.gumbel(size=scores.shape)).argmax(axis=1)


def timed(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def by_epochs(
    job: Job, epoch: Callable[[], object], outputs: Callable[[], np.ndarray], start_up: float = 0
) -> Result:
    """A peer's error after the workload's epochs, and its rate once the first has warmed it up."""
    seconds = [timed(epoch) for _ in range(job.spec.epochs)]
    error = job.error(outputs())
    while sum(seconds[1:]) < TIMING_SECONDS:
        seconds.append(timed(epoch))
    rows = job.spec.rows
    return Result(rows / float(np.mean(seconds[1:])), start_up, error, burst=rows / min(seconds))


def hourly(count):
    """A load with a daily and a weekly cycle."""
    import pandas as pd

    hours, random = np.arange(count), np.random.default_rng(0)
    load = 50 + 10 * np.sin(hours * np.pi / 12) - 8 * (hours // 24 % 7 > 4)
    noise = pd.Series(random.normal(size=count)).ewm(alpha=0.1).mean().to_numpy()
    return pd.Series(load + 8 * noise, pd.date_range("2000", periods=count, freq="h"), name="load")
