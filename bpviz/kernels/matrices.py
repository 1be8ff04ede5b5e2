"""The matrix product behind every layer, forwards and backwards.

It beats BLAS on a network's shapes because it packs nothing, and adds the bias or the SGD step
in the same pass. Its bits depend on no library's thread count.
"""

from typing import Any

from bpviz.kernels.jit import Pointer, inlined, kernel
from bpviz.kernels.simd import VECTOR_BITS, at, lanes, load, store
from bpviz.kernels.tiles import product_tile, transpose_tile

_REGISTERS = 16 if VECTOR_BITS == 256 else 32
# A single row or column is multiplied term by term from this size on, passing over its zeros.
_SPARSE_SIZE = 2048


def _strip(tall: int, vectors: int) -> Any:
    """A kernel for all the rows of a strip that is `vectors` registers wide."""
    large, medium, small = (product_tile(rows, vectors) for rows in (tall, 2, 1))

    @inlined
    def strip(job: Any, rows: int, column: int) -> None:
        row = 0
        while row + tall <= rows:
            large(job, row, column)
            row += tall
        while row + 2 <= rows:
            medium(job, row, column)
            row += 2
        if row < rows:
            small(job, row, column)

    return strip


_WIDE = _REGISTERS // 8
_wide_strip, _double_strip, _single_strip = _strip(6, _WIDE), _strip(6, 2), _strip(8, 1)


@inlined
def multiply(job: Any, rows: int) -> None:
    """out = start + scale · a b, for job = (out, start, start_row, scale, a, a_row, a_step, b,
    depth, width).

    `out` is rows x width and `b` is depth x width. Rows of `start` lie `start_row` apart, so 0
    repeats one row. `a` is rows x depth with any strides, so it may be a transposed matrix.
    """
    depth, width = job[8], job[9]
    if width == lanes(job[0]) and rows < 16:
        _multiply_small(job, rows)
    elif min(rows, depth) == 1 and rows * depth * width >= _SPARSE_SIZE:
        _multiply_sparse(job, rows)
    else:
        _multiply_tiled(job, rows)


_tile_4, _tile_1 = product_tile(4, 1), product_tile(1, 1)


@inlined
def _multiply_small(job: Any, rows: int) -> None:
    row = 0
    while row + 4 <= rows:
        _tile_4(job, row, 0)
        row += 4
    while row < rows:
        _tile_1(job, row, 0)
        row += 1


@kernel
def _multiply_tiled(job: Any, rows: int) -> None:
    width, step = job[9], lanes(job[0])
    column = 0
    while column + _WIDE * step <= width:
        _wide_strip(job, rows, column)
        column += _WIDE * step
    if column + 2 * step <= width:
        _double_strip(job, rows, column)
        column += 2 * step
    if column < width:
        _single_strip(job, rows, column)


@kernel
def _multiply_sparse(job: Any, rows: int) -> None:
    out, start, start_row, scale, a, a_row, a_step, b, depth, width = job
    for row in range(rows):
        result = at(out, row * width)
        if start_row == 0:  # otherwise `start` is `out` itself
            copy(result, start, width)
        for term in range(depth):
            factor = a[row * a_row + term * a_step]
            if factor != 0:
                add_scaled(result, at(b, term * width), scale * factor, width)


@inlined
def copy(out: Pointer, source: Pointer, count: int) -> None:
    """Copy whole registers, so up to a register more than `count`."""
    for i in range(0, count, lanes(out)):
        store(out, i, load(source, i))


@inlined
def add_scaled(out: Pointer, source: Pointer, factor: float, count: int) -> None:
    for i in range(0, count, lanes(out)):
        store(out, i, load(out, i) + factor * load(source, i))


@kernel
def transpose(
    out: Pointer, out_width: int, source: Pointer, rows: int, width: int, zeros: Pointer
) -> None:
    """Turn rows x width into width x out_width, filled out with zeros."""
    for row in range(0, out_width, lanes(out)):
        for column in range(0, width, lanes(out)):
            target, corner = at(out, column * out_width + row), at(source, row * width + column)
            transpose_tile(target, out_width, corner, width, rows - row, zeros)
