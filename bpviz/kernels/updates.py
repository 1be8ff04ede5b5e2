"""Per-batch update rules, and the schedules of their rate and momentum."""

import math

import numpy as np

from bpviz.kernels import plan
from bpviz.kernels.jit import Lanes, Pointer, Record, inlined, kernel
from bpviz.kernels.simd import at, lanes, load, sqrt, store


@inlined
def momentum_step(g: Lanes, velocity: Pointer, rate: float, momentum: float) -> Lanes:
    v = momentum * load(velocity, 0) + rate * g
    store(velocity, 0, v)
    return v


@inlined
def adam_step(g: Lanes, mean: Pointer, square: Pointer, rate: float, correction: float) -> Lanes:
    m = plan.ADAM_BETA1 * load(mean, 0) + (1 - plan.ADAM_BETA1) * g
    v = plan.ADAM_BETA2 * load(square, 0) + (1 - plan.ADAM_BETA2) * (g * g)
    store(mean, 0, m)
    store(square, 0, v)
    return rate * m / (sqrt(v) * correction + plan.ADAM_EPSILON)


@kernel
def update(
    recipe: Record, position: Record, spans: np.ndarray, weights: Pointer, moments: Pointer,
    gradients: Pointer, size: int, part: int,
) -> None:  # fmt: skip
    """Step this thread's share of the weights, adding the threads' gradients in a fixed order."""
    optimizer, parts, rate, momentum = (
        recipe.optimizer,
        recipe.parts,
        position.rate,
        position.momentum,
    )
    adam_rate, correction = rate, 1.0
    if optimizer == plan.ADAM:
        adam_rate = rate / (1 - position.beta1_power)
        correction = 1 / math.sqrt(1 - position.beta2_power)
    for index in range(len(spans)):
        span = spans[index]
        decay, lines = span.decays * recipe.weight_decay, (span.stop - span.start) // plan.PAD
        start = span.start + lines * part // parts * plan.PAD
        stop = span.start + lines * (part + 1) // parts * plan.PAD
        for i in range(start, stop, lanes(weights)):
            w = load(weights, i)
            g = load(gradients, i) + decay * w
            for other in range(1, parts):
                g = g + load(gradients, other * size + i)
            if optimizer == plan.ADAM:
                step = adam_step(g, at(moments, i), at(moments, size + i), adam_rate, correction)
            elif optimizer == plan.MOMENTUM:
                step = momentum_step(g, at(moments, i), rate, momentum)
            else:
                step = rate * g
            store(weights, i, w - step)


@inlined
def schedule_update(recipe: Record, position: Record) -> None:
    """Set the momentum and Adam's bias corrections for the update about to be made."""
    position.updates += 1
    early = position.updates < recipe.momentum_switch
    position.momentum = recipe.momentum_start if early else recipe.momentum
    if recipe.optimizer == plan.ADAM:
        position.beta1_power *= plan.ADAM_BETA1
        position.beta2_power *= plan.ADAM_BETA2


@inlined
def scheduled_rate(recipe: Record, position: Record) -> float:
    if recipe.schedule == plan.STEP:
        steps = float(position.epoch // recipe.schedule_every)
        return recipe.learning_rate * recipe.schedule_factor**steps
    if recipe.schedule == plan.INVERSE:
        return recipe.learning_rate / (1 + position.epoch / recipe.schedule_every)
    if recipe.schedule == plan.PLATEAU:
        return recipe.learning_rate * position.plateau_factor
    return recipe.learning_rate
