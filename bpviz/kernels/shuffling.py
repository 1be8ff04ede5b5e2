"""The order of rows, which depends on the seed and the epoch alone."""

import numpy as np

from bpviz.kernels.machine.jit import Record, inlined, kernel

_MASK = 2**32 - 1
STRIDE = 0x61C88647  # keeps the numbers that are scrambled far apart


@inlined
def scramble(value: int) -> int:
    value &= _MASK
    value = ((value ^ (value >> 16)) * 0x21F0AAAD) & _MASK
    value = ((value ^ (value >> 15)) * 0x735A2D97) & _MASK
    return value ^ (value >> 15)


@kernel
def order_rows(recipe: Record, epoch: int, order: np.ndarray) -> None:
    """Fill `order` by Fisher and Yates's method. Its extra last slot records the epoch."""
    key = scramble(scramble(recipe.seed + 1) + epoch)
    for row in range(recipe.rows):
        other = (scramble(key + row * STRIDE) * (row + 1)) >> 32 if recipe.shuffle else row
        order[row] = order[other]
        order[other] = row
    order[recipe.rows] = epoch
