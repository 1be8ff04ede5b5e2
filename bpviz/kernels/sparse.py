"""A first layer's products with rows that list only their filled cells. Zeros cost nothing."""

from bpviz.kernels.dense import add_bias_gradient
from bpviz.kernels.machine.jit import Pointer, inlined, kernel
from bpviz.kernels.machine.listed import Listed, add_listed_columns, add_to_listed_columns
from bpviz.kernels.machine.matrix import Matrix, Total, column
from bpviz.kernels.machine.simd import at, new_list
from bpviz.kernels.machine.vectors import clear, copy
from bpviz.kernels.views import Gradient, Layer, Rows, gradient_W


@kernel
def sparse_sums(layer: Layer, rows: Rows, b: Pointer, first: int, stop: int) -> None:
    """z = W a + b, with the terms of inputs `first` to `stop`."""
    cursors, width = new_list(), layer.record.width
    find_cells(rows, first, cursors)
    for case in range(rows.count):
        z, begin = column(layer.z, case), cursors[case]
        end = _search(rows.inputs.places, begin, _end(rows, case), stop)
        copy(z, b, width)
        add_listed_columns(z, layer.W.data, width, width, _cells(rows, begin, end))


@kernel
def add_sparse_gradient(layer: Layer, rows: Rows, gradient: Gradient) -> None:
    if layer.record.train_weights:
        cursors = new_list()
        find_cells(rows, 0, cursors)
        add_sparse_product(gradient_W(gradient, layer), layer.delta, rows, 0, cursors)
    add_bias_gradient(layer, gradient)


@kernel
def add_sparse_product(to: Total, delta: Matrix, rows: Rows, first: int, cursors: Pointer) -> None:
    """to += δ aᵀ, for as many inputs from `first` on as `to` has columns. `cursors` are as
    `find_cells` leaves them, and move on past those inputs."""
    out, places, width = to.matrix.data, rows.inputs.places, delta.column_step
    if to.fresh:
        clear(out, to.matrix.columns * width)
    for case in range(rows.count):
        begin = end = cursors[case]
        last = _end(rows, case)
        while end < last and places[end] < first + to.matrix.columns:
            end += 1
        cursors[case], cells = end, _cells(rows, begin, end)
        add_to_listed_columns(out, first, column(delta, case), width, width, cells, to.scale)


@kernel
def find_cells(rows: Rows, first: int, cursors: Pointer) -> None:
    """Where each row's cells begin, from input `first` on."""
    for case in range(rows.count):
        start = rows.inputs.starts[rows.picks[case]]
        end = _end(rows, case) if first else start
        cursors[case] = _search(rows.inputs.places, start, end, first)


@inlined
def _end(rows: Rows, case: int) -> int:
    return rows.inputs.starts[rows.picks[case] + 1]


@inlined
def _cells(rows: Rows, begin: int, end: int) -> Listed:
    return Listed(at(rows.inputs.places, begin), at(rows.inputs.values, begin), end - begin)


@inlined
def _search(places: Pointer, begin: int, end: int, least: int) -> int:
    """The first cell whose input is at least that. It halves without a branch to mispredict."""
    low, count = begin + 0, end - begin
    if count == 0 or places[end - 1] < least:
        return end + 0
    while count > 1:
        half = count >> 1
        low += half * (places[low + half - 1] < least)
        count -= half
    return low
