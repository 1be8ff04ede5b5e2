"""Loops over the numbers at a pointer, a register at a time.

Each touches whole registers, so up to a register more than `count`.
"""

import math

from bpviz.kernels.machine.jit import Pointer, inlined
from bpviz.kernels.machine.simd import first, lanes, largest, load, maximum, store, total


@inlined
def copy(out: Pointer, source: Pointer, count: int) -> None:
    for i in range(0, count, lanes(out)):
        store(out, i, load(source, i))


@inlined
def clear(out: Pointer, count: int) -> None:
    for i in range(0, count, lanes(out)):
        store(out, i, 0)


@inlined
def add_scaled(out: Pointer, source: Pointer, factor: float, count: int) -> None:
    for i in range(0, count, lanes(out)):
        store(out, i, load(out, i) + factor * load(source, i))


@inlined
def add_exactly(out: Pointer, source: Pointer, count: int) -> None:
    """What lies beyond `count` keeps its value."""
    for i in range(0, count, lanes(out)):
        store(out, i, load(out, i) + first(load(source, i), count - i, 0))


@inlined
def largest_of(values: Pointer, count: int) -> float:
    tops = first(load(values, 0), count, -math.inf)
    for i in range(lanes(values), count, lanes(values)):
        tops = maximum(tops, first(load(values, i), count - i, -math.inf))
    return largest(tops)


@inlined
def dot(one: Pointer, other: Pointer, count: int) -> float:
    """One of them must be padded with zeros."""
    sums = load(one, 0) * load(other, 0)
    for i in range(lanes(one), count, lanes(one)):
        sums = sums + load(one, i) * load(other, i)
    return total(sums)
