"""Recognising input columns that are the pixels of one picture."""

import math
import re
from collections.abc import Mapping, Sequence

import numpy as np

from bpviz.data.guessing.profile import Profile
from bpviz.data.guessing.unusable import CONSTANT
from bpviz.errors import InputError

_SHAPE = re.compile(r"(\d{1,5})\s*[x×*,]\s*(\d{1,5})")
_PIXEL_FAMILIES = ("pixel", "pix", "px")
SMALLEST_SIDE = 8


def find_image(
    profiles: Sequence[Profile], inputs: list[int], unusable: Mapping[int, str], wanted: str | None
) -> tuple[tuple[int, int] | None, set[int]]:
    """The picture's height and width, and the positions of its pixels."""
    pixels = [at for at in inputs if unusable.get(at, CONSTANT) == CONSTANT]
    if wanted == "none":
        return None, set()
    if not wanted:
        shape = _guess_shape([profiles[at] for at in pixels])
        return shape, set(pixels if shape else ())
    if not (given := _SHAPE.fullmatch(wanted)):
        raise InputError(
            f"Image cannot be '{wanted}': give height x width, such as 28x28, or none."
        )
    height, width = int(given[1]), int(given[2])
    if height * width == len(inputs):
        pixels = inputs
    if height * width != len(pixels):
        raise InputError(
            f"A {height}x{width} image has {height * width:,} pixels, but there are "
            f"{len(pixels):,} input columns; change the size, or ignore the other columns."
        )
    for column in (profiles[at].column for at in pixels):
        if column.kind != "number":
            raise InputError(f"'{column.name}' cannot be a pixel, as it does not hold numbers.")
    return (height, width), set(pixels)


def square_side(count: int) -> int:
    """The side of a square of that many pixels, or 0."""
    side = math.isqrt(max(count, 0))
    return side if side * side == count else 0


def _guess_shape(pixels: list[Profile]) -> tuple[int, int] | None:
    if len(pixels) < 9 or not all(pixel.number for pixel in pixels):
        return None
    corner = _SHAPE.fullmatch(pixels[-1].column.name)
    if corner and int(corner[1]) * int(corner[2]) == len(pixels):
        return int(corner[1]), int(corner[2])
    side = square_side(len(pixels))
    named = all(pixel.family in _PIXEL_FAMILIES for pixel in pixels)
    if side and (named or (side >= SMALLEST_SIDE and eight_bit(pixels))):
        return side, side
    if len(pixels) < SMALLEST_SIDE**2:
        return None
    if side:
        lows, highs = np.array([pixel.extent for pixel in pixels]).T
        return _best_shape(pixels, [side]) if lows.min() >= -1 and highs.max() <= 255 else None
    count = len(pixels)
    widths = [w for w in range(4, count // 4) if count % w == 0 and 1 / 3 <= w * w / count <= 3]
    return _best_shape(pixels, widths) if widths and (named or eight_bit(pixels)) else None


def eight_bit(pixels: Sequence[Profile]) -> bool:
    """Whether the columns hold whole numbers that use most of the range 0 to 255."""
    lows, highs = np.array([pixel.extent for pixel in pixels]).T
    if not (lows.min() >= 0 and highs.max() <= 255 and np.mean(highs >= 224) > 0.1):
        return False
    values = _glimpse(pixels)
    return bool((values == np.rint(values)).all())


def _glimpse(pixels: Sequence[Profile]) -> np.ndarray:
    return np.nan_to_num([pixel.column.values[:200] for pixel in pixels])


def _best_shape(pixels: list[Profile], widths: list[int]) -> tuple[int, int] | None:
    values = _glimpse(pixels)

    def contrast(step: int) -> float:
        return float(np.abs(values[step:] - values[:-step]).mean())

    # In a picture, unlike a spectrum, the pixel below is more alike than one half a row along.
    width = min(widths, key=contrast)
    return (len(pixels) // width, width) if contrast(width) < 0.8 * contrast(width // 2) else None
