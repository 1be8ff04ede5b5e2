"""Pieces of a matrix product and a transposition, unrolled so that they stay in registers."""

from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numpy.lib.stride_tricks import as_strided

from bpviz.kernels.jit import primitive
from bpviz.kernels.plan import PAD
from bpviz.kernels.simd import LanesType, shuffle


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


def product_tile(rows: int, vectors: int) -> Any:
    """`tile(job, row, column)`: that many rows and registers of `out = start + scale · a b`."""

    def meaning(job: Any, row: int, column: int) -> None:
        out, start, start_row, scale, a, a_row, a_step, b, depth, width = job
        shape = (rows, vectors * PAD)
        left = a[
            np.add.outer(offset(a_row, row + np.arange(rows)), offset(a_step, np.arange(depth)))
        ]
        product = left @ _matrix(b[column:], (depth, shape[1]), width)
        base = _matrix(start[row * start_row + column :], shape, start_row)
        _matrix(out[row * width + column :], shape, width)[...] = base + scale * product

    @primitive(meaning)
    def tile(typing: Any, job: Any, row: Any, column: Any) -> Any:
        kind = LanesType(job[0].dtype)

        def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
            fields = cgutils.unpack_tuple(builder, args[0])
            out, start, start_row, scale, a, a_row, a_step, b, depth, width = fields
            index = depth.type
            down = [builder.add(args[1], index(r)) for r in range(rows)]
            across = [builder.add(args[2], index(v * kind.count)) for v in range(vectors)]

            def line(pointer: Any, number: Any, stride: Any) -> Any:
                return builder.gep(pointer, [_offset(builder, stride, number)])

            sums = [
                [cgutils.alloca_once_value(builder, kind.constant(0)) for _ in across] for _ in down
            ]
            lines = [line(a, r, a_row) for r in down]
            with cgutils.for_range(builder, depth) as loop:
                right = [kind.load(builder, line(b, loop.index, width), c) for c in across]
                for values, slots in zip(lines, sums, strict=True):
                    left = builder.load(line(values, loop.index, a_step))
                    left = kind.spread(builder, left)
                    for factor, slot in zip(right, slots, strict=True):
                        added = kind.call(builder, "fmuladd", left, factor, builder.load(slot))
                        builder.store(added, slot)
            scale = kind.convert(context, builder, scale, job[3])
            for r, slots in zip(down, sums, strict=True):
                for c, slot in zip(across, slots, strict=True):
                    base = kind.load(builder, line(start, r, start_row), c)
                    result = kind.call(builder, "fmuladd", scale, builder.load(slot), base)
                    kind.store(builder, line(out, r, width), c, result)

        return types.void(job, types.intp, types.intp), emit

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
