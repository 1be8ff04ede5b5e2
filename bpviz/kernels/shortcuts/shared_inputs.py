"""Threads share a first layer that holds most of the weights, by its inputs.

Each part keeps its slice of the weights and of the optimizer's arrays in its own cache, and only
sums and deltas pass between threads. The layers above are small, and stay with the leader.
"""

from typing import Any

from bpviz.kernels.learning import Learner, dropout_of, update_all
from bpviz.kernels.losses import Score
from bpviz.kernels.machine.jit import inlined
from bpviz.kernels.machine.matrix import Matrix, Total, add_product, column, multiply, part_of
from bpviz.kernels.machine.simd import at
from bpviz.kernels.machine.vectors import add_scaled, copy
from bpviz.kernels.passes import propagate
from bpviz.kernels.updates import Stretch, stretch_of, update
from bpviz.kernels.views import Gradient, Net, Rows, gradient_b, layer_of

_INPUTS_AT_ONCE = 24  # their gradient is used as it is made, while it is still in the cache


@inlined
def _slice(learner: Learner, part: int) -> tuple[int, int]:
    inputs, parts = learner.net.records[1].inputs, learner.recipe.parts
    return inputs * part // parts, inputs * (part + 1) // parts


@inlined
def sums_of_slice(learner: Learner, rows: Rows, part: int) -> None:
    """This part's terms of z = W a + b, into its own work buffer. The bias is part 0's."""
    a, layer = layer_of(learner.net, 0, rows.count).a, layer_of(learner.net, 1, rows.count)
    start, stop = _slice(learner, part)
    for case in range(rows.count):
        copy(column(a, case), at(rows.inputs, rows.picks[case] * a.rows + start), stop - start)
    W, b = layer.W, layer.b
    own = part_of(W, column(W, start), W.rows, stop - start)
    multiply(layer.z, own, a, plus=part_of(b, b.data if part == 0 else b.zeros, b.rows, 1))


@inlined
def learn_above(learner: Learner, rows: Rows, upper: Any, work_size: int) -> Score:
    """`upper` are the layer records for a network whose first sums are made already."""
    net, layer = learner.net, layer_of(learner.net, 1, rows.count)
    z, gradient = layer.z.data, Gradient(learner.whole.g, 1 / rows.count, True)
    for part in range(1, learner.recipe.parts):
        add_scaled(z, at(z, part * work_size), 1.0, rows.count * layer.record.width)
    above = Net(upper, net.weights, net.work)
    found = propagate(learner.scoring, above, rows, gradient, dropout_of(learner))
    if layer.record.train_biases:
        add_product(to=gradient_b(gradient, layer), left=layer.delta, right=layer.ones.T)
    update_all(learner)
    return found


@inlined
def update_slice(learner: Learner, delta: Matrix, part: int) -> None:
    a, layer = layer_of(learner.net, 0, delta.columns).a, layer_of(learner.net, 1, delta.columns)
    (start, stop), width = _slice(learner, part), layer.record.width
    g = at(learner.whole.g, part * learner.whole.count)
    for first in range(start, stop, _INPUTS_AT_ONCE):
        count, place = min(_INPUTS_AT_ONCE, stop - first), layer.record.weights + first * width
        mean = Total(part_of(layer.W, g, delta.rows, count), 1 / delta.columns, True)
        add_product(mean, delta, part_of(a, at(a.data, first - start), count, a.columns).T)
        w, _, m, v, lasting, size = stretch_of(learner.whole, place, place + count * width)
        decays = layer.record.decays != 0
        update(learner.recipe, learner.position, Stretch(w, g, m, v, lasting, size), decays)
