"""What the buttons on the picture do to the hidden layers."""

import re
from typing import Any

from bpviz.network.architecture import Architecture

_NEW_LAYER = 4


def edited_layers(architecture: Architecture, action: str, position: int) -> dict[str, Any]:
    """The settings after one of grow, shrink, remove or insert. Steps widen as a layer does."""
    layers = [layer for layer in architecture.layers[:-1] if layer.word]
    words = [layer.word for layer in layers]
    functions: list[str | None] = [
        layer.activation if layer.has_weights else None for layer in layers
    ]
    if action == "insert":
        dense = [layer for layer in layers if not layer.is_picture]
        words.insert(position, str(dense[-1].units if dense else _NEW_LAYER))
        functions.insert(position, next(filter(None, functions), None))
    else:
        units = layers[position].units
        size = units - 1 if action == "shrink" else units
        step = max(2 ** (size.bit_length() - 3), 1) if units >= 16 else 1
        units += step if action == "grow" else -step
        if action == "remove" or units == 0:
            del words[position], functions[position]
        else:
            words[position] = re.sub(r"\d+", str(units), words[position], count=1)
    named = [name for name in functions if name]
    return {"hidden": words, **({"activation": named} if len(set(named)) > 1 else {})}
