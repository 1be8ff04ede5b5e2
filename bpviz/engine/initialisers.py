"""Ways to draw a network's first weights."""

import numpy as np

from bpviz.engine.layout import Layout
from bpviz.kernels.plan import aligned
from bpviz.network.layers import Layer
from bpviz.settings import Settings

_STANDARD_REACH = 3**0.5  # evenly spread values with sd 1 lie within this


def initial_weights(layout: Layout, settings: Settings) -> np.ndarray:
    """Drawn in float64, so that both precisions start from the same network."""
    if settings.initial_weights is not None:
        return layout.expand(settings.initial_weights, settings.dtype)
    random = np.random.default_rng([settings.seed, 1])
    flat = aligned(layout.size, settings.dtype)
    layers = layout.architecture.weighted
    for layer, view in zip(layers, layout.views(flat), strict=True):
        standardised = layer is layers[0] and settings.scaling in (None, "standard")
        reach = _STANDARD_REACH if standardised else 1.0
        weights, biases = _draw(layer, settings, random, layer is layers[-1], reach)
        view.W[...] = weights
        view.b[...] = biases if layout.architecture.bias else 0
    return flat


def _draw(
    layer: Layer, settings: Settings, random: np.random.Generator, is_output: bool, reach: float
) -> tuple[np.ndarray, np.ndarray | float]:
    shape, scale = (layer.units, layer.inputs), settings.init_scale
    if layer.shares_weights and settings.filter_scale:
        return random.normal(0, settings.filter_scale, shape), 0
    match settings.init:
        case "zeros":
            return np.zeros(shape), 0
        case "uniform" | "positive":
            low = -scale if settings.init == "uniform" else 0
            return random.uniform(low, scale, shape), random.uniform(low, scale, layer.units)
        case "normal":
            return random.normal(0, scale, shape), random.normal(0, scale, layer.units)
        case "lecun":
            return random.normal(0, layer.inputs**-0.5, shape), 0
        case "he" if not is_output:
            return random.normal(0, (2 / layer.inputs) ** 0.5, shape), 0
        case "nguyen_widrow" if not is_output:
            return _nguyen_widrow(layer, random, reach)
    bound = (6 / (layer.inputs + layer.fan_out)) ** 0.5
    return random.uniform(-bound, bound, shape), 0


def _nguyen_widrow(
    layer: Layer, random: np.random.Generator, reach: float
) -> tuple[np.ndarray, np.ndarray]:
    """Spread the units' steep parts evenly over inputs from -reach to reach."""
    length = 0.7 * layer.units ** (1 / layer.inputs) * layer.function.breadth
    weights = random.uniform(-1, 1, (layer.units, layer.inputs))
    weights *= length / reach / np.linalg.norm(weights, axis=1, keepdims=True)
    # Without the sign, two units of opposite slope could land on the same spot.
    return weights, np.linspace(-length, length, layer.units + 2)[1:-1] * np.sign(weights[:, 0])
