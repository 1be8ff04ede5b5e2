"""Colours that the window and the report share, chosen to be told apart by colour-blind eyes."""

import colorsys

POSITIVE, NEGATIVE = "#2f7ed8", "#f08c1e"

# After Okabe and Ito, and Paul Tol.
_SERIES = (
    "#f08c1e", "#2f7ed8", "#009e73", "#cc79a7", "#d5c21b",
    "#56c4e9", "#d5462e", "#8a63d2", "#8c9440", "#8b8f98",
)  # fmt: skip


def series_colour(index: int) -> str:
    """The colour of a class or of a run, the same wherever it appears."""
    if index < len(_SERIES):
        return _SERIES[index]
    red, green, blue = colorsys.hls_to_rgb(index * 0.618034 % 1, 0.42 + 0.1 * (index % 3), 0.55)
    return f"#{int(red * 255):02x}{int(green * 255):02x}{int(blue * 255):02x}"
