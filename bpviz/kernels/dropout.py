"""Inverted dropout. Each row has a mask of its own, which derives from a `Dropout` alone."""

from typing import Any

from bpviz.kernels.activations import activate
from bpviz.kernels.machine.jit import inlined, kernel
from bpviz.kernels.machine.matrix import Matrix, column
from bpviz.kernels.machine.simd import lanes, load, store
from bpviz.kernels.machine.vectors import clear
from bpviz.kernels.plan import Dropout
from bpviz.kernels.shuffling import STRIDE, scramble
from bpviz.kernels.views import Layer


@inlined
def further_on(dropout: Dropout, rows: int) -> Dropout:
    return Dropout(dropout.share, dropout.seed, dropout.update, dropout.place + rows)


@inlined
def mask_key(dropout: Dropout, layer: int) -> int:
    """For one row, and a layer by its place in `Net.records`."""
    of_update = scramble(scramble(~dropout.seed) + dropout.update)
    return scramble(scramble(of_update + dropout.place * STRIDE) + layer)


@inlined
def is_kept(key: int, unit: Any, share: float) -> Any:
    """Called from Python, it takes an array of units."""
    return scramble(key + unit * STRIDE) >= int(share * 2.0**32)


@kernel
def drop(layer: Layer, number: int, dropout: Dropout, masks: Matrix) -> None:
    """a ← a ⊙ m / (1 − p), where m is 1 for a neuron that is kept and 0 for one that is not."""
    units, gain = layer.record.units, 1 / (1 - dropout.share)
    for case in range(layer.cases):
        mask, key = column(masks, case), mask_key(further_on(dropout, case), number)
        clear(mask, layer.record.width)
        for unit in range(units):
            mask[unit] = gain * is_kept(key, unit, dropout.share)
    _scale(layer.a, masks)


@kernel
def undrop(layer: Layer) -> None:
    """The error goes back through the same mask. Slopes need a = f(z), so that is restored."""
    _scale(layer.error, layer.mask)
    activate(layer)


@inlined
def _scale(values: Matrix, by: Matrix) -> None:
    for i in range(0, values.columns * values.column_step, lanes(values.data)):
        store(values.data, i, load(values.data, i) * load(by.data, i))
