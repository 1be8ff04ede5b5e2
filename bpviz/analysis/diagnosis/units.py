"""Hidden neurons that cannot learn."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bpviz.analysis.diagnosis.case import Case
from bpviz.analysis.diagnosis.finding import Finding
from bpviz.analysis.diagnosis.rates import calmer, scaling_remedy
from bpviz.engine.layout import Weights
from bpviz.training.optimizers import OPTIMIZERS

_MOSTLY_SATURATED, _MOSTLY_DEAD, _VANISHED = 0.75, 0.6, 0.01
_RANDOM_START = {"init": "glorot", "initial_weights": None}


def identical(case: Case) -> Finding | None:
    layout = case.run.problem.layout
    pairs = zip(layout.views(case.first.weights), layout.views(case.now.weights), strict=True)
    for number, (first, now) in enumerate(list(pairs)[:-1], 1):
        units = len(now.W)
        if _kinds(first) <= units / 2 and (kinds := _kinds(now)) <= units / 2:
            return Finding(
                "identical",
                f"The neurons of layer {number} are copies of each other: they started with the "
                "same weights, so they get the same updates.",
                f"Its {units} neurons do the work of {kinds}.",
                dict(_RANDOM_START),
                "Start from random weights",
                bars=(("neurons", units), ("different ones", kinds)),
                bars_title=f"Layer {number}",
            )
    return None


def saturated(case: Case) -> Finding | None:
    shares = [
        float(np.mean(np.abs(signals.z) > layer.function.flat_beyond))
        for layer, signals in case.layers[:-1]
    ]
    if max(shares, default=0) < _MOSTLY_SATURATED:
        return None
    if remedy := scaling_remedy(case):
        action = "Scale the data"
    elif case.settings.init in ("uniform", "positive", "normal") or case.settings.initial_weights:
        remedy, action = dict(_RANDOM_START), "Start from smaller weights"
    elif calmer(case):
        action = "Lower the rate"
    else:
        remedy, action = {"activation": "relu"}, "Use ReLU"
    return Finding(
        "saturated",
        f"The neurons of layer {np.argmax(shares) + 1} are saturated: they sit on the flat ends "
        "of their function, where almost no gradient passes.",
        f"{max(shares):.0%} of their values have under 2% of the steepest slope.",
        remedy | calmer(case),
        action,
        bars=_by_layer(shares),
        bars_title="Share of saturated values",
    )


def dead(case: Case) -> Finding | None:
    shares = [
        float(np.mean(signals.z.reshape(-1, layer.units).max(axis=0) <= layer.function.dead_below))
        for layer, signals in case.layers[:-1]
    ]
    if max(shares, default=0) < _MOSTLY_DEAD:
        return None
    worst = int(np.argmax(shares))
    layer, signals = case.layers[worst]
    return Finding(
        "dead",
        f"Most {layer.function.title}s of layer {worst + 1} are dead: they always give 0, and "
        "cannot learn.",
        f"{round(shares[worst] * layer.units)} of {layer.units} gave 0 for all of "
        f"{len(signals.a)} training rows.",
        {"activation": "leaky_relu", **scaling_remedy(case), **calmer(case)},
        "Use leaky ReLU",
        bars=_by_layer(shares),
        bars_title="Share of dead neurons",
    )


def vanishing(case: Case) -> Finding | None:
    if not (case.train.error > 0.5 and len(case.layers) > 2):
        return None
    sizes = [float(np.linalg.norm(signals.delta.astype(float))) for _, signals in case.layers]
    waited = case.settled or case.now.updates >= 1000
    # No gradient at all comes from dead or identical neurons, which have their own findings.
    if not (waited and 0 < sizes[0] < _VANISHED * sizes[-1]):
        return None
    remedy: dict[str, Any] = {"activation": "tanh", **_RANDOM_START, **scaling_remedy(case)}
    if case.usual_rate:
        remedy |= {"optimizer": "adam", "learning_rate": OPTIMIZERS["adam"].learning_rate}
    return Finding(
        "vanishing",
        "The gradient vanishes on its way back, so the first layers hardly learn.",
        f"The deltas of layer 1 are {sizes[-1] / sizes[0]:,.0f} times smaller than the output's.",
        remedy,
        "Use tanh and Adam" if case.usual_rate else "Use tanh",
        bars=_by_layer([size / sizes[-1] for size in sizes]),
        bars_title="Size of the deltas, where the output's is 1",
    )


def _kinds(layer: Weights) -> int:
    """How many of a layer's neurons differ by more than rounding, judged by a random projection."""
    weights = np.column_stack([layer.W, layer.b])
    marks = np.sort(weights @ np.random.default_rng(0).normal(size=weights.shape[1]))
    return 1 + int(np.sum(np.diff(marks) > 1e-6 * np.abs(marks).max()))


def _by_layer(values: Sequence[float]) -> tuple[tuple[str, float], ...]:
    return tuple((f"layer {number}", value) for number, value in enumerate(values, 1))
