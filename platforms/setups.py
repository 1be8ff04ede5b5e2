"""Short runs that reach every kernel, and comparing what two machines make of them.

`python -m platforms.setups OUT.npz DTYPE` trains them on whatever machine runs it.
"""

import platform
import sys
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from platforms.tools import ROOT, Failure, run

# Of the largest weight or answer. Vectors of another width add in another order.
_TOLERANCES = {"float32": 2e-4, "float64": 1e-9}
_SGD = {"optimizer": "sgd", "learning_rate": 0.05, "weight_decay": 0}
_MOMENTUM = {"optimizer": "momentum", "learning_rate": 0.02}
_ADAM = {"optimizer": "adam", "learning_rate": 0.003}
_SHARED = {"activation": "tanh", "batch_size": 64, "threads": 2, **_MOMENTUM}
_UNSCALED = {"hidden": 40, "batch_size": 32, "scaling": "none", **_MOMENTUM}
_PICTURES = ["conv4x3", "maxpool2", "conv3x2", "meanpool2", "9"]
SETUPS: dict[str, tuple[str, dict[str, Any]]] = {
    "row by row": ("sine", {"hidden": 2, "activation": "sigmoid", "batch_size": 1, **_SGD}),
    "batches": ("iris", {"hidden": (19, 7), "activation": "tanh", "batch_size": 10, **_SGD}),
    "momentum": ("moons", {"hidden": 33, "activation": "softsign", **_MOMENTUM}),
    "adam": ("iris", {"hidden": (37, 5), "activation": "relu", "weight_decay": 0.01, **_ADAM}),
    "gelu": ("spirals", {"hidden": (21, 21), "activation": "gelu", **_ADAM}),
    "dropout": ("digits", {"hidden": 35, "activation": "leaky_relu", "dropout": 0.3, **_MOMENTUM}),
    "l1": ("iris", {"hidden": 18, "activation": "tanh", "l1": 0.01, **_MOMENTUM}),
    "further inputs": ("moons", {"hidden": 5, "features": "x1^2,x1*x2,sin(x2)", **_SGD}),
    "convolution": ("digits", {"hidden": _PICTURES, "activation": "tanh", **_MOMENTUM}),
    "perceptron": ("moons", {"hidden": (), "optimizer": "perceptron"}),
    "full batch": ("sine", {"hidden": 3, "optimizer": "lm", "dtype": "float64"}),
    "zeros": ("0.2 filled", _UNSCALED),
    "mostly zeros": ("0.03 filled", _UNSCALED),
    "threads, deep": ("digits", {"hidden": (130, 130), **_SHARED}),
    "threads, wide": ("0.2 filled", {"hidden": 140, **_SHARED}),
    "threads, convolution": ("digits", {"hidden": ["conv16x3", "conv16x3"], **_SHARED}),
}


def _data(name: str) -> Any:
    if not name.endswith("filled"):
        return f"example:{name}"
    random, shape = np.random.default_rng(0), (400, 300)
    inputs = random.random(shape) * (random.random(shape) < float(name.split()[0]))
    return inputs, inputs[:, :40].sum(axis=1)


def _results(dtype: str) -> dict[str, Any]:
    import numba

    import bpviz
    from bpviz.engine.engine import kernels

    about = f"{platform.machine()}, {32 * kernels().lanes_of('float32')}-bit vectors"
    results: dict[str, Any] = {"about": f"{about}, Numba {numba.__version__}"}
    for name, (data, settings) in SETUPS.items():
        if settings.get("dtype", dtype) == dtype:
            asked = {"epochs": 3, "stop": "never", "seed": 1, **settings, "dtype": dtype}
            trained = bpviz.train(_data(data), **asked)
            numbers = [part.ravel() for part in (*trained.weights, *trained.biases)]
            results[f"{name}/{dtype}/weights"] = np.concatenate(numbers)
            results[f"{name}/{dtype}/errors"] = trained.history["train_error"].to_numpy()
    return results


def results(work: Path, python: Sequence[object] = (), **variables: str) -> dict[str, np.ndarray]:
    """From that command for a Python, or else from this machine as it is."""
    path = ":".join(filter(None, [str(ROOT), variables.get("PYTHONPATH")]))
    command = *(python or [sys.executable]), "-P", "-m", "platforms.setups"

    def of(dtype: str) -> dict[str, np.ndarray]:
        out = work / f"{dtype}.npz"
        run(*command, out, dtype, variables={**variables, "PYTHONPATH": path}, seconds=3600)
        with np.load(out) as stored:
            return dict(stored)

    with ThreadPoolExecutor() as pool:  # compiling each precision is most of the time
        single, double = pool.map(of, _TOLERANCES)
    return single | double


def compare(ours: Mapping[str, np.ndarray], theirs: Mapping[str, np.ndarray], about: str) -> None:
    """`about` shows that the other machine was what it was meant to be."""
    if about not in str(theirs["about"]):
        raise Failure(f"It was to run with {about}, but ran on {theirs['about']}.")
    worst, faults = dict.fromkeys(_TOLERANCES, 0.0), []
    for name in [name for name in ours if name != "about"]:
        dtype, alike = name.split("/")[1], ours[name].shape == theirs[name].shape
        gap = np.abs(ours[name] - theirs[name]).max() / np.abs(ours[name]).max() if alike else 1
        worst[dtype] = max(worst[dtype], gap)
        if not gap <= _TOLERANCES[dtype]:
            faults.append(f"{name} differ by {gap:.1e}")
    if faults:
        raise Failure("\n".join([f"On {theirs['about']}:", *faults]))
    gaps = ", ".join(f"{gap:.0e} in {dtype}" for dtype, gap in worst.items())
    print(f"{theirs['about']}: {len(SETUPS)} set-ups agree to {gaps}", flush=True)


if __name__ == "__main__":
    np.savez(sys.argv[1], **_results(sys.argv[2]))
