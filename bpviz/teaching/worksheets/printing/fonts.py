"""The typeface of a sheet: STIX, which comes with Matplotlib and has the mathematical signs."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

ROMAN, ITALIC, BOLD = "STIXGeneral", "STIXGeneralItalic", "STIXGeneralBol"


def font_file(name: str) -> Path:
    spec = find_spec("matplotlib")  # which finds it without the time that an import takes
    assert spec and spec.origin
    return Path(spec.origin).parent / "mpl-data" / "fonts" / "ttf" / f"{name}.ttf"


@cache
def font(name: str) -> TTFont:
    pdfmetrics.registerFont(loaded := TTFont(name, font_file(name)))
    return loaded


def has(name: str, letter: str) -> bool:
    return ord(letter) in font(name).face.charToGlyph


def outlines(text: str, size: float) -> list[np.ndarray]:
    """Of letters that STIX lacks, such as Chinese ones, in any font that has them. y runs down."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import TextPath

    from bpviz.report.figures.fonts import USUAL, font_for

    families = sorted({font_for(letter) or USUAL[-1] for letter in text})
    known = "".join(letter if font_for(letter) else "?" for letter in text)
    large = 200  # so that curves are cut finely
    path = TextPath((0, 0), known, large, FontProperties(family=families))
    return [np.asarray(each) * (size / large, -size / large) for each in path.to_polygons()]
