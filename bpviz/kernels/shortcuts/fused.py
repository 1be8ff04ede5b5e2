"""The textbook case, fused: plain SGD on one row, where each layer fits in one register.

The general passes spend most of such an update on loops that run once. Here a layer's error
goes down and its weights change in one visit.
"""

from bpviz.kernels.activations import FUNCTIONS, SLOPES
from bpviz.kernels.learning import Learner
from bpviz.kernels.losses import Score, score
from bpviz.kernels.machine.jit import inlined, switch
from bpviz.kernels.machine.simd import at, first, load, store, total
from bpviz.kernels.plan import PAD, ZEROS, Loss
from bpviz.kernels.views import Rows, layer_of, some_rows

_function, _slope = switch(FUNCTIONS), switch(SLOPES)


@inlined
def learn_fused(learner: Learner, rows: Rows) -> Score:
    scoring, (layers, weights, work) = learner.scoring, learner.net
    last = len(layers) - 1
    inputs = below = at(rows.inputs.values, rows.picks[0] * layers[0].inputs)
    for number in range(1, last + 1):
        layer = layers[number]
        w, z = at(weights, layer.weights), load(weights, layer.biases)
        for i in range(layer.inputs):
            z = z + below[i] * load(w, i * PAD)
        below = at(work, layer.a)
        store(work, layer.z, z)
        store(below, 0, _function(layer.activation, (z,)))
    found = score(scoring, layer_of(learner.net, last, 1), some_rows(rows, 0, 1))
    error = load(work, layers[last].error)
    for number in range(last, 0, -1):
        layer, delta = layers[number], error
        if number < last or scoring.loss != Loss.cross_entropy:
            delta = error * _slope(layer.activation, (load(work, layer.z), load(work, layer.a)))
        w, step, error = (
            at(weights, layer.weights),
            delta * learner.position.rate,
            load(work, ZEROS),
        )
        below = at(work, layers[number - 1].a) if number > 1 else inputs
        for i in range(layer.inputs):
            outgoing = load(w, i * PAD)
            if number > 1:
                error = first(error, i, total(outgoing * delta))
            store(w, i * PAD, outgoing - below[i] * step)
        store(weights, layer.biases, load(weights, layer.biases) - step)
        error = first(error, layer.inputs, 0)
    return found
