"""Users' text and numbers in the language that MATLAB and Octave share."""

import math
import re
from collections.abc import Iterable

import numpy as np

from bpviz.export.source_text import number_lines

_LONGEST_NAME = 63
_MOST_COMMENT_CHARACTERS = 200


def string(text: str) -> str:
    """Beyond plain ASCII it is spelt in bytes, since the two read source files differently."""
    if text.isascii() and text.isprintable():
        return "'" + text.replace("'", "''") + "'"
    return f"from_utf8({list(text.encode())})"


def comment(text: str) -> str:
    """Text that cannot leave the line of its comment."""
    return "".join(c if c.isprintable() else " " for c in text[:_MOST_COMMENT_CHARACTERS])


def number(value: float | None) -> str:
    return "NaN" if value is None or math.isnan(value) else repr(float(value)).removesuffix(".0")


def row(values: Iterable[float]) -> str:
    return f"[{', '.join(map(number, values))}]"


def matrix(values: np.ndarray) -> str:
    rows = (number_lines(one, " " * 8)[:-1].replace("\n", " ...\n") for one in values)
    return "[\n" + ";\n".join(rows) + "\n    ]"


def identifier(text: str) -> str:
    """The nearest name that a function can have."""
    name = re.sub(r"[^A-Za-z0-9_]+", "_", text)
    return (name if name[:1].isalpha() else f"net_{name.lstrip('_')}")[:_LONGEST_NAME]
