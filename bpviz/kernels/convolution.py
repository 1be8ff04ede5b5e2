"""Convolution is a dense layer that meets each patch of a picture as if it were a case.

A picture is stored as (row, column, channel). Its patches are never copied out: the layer's two
tables give the offset of each patch's corner, and of each term within a patch.
"""

from bpviz.kernels.dense import add_gradient, pass_back, weighted_sums
from bpviz.kernels.machine.jit import inlined, kernel
from bpviz.kernels.machine.matrix import Matrix, column
from bpviz.kernels.machine.simd import as_table, at
from bpviz.kernels.machine.vectors import add_exactly, clear
from bpviz.kernels.plan import PAD
from bpviz.kernels.views import Gradient, Layer, one_case


@inlined
def patches_of(picture: Matrix, layer: Layer) -> Matrix:
    """A column for each of the layer's positions, holding what lies under its window there."""
    record = layer.record
    corners = as_table(at(layer.work, record.tables))
    terms = at(corners, record.positions)
    return Matrix(
        picture.data, record.inputs, record.positions, terms, corners, picture.zeros, picture.room
    )


@kernel
def convolve(layer: Layer, below: Layer) -> None:
    for case in range(layer.cases):
        weighted_sums(one_case(layer, case), patches_of(one_case(below, case).a, layer))


@kernel
def add_filter_gradient(layer: Layer, below: Layer, gradient: Gradient) -> None:
    for case in range(layer.cases):
        add_gradient(one_case(layer, case), patches_of(one_case(below, case).a, layer), gradient)


@kernel
def unconvolve(layer: Layer, below: Layer) -> None:
    """Each patch gets its error, Wᵀ δ. A pixel's error adds up those of all the patches over it."""
    record, channels = layer.record, below.record.units
    height, spare = (record.inputs + PAD - 1) & -PAD, at(layer.work, record.patch_errors)
    errors = Matrix(spare, record.inputs, record.positions, 1, height, layer.z.zeros, spare)
    for case in range(layer.cases):
        pass_back(layer, one_case(layer, case).delta, errors)
        patches = patches_of(one_case(below, case).error, layer)
        clear(patches.data, below.record.stride)
        for position in range(record.positions):
            corner, error = (
                at(patches.data, patches.column_step[position]),
                column(errors, position),
            )
            for term in range(0, record.inputs, channels):
                add_exactly(at(corner, patches.row_step[term]), at(error, term), channels)
