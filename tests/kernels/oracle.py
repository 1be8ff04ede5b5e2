"""A network in textbook NumPy, which shares no code with the kernels."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import expit, softmax

FUNCTIONS = {
    "linear": lambda z: z,
    "sigmoid": expit,
    "tanh": np.tanh,
    "relu": lambda z: np.maximum(z, 0),
    "leaky_relu": lambda z: np.where(z > 0, z, 0.01 * z),
    "gelu": lambda z: z * expit(np.sqrt(8 / np.pi) * (z + 0.044715 * z.astype(float) ** 3)),
    "softsign": lambda z: z / (1 + abs(z)),
    "step": lambda z: 1.0 * (z > 0),
    "softmax": lambda z: softmax(z, axis=-1),
}


def outputs(architecture, values, inputs, factors=None):
    """`values` lists W1 row by row, b1, W2, … `factors` multiply what leaves some layers."""
    a = inputs.reshape(-1, *architecture.image, 1) if architecture.convolutional else inputs
    for index, layer in enumerate(architecture.layers):
        if layer.kind == "flatten":
            a = a.transpose(0, 3, 1, 2).reshape(len(a), -1)
            continue
        if layer.size:
            windows = sliding_window_view(a, (layer.size, layer.size), (1, 2))
            if layer.kind != "conv":
                pool = np.max if layer.kind == "maxpool" else np.mean
                a = pool(windows[:, :: layer.size, :: layer.size], axis=(4, 5))
                continue
            a = windows.transpose(0, 1, 2, 4, 5, 3).reshape(*windows.shape[:3], -1)
        count = layer.units * a.shape[-1]
        w, b, values = np.split(values, [count, count + layer.units * architecture.bias])
        z = a @ w.reshape(layer.units, -1).T + (b if architecture.bias else 0)
        a = FUNCTIONS[layer.activation](z) * (factors or {}).get(index, 1)
    return a


def loss(architecture, name, values, inputs, targets, factors=None):
    """Summed over the rows."""
    a = outputs(architecture, values, inputs, factors)
    if name != "cross_entropy":
        return np.sum((a - targets) ** 2) * (0.5 if name == "squared" else 1)
    if architecture.layers[-1].activation == "softmax":
        return -np.sum(targets * np.log(a))
    return -np.sum(targets * np.log(a) + (1 - targets) * np.log(1 - a))


def slopes(function, values, directions, step=1e-6):
    """Central differences of `function` along each direction."""
    rises = [function(values + step * d) - function(values - step * d) for d in directions]
    return np.array(rises) / (2 * step)
