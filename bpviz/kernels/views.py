"""The network's memory under the textbook's names.

A block of rows of the table goes through together. Each is a *case*, and takes one column of
z, a, error and δ. In a layer that is a picture, it takes a column for each position.
"""

from typing import Any, NamedTuple

from bpviz.kernels import plan
from bpviz.kernels.machine.jit import Pointer, Record, inlined, with_properties
from bpviz.kernels.machine.matrix import Matrix, Total
from bpviz.kernels.machine.simd import at, record_at


class Inputs(NamedTuple):
    """Those of all the table's rows, one row after another. If it is `sparse`, only the cells that
    are not zero are there: each with its input's number, and each row's from its start."""

    values: Pointer
    places: Pointer
    starts: Pointer
    sparse: bool


class Rows(NamedTuple):
    """`count` rows of the table, whose numbers start at `picks`."""

    inputs: Inputs
    targets: Pointer
    picks: Pointer
    count: int  # type: ignore[assignment]


class Gradient(NamedTuple):
    """Where the backward pass adds `scale` times the gradient. It is laid out like the weights."""

    values: Pointer
    scale: float
    fresh: bool  # it counts as zero so far


class Net(NamedTuple):
    records: Any  # a plan.LAYER for the inputs, and for each layer above them
    weights: Pointer
    work: Pointer  # holds every layer's z, a, error and δ


@with_properties
class Layer(NamedTuple):
    place: Pointer  # of its record
    weights: Pointer
    work: Pointer
    first: int  # of the cases in view
    cases: int

    @property
    def record(self) -> Record:
        return record_at(self.place)

    @property
    def W(self) -> Matrix:
        """W[to][from]"""
        return _matrix(self, at(self.weights, self.record.weights), self.record.inputs)

    @property
    def b(self) -> Matrix:
        return _matrix(self, at(self.weights, self.record.biases), 1)

    @property
    def z(self) -> Matrix:
        """The weighted sums."""
        return _signals(self, self.record.z)

    @property
    def a(self) -> Matrix:
        """The activations, f(z)."""
        return _signals(self, self.record.a)

    @property
    def error(self) -> Matrix:
        """∂L/∂a. For an output under cross-entropy, it is δ already."""
        return _signals(self, self.record.error)

    @property
    def delta(self) -> Matrix:
        """∂L/∂z"""
        return _signals(self, self.record.delta)

    @property
    def mask(self) -> Matrix:
        """Dropout's m / (1 − p). It waits for the backward pass in the place that δ then takes."""
        return self.delta

    @property
    def ones(self) -> Matrix:
        """What a bias multiplies: a 1 for each column of δ."""
        one, cases = at(self.work, plan.ONE), self.cases * self.record.positions
        return Matrix(one, 1, cases, 0, 0, one, one)


@inlined
def layer_of(net: Net, number: int, cases: int) -> Layer:
    """The inputs are layer 0."""
    return Layer(at(net.records, number), net.weights, net.work, 0, cases)


@inlined
def some_cases(layer: Layer, first: int, count: int) -> Layer:
    return Layer(layer.place, layer.weights, layer.work, layer.first + first, count)


@inlined
def one_case(layer: Layer, case: int) -> Layer:
    return some_cases(layer, case, 1)


@inlined
def some_rows(rows: Rows, start: int, count: int) -> Rows:
    return Rows(rows.inputs, rows.targets, at(rows.picks, start), count)


@inlined
def gradient_W(gradient: Gradient, layer: Layer) -> Total:
    matrix = _matrix(layer, at(gradient.values, layer.record.weights), layer.record.inputs)
    return Total(matrix, gradient.scale, gradient.fresh and layer.first == 0)


@inlined
def gradient_b(gradient: Gradient, layer: Layer) -> Total:
    matrix = _matrix(layer, at(gradient.values, layer.record.biases), 1)
    return Total(matrix, gradient.scale, gradient.fresh and layer.first == 0)


@inlined
def _signals(layer: Layer, start: int) -> Matrix:
    data = at(layer.work, start + layer.first * layer.record.stride)
    return _matrix(layer, data, layer.cases * layer.record.positions)


@inlined
def _matrix(layer: Layer, data: Pointer, columns: int) -> Matrix:
    """With a row for each of the layer's units."""
    record = layer.record
    zeros, room = at(layer.work, plan.ZEROS), at(layer.work, record.room)
    return Matrix(data, record.units, columns, 1, record.width, zeros, room)
