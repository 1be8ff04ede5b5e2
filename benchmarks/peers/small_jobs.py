"""Whether bookkeeping swamps small jobs. Each pair of rates is bpviz's, then its yardstick's."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import bpviz
from peers.workloads import timed

EPOCHS, UPDATES = 10_000, 20_000


def comparisons() -> Iterator[tuple[str, float, float]]:
    for name in "xor", "iris":
        yield f"{EPOCHS:,} epochs of `{name}`, whole call; the kernel's rate", *whole_job(name)
    yield "`Network.train` on 4-8-3; plain NumPy", *bare_network()


def whole_job(preset: str) -> tuple[float, float]:
    """The kernel's rate is that of the same rows repeated as one long epoch."""
    train = partial(bpviz.train, preset=preset, epochs=EPOCHS, stop="never")
    run = train()
    data = run.project.current.dataset
    x, y = data.inputs("train"), data.actual("train")
    seconds = min(timed(train) for _ in range(3))
    repeats = 100_000 // len(x)
    long = train(
        (np.tile(x, (repeats, 1)), np.tile(y, repeats)),
        task="classify", validation=0, test=0, epochs=20, use=f"1-{x.shape[1]}",
    )  # fmt: skip
    return len(x) * EPOCHS / seconds, len(x) * repeats * long.epochs / long.seconds


def bare_network() -> tuple[float, float]:
    net, x, t = bpviz.Network([4, 8, 3]), np.linspace(0, 1, 4), np.eye(3)[0]
    w1, w2, b1, b2 = (values.copy() for values in (*net.weights, *net.biases))

    def plain(x: np.ndarray, t: np.ndarray) -> None:
        nonlocal w1, w2, b1, b2
        hidden = 1 / (1 + np.exp(-(w1 @ x + b1)))
        output = 1 / (1 + np.exp(-(w2 @ hidden + b2)))
        last = 0.1 * (output - t) * output * (1 - output)
        first = last @ w2 * hidden * (1 - hidden)
        w2 -= last[:, None] * hidden
        w1 -= first[:, None] * x
        b2 -= last
        b1 -= first

    ours, theirs = (
        min(timed(lambda f=update: [f(x, t) for _ in range(UPDATES)]) for _ in range(3))
        for update in (net.train, plain)
    )
    np.testing.assert_allclose(net.weights[0], w1, atol=1e-9)
    return UPDATES / ours, UPDATES / theirs
