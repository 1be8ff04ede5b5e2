"""The matrix product behind every layer, forwards and backwards.

It beats BLAS on a network's shapes because it packs nothing, and adds the bias or the SGD step
in the same pass. Its bits depend on no library's thread count.
"""

from typing import Any

from bpviz.kernels.jit import Pointer, inlined, kernel
from bpviz.kernels.simd import LIST_LENGTH, VECTOR_BITS, at, lanes, load, new_list, store
from bpviz.kernels.tiles import offset, product_tile, transpose_tile

_REGISTERS = 16 if VECTOR_BITS == 256 else 32
# A single row or column passes over its zeros, once both sides of the matrix are this long.
_SPARSE_SIZE = 65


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
    repeats one row. `a` is rows x depth, and `a_row` and `a_step` are strides or tables of
    offsets, so it may be a transposed matrix or the patches of a picture.
    """
    start_row, depth, width = job[2], job[8], job[9]
    if width == lanes(job[0]) and rows < 16 and depth < 64:
        _multiply_small(job, rows)
    elif rows == 1 and min(depth, width) >= _SPARSE_SIZE:
        _multiply_row(job)
    elif depth == 1 and start_row and min(rows, width) >= _SPARSE_SIZE:
        _add_outer(job, rows)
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


@inlined
def _nonzero(a: Pointer, spacing: Any, start: int, stop: int, found: Pointer) -> int:
    """List the items that are not zero, without a branch to mispredict."""
    count = 0
    for item in range(start, min(stop, start + LIST_LENGTH)):
        found[count] = item
        count += a[offset(spacing, item)] != 0
    return count


@kernel
def _multiply_row(job: Any) -> None:
    """`a` is one row. Its terms go four at a time, which spares loads and stores of `out`."""
    out, start, _, scale, a, a_row, a_step, b, depth, width = job
    terms, a = new_list(), at(a, offset(a_row, 0))
    copy(out, start, width)
    for first in range(0, depth, LIST_LENGTH):
        count = _nonzero(a, a_step, first, depth, terms)
        for at_term in range(0, count - 3, 4):
            p, q, r, s = terms[at_term], terms[at_term + 1], terms[at_term + 2], terms[at_term + 3]
            ap, aq = a[offset(a_step, p)], a[offset(a_step, q)]
            ar, a_s = a[offset(a_step, r)], a[offset(a_step, s)]
            for i in range(0, width, lanes(out)):
                one = ap * load(b, p * width + i) + aq * load(b, q * width + i)
                other = ar * load(b, r * width + i) + a_s * load(b, s * width + i)
                store(out, i, load(out, i) + scale * (one + other))
        for at_term in range(count - count % 4, count):
            p = terms[at_term]
            add_scaled(out, at(b, p * width), scale * a[offset(a_step, p)], width)


@kernel
def _add_outer(job: Any, rows: int) -> None:
    """`a` is one column, and `start` is `out` itself."""
    out, _, _, scale, a, a_row, a_step, b, _, width = job
    changing, a = new_list(), at(a, offset(a_step, 0))
    for first in range(0, rows, LIST_LENGTH):
        count = _nonzero(a, a_row, first, rows, changing)
        for at_row in range(0, count - 1, 2):
            p, q = changing[at_row], changing[at_row + 1]
            ap, aq = scale * a[offset(a_row, p)], scale * a[offset(a_row, q)]
            for i in range(0, width, lanes(out)):
                store(out, p * width + i, load(out, p * width + i) + ap * load(b, i))
                store(out, q * width + i, load(out, q * width + i) + aq * load(b, i))
        if count % 2:
            p = changing[count - 1]
            add_scaled(at(out, p * width), b, scale * a[offset(a_row, p)], width)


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
