"""Drawing variants: round numbers, and no case in which a slip would go unnoticed."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from bpviz.data.encoder import Encoder
from bpviz.engine.engine import Engine
from bpviz.errors import InputError
from bpviz.kernels.plan import aligned
from bpviz.network.activations import Activation
from bpviz.network.losses import LOSSES
from bpviz.teaching.walkthrough.walk import Step, Walk
from bpviz.teaching.worksheets.exercise import DECIMALS, Exercise
from bpviz.teaching.worksheets.tolerances import drifts_of, tolerance
from bpviz.training.bare import BareProblem
from bpviz.training.problem import Coded
from bpviz.training.starting import first_moment
from bpviz.training.trainer import Trainer

_USUAL_DECIMALS = 4
_TENTHS = np.arange(1, 10) / 10


def _signed(sizes: np.ndarray) -> np.ndarray:
    """Without 1, which would hide a forgotten factor."""
    return np.concatenate([sizes[sizes != 1], -sizes[sizes != 1]])


# The roundest set that is large enough for all the weights to differ.
_WEIGHTS = [_signed(each) for each in (_TENTHS, np.arange(1, 16) / 10, np.arange(2, 33) / 20)]
_INPUTS = _signed(np.array([*_TENTHS[2:], 1.2, 1.5, 2]))
_VELOCITIES = _signed(np.arange(1, 6) / 100)
_RATES: tuple[float, ...] = (0.1, 0.2, 0.25, 0.4, 0.5, 0.8)
_SMALL_RATES = (0.01, 0.02, 0.05, 0.1)
_LEAST_SUM, _LARGEST_SUM, _LEAST_MISS, _LEAST_PROBABILITY = 0.1, 2.5, 0.15, 0.05
_MARGIN, _LEAST_UNITS = 3, 10  # an answer's size, in tolerances and in units of the last decimal
_FEW_UNITS, _LOOSEST = 5, 0.05  # beyond those, a tolerance is at most this share of its answer
_TRIAL, _TRIES, _NEURON_TRIES = 48, 2000, 30


def draw_variants(exercise: Exercise, seed: int, decimals: int) -> Iterator[Walk]:
    """They come in a fixed order, so a variant is the same however many follow it."""
    draws, seen = _draws(exercise, np.random.default_rng(seed)), set[bytes]()
    while True:
        for walk in filter(None, islice(draws, _TRIES)):
            numbers = np.concatenate([walk.x, walk.weights]).tobytes()
            if numbers not in seen and _least_decimals(walk) <= decimals:
                break
        else:
            raise InputError(
                f"Only {len(seen):,} fair variants of a {exercise.architecture} network were "
                "found. Ask for fewer, for more decimals, or for another network."
            )
        seen.add(numbers)
        yield walk


def decimals_for(exercise: Exercise, asked: int | None) -> int:
    """Gradients shrink with depth, so a deeper network needs more. The seed plays no part."""
    walks = filter(None, islice(_draws(exercise, np.random.default_rng(0)), _TRIES))
    needs = sorted(_least_decimals(walk) for walk in islice(walks, _TRIAL))
    if len(needs) < _TRIAL or (enough := needs[_TRIAL // 6]) > DECIMALS[-1]:
        raise InputError(
            f"The updates of this {exercise.architecture} network are too small to see. "
            "Use fewer layers, another activation or a larger learning rate."
        )
    if asked and asked < needs[1]:
        raise InputError(f"At {asked} decimals some updates would not show. Use {enough}.")
    return asked or max(int(enough), _USUAL_DECIMALS)


def _least_decimals(walk: Walk) -> float:
    """At which every answer, and every change of a weight, stands well clear of its tolerance."""
    drifts, signals = drifts_of(walk), walk.signals
    free = walk.engine().layout.positions(walk.settings.freeze or ())
    after, gradient = walk.step.weights[free], walk.gradient[free]
    pairs = [
        *zip([s.z for s in signals], drifts.z, strict=True),
        *zip([s.a for s in signals], drifts.a, strict=True),
        *zip([s.delta for s in signals], drifts.delta, strict=True),
        ([walk.loss], [drifts.loss]),
        (gradient, drifts.gradient[free]),
        (after, drifts.after[free]),
        (after - walk.weights[free], drifts.after[free]),
    ]
    if walk.settings.optimizer == "momentum":  # whose old velocity could hide the gradient's sign
        pairs.append((walk.step.rate * gradient, drifts.after[free]))
    sizes, drift = (np.abs(np.concatenate(each)) for each in zip(*pairs, strict=True))
    allowed = tolerance(drift)
    least = np.maximum(_MARGIN * allowed, (allowed - _FEW_UNITS) / _LOOSEST)
    unit = (sizes / np.maximum(least, _LEAST_UNITS)).min()
    return math.ceil(-math.log10(unit)) if 0 < unit < math.inf else math.inf


def _draws(exercise: Exercise, random: np.random.Generator) -> Iterator[Walk | None]:
    """Without end. A draw that turns out unfair is None."""
    architecture, engine = exercise.architecture, exercise.engine()
    encoder = Encoder.identity(architecture.inputs, architecture.outputs)
    rates = _RATES if architecture.layers[-1].function.bounded else _SMALL_RATES + _RATES[1:3]
    rates = _SMALL_RATES if exercise.settings.optimizer == "adam" else rates
    given = exercise.settings.learning_rate
    choices = [exercise.settings.changed(learning_rate=r) for r in ([given] if given else rates)]
    while True:
        x = random.permutation(_INPUTS)[: architecture.inputs]
        weights = _weights(exercise, x, random) if len(set(abs(x))) == len(x) else None
        if weights is None:
            yield None
            continue
        t = _targets(exercise, engine.row_signals(weights, x)[-1].a, random)
        settings = choices[random.integers(len(choices))]
        problem = _OneRow(architecture, Coded(x[None], t[None]), settings)
        problem.shared = engine
        start = first_moment(problem, settings, weights)
        if settings.optimizer == "momentum":  # from rest, it would be plain gradient descent
            free = engine.layout.positions(settings.freeze or ())
            start = replace(start, optimizer_arrays=_velocities(weights, free, random))
        trainer = Trainer(problem, start)
        trainer.advance(1)
        end = trainer.snapshot()
        step = Step(end.weights, settings.learning_rate or 0, start=start, end=end)
        walk = Walk("One row", encoder, settings, architecture, start.weights, (), x, t, step)
        yield walk if given or walk.after.loss < walk.loss else None


class _OneRow(BareProblem):
    """It trains with the exercise's rule, and leaves alone what that freezes."""

    shared: Engine

    def engine(self, *_: object, **__: object) -> Engine:
        return self.shared


