"""Recognising input columns that are the pixels of one picture."""

import math
import re

import numpy as np

from bpviz.data.guessing.profile import Profile

SHAPE = re.compile(r"(\d{1,5})\s*[x×*,]\s*(\d{1,5})")
_FEWEST_PIXELS = 64


def guess_shape(pixels: list[Profile]) -> tuple[int, int] | None:
    """The height and width, if names, values or neighbours show a picture."""
    count, side = len(pixels), math.isqrt(len(pixels))
    if count < 9 or not all(pixel.number for pixel in pixels):
        return None
    corner = SHAPE.fullmatch(pixels[-1].column.name)
    if corner and int(corner[1]) * int(corner[2]) == count:
        return int(corner[1]), int(corner[2])
    values = np.nan_to_num([pixel.column.cells[:200].copy() for pixel in pixels])
    named = all(pixel.family in ("pixel", "pix", "px") for pixel in pixels)
    in_range = count >= _FEWEST_PIXELS and values.min() >= -1 and values.max() <= 255
    bright = in_range and np.mean(values.max(axis=1) >= 224) > 0.1
    sure = named or (bright and (values == np.rint(values)).all())
    if side * side == count and sure:
        return side, side
    widths = [w for w in range(4, count // 4) if count % w == 0 and 1 / 3 <= w * w / count <= 3]
    if not (widths := [w for w in widths if sure or (in_range and w * w == count)]):
        return None

    def contrast(step: int) -> float:
        return float(np.abs(values[step:] - values[:-step]).mean())

    # In a picture, unlike a spectrum, the pixel below is more alike than one half a row along.
    width = side if side in widths and side * side == count else min(widths, key=contrast)
    return (count // width, width) if contrast(width) < 0.8 * contrast(width // 2) else None
