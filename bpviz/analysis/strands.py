"""The network's inputs as the picture tells them apart.

A strand is all that one raw column gives by itself, such as a category's levels, or one further
input. Strands are numbered as `encoder.inputs` are, and the further inputs come after those.
"""

import numpy as np

from bpviz.data.encoder import Encoder


def strands_of(encoder: Encoder) -> np.ndarray:
    """Each feature's."""
    further = np.array([feature.is_further for feature in encoder.features])
    own = len(encoder.inputs) + np.cumsum(further) - 1
    return np.where(further, own, [feature.source for feature in encoder.features])


def strand_names(encoder: Encoder) -> tuple[str, ...]:
    further = (feature.name for feature in encoder.features if feature.is_further)
    return *(source.name for source in encoder.inputs), *further


def by_column(encoder: Encoder, shares: np.ndarray) -> np.ndarray:
    """From each strand's share to each raw column's, which has part in its further inputs'."""
    total, further = shares[: len(encoder.inputs)].copy(), shares[len(encoder.inputs) :]
    for feature, share in zip((f for f in encoder.features if f.is_further), further, strict=True):
        total[list(feature.sources)] += share / len(feature.sources)
    return total