def _weights(exercise: Exercise, x: np.ndarray, random: np.random.Generator) -> np.ndarray | None:
    """Neuron by neuron, since few whole networks would have every sum in a fair range."""
    architecture, engine = exercise.architecture, exercise.engine()
    unused = next(each for each in _WEIGHTS if len(each) >= architecture.weight_count * 1.15)
    weights, below = aligned(engine.layout.size, float), x
    for index, (W, b) in enumerate(engine.layout.views(weights)):
        entering, sums = np.append(below, [1] * architecture.bias), [0.0]
        for unit in range(len(b)):
            for _ in range(_NEURON_TRIES):
                own, rest = np.split(random.permutation(unused), [len(entering)])
                z = own @ entering
                if _is_lively(architecture.layers[index].function, z) and _stands_apart(z, sums):
                    break
            else:
                return None
            W[unit], b[unit], unused = own[: len(below)], own[len(below) :].sum(), rest
            sums.append(z)
        below = engine.row_signals(weights, x)[index].a
    is_saturated = architecture.layers[-1].function.joint and below.min() < _LEAST_PROBABILITY
    return None if is_saturated else weights


def _is_lively(function: Activation, z: float) -> bool:
    """Neither saturated, nor on the flat side of a kink."""
    if function.bends and not function.bounded and z < 0:
        return False
    return _LEAST_SUM < abs(z) < min(function.flat_beyond / 2, _LARGEST_SUM)


def _stands_apart(z: float, others: list[float]) -> bool:
    return all(abs(z - other) > _LEAST_SUM / 2 for other in others)


def _targets(exercise: Exercise, outputs: np.ndarray, random: np.random.Generator) -> np.ndarray:
    function = exercise.architecture.layers[-1].function
    if function.joint:
        return np.eye(len(outputs))[random.choice(np.flatnonzero(outputs < 1 - _LEAST_MISS))]
    reachable = _signed(_TENTHS) if function.low < -0.9 else _TENTHS
    if LOSSES[exercise.settings.loss or ""].of_probabilities:
        reachable = np.array([0.0, 1.0])
    return np.array([random.choice(reachable[abs(reachable - a) > _LEAST_MISS]) for a in outputs])


def _velocities(weights: np.ndarray, free: np.ndarray, random: np.random.Generator) -> np.ndarray:
    velocities = np.zeros((1, len(weights)))
    velocities[0, free] = random.choice(_VELOCITIES, len(free))
    return velocities
