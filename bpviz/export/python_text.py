"""Users' text and numbers as Python."""

from pprint import pformat
from typing import Any

import numpy as np

from bpviz.export.source_text import number_lines

_MOST_LITERALS = 10_000  # Python takes a kilobyte to compile each number of a list


def literal(value: Any) -> str:
    return pformat(value, indent=4, width=88, compact=True, sort_dicts=False)


def docstring(text: str) -> str:
    """Text that cannot leave its line of a docstring or comment."""
    visible = "".join(c if c.isprintable() else " " for c in text)
    return visible.replace("\\", "\\\\").replace('""', '"\\"')


def matrix(values: np.ndarray) -> str:
    if values.size > _MOST_LITERALS:
        text, dtype = number_lines(values.ravel(), "    ")[:-1], f"np.{values.dtype.name}"
        return f'np.fromstring("""\n{text}\n""", {dtype}, sep=",").reshape{values.shape}'
    rows = "\n".join(f"    [{number_lines(row, '     ').lstrip()[:-1]}]," for row in values)
    return f"np.array([\n{rows}\n], np.{values.dtype.name})"
