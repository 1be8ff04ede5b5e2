"""Colours that the window and the report share. On one screen a colour has one meaning.

Blue and orange are for signs alone. The answer has the class colours or, for a quantity, a ramp.
Runs have a few colours of their own. Anything else is grey.
"""

import colorsys

import numpy as np

POSITIVE, NEGATIVE = "#2f7ed8", "#f08c1e"

# The first three differ in lightness too, for colour-blind eyes.
_CLASSES = (
    "#14a085", "#9a55cf", "#dcc01f", "#f28fb8", "#7b5a3c",
    "#5fd3e0", "#5c7a1e", "#a6d854", "#b0206e", "#e0453a",
)  # fmt: skip
_RUNS = ("#e0453a", "#1fa6b8", "#c2409a", "#7d9420", "#a3764a")
_RAMP = ("#6a35a3", "#9272c2", "#14a085", "#7cc24f", "#e6cf2e")


def rgb(colour: str) -> tuple[int, int, int]:
    return int(colour[1:3], 16), int(colour[3:5], 16), int(colour[5:7], 16)


def as_hex(red: float, green: float, blue: float) -> str:
    return f"#{int(red):02x}{int(green):02x}{int(blue):02x}"


def class_colour(index: int) -> str:
    """The same wherever the class appears. Several targets take these too."""
    if index < len(_CLASSES):
        return _CLASSES[index]
    parts = colorsys.hls_to_rgb(index * 0.618034 % 1, 0.42 + 0.1 * (index % 3), 0.45)
    return as_hex(*(255 * part for part in parts))


def run_colour_at(index: int) -> str:
    return _RUNS[index % len(_RUNS)]


def ramp(shares: np.ndarray) -> np.ndarray:
    """RGB for a quantity, from its lowest at 0 to its highest at 1."""
    stops, places = np.array([rgb(colour) for colour in _RAMP]), np.linspace(0, 1, len(_RAMP))
    return np.stack([np.interp(shares, places, channel) for channel in stops.T], axis=-1)


def ramp_colours(count: int) -> list[str]:
    return [as_hex(*colour) for colour in ramp((np.arange(count) + 0.5) / count)]
