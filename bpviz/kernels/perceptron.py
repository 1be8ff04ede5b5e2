"""Rosenblatt's rule, for one step neuron and one row. It needs no gradient."""

from bpviz.kernels.dense import add_gradient
from bpviz.kernels.learning import Learner
from bpviz.kernels.losses import Score
from bpviz.kernels.machine.jit import kernel
from bpviz.kernels.passes import propagate
from bpviz.kernels.plan import NO_DROPOUT
from bpviz.kernels.sparse import add_sparse_gradient
from bpviz.kernels.views import Gradient, Rows, layer_of


@kernel
def learn_as_perceptron(learner: Learner, row: Rows) -> Score:
    """w ← w + η (t − y) x. With t − y in the place of δ, that is a dense layer's own product."""
    net = learner.net
    found = propagate(learner.scoring, net, row, Gradient(net.weights, 0.0, False), NO_DROPOUT)
    x, neuron = layer_of(net, 0, 1).a, layer_of(net, 1, 1)
    miss = row.targets[row.picks[0]] - neuron.a.data[0]
    if miss:
        neuron.delta.data[0] = miss
        step = Gradient(net.weights, learner.position.rate, False)
        if row.inputs.sparse:
            add_sparse_gradient(neuron, row, step)
        else:
            add_gradient(neuron, x, step)
    return found
