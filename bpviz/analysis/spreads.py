"""How each layer's activations and deltas are spread, and what that says about a start."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bpviz.analysis.landscape import affordable_rows
from bpviz.engine.engine import Signals
from bpviz.network.layers import Layer
from bpviz.training.problem import Problem

_BINS, _MOST_ROWS, _MOST_VALUES = 41, 500, 200_000
_OUTLYING = 0.002  # the share of values at each end that may lie beyond the axis
_LEAST_DECADES = 4
_STEEP = 100  # times, between the deltas of the first layer and of the last


@dataclass(frozen=True, eq=False)
class Spread:
    """A histogram for each layer with weights, on shared bins. The end bins take the outliers."""

    edges: np.ndarray
    shares: np.ndarray  # (layers, bins), of all the layer's values
    medians: np.ndarray  # of the values in the bins; NaN if there are none
    zeros: np.ndarray  # the share that is exactly 0
    fault: str  # what is amiss, or nothing


@dataclass(frozen=True, eq=False)
class Spreads:
    activations: Spread
    deltas: Spread  # of log10 |δ|, in which zeros have no bin
    rows: int


def spreads_of(problem: Problem, weights: np.ndarray, rule: str = "exact") -> Spreads:
    architecture = problem.architecture
    per_row = sum(layer.units * layer.positions for layer in architecture.layers)
    most = min(len(affordable_rows(problem, 1e7)), _MOST_ROWS, max(_MOST_VALUES // per_row, 8))
    picks = problem.sample("train", most)
    x, t = (values[picks] for values in problem.coded("train"))
    every = zip(architecture.layers, problem.engine(rule).signals(weights, x, t), strict=True)
    signals = [own for layer, own in every if layer.has_weights]
    with np.errstate(all="ignore"):  # a diverged network is shown as it is
        activations = _activations(architecture.weighted, signals, problem.has_steps)
        return Spreads(activations, _deltas(signals, problem.has_steps), len(picks))


def _activations(layers: Sequence[Layer], signals: list[Signals], has_steps: bool) -> Spread:
    values = [_finite(own.a) for own in signals]
    low, high = _extent(values)
    for function in (layer.function for layer in layers if layer.function.bounded):
        low, high = min(low, function.low), max(high, function.high)
    low, high = -_round_up(-low), _round_up(high)
    span = (low, high) if low < high else (-1, 1)
    fault = _activation_fault(layers, signals, has_steps)
    return _spread(values, span, [own.a for own in signals], fault)


def _deltas(signals: list[Signals], has_steps: bool) -> Spread:
    deltas = [own.delta for own in signals]
    values = [_finite(np.log10(np.abs(delta))) for delta in deltas]
    low, high = _extent(values)
    # Whole decades keep the axis steady from one frame to the next.
    top = max(math.ceil(high), 0)
    span = min(math.floor(low), top - _LEAST_DECADES), top
    return _spread(values, span, deltas, _delta_fault(deltas, 1 + has_steps))


def _finite(values: np.ndarray) -> np.ndarray:
    return values[np.abs(values) < 1e30].astype(float)


def _extent(values: list[np.ndarray]) -> tuple[float, float]:
    ends = [np.quantile(own, [_OUTLYING, 1 - _OUTLYING]) for own in values if len(own)]
    return (float(np.min(ends)), float(np.max(ends))) if ends else (0, 0)


def _round_up(value: float) -> float:
    if value <= 0:
        return 0
    unit = 10.0 ** math.floor(math.log10(value))
    return next(unit * step for step in (1, 2, 3, 5, 10, 20) if unit * step >= value)


def _spread(
    values: list[np.ndarray], span: tuple[float, float], whole: list[np.ndarray], fault: str
) -> Spread:
    counts = np.array([np.histogram(own.clip(*span), _BINS, span)[0] for own in values])
    return Spread(
        np.linspace(*span, _BINS + 1),
        counts / np.array([[own.size] for own in whole]),
        np.array([np.median(own) if len(own) else np.nan for own in values]),
        np.array([np.mean(own == 0) for own in whole]),
        fault,
    )


def _activation_fault(layers: Sequence[Layer], signals: list[Signals], has_steps: bool) -> str:
    if not all(np.isfinite(own.a).all() for own in signals):
        return "Diverged: some activations are no longer numbers."
    hidden = list(enumerate(zip(layers, signals, strict=True), 1))[:-1]
    for number, (layer, own) in hidden:
        if layer.units > 1 and not np.ptp(own.a, axis=-1).any():
            return f"Every {layer.noun} of layer {number} gives the same value."
    flat = [np.mean(np.abs(own.z) > layer.function.flat_beyond) for _, (layer, own) in hidden]
    if has_steps:  # they are flat on both sides by design
        flat[0] = 0
    if max(flat, default=0) > 0.6:
        return f"Saturated: {max(flat):.0%} of layer {np.argmax(flat) + 1} is stuck at an end."
    for number, (_, own) in hidden:
        if (size := np.abs(own.a).mean()) > 100:
            return f"Exploding: layer {number}'s activations average {size:,.0f}."
        if own.a.std(axis=0).mean() < 0.01 * signals[0].a.std(axis=0).mean():
            return f"Fading: by layer {number}, all rows look alike."
    return ""


def _delta_fault(deltas: list[np.ndarray], first: int) -> str:
    """From layer `first` on. Little error passes a layer of steps, and none needs to."""
    deltas = deltas[first - 1 :]
    sizes = np.array([np.sqrt(np.mean(delta.astype(float) ** 2)) for delta in deltas])
    if not np.isfinite(sizes).all():
        return "Diverged: some deltas are no longer numbers."
    if not sizes[-1]:
        return ""
    if not sizes.all():
        return f"Blocked: no error reaches layer {np.flatnonzero(sizes == 0)[-1] + first} or below."
    ratio = sizes[0] / sizes[-1]
    if ratio < 1 / _STEEP:
        return f"Vanishing: layer {first}'s δ is {_times(1 / ratio)} smaller than the output's."
    if ratio > _STEEP:
        return f"Exploding: layer {first}'s δ is {_times(ratio)} larger than the output's."
    if (idle := np.mean(np.abs(deltas[0]) < 1e-6 * sizes[-1])) > 0.9:
        return f"Blocked: {idle:.0%} of layer {first}'s deltas are next to nothing."
    return ""


def _times(ratio: float) -> str:
    return f"{float(f'{ratio:.2g}'):,.0f} times" if ratio < 1e9 else "over a billion times"
