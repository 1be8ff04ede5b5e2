"""Products with a vector of which only the numbers that are not zero are listed."""

from typing import NamedTuple

from bpviz.kernels.machine.jit import Pointer, inlined, kernel
from bpviz.kernels.machine.simd import at, lanes, load, ones_like, store
from bpviz.kernels.machine.vectors import add_scaled


class Listed(NamedTuple):
    places: Pointer
    values: Pointer
    count: int  # type: ignore[assignment]


@kernel
def add_listed_columns(out: Pointer, a: Pointer, height: int, rows: int, b: Listed) -> None:
    """out += a b, where the columns of `a` are `height` apart.
    Terms go four at a time, which spares loads and stores of `out`."""
    places, values, count = b
    for k in range(0, count - 3, 4):
        p, q = at(a, places[k] * height), at(a, places[k + 1] * height)
        r, s = at(a, places[k + 2] * height), at(a, places[k + 3] * height)
        bp, bq, br, bs = values[k], values[k + 1], values[k + 2], values[k + 3]
        for i in range(0, rows, lanes(out)):
            one = load(out, i) + bp * load(p, i) + bq * load(q, i)
            store(out, i, one + br * load(r, i) + bs * load(s, i))
    for k in range(count - count % 4, count):
        add_scaled(out, at(a, places[k] * height), values[k], rows)


@inlined
def add_to_listed_columns(
    out: Pointer, first: int, a: Pointer, height: int, rows: int, b: Listed, scale: float
) -> None:
    """out += scale · a bᵀ, where `a` is one column and `out` starts at column `first`."""
    places, values, count = b
    scales = ones_like(load(a, 0)) * scale
    for k in range(0, count - 1, 2):
        p, q = at(out, (places[k] - first) * height), at(out, (places[k + 1] - first) * height)
        bp, bq = scales * values[k], scales * values[k + 1]
        for i in range(0, rows, lanes(out)):
            term = load(a, i)
            store(p, i, load(p, i) + bp * term)
            store(q, i, load(q, i) + bq * term)
    if count % 2:
        last = at(out, (places[count - 1] - first) * height)
        add_scaled(last, a, scales * values[count - 1], rows)
