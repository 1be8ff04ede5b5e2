"""The matrix product behind every layer, forwards and backwards.

It beats BLAS on a network's shapes because it packs nothing, and adds the bias or the SGD step
in the same pass. Its bits depend on no library's thread count.
"""

import functools
from typing import Any

from bpviz.kernels.machine.jit import Pointer, inlined, kernel
from bpviz.kernels.machine.listed import Listed, add_listed_columns, add_to_listed_columns
from bpviz.kernels.machine.simd import (
    LIST_LENGTH,
    VECTOR_BITS,
    any_of,
    at,
    lanes,
    load,
    magnitude,
    new_list,
    new_values,
    store,
)
from bpviz.kernels.machine.tiles import Product, offset, product_tile, transpose_tile
from bpviz.kernels.machine.vectors import copy
from bpviz.kernels.plan import PAD

_REGISTERS = 16 if VECTOR_BITS == 256 else 32
# A single column or row of `b` passes over its zeros, once both sides of the matrix are this long.
_SPARSE_SIZE = 65


@inlined
def with_padding(count: int) -> int:
    return (count + PAD - 1) & -PAD


@functools.cache
def _strip(wide: int, vectors: float) -> Any:
    """A kernel for all the columns of a strip that is `vectors` registers high."""
    large, medium, small = (product_tile(columns, vectors) for columns in (wide, 2, 1))

    def strip(product: Product, columns: int, row: int) -> None:
        column = 0
        while column + wide <= columns:
            large(product, row, column, 1)
            column += wide
        while column + 2 <= columns:
            medium(product, row, column, 1)
            column += 2
        if column < columns:
            small(product, row, column, 1)

    return kernel(strip, f"_{wide}_by_{int(2 * vectors)}_halves")


def _down(wide: int) -> Any:
    """A kernel for all the high tiles of so many columns, with listed terms."""
    tile = product_tile(wide, _HIGH)

    def down(product: Product, column: int, terms: Pointer) -> None:
        strip = _HIGH * lanes(product.out)
        for row in range(0, with_padding(product.rows) - strip + 1, strip):
            tile(product, row, column, terms)

    return kernel(down, f"_{wide}")


_HIGH = _REGISTERS // 8
_high_strip, _double_strip, _single_strip = _strip(6, _HIGH), _strip(6, 2), _strip(8, 1)
_down_6, _down_2, _down_1 = map(_down, (6, 2, 1))
# Many processors do the widest arithmetic in two halves, and so gain by leaving one out.
_HALF = 0.5 if VECTOR_BITS == 512 else 1
_short_double_strip, _short_strip = _strip(6, 1 + _HALF), _strip(8, _HALF)
_any_of_6 = any_of(6)
_tile_4, _tile_1 = product_tile(4, 1), product_tile(1, 1)


@inlined
def compute(product: Product, columns: int) -> None:
    depth, height = product.depth, product.height
    if product.rows <= lanes(product.out) and columns < 16 and depth < 64:
        _compute_small(product, columns)
    elif columns == 1 and min(depth, height) >= _SPARSE_SIZE:
        _compute_column(product)
    elif depth == 1 and product.start_step and min(columns, height) >= _SPARSE_SIZE:
        _add_outer(product, columns)
    else:
        compute_tiled(product, columns, 0)


@kernel
def compute_past_zeros(product: Product, columns: int) -> None:
    """As `compute_tiled`, but each tile leaves out the terms whose factors in `b` are all zero.
    That pays for pictures, where zeros lie side by side. One of `b`'s steps is 1."""
    out, start, start_step, scale, a, b, row_step, column_step, depth, height, _ = product
    strip, rows = _HIGH * lanes(out), with_padding(product.rows)
    if depth > LIST_LENGTH or rows < strip:
        compute_tiled(product, columns, 0)
        return
    terms, column, done = new_list(), 0, rows // strip * strip
    while column < columns:
        wide = 6 if column + 6 <= columns else 2 if column + 2 <= columns else 1
        count = _needed(at(b, column * column_step), row_step, column_step, depth, wide, terms)
        fewer = Product(
            out, start, start_step, scale, a, b, row_step, column_step, count, height, product.rows
        )
        if wide == 6:
            _down_6(fewer, column, terms)
        elif wide == 2:
            _down_2(fewer, column, terms)
        else:
            _down_1(fewer, column, terms)
        column += wide
    compute_tiled(product, columns, done)


@inlined
def _needed(
    b: Pointer, row_step: int, column_step: int, depth: int, wide: int, terms: Pointer
) -> int:
    """List the rows of `b` in which any of so many columns is not zero."""
    count, sizes = 0, new_values(b)
    if row_step == 1:
        for i in range(0, depth, lanes(b)):
            size = magnitude(load(b, i))
            for column in range(1, wide):
                size = size + magnitude(load(b, column * column_step + i))
            store(sizes, i, size)
        for term in range(depth):
            terms[count] = term
            count += sizes[term] != 0
    else:  # a narrower tile takes a few terms that only its neighbours need
        for term in range(depth):
            terms[count] = term
            count += _any_of_6(at(b, term * row_step))
    return count


@inlined
def _compute_small(product: Product, columns: int) -> None:
    column = 0
    while column + 4 <= columns:
        _tile_4(product, 0, column, 1)
        column += 4
    while column < columns:
        _tile_1(product, 0, column, 1)
        column += 1


@kernel
def compute_tiled(product: Product, columns: int, row: int) -> None:
    """From that row down."""
    rows, step = product.rows, lanes(product.out)
    while rows - row > (_HIGH - 1) * step:
        _high_strip(product, columns, row)
        row += _HIGH * step
    if rows - row > 3 * step // 2:
        _double_strip(product, columns, row)
        row += 2 * step
    if rows - row > step:
        _short_double_strip(product, columns, row)
    elif rows - row > step // 2:
        _single_strip(product, columns, row)
    elif rows > row:
        _short_strip(product, columns, row)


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
    out, start, _, scale, a, b, step, b_column_step, depth, height, rows = product
    room, b = Listed(new_list(), new_values(out), 0), at(b, offset(b_column_step, 0))
    copy(out, start, rows)
    for first in range(0, depth, LIST_LENGTH):
        add_listed_columns(out, a, height, rows, _nonzero(b, step, first, depth, scale, room))


@kernel
def _add_outer(product: Product, columns: int) -> None:
    """`b` is one row, and `start` is `out` itself."""
    out, _, _, scale, a, b, b_row_step, step, _, height, rows = product
    room, b = Listed(new_list(), new_values(out), 0), at(b, offset(b_row_step, 0))
    for first in range(0, columns, LIST_LENGTH):
        add_to_listed_columns(
            out, 0, a, height, rows, _nonzero(b, step, first, columns, 1.0, room), scale
        )


@kernel
def transpose(
    out: Pointer, out_width: int, source: Pointer, rows: int, width: int, zeros: Pointer
) -> None:
    """Turn rows x width into `width` rows that lie `out_width` apart, padded with zeros."""
    for row in range(0, with_padding(rows), lanes(out)):
        for column in range(0, width, lanes(out)):
            target, corner = at(out, column * out_width + row), at(source, row * width + column)
            transpose_tile(target, out_width, corner, width, rows - row, zeros)
