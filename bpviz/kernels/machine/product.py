"""The matrix product behind every layer, forwards and backwards.

It beats BLAS on a network's shapes because it packs nothing, and adds the bias or the SGD step
in the same pass. Its bits depend on no library's thread count.
"""

from typing import Any

from bpviz.kernels.machine.jit import Pointer, inlined, kernel
from bpviz.kernels.machine.listed import Listed, add_listed_columns, add_to_listed_columns
from bpviz.kernels.machine.simd import LIST_LENGTH, VECTOR_BITS, at, lanes, new_list, new_values
from bpviz.kernels.machine.tiles import Product, offset, product_tile, transpose_tile
from bpviz.kernels.machine.vectors import copy

_REGISTERS = 16 if VECTOR_BITS == 256 else 32
# A single column or row of `b` passes over its zeros, once both sides of the matrix are this long.
_SPARSE_SIZE = 65


def _strip(wide: int, vectors: int) -> Any:
    """A kernel for all the columns of a strip that is `vectors` registers high."""
    large, medium, small = (product_tile(columns, vectors) for columns in (wide, 2, 1))

    @inlined
    def strip(product: Product, columns: int, row: int) -> None:
        column = 0
        while column + wide <= columns:
            large(product, row, column)
            column += wide
        while column + 2 <= columns:
            medium(product, row, column)
            column += 2
        if column < columns:
            small(product, row, column)

    return strip


_HIGH = _REGISTERS // 8
_high_strip, _double_strip, _single_strip = _strip(6, _HIGH), _strip(6, 2), _strip(8, 1)
_tile_4, _tile_1 = product_tile(4, 1), product_tile(1, 1)


@inlined
def compute(product: Product, columns: int) -> None:
    depth, height = product.depth, product.height
    if height == lanes(product.out) and columns < 16 and depth < 64:
        _compute_small(product, columns)
    elif columns == 1 and min(depth, height) >= _SPARSE_SIZE:
        _compute_column(product)
    elif depth == 1 and product.start_step and min(columns, height) >= _SPARSE_SIZE:
        _add_outer(product, columns)
    else:
        _compute_tiled(product, columns)


@inlined
def _compute_small(product: Product, columns: int) -> None:
    column = 0
    while column + 4 <= columns:
        _tile_4(product, 0, column)
        column += 4
    while column < columns:
        _tile_1(product, 0, column)
        column += 1


@kernel
def _compute_tiled(product: Product, columns: int) -> None:
    height, step = product.height, lanes(product.out)
    row = 0
    while row + _HIGH * step <= height:
        _high_strip(product, columns, row)
        row += _HIGH * step
    if row + 2 * step <= height:
        _double_strip(product, columns, row)
        row += 2 * step
    if row < height:
        _single_strip(product, columns, row)


@inlined
def _nonzero(b: Pointer, spacing: Any, start: int, stop: int, scale: float, room: Listed) -> Listed:
    """List the items that are not zero, times `scale`, without a branch to mispredict."""
    count = 0
    for item in range(start, min(stop, start + LIST_LENGTH)):
        value = b[offset(spacing, item)]
        room.places[count], room.values[count] = item, scale * value
        count += value != 0
    return Listed(room.places, room.values, count)


@kernel
def _compute_column(product: Product) -> None:
    """`b` is one column."""
    out, start, _, scale, a, b, step, b_column_step, depth, height = product
    room, b = Listed(new_list(), new_values(out), 0), at(b, offset(b_column_step, 0))
    copy(out, start, height)
    for first in range(0, depth, LIST_LENGTH):
        add_listed_columns(out, a, height, _nonzero(b, step, first, depth, scale, room))


@kernel
def _add_outer(product: Product, columns: int) -> None:
    """`b` is one row, and `start` is `out` itself."""
    out, _, _, scale, a, b, b_row_step, step, _, height = product
    room, b = Listed(new_list(), new_values(out), 0), at(b, offset(b_row_step, 0))
    for first in range(0, columns, LIST_LENGTH):
        add_to_listed_columns(
            out, 0, a, height, _nonzero(b, step, first, columns, 1.0, room), scale
        )


@kernel
def transpose(
    out: Pointer, out_width: int, source: Pointer, rows: int, width: int, zeros: Pointer
) -> None:
    """Turn rows x width into width x out_width, filled out with zeros."""
    for row in range(0, out_width, lanes(out)):
        for column in range(0, width, lanes(out)):
            target, corner = at(out, column * out_width + row), at(source, row * width + column)
            transpose_tile(target, out_width, corner, width, rows - row, zeros)
