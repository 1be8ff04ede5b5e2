"""Matrices as views of memory, and what the passes do with them."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from bpviz.kernels.machine.jit import Pointer, inlined, switch, with_properties
from bpviz.kernels.machine.product import compute, transpose
from bpviz.kernels.machine.simd import at, lanes, load, store
from bpviz.kernels.machine.tiles import Product


@with_properties
class Matrix(NamedTuple):
    """A column lies in one piece, padded to whole registers, unless the matrix is transposed or
    its steps are tables of offsets. Making a view copies nothing."""

    data: Pointer
    rows: int
    columns: int
    row_step: Any
    column_step: Any
    zeros: Pointer  # a column of them
    room: Pointer  # for a product to lay out a transposed copy

    @property
    def T(self) -> "Matrix":
        data, rows, columns, row_step, column_step, zeros, room = self
        return Matrix(data, columns, rows, column_step, row_step, zeros, room)


class Total(NamedTuple):
    """A matrix that products are added to, each times `scale`. A `fresh` one counts as zero."""

    matrix: Matrix
    scale: float
    fresh: bool


@inlined
def column(matrix: Matrix, number: int) -> Pointer:
    return at(matrix.data, number * matrix.column_step)


@inlined
def part_of(matrix: Matrix, data: Pointer, rows: int, columns: int) -> Matrix:
    """The part that starts at `data`."""
    return Matrix(
        data, rows, columns, matrix.row_step, matrix.column_step, matrix.zeros, matrix.room
    )


@inlined
def some_columns(matrix: Matrix, start: int, stop: int) -> Matrix:
    return part_of(matrix, column(matrix, start), matrix.rows, stop - start)


@inlined
def some_units(matrix: Matrix, start: int, stop: int) -> Matrix:
    """Some of its rows."""
    return part_of(matrix, at(matrix.data, start), stop - start, matrix.columns)


@inlined
def multiply(out: Matrix, left: Matrix, right: Matrix, plus: Matrix | None = None) -> None:
    """out = left right + plus, where `plus` is one column for all."""
    compute(product_for(out, left, right, plus), out.columns)


@inlined
def add_product(to: Total, left: Matrix, right: Matrix) -> None:
    """to += left right, where `left` is not transposed."""
    compute(sum_for(to, left, right), to.matrix.columns)


@inlined
def product_for(out: Matrix, left: Matrix, right: Matrix, plus: Matrix | None) -> Product:
    start, columns = out.zeros if plus is None else plus.data, left.data
    if left.row_step != 1:
        columns = left.room
        transpose(columns, out.column_step, left.data, left.rows, left.row_step, left.zeros)
    return Product(
        out.data, start, 0, 1.0, columns, right.data, right.row_step, right.column_step,
        left.columns, out.column_step, out.rows,
    )  # fmt: skip


@inlined
def sum_for(to: Total, left: Matrix, right: Matrix) -> Product:
    out = to.matrix
    start, start_step = (out.zeros, 0) if to.fresh else (out.data, out.column_step)
    return Product(
        out.data, start, start_step, to.scale, left.data, right.data, right.row_step,
        right.column_step, left.columns, out.column_step, out.rows,
    )  # fmt: skip


def applying(functions: Sequence[Callable[..., Any]]) -> Any:
    """`apply(code, (out, x))`, which sets out = f(x) for each number, with f chosen by code."""

    def loop(function: Callable[..., Any]) -> Callable[..., None]:
        def apply(out: Matrix, x: Matrix) -> None:
            for top in range(0, out.columns * out.column_step, out.column_step):
                for i in range(top, top + out.rows, lanes(out.data)):
                    store(out.data, i, function(load(x.data, i)))

        return apply

    return switch([loop(function) for function in functions])


def scaling_by(functions: Sequence[Callable[..., Any]]) -> Any:
    """`scale(code, (out, factor, x, y))`, which sets out = factor · f(x, y) in the same way."""

    def loop(function: Callable[..., Any]) -> Callable[..., None]:
        def scale(out: Matrix, factor: Matrix, x: Matrix, y: Matrix) -> None:
            for top in range(0, out.columns * out.column_step, out.column_step):
                for i in range(top, top + out.rows, lanes(out.data)):
                    value = function(load(x.data, i), load(y.data, i))
                    store(out.data, i, load(factor.data, i) * value)

        return scale

    return switch([loop(function) for function in functions])
