"""The forward pass and the backward pass. Training, prediction and every view use these."""

from bpviz.kernels.activations import activate, error_to_delta
from bpviz.kernels.convolution import add_filter_gradient, convolve, unconvolve
from bpviz.kernels.dense import add_gradient, pass_back, weighted_sums
from bpviz.kernels.dropout import drop, further_on, undrop
from bpviz.kernels.losses import Score, score
from bpviz.kernels.machine.jit import Record, inlined, kernel
from bpviz.kernels.machine.simd import at
from bpviz.kernels.machine.vectors import copy
from bpviz.kernels.plan import Dropout, Kind, Loss, Rule
from bpviz.kernels.pooling import flatten, pool, unflatten, unpool
from bpviz.kernels.sparse import add_sparse_gradient, sparse_sums
from bpviz.kernels.views import Gradient, Net, Rows, layer_of, some_rows


@inlined
def forward(net: Net, rows: Rows, dropout: Dropout) -> None:
    """From the rows' inputs, work out z and a of each layer in turn."""
    inputs = net.records[0]
    for case in range(0 if rows.inputs.sparse else rows.count):
        x = at(rows.inputs.values, rows.picks[case] * inputs.inputs)
        copy(at(net.work, inputs.a + case * inputs.stride), x, inputs.inputs)
    for number in range(1, len(net.records)):
        below, layer = layer_of(net, number - 1, rows.count), layer_of(net, number, rows.count)
        kind = layer.record.kind
        if kind == Kind.dense and number == 1 and rows.inputs.sparse:
            sparse_sums(layer, rows, layer.b.data, 0, layer.record.inputs)
        elif kind == Kind.dense:
            weighted_sums(layer, below.a)
        elif kind == Kind.conv:
            convolve(layer, below)
        elif kind == Kind.flatten:
            flatten(layer, below)
        elif layer.record.side:
            pool(layer, below)
        if layer.record.has_weights:
            activate(layer)
        if dropout.share and layer.record.drops:
            drop(layer, number, dropout, layer.mask)


@inlined
def backward(scoring: Record, net: Net, rows: Rows, gradient: Gradient, dropout: Dropout) -> None:
    """From the output's error, work out δ and the gradient of each layer, last to first."""
    last, cases = len(net.records) - 1, rows.count
    for number in range(last, 0, -1):
        below, layer = layer_of(net, number - 1, cases), layer_of(net, number, cases)
        kind = layer.record.kind
        if dropout.share and layer.record.drops:
            undrop(layer)
        if number == last and scoring.loss == Loss.cross_entropy:  # the slope cancels: δ = a − t
            copy(layer.delta.data, layer.error.data, cases * layer.record.stride)
        elif layer.record.has_weights:
            error_to_delta(layer)
        if number > 1:  # the inputs have no use for an error
            if kind == Kind.dense:
                # Rashid's book passes back the error, and so skips this layer's slope.
                passed = layer.error if scoring.rule == Rule.rashid else layer.delta
                pass_back(layer, passed, below.error)
            elif kind == Kind.conv:
                unconvolve(layer, below)
            elif kind == Kind.flatten:
                unflatten(layer, below)
            else:
                unpool(layer, below)
        # This comes last because plain SGD may add the gradient straight to the weights.
        if kind == Kind.dense and number == 1 and rows.inputs.sparse:
            add_sparse_gradient(layer, rows, gradient)
        elif kind == Kind.dense:
            add_gradient(layer, below.a, gradient)
        elif kind == Kind.conv:
            add_filter_gradient(layer, below, gradient)


@kernel
def propagate(scoring: Record, net: Net, rows: Rows, gradient: Gradient, dropout: Dropout) -> Score:
    """Score the rows and, unless the gradient's scale is 0, add up their gradient.
    They go through in blocks that fit the work buffer."""
    loss, hits, done = 0.0, 0, 0
    while done < rows.count:
        block = some_rows(rows, done, min(scoring.block, rows.count - done))
        forward(net, block, further_on(dropout, done))
        found = score(scoring, layer_of(net, len(net.records) - 1, block.count), block)
        if gradient.scale != 0:
            backward(scoring, net, block, gradient, dropout)
        gradient = Gradient(gradient.values, gradient.scale, False)
        loss, hits, done = loss + found.loss, hits + found.hits, done + block.count
    return Score(loss, hits)
