"""How wide an edge is, and which edges stand out."""

import numpy as np

from bpviz.network.architecture import Architecture

_ROUND = np.array([0.1, 0.2, 0.3, 0.5, 1, 2, 3])
_ALL_IN_SIGHT = 24  # edges in a gap


def half_width_weight(architecture: Architecture) -> float:
    """The size of weight that is drawn at half the full width. It depends on the network's shape
    alone, so an edge widens only when its weight grows."""
    natural = np.mean([layer.inputs**-0.5 for layer in architecture.weighted])
    return float(_ROUND[np.abs(np.log(_ROUND / (4 * natural))).argmin()])


def weight_shares(weights: np.ndarray, half: float) -> np.ndarray:
    """From -1 to 1. No weight reaches either end, so growth always shows."""
    weights = np.nan_to_num(weights).clip(-1e9, 1e9)
    return weights / (np.abs(weights) + half)


def emphasis(strength: np.ndarray) -> np.ndarray:
    """From 0 to 1 for a gap's edges. In a crowd, about one for each neuron stands out. It changes
    smoothly with `strength`, so that edges do not flicker."""
    ranked = np.sort(np.nan_to_num(strength, posinf=0), axis=None)[::-1]
    if not ranked[0] > 0:
        return np.zeros(strength.shape)
    relative = np.nan_to_num(strength / ranked[0], posinf=0)
    if len(ranked) <= _ALL_IN_SIGHT:
        return 0.15 + 0.85 * relative**1.5
    bold = min(int(1.3 * max(strength.shape)), len(ranked) // 3, 30)
    floor = min(ranked[bold] / ranked[0], 0.9)
    return (((relative - floor) / (1 - floor)).clip(0, 1)) ** 0.6
