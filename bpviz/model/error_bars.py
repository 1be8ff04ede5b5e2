"""Intervals round predicted quantities.

A small network learns how wide they should be: like the errors near a row, and wider far from
all training rows. Held-out errors then set their scale, which is conformal prediction.
"""

from dataclasses import dataclass, replace
from numbers import Real
from statistics import NormalDist

import numpy as np

from bpviz.data.answer_steps import Logarithm
from bpviz.data.encoder import Encoder
from bpviz.data.matrices import Matrix, busiest
from bpviz.engine.fixed import FixedNetwork
from bpviz.engine.inputs import is_sparse
from bpviz.engine.layout import layout_of
from bpviz.errors import InputError
from bpviz.kernels.plan import aligned
from bpviz.model.member import Member
from bpviz.model.rows import RawRows
from bpviz.network.architecture import Architecture, build_architecture
from bpviz.settings import make_settings
from bpviz.training.bare import fitted
from bpviz.training.problem import Coded

LEVEL = 0.9  # in the window, prediction files and exports
_MOST_LEVELS = 40
_PAIRS, _NEIGHBOURS = 4e7, 1000  # the work that distances may take, and the most rows for them
_FLOOR = 0.3  # of the mean error, added to each so that a lucky row does not count as exact
_GROWTH = 0.8  # in the target's standard deviations, for each one of distance from the data
_NARROWEST, _WIDEST = 1e-7, 30  # also in its standard deviations
_UPDATES, _BATCH, _MOST_EPOCHS = 700, 64, 150
_MOST_SPARSE_INPUTS = 100  # one that is seldom filled has too few errors to tell their size
_BETWEEN = 0.15  # the share of made-up rows that lie midway between two real ones


@dataclass(frozen=True, eq=False)
class ErrorBars:
    """Half an interval is `width`'s answer times a factor. Where the model learns logarithms,
    that is the half-width of the logarithm."""

    width: Member
    levels: np.ndarray  # rising
    factors: np.ndarray  # (levels, targets)

    def factor(self, level: float = LEVEL) -> np.ndarray:
        """Beyond what the held-out rows can show, it grows as for normal errors."""
        if not (isinstance(level, Real) and 0 < level < 1):
            raise InputError(f"The level must lie between 0 and 1, such as 0.9, not {level!r}.")
        known = float(np.clip(level, self.levels[0], self.levels[-1]))
        inner = np.array([np.interp(known, self.levels, own) for own in self.factors.T])
        return inner * _normal(level) / _normal(known)

    def around(
        self, values: np.ndarray, rows: RawRows, encoder: Encoder, level: float = LEVEL
    ) -> tuple[np.ndarray, np.ndarray]:
        blocks = rows.in_blocks(encoder, self.width.network.dtype)
        half = self.factor(level) * np.concatenate(list(map(self.width.answer, blocks)))
        middle = on_error_scale(values, encoder)
        low, high = middle - half, middle + half
        if encoder.log_shift:
            low, high = map(Logarithm(encoder.log_shift).backward, (low, high))
        return encoder.floor.backward(low), high


def on_error_scale(values: np.ndarray, encoder: Encoder) -> np.ndarray:
    return Logarithm(encoder.log_shift).forward(values) if encoder.log_shift else values


def calibrated(width: Member, ratios: np.ndarray) -> ErrorBars:
    """From held-out errors, each over its width. The k-th least of n covers k / (n + 1)."""
    count = len(ratios)
    ranks = np.unique(np.rint(count + 1 - np.geomspace(1, count, _MOST_LEVELS)).astype(int))
    ranks = np.union1d(ranks, min(int(np.ceil(LEVEL * (count + 1))), count))
    return ErrorBars(width, ranks / (count + 1), np.sort(ratios, axis=0)[ranks - 1])


