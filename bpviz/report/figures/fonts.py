"""Finding a font for letters that the usual one lacks, such as Chinese ones."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Any

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

USUAL = ["Arial", "Liberation Sans", "DejaVu Sans"]  # the last comes with Matplotlib
_PREFERRED = ("DejaVu Sans", "Microsoft YaHei", "PingFang SC", "Noto Sans CJK SC", "Noto Sans")


@cache
def font_for(letter: str) -> str | None:
    """The name of a font that has the letter."""
    for entry in _entries():
        with suppress(OSError, RuntimeError):
            if _opened(entry.fname).get_char_index(ord(letter)):
                return str(entry.name)
    return None


def _entries() -> Iterator[Any]:
    """Fonts of coloured pictures cannot be scaled, and the last resort only draws boxes."""
    plain = (
        entry
        for entry in font_manager.fontManager.ttflist
        if entry.style == "normal" and not any(word in entry.name for word in ("Emoji", "Resort"))
    )
    yield from sorted(plain, key=lambda e: (e.name not in _PREFERRED, "Sans" not in e.name, e.name))


@cache
def _opened(path: str) -> FT2Font:
    return FT2Font(path)
