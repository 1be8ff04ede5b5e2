"""How many weights the L1 penalty has brought to zero."""

import numpy as np

from bpviz.engine.layout import layout_of
from bpviz.network.architecture import Architecture
from bpviz.settings import Settings
from bpviz.training.problem import starts_with_steps


def zero_words(architecture: Architecture, weights: np.ndarray, settings: Settings) -> str:
    """Empty without L1. It leaves biases and a layer of steps alone, so those do not count."""
    if not settings.in_effect("l1"):
        return ""
    stepped = starts_with_steps(architecture, settings)
    layers = [view.W for view in layout_of(architecture).views(weights)[stepped:]]
    zeros, count = sum(np.count_nonzero(W == 0) for W in layers), sum(W.size for W in layers)
    return f"{zeros:,} of {count:,} weights {'above the steps ' * stepped}at zero"
