"""The layers without weights, each with the way back for its error directly under it."""

from bpviz.kernels.convolution import patches_of
from bpviz.kernels.machine.jit import kernel
from bpviz.kernels.machine.matrix import column
from bpviz.kernels.machine.simd import at, lanes, load, maximum, store, where_positive
from bpviz.kernels.plan import Kind
from bpviz.kernels.views import Layer, one_case


@kernel
def pool(layer: Layer, below: Layer) -> None:
    """Each window shrinks to its largest value or to its mean, for all channels at once."""
    record, cells = layer.record, layer.record.side * layer.record.side
    is_max = record.kind == Kind.maxpool
    share = 1.0 if is_max else 1 / cells
    for case in range(layer.cases):
        windows, a = patches_of(one_case(below, case).a, layer), one_case(layer, case).a
        for position in range(record.positions):
            for i in range(0, record.width, lanes(a.data)):
                window = at(windows.data, windows.column_step[position] + i)
                result = load(window, 0)
                for cell in range(1, cells):
                    value = load(window, windows.row_step[cell])
                    result = maximum(result, value) if is_max else result + value
                store(column(a, position), i, result * share)


@kernel
def unpool(layer: Layer, below: Layer) -> None:
    """A window's error goes to the first of its largest values, or evenly to all. What no window
    covers keeps the zero that the buffer starts with."""
    record, cells = layer.record, layer.record.side * layer.record.side
    is_max = record.kind == Kind.maxpool
    for case in range(layer.cases):
        pooled, picture = one_case(layer, case), one_case(below, case)
        windows, a, error = patches_of(picture.a, layer), pooled.a, pooled.error
        error_below = picture.error.data
        for position in range(record.positions):
            for i in range(0, record.width, lanes(a.data)):
                owed, top = load(column(error, position), i), load(column(a, position), i)
                share = owed * (1 / cells)
                for cell in range(cells):
                    place = windows.column_step[position] + windows.row_step[cell] + i
                    if is_max:
                        share = where_positive(top - load(windows.data, place), 0, owed)
                        owed = owed - share
                    store(error_below, place, share)


@kernel
def flatten(layer: Layer, below: Layer) -> None:
    """The whole picture is one patch."""
    for case in range(layer.cases):
        picture, a = patches_of(one_case(below, case).a, layer), one_case(layer, case).a.data
        for unit in range(layer.record.units):
            a[unit] = picture.data[picture.row_step[unit]]


@kernel
def unflatten(layer: Layer, below: Layer) -> None:
    for case in range(layer.cases):
        picture = patches_of(one_case(below, case).error, layer)
        error = one_case(layer, case).error.data
        for unit in range(layer.record.units):
            picture.data[picture.row_step[unit]] = error[unit]
