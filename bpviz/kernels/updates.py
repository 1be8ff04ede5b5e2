"""How each per-batch method turns a gradient g into a step, and the schedules of its rate."""

import math
from typing import NamedTuple

from bpviz.kernels.l1 import adam_pull, pulled
from bpviz.kernels.machine.jit import Lanes, Pointer, Record, inlined, kernel
from bpviz.kernels.machine.simd import at, lanes, load, ones_like, sqrt, store
from bpviz.kernels.plan import ADAM_BETA1, ADAM_BETA2, ADAM_EPSILON, WARM_UP, Method, Schedule


class Stretch(NamedTuple):
    """`count` weights, with their gradient and what the method remembers of each."""

    w: Pointer
    g: Pointer
    mean: Pointer  # momentum's velocity, or Adam's m
    square: Pointer  # Adam's v
    lasting: Pointer  # L1's slow average of g
    count: int  # type: ignore[assignment]


@inlined
def momentum_step(g: Lanes, velocity: Pointer, rate: float, momentum: float) -> Lanes:
    v = momentum * load(velocity, 0) + rate * g
    store(velocity, 0, v)
    return v


@inlined
def adam_step(g: Lanes, mean: Pointer, square: Pointer, rate: float, correction: float) -> Lanes:
    m = ADAM_BETA1 * load(mean, 0) + (1 - ADAM_BETA1) * g
    v = ADAM_BETA2 * load(square, 0) + (1 - ADAM_BETA2) * (g * g)
    store(mean, 0, m)
    store(square, 0, v)
    return rate * m / (sqrt(v) * correction + ADAM_EPSILON)


@kernel
def update(recipe: Record, position: Record, stretch: Stretch, decays: bool) -> None:
    """w ← w − step"""
    method, rate, momentum = recipe.optimizer, position.rate, position.momentum
    decay, correction = recipe.weight_decay if decays else 0.0, 1.0
    kept, l1 = 1.0, recipe.l1 if decays else 0.0
    if method == Method.adamw:  # its decay shrinks the weights, and stays out of the gradient
        method, kept, decay = Method.adam, 1 - rate * decay, 0.0
    if method == Method.adam:  # both its averages began at zero
        rate /= 1 - position.beta1_power
        correction = 1 / math.sqrt(1 - position.beta2_power)
    for i in range(0, stretch.count, lanes(stretch.w)):
        w = load(stretch.w, i)
        g = load(stretch.g, i) + decay * w
        if method == Method.adam:
            step = adam_step(g, at(stretch.mean, i), at(stretch.square, i), rate, correction)
        elif method == Method.momentum:
            step = momentum_step(g, at(stretch.mean, i), rate, momentum)
        else:
            step = rate * g
        new = kept * w - step
        if l1:  # its pull is the step that a steady gradient of l1 would bring about
            if method == Method.adam:
                pull = position.rate * adam_pull(l1, sqrt(load(stretch.square, i)) * correction)
            else:
                pull = ones_like(w) * (rate * l1 / (1 - momentum * (method == Method.momentum)))
            new = pulled(w, new, g, at(stretch.lasting, i), l1, pull)
        store(stretch.w, i, new)


@inlined
def stretch_of(whole: Stretch, start: int, stop: int) -> Stretch:
    w, g, mean, square, lasting, _ = whole
    return Stretch(
        at(w, start), at(g, start), at(mean, start), at(square, start), at(lasting, start),
        stop - start,
    )  # fmt: skip


@inlined
def schedule_update(recipe: Record, position: Record) -> None:
    """Set the momentum and Adam's corrections for the update about to be made."""
    position.updates += 1
    early = position.updates < recipe.momentum_switch
    position.momentum = recipe.momentum_start if early else recipe.momentum
    if recipe.optimizer == Method.adam or recipe.optimizer == Method.adamw:
        position.beta1_power *= ADAM_BETA1
        position.beta2_power *= ADAM_BETA2


@inlined
def scheduled_rate(recipe: Record, position: Record) -> float:
    if recipe.schedule == Schedule.step:
        steps = float(position.epoch // recipe.schedule_every)
        return recipe.learning_rate * recipe.schedule_factor**steps
    if recipe.schedule == Schedule.inverse:
        return recipe.learning_rate / (1 + position.epoch / recipe.schedule_every)
    if recipe.schedule == Schedule.plateau:
        return recipe.learning_rate * position.plateau_factor
    if recipe.schedule == Schedule.cosine:
        middle = position.offset + min(recipe.batch_size, recipe.rows - position.offset) / 2
        way = (position.epoch + middle / recipe.rows) / max(recipe.epochs, position.epoch + 1)
        falling = 0.5 + 0.5 * math.cos(math.pi * way)
        return recipe.learning_rate * min(way / WARM_UP, falling)
    return recipe.learning_rate