def fit_width(model: Member, coded: Matrix, errors: np.ndarray, spread: np.ndarray) -> Member:
    """From coded rows and their errors. `spread` is each target's standard deviation."""
    random, (inputs, places) = np.random.default_rng(0), busiest(coded, _MOST_SPARSE_INPUTS)
    sizes = np.abs(errors)
    sizes = np.maximum(sizes + _FLOOR * sizes.mean(axis=0), _NARROWEST * spread)
    strays, nearest, beyond = _strays(inputs, random)
    far = np.hypot(sizes[nearest], _GROWTH * beyond[:, None] * spread)
    wanted = np.log(np.vstack([sizes, far]))
    # A bounded output keeps the width finite, however far off a row lies.
    low = wanted.min(axis=0) - 1
    span = np.maximum(np.log(_WIDEST * spread), wanted.max(axis=0) + 1) - low
    data = Coded(np.vstack([inputs, strays]), (wanted - low) / span)
    rows, dtype = len(wanted), model.network.dtype
    epochs = min(max(round(_UPDATES * _BATCH / rows), 1), _MOST_EPOCHS)
    settings = make_settings(
        optimizer="adamw", learning_rate=0.01, weight_decay=0.1, schedule="cosine", stop="never",
        batch_size=_BATCH, epochs=epochs, loss="cross_entropy", init="glorot", dtype=dtype,
    )  # fmt: skip
    hidden = ["16" if is_sparse(coded) else "32", "16"]
    shape, whole = (
        build_architecture(width, len(spread), hidden, ["relu"], "sigmoid")
        for width in (inputs.shape[1], coded.shape[1])
    )
    encoder = replace(
        model.encoder, target_offset=tuple(low.tolist()), target_scale=tuple(span.tolist()),
        log_shift=(0.0,) * len(spread), non_negative=(), ceiling=None,
    )  # fmt: skip
    network = fitted(shape, data, settings)
    return Member(encoder, _widened(network, places, whole) if is_sparse(coded) else network)


def _widened(network: FixedNetwork, places: np.ndarray, whole: Architecture) -> FixedNetwork:
    """With weights of 0 from all the inputs but those at `places`."""
    layout = layout_of(whole)
    weights = aligned(layout.size, network.dtype)
    for at, (new, old) in enumerate(zip(layout.views(weights), network.layers, strict=True)):
        new.W[:, slice(None) if at else places], new.b[...] = old.W, old.b
    return FixedNetwork(whole, weights)


def _strays(
    inputs: np.ndarray, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Made-up rows, the real row nearest to each, and how far beyond the usual gap
    between real rows it lies, or beyond an input's range."""
    rows, width = inputs.shape
    known = random.permutation(rows)[: min(int((_PAIRS / width) ** 0.5), _NEIGHBOURS)]
    count, spread = max(len(known) // 2, 100), inputs.std(axis=0, dtype=float)
    starts, unit = inputs[random.choice(known, count)], np.where(spread > 0, spread, 1)
    moved = random.random((count, width)) < np.maximum(random.random((count, 1)) ** 2, 1.5 / width)
    moves = random.normal(size=moved.shape) * moved / np.sqrt(moved.sum(axis=1, keepdims=True) + 1)
    strays = starts + moves * spread * random.uniform(0, 8, (count, 1))
    between = (starts + starts[::-1]) / 2  # which may lie in a gap
    strays = np.where(random.random((count, 1)) < _BETWEEN, between, strays)
    real = ((inputs[known] - inputs.mean(axis=0)) / unit).astype(np.float32)
    gaps = _squared_gaps(((strays - inputs.mean(axis=0)) / unit).astype(np.float32), real)
    among = _squared_gaps(real, real) + np.diag(np.full(len(real), np.inf))
    beyond = np.sqrt(np.maximum(gaps.min(axis=1) - np.quantile(among.min(axis=1), 0.9), 0))
    outside = np.maximum(strays - inputs.max(axis=0), inputs.min(axis=0) - strays) / unit
    return strays, known[gaps.argmin(axis=1)], np.maximum(beyond, outside.max(axis=1))


def _squared_gaps(points: np.ndarray, others: np.ndarray) -> np.ndarray:
    products = np.einsum("ik,jk->ij", points, others)  # BLAS's bits depend on its threads
    return np.square(points).sum(axis=1)[:, None] + np.square(others).sum(axis=1) - 2 * products


def _normal(level: float) -> float:
    return NormalDist().inv_cdf(0.5 + level / 2)
