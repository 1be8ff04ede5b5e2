"""The textbook case, fused: plain SGD on one row, where each layer fits in one register.

The general passes spend most of such an update on loops that run once. Here a layer's error
goes down and its weights change in one visit.
"""

from typing import Any

from bpviz.kernels import plan
from bpviz.kernels.activations import function, times_slope
from bpviz.kernels.jit import Record, inlined, kernel
from bpviz.kernels.losses import score
from bpviz.kernels.simd import at, first, lanes, load, store, total


@kernel
def is_narrow(recipe: Record, net: Any) -> bool:
    for index in range(1, len(net.layers)):
        layer = net.layers[index]
        if layer.units > lanes(net.work) or layer.activation == plan.SOFTMAX:
            return False
        if not (layer.train_weights and layer.train_biases):
            return False
    return recipe.direct and recipe.batch == 1 and not recipe.rashid


@inlined
def narrow_update(recipe: Record, net: Any, data: Any, rate: float) -> tuple[float, int]:
    layers, weights, work = net
    last = len(layers) - 1
    inputs = below = at(data.inputs, data.picks[0] * layers[0].inputs)
    for index in range(1, last + 1):
        layer = layers[index]
        w = at(weights, layer.weights)
        z = load(w, layer.inputs * plan.PAD)
        for i in range(layer.inputs):
            z = z + below[i] * load(w, i * plan.PAD)
        below = at(work, layer.a)
        store(work, layer.z, z)
        store(below, 0, function(layer.activation, z))
    result = score(recipe, layers[last], work, data.targets, data.picks, 1)
    delta = load(work, layers[last].error)
    if recipe.loss != plan.CROSS_ENTROPY:
        delta = times_slope(layers[last].activation, load(below, 0), delta)
    for index in range(last, 0, -1):
        layer, step, error = layers[index], delta * rate, load(work, plan.ZEROS)
        w, count = at(weights, layer.weights), layer.inputs
        below = at(work, layers[index - 1].a) if index > 1 else inputs
        for i in range(count):
            row = load(w, i * plan.PAD)
            if index > 1:
                error = first(error, i, total(row * delta))
            store(w, i * plan.PAD, row - below[i] * step)
        store(w, count * plan.PAD, load(w, count * plan.PAD) - step)
        if index > 1:
            delta = times_slope(
                layers[index - 1].activation, load(below, 0), first(error, count, 0)
            )
    return result
