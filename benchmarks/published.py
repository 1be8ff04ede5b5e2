"""Reproduce the published figures in docs/methods.md through the public interface.

Run: python benchmarks/published.py [CHECK ...] [--data FOLDER]. The folder holds
worked_examples.json, mnist/ (as distributed), proben1/ and uci/ (one CSV for each split).
The exit status is 1 if any figure falls short.
"""

import argparse
import gzip
import json
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit
from tabulating import print_header, print_row

import bpviz


class Figure(NamedTuple):
    name: str
    published: str
    wanted: str
    measured: str
    met: bool


Figures = Iterator[Figure]


def worked(data: Path) -> Figures:
    examples = json.loads((data / "worked_examples.json").read_text())
    for preset, key in ("mazur", "mazur"), ("hagan", "hagan_ch11"), ("han_kamber", "han_kamber"):
        run, printed = bpviz.train(preset=preset, epochs=1), examples[key]["published"]
        ours = dict(zip(("W1", "W2", "b1", "b2"), run.weights + run.biases, strict=True))
        gap = max(abs(ours[name] - printed[name]).max() for name in ours if name in printed)
        limit, name = examples[key]["tolerance"], f"`{preset}`: largest gap in a new weight"
        yield Figure(name, "one update", f"{limit:.0e}", f"{gap:.1e}", gap <= limit)


def xor(_: Path) -> Figures:
    runs = (bpviz.train(preset="xor", seed=seed) for seed in range(100))
    solved = sum(run.scores["train"]["accuracy"] == 1 for run in runs)
    yield Figure("`xor`: seeds of 100 with all rows right", "", "90", str(solved), solved >= 90)


def curve(_: Path) -> Figures:
    rmse = max(bpviz.train(preset="curve", seed=s).scores["train"]["rmse"] for s in range(10))
    yield Figure("`curve`: RMSE, worst of 10 seeds", "", "0.01", f"{rmse:.1e}", rmse < 0.01)


def positioning(_: Path) -> Figures:
    distance = bpviz.train(preset="positioning").scores["test"]["distance"]["mean"]
    name = "`positioning`: mean test error"
    yield Figure(name, "", "a distance", f"{distance:.2f}", np.isfinite(distance))


def on_mnist(data: Path, preset: str, published: str) -> tuple[Any, Figure]:
    train, test = (data / f"mnist/{part}-images-idx3-ubyte.gz" for part in ("train", "t10k"))
    run = bpviz.train(train, preset=preset, test=test)
    score = run.scores["test"]["accuracy"]
    name = f"`{preset}`: MNIST test accuracy"
    return run, Figure(name, published, "96.9%", f"{score:.2%}", score >= 0.969)


def rashid(data: Path) -> Figures:
    run, accuracy = on_mnist(data, "rashid", "97.11 to 97.47%")
    yield accuracy
    ratio = numpy_seconds_per_row(data) * run.updates / run.seconds
    measured, met = f"{run.seconds:.1f} s, {ratio:.0f}x NumPy", run.seconds < 5 or ratio >= 5
    yield Figure("`rashid`: training time", "", "5 s, or 5x NumPy", measured, met)


def numpy_seconds_per_row(data: Path, rows: int = 5000) -> float:
    """The same rule as a plain loop, on rows that are scaled beforehand."""

    def idx(name: str, header: int) -> np.ndarray:
        raw = gzip.decompress((data / "mnist" / name).read_bytes())
        return np.frombuffer(raw, np.uint8, offset=header)

    pixels = idx("train-images-idx3-ubyte.gz", 16).reshape(-1, 784)[:rows] / 255 * 0.99 + 0.01
    targets = np.eye(10)[idx("train-labels-idx1-ubyte.gz", 8)[:rows]] * 0.98 + 0.01
    random = np.random.default_rng(0)
    first, second = (random.normal(0, n**-0.5, (m, n)) for m, n in ((200, 784), (10, 200)))
    started = time.perf_counter()
    for x, t in zip(pixels, targets, strict=True):
        hidden = expit(first @ x)
        output = expit(second @ hidden)
        first += np.outer(0.1 * (t - output) @ second * hidden * (1 - hidden), x)
        second += np.outer(0.1 * (t - output) * output * (1 - output), hidden)
    return (time.perf_counter() - started) / rows


def ufldl(data: Path) -> Figures:
    yield on_mnist(data, "ufldl", "about 97.4%")[1]


def proben1(data: Path) -> Figures:
    for name, hidden, mean, sd in (
        ("cancer1", (4, 2), 1.38, 0.49),
        ("glass1", (16, 8), 32.7, 5.3),
        ("diabetes1", (32,), 24.1, 1.9),
    ):
        train, validation, test = (
            data / f"proben1/{name}_{split}.csv" for split in ("train", "validation", "test")
        )
        fit = partial(bpviz.train, train, preset="proben1", validation=validation, test=test)
        runs = [fit(hidden=hidden, seed=seed) for seed in range(10)]
        error = 100 * (1 - np.mean([run.scores["test"]["accuracy"] for run in runs]))
        title, limit = f"`proben1`: {name} test error, 10 seeds", mean + sd
        yield Figure(title, f"{mean} ± {sd}%", f"{limit:.3g}%", f"{error:.3g}%", error <= limit)


def regression(data: Path) -> Figures:
    for name, paper, limits in ("concrete", 5.23, (5.5, 5.3)), ("yacht", 1.11, (1.3, 0.55)):
        for optimizer, limit in zip((None, "bayes"), limits, strict=True):
            runs = [
                bpviz.train(
                    data / f"uci/{name}_{split}_train.csv",
                    test=data / f"uci/{name}_{split}_test.csv",
                    optimizer=optimizer,
                    seed=seed,
                )
                for split in range(3)
                for seed in range(5)
            ]
            rmse = np.mean([run.scores["test"]["rmse"] for run in runs])
            title = f"{name}, {f'`{optimizer}`' if optimizer else 'no settings'}: test RMSE"
            yield Figure(title, str(paper), str(limit), f"{rmse:.2f}", rmse <= limit)
    seconds = np.median([run.seconds for run in runs])
    yield Figure("yacht, `bayes`: training time", "", "1 s", f"{seconds:.2f} s", seconds <= 1)


CHECKS: dict[str, Callable[[Path], Figures]] = {
    check.__name__: check
    for check in (worked, xor, curve, rashid, ufldl, proben1, positioning, regression)
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checks", nargs="*", help=f"some of: {', '.join(CHECKS)}")
    default = Path(__file__).parents[2] / "shared" / "published"
    parser.add_argument("--data", type=Path, default=default)
    options = parser.parse_args()
    if unknown := set(options.checks) - set(CHECKS):
        parser.error(f"no such check: {', '.join(unknown)}")
    if not options.data.is_dir():
        parser.error(f"there is no folder {options.data}; name one with --data")
    for dtype in "float32", "float64":  # compile before anything is timed
        bpviz.train(preset="xor", epochs=1, dtype=dtype)
    print_header("Check", "Published", "Must reach", "Measured", "Met")
    shortfalls = 0
    for name in options.checks or CHECKS:
        for figure in CHECKS[name](options.data):
            print_row([*figure[:-1], "yes" if figure.met else "NO"])
            shortfalls += not figure.met
    return int(shortfalls > 0)


if __name__ == "__main__":
    sys.exit(main())
