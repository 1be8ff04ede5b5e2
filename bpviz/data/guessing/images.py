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
    if side and all(pixel.family in _PIXEL_FAMILIES for pixel in pixels):
        return side, side
    return (side, side) if side >= SMALLEST_SIDE and _look_like_pixels(pixels, side) else None


def _look_like_pixels(pixels: list[Profile], side: int) -> bool:
    lows, highs = np.array([pixel.extent for pixel in pixels]).T
    if lows.min() < -1 or highs.max() > 255:
        return False
    values = np.nan_to_num([pixel.column.values[:200] for pixel in pixels])
    if np.mean(highs >= 250) > 0.1 and (values == np.rint(values)).all():
        return True

    def contrast(step: int) -> float:
        return float(np.abs(values[step:] - values[:-step]).mean())

    # In a picture, unlike a spectrum, the pixel below is more alike than one half a row along.
    return contrast(side) < 0.8 * contrast(side // 2)
