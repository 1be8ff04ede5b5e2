"""Per-batch update rules, and the schedules of their rate and momentum."""

import math
from typing import Any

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
def update_range(
    recipe: Record, position: Record, arrays: Any, count: int, size: int, parts: int, decays: float
) -> None:
    """Step `count` weights. `arrays` points at them, their moments and their gradient. Further
    moments, and the gradients of further `parts`, which add up in order, lie `size` apart."""
    weights, moments, gradients = arrays
    optimizer, rate, momentum = recipe.optimizer, position.rate, position.momentum
    decay, correction = decays * recipe.weight_decay, 1.0
    if optimizer == plan.ADAM:
        rate /= 1 - position.beta1_power
        correction = 1 / math.sqrt(1 - position.beta2_power)
    for i in range(0, count, lanes(weights)):
        w = load(weights, i)
        g = load(gradients, i) + decay * w
        for other in range(1, parts):
            g = g + load(gradients, other * size + i)
        if optimizer == plan.ADAM:
            step = adam_step(g, at(moments, i), at(moments, size + i), rate, correction)
        elif optimizer == plan.MOMENTUM:
            step = momentum_step(g, at(moments, i), rate, momentum)
        else:
            step = rate * g
        store(weights, i, w - step)


@kernel
def update(
    recipe: Record, position: Record, spans: np.ndarray, arrays: Any, size: int, part: int,
    parts: int,
) -> None:  # fmt: skip
    """Step one part's share of every span."""
    for index in range(len(spans)):
        span = spans[index]
        lines = (span.stop - span.start) // plan.PAD
        start = span.start + lines * part // parts * plan.PAD
        stop = span.start + lines * (part + 1) // parts * plan.PAD
        share = (at(arrays[0], start), at(arrays[1], start), at(arrays[2], start))
        update_range(recipe, position, share, stop - start, size, parts, span.decays)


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
