"""Pieces of a matrix product and a transposition, unrolled so that they stay in registers."""

from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.core import cgutils
from numpy.lib.stride_tricks import as_strided

from bpviz.kernels.machine.jit import Pointer, primitive
from bpviz.kernels.machine.simd import LanesType, shuffle
from bpviz.kernels.plan import PAD


def _matrix(pointer: np.ndarray, shape: tuple[int, int], row: int) -> np.ndarray:
    return as_strided(pointer, shape, (row * pointer.itemsize, pointer.itemsize))


@primitive(lambda spacing, number: spacing[number] if np.ndim(spacing) else spacing * number)
def offset(typing: Any, spacing: Any, number: Any) -> Any:
    """Where item `number` lies, given an even stride or a table of offsets."""
    return types.intp(spacing, types.intp), lambda _, builder, __, args: _offset(builder, *args)


def _offset(builder: Any, spacing: Any, number: Any) -> Any:
    if spacing.type.is_pointer:
        return builder.sext(builder.load(builder.gep(spacing, [number])), number.type)
    return builder.mul(spacing, number)


class Product(NamedTuple):
    """out = start + scale · a b, where `a` has `depth` columns.

    The columns of `out` and of `a` are whole registers, `height` apart. Those of `start` lie
    `start_step` apart, so 0 repeats one column. The steps of `b` are strides or tables of offsets,
    so it may be a transposed matrix or the patches of a picture.
    """

    out: Pointer
    start: Pointer
    start_step: int
    scale: float
    a: Pointer
    b: Pointer
    b_row_step: Any
    b_column_step: Any
    depth: int
    height: int
    rows: int  # of `out`. Registers of padding alone may be left as they are


def product_tile(columns: int, vectors: float) -> Any:
    """`tile(product, row, column, terms)` computes that many columns, each so many registers high,
    of which the last may be a half.
    Its terms are the first `depth` of those that `terms` lists or, given 1, of all."""

    def meaning(product: Product, row: int, column: int, terms: Any) -> None:
        out, start, start_step, scale, a, b, b_row_step, b_column_step, depth, height, _ = product
        shape, chosen = (columns, int(vectors * PAD)), column + np.arange(columns)
        taken = offset(terms, np.arange(depth))
        factors = b[np.add.outer(offset(b_column_step, chosen), offset(b_row_step, taken))]
        sums = factors @ a[np.add.outer(taken * height, row + np.arange(shape[1]))]
        base = _matrix(start[column * start_step + row :], shape, start_step)
        _matrix(out[column * height + row :], shape, height)[...] = base + scale * sums

    @primitive(meaning)
    def tile(typing: Any, product: Any, row: Any, column: Any, terms: Any) -> Any:
        whole = LanesType(product[0].dtype)
        kinds = [whole] * int(vectors) + [LanesType(whole.dtype, 2)] * (vectors % 1 > 0)

        def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
            fields = cgutils.unpack_tuple(builder, args[0])
            out, start, start_step, scale, a, b, b_row_step, b_column_step, depth, height, _ = (
                fields
            )
            index = depth.type
            # Fixed distances from one pointer need no registers, which the loop is short of.
            out, start, a = (builder.gep(pointer, [args[1]]) for pointer in (out, start, a))
            down = [(kind, index(v * whole.count)) for v, kind in enumerate(kinds)]
            across = [builder.add(args[2], index(c)) for c in range(columns)]

            def line(pointer: Any, number: Any, step: Any) -> Any:
                return builder.gep(pointer, [_offset(builder, step, number)])

            sums = [
                [cgutils.alloca_once_value(builder, kind.constant(0)) for kind in kinds]
                for _ in across
            ]
            b_columns = [line(b, c, b_column_step) for c in across]
            with cgutils.for_range(builder, depth) as loop:
                taken = _offset(builder, args[3], loop.index)
                lefts = [kind.load(builder, line(a, taken, height), r) for kind, r in down]
                for b_column, slots in zip(b_columns, sums, strict=True):
                    factor = builder.load(line(b_column, taken, b_row_step))
                    for kind, term, slot in zip(kinds, lefts, slots, strict=True):
                        spread = kind.spread(builder, factor)
                        added = kind.call(builder, "fmuladd", spread, term, builder.load(slot))
                        builder.store(added, slot)
            for c, slots in zip(across, sums, strict=True):
                for (kind, r), slot in zip(down, slots, strict=True):
                    times = kind.convert(context, builder, scale, product[3])
                    base = kind.load(builder, line(start, c, start_step), r)
                    result = kind.call(builder, "fmuladd", times, builder.load(slot), base)
                    kind.store(builder, line(out, c, height), r, result)

        return types.void(product, types.intp, types.intp, types.unliteral(terms)), emit

    return tile


def _transposed(out: Any, out_row: int, source: Any, source_row: int, rows: int, _: Any) -> None:
    block = np.zeros((PAD, PAD), out.dtype)
    present = min(max(rows, 0), PAD)
    block[:present] = _matrix(source, (present, PAD), source_row)
    _matrix(out, (PAD, PAD), out_row)[...] = block.T


@primitive(_transposed)
def transpose_tile(
    typing: Any, out: Any, out_row: Any, source: Any, source_row: Any, rows: Any, zeros: Any
) -> Any:
    """Transpose a square as wide as a register. Rows from `rows` on are read as zeros."""
    kind = LanesType(out.dtype)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        out, out_row, source, source_row, rows, zeros = args
        index, half = rows.type, kind.count // 2
        lines = []
        for row in map(index, range(kind.count)):
            line = builder.gep(source, [builder.mul(row, source_row)])
            line = builder.select(builder.icmp_signed("<", row, rows), line, zeros)
            lines.append(kind.load(builder, line, index(0)))
        # Interleaving the top half with the bottom half, log2(n) times, is a transposition.
        low = [lane + side * kind.count for lane in range(half) for side in (0, 1)]
        high = [lane + half for lane in low]
        for _ in range(half.bit_length()):
            pairs = zip(lines[:half], lines[half:], strict=True)
            lines = [shuffle(builder, *pair, picks) for pair in pairs for picks in (low, high)]
        for row, line in enumerate(lines):
            kind.store(builder, out, builder.mul(index(row), out_row), line)

    return types.void(out, types.intp, source, types.intp, types.intp, zeros), emit
