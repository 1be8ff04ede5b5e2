"""How far each number can drift for a student who rounds every step.

Drifts are worst cases to first order, counted in units of the last decimal.
"""

from typing import NamedTuple

import numpy as np

from bpviz.engine.engine import Signals
from bpviz.engine.layout import layout_of
from bpviz.network.activations import Activation
from bpviz.teaching.walkthrough.walk import Walk

_ROUNDING = 0.5
_STRAIGHT = ("linear", "relu", "leaky_relu")  # in pieces, so that their slopes are exact
_STEEPEST = 1.13  # GELU's slope; no other is above 1
_ADAM = (
    30  # its step passes through six numbers, each kept to as many figures as there are decimals
)


class Drifts(NamedTuple):
    z: list[np.ndarray]  # for each layer
    a: list[np.ndarray]
    loss: float
    delta: list[np.ndarray]
    gradient: np.ndarray  # laid out like the weights
    after: np.ndarray


def drifts_of(walk: Walk) -> Drifts:
    layout = layout_of(walk.architecture)
    sizes = [np.abs(view.W) for view in layout.views(walk.weights)]
    z, a = [], [np.zeros(len(walk.x))]
    for index, W in enumerate(sizes):
        # Products of the round numbers that are given need no rounding.
        z.append(W @ a[-1] + _ROUNDING * W.shape[1] * bool(index))
        a.append(_of_activation(walk.layer(index).function, walk.signals[index], z[-1]))
    delta, gradient = [], np.zeros(layout.size)
    error = walk.loss_kind.steepness * a[-1]
    for index, view in reversed(list(enumerate(layout.views(gradient)))):
        signals = walk.signals[index]
        if index == len(sizes) - 1 and walk.loss_kind.of_probabilities:
            own = a[-1]
        else:
            own = _of_delta(walk.layer(index).function, signals, a[index + 1], error)
        delta.append(own)
        view.W[:] = np.outer(own, abs(walk.below(index))) + np.outer(abs(signals.delta), a[index])
        view.W[:] += _ROUNDING
        view.b[:] = own
        error = (own if walk.settings.rule == "exact" else error) @ sizes[index] + _ROUNDING * len(
            own
        )
    step = np.full_like(gradient, _ADAM) if walk.settings.optimizer == "adam" else gradient
    after = walk.step.rate * step + _ROUNDING
    return Drifts(z, a[1:], _of_loss(walk, a[-1]), delta[::-1], gradient, after)


def _of_activation(function: Activation, signals: Signals, z: np.ndarray) -> np.ndarray:
    if function.name in _STRAIGHT:
        return z
    if function.joint:
        powers = _ROUNDING * (len(z) + 1) / np.exp(signals.z).sum()
        return np.full_like(z, z.max() / 2 + powers + _ROUNDING)
    roundings = 2 if function.bounded else 2 + 2 * abs(signals.z)
    return z * _STEEPEST / function.breadth**2 + _ROUNDING * roundings


def _of_delta(
    function: Activation, signals: Signals, a: np.ndarray, error: np.ndarray
) -> np.ndarray:
    of_slope = 0 * a
    if function.name not in _STRAIGHT:
        sway = 2 / (function.breadth if function.bounded else np.minimum(abs(signals.z), 1))
        of_slope = sway * a + _ROUNDING
    slope = abs(signals.delta) / np.maximum(abs(signals.error), np.finfo(float).tiny)
    return slope * error + abs(signals.error) * of_slope + 2 * _ROUNDING


def _of_loss(walk: Walk, a: np.ndarray) -> float:
    outputs = walk.signals[-1].a
    if not walk.loss_kind.of_probabilities:
        slopes = walk.loss_kind.steepness * abs(outputs - walk.t)
    elif walk.architecture.layers[-1].function.joint:
        slopes = walk.t / outputs
    else:
        slopes = 1 / abs(1 - walk.t - outputs)
    return float(slopes @ a) + _ROUNDING * (len(a) + 1)


def tolerance(drift: np.ndarray | float) -> np.ndarray:
    """In whole units, about an answer that is itself rounded."""
    return np.floor(np.add(drift, _ROUNDING)) + 1
