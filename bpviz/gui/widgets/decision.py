"""A classifier's answers over a plane, as colours."""

import numpy as np

from bpviz.drawing.palette import class_colour, rgb
from bpviz.gui import theme


def decision_pixels(shares: np.ndarray) -> np.ndarray:
    """RGB bytes for probabilities as (…, classes). Each point has its likeliest class's colour,
    never a mixture, and fades where the runner-up is close, which draws the boundary."""
    look, count = theme.look, shares.shape[-1]
    paper = np.array(rgb(look.card), np.float32)
    inks = np.array([rgb(class_colour(index)) for index in range(count)], np.float32) - paper
    if count == 2:  # a sort along so short an axis is slow
        lead, winner = np.abs(shares[..., 1] - shares[..., 0]), shares[..., 1] > shares[..., 0]
    else:
        ranked = np.sort(shares, axis=-1)
        lead, winner = ranked[..., -1] - ranked[..., -2], shares.argmax(axis=-1)
    strength = np.sqrt(lead, dtype=np.float32) * (0.5 if look.dark else 0.38)
    return (paper + inks[winner.astype(np.intp)] * strength[..., None]).astype(np.uint8)
