"""The network's inputs as the picture tells them apart.

A strand is all that one raw column gives by itself, such as a category's levels, or one further
input. Strands are numbered as `encoder.inputs` are, and the further inputs come after those.
"""

import numpy as np

from bpviz.data.encoder import Encoder


def strands_of(encoder: Encoder) -> np.ndarray:
    """Each feature's."""
    strands = encoder.first_sources.copy()
    strands[encoder.further] = len(encoder.inputs) + np.arange(len(encoder.further))
    return strands


def strand_names(encoder: Encoder) -> tuple[str, ...]:
    further = (encoder.features[place].name for place in encoder.further)
    return *(source.name for source in encoder.inputs), *further


def by_column(encoder: Encoder, shares: np.ndarray) -> np.ndarray:
    """From each strand's share to each raw column's, which has part in its further inputs'."""
    total, further = shares[: len(encoder.inputs)].copy(), shares[len(encoder.inputs) :]
    for place, share in zip(encoder.further, further, strict=True):
        feature = encoder.features[place]
        total[list(feature.sources)] += share / len(feature.sources)
    return total
