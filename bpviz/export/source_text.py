"""Pieces shared by the formats that are program text."""

import textwrap
from importlib.resources import files
from string import Template

import numpy as np

from bpviz.data.features import Source
from bpviz.data.table import Column
from bpviz.files.sealing import sealed

_SHOWN_INPUTS = 12


def filled(template: str, **parts: object) -> str:
    """A file of `templates/`, with each `$name` replaced once: the parts are not searched again."""
    text = files("bpviz.export").joinpath("templates", template).read_text("utf-8")
    return sealed(Template(text).substitute(parts).encode()).decode()


def number_lines(values: np.ndarray, indent: str, suffix: str = "") -> str:
    """Comma-separated lines, with digits that read back as the same values."""
    words = list(map("%.8e".__mod__ if values.dtype == np.float32 else repr, values.tolist()))
    step, comma = 5 if values.dtype == np.float32 else 4, f"{suffix}, "
    lines = (comma.join(words[start : start + step]) for start in range(0, len(words), step))
    return indent + f"{suffix},\n{indent}".join(lines) + f"{suffix},"


def statements(lines: list[str]) -> str:
    """For a function's body, each after a line break, so that none leave no empty line."""
    return "".join("\n" + textwrap.indent(line, "    ") for line in lines)


def typical_cell(source: Source) -> str | float | None:
    """A label, an ISO date or a number, for showing how to call an export."""
    if source.kind == "category":
        return source.labels[int(source.typical)] if source.labels else None
    if source.kind == "date":
        return Column(source.name, "date", np.array([source.typical // 1])).text(0)
    whole_digits = len(f"{abs(source.typical):.0f}")
    return float(f"{source.typical:.{max(4, min(whole_digits, 17))}g}")


def shortened(items: list[str]) -> str:
    return ", ".join(items if len(items) <= _SHOWN_INPUTS else [*items[:3], "...", items[-1]])
