"""Users' text and numbers as C."""

import math
import re

import numpy as np

from bpviz.export.source_text import number_lines

_MOST_COMMENT_CHARACTERS = 200
_LARGEST_ARRAY = 32_767  # bytes, where an int has 16 bits


def string(text: str) -> str:
    """A UTF-8 literal in plain ASCII. A question mark is escaped, as two may begin a trigraph."""
    plain = re.sub(rb'["\\?]', rb"\\\g<0>", text.encode())
    return '"' + re.sub(rb"[^ -~]", lambda byte: b"\\%03o" % byte[0][0], plain).decode() + '"'


def comment(text: str) -> str:
    """Text that cannot end, nest or continue the comment that it stands in."""
    visible = "".join(c if c.isprintable() else " " for c in text[:_MOST_COMMENT_CHARACTERS])
    return re.sub(r"\*(?=/)|/(?=\*)|\?(?=\?)", r"\g<0> ", visible).rstrip("\\ ")


def number(value: float) -> str:
    if math.isinf(value):
        return "INFINITY" if value > 0 else "-INFINITY"
    return "NAN" if math.isnan(value) else repr(float(value))


def suffix(dtype: np.dtype) -> str:
    """Of literals and of the functions of `math.h`."""
    return "f" if dtype == np.float32 else ""


def blocks(name: str, matrix: np.ndarray) -> list[tuple[str, int, np.ndarray]]:
    """Whole rows in arrays that any compiler takes, each with its name and its first row."""
    step = max(_LARGEST_ARRAY // max(matrix[:1].nbytes, 1), 1)
    starts = range(0, len(matrix), step)
    return [(f"{name}_from{at}" if at else name, at, matrix[at : at + step]) for at in starts]


def tables(name: str, matrix: np.ndarray) -> str:
    """The definitions of its `blocks`. Each row starts a line."""
    text = ""
    for part, _, block in blocks(name, matrix):
        rows = "\n".join(number_lines(row, "    ", suffix(matrix.dtype)) for row in block)
        text += f"TABLE {part}[{block.size}] = {{\n{rows}\n}};\n"
    return text


def identifier(text: str) -> str:
    """Letters beyond ASCII are spelt by number, so that different names stay different."""
    spelt = "".join(f"u{ord(c):x}" if c.isalnum() and not c.isascii() else c for c in text)
    name = re.sub(r"[^A-Za-z0-9]+", "_", spelt).strip("_")
    return name if name[:1].isalpha() else f"model_{name}".rstrip("_")
