"""Users' text and numbers as C."""

import math
import re

import numpy as np

_MOST_COMMENT_CHARACTERS = 200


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


def identifier(text: str) -> str:
    """Letters beyond ASCII are spelt by number, so that different names stay different."""
    spelt = "".join(f"u{ord(c):x}" if c.isalnum() and not c.isascii() else c for c in text)
    name = re.sub(r"[^A-Za-z0-9]+", "_", spelt).strip("_")
    return name if name[:1].isalpha() else f"model_{name}".rstrip("_")
