"""An autoencoder's narrowest layer, and the layers that it gets unless others are asked for."""

from collections.abc import Sequence
from typing import Any

from bpviz.data.encoder import Encoder
from bpviz.errors import InputError
from bpviz.network.layers import parse_layer
from bpviz.settings import Settings

_FEWEST_NEURONS, _MOST_NEURONS, _SLIM = 16, 128, 8


def narrowest(hidden: Sequence[str]) -> int:
    """Its place among the hidden layers. Of equals, the one nearest the middle."""
    dense = [at for at, word in enumerate(hidden) if word.isdigit()]
    if not dense:
        raise InputError(
            "An autoencoder needs a hidden layer for its code. Give layers such as 16,2,16."
        )
    return min(dense, key=lambda at: (int(hidden[at]), abs(2 * at + 1 - len(hidden))))


def autoencoder_layers(asked: Settings, encoder: Encoder, least_squares: bool) -> dict[str, Any]:
    """A code of two numbers can be drawn. It is linear, so that no row is pressed to its edge.
    Pictures gain from a second layer on each side, and tables do not."""
    inputs, named = len(encoder.features), len(asked.activation or ())
    width = min(max(2 ** inputs.bit_length(), _FEWEST_NEURONS), _MOST_NEURONS)
    width = _SLIM if least_squares else width
    count = named if named > 1 else 5 if encoder.image else 3
    side = [str(max(width // 4**step, _SLIM)) for step in range(count // 2)]
    usual = [*side, str(min(inputs - 1, 2)), *side[: (count - 1) // 2][::-1]]
    hidden = usual if asked.hidden is None else asked.hidden
    code = narrowest(hidden)
    weighted = [at for at, word in enumerate(hidden) if parse_layer(word)[0].has_weights]
    activation = ["linear" if at == code else "gelu" for at in weighted]
    return {"hidden": hidden, "activation": activation, "init": "glorot"}
