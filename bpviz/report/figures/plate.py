"""What every figure shares: its size, its type, and how it becomes files."""

import io
import re
import textwrap
import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from bpviz.report.figures.fonts import USUAL, font_for
from bpviz.report.latex import printable

WIDTH, DPI = 85, 300  # millimetres; of a PNG
INK, GREY, LIGHT, ACCENT = "#111111", "#6f6f6f", "#c9c9c9", "#14a085"
SMALL = 7  # points; nothing is set smaller

_INCH, _FIRST_WIDE = 25.4, "\u2e80"
_HUGE = 1e150  # an axis that reaches further overflows
_STYLE = {
    "font.sans-serif": USUAL, "font.size": 8, "axes.titlesize": 8,
    "xtick.labelsize": SMALL, "ytick.labelsize": SMALL, "legend.fontsize": SMALL,
    "axes.linewidth": 0.6, "lines.linewidth": 1, "xtick.major.width": 0.6, "ytick.major.width": 0.6,
    "xtick.major.size": 2.5, "ytick.major.size": 2.5, "axes.formatter.limits": (-4, 8),
    "axes.formatter.useoffset": False, "legend.frameon": False, "legend.columnspacing": 1.2,
    "legend.handletextpad": 0.5, "legend.borderaxespad": 0.3, "legend.labelspacing": 0.3,
    "text.parse_math": False,  # a name may hold dollar signs
    "pdf.fonttype": 42, "svg.fonttype": "none", "svg.hashsalt": "bpviz",
}  # fmt: skip
# Without dates, the same run gives the same files.
_OPTIONS: dict[str, dict] = {
    "png": {"metadata": {"Software": None}, "pil_kwargs": {"compress_level": 3}},
    "pdf": {"metadata": {"CreationDate": None}},
    "svg": {"metadata": dict.fromkeys(["Date", "Creator", "Format", "Type"])},
}
_DRAWING = threading.Lock()  # Matplotlib's settings belong to the whole process


@dataclass(frozen=True)
class Plate:
    """A figure that is yet to be drawn."""

    subject: str
    section: str  # of the page
    caption: str
    draw: Callable[[Axes], None]
    height: float = 62  # millimetres

    @property
    def name(self) -> str:
        return f"figure-{self.subject}"


@dataclass(frozen=True)
class Printed:
    plate: Plate
    files: dict[str, bytes]  # by suffix


def printed(plate: Plate, letters: Iterable[str]) -> Printed:
    """`letters` are those of the user's names."""
    fonts = {"font.family": ["sans-serif", *sorted({font_for(c) or USUAL[-1] for c in letters})]}
    with _DRAWING, style.context(["default", _STYLE, fonts]), np.errstate(all="ignore"):
        figure = Figure((WIDTH / _INCH, plate.height / _INCH), DPI, layout="constrained")
        plate.draw(figure.add_subplot())
        files = {}
        for kind, options in _OPTIONS.items():
            figure.savefig(file := io.BytesIO(), format=kind, **options)
            files[kind] = file.getvalue()
            figure.set_layout_engine(None)  # the first has placed everything
    return Printed(plate, files)


def worded(name: str, most: int) -> str:
    """On one line, in the room of `most` Latin letters. Its end may tell it from other names."""
    name, most = _in_fonts(name), _letters(name, most)
    return name if len(name) <= most else f"{name[: most - 1 - most // 3]}…{name[-(most // 3) :]}"


def wrapped(name: str, most: int) -> str:
    """On up to two lines, each in the room of `most` Latin letters."""
    first, *rest = textwrap.wrap(name := _in_fonts(name), _letters(name, most)) or [""]
    return f"{first}\n{worded(name[len(first) :], most)}" if rest else first


def _letters(name: str, room: int) -> int:
    return round(room * len(name) / breadth(name)) if name else room


def breadth(name: str) -> float:
    """In small Latin letters, roughly."""
    return sum(1.9 if c >= _FIRST_WIDE else 1.25 if c.isupper() else 1 for c in name)


def key_above(axes: Axes, handles: list, labels: list[str], columns: int = 3) -> None:
    """Where it hides no data."""
    axes.legend(handles, labels, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=columns)


def drawable(values: np.ndarray) -> np.ndarray:
    return np.where(np.abs(values) < _HUGE, values, np.nan)


def whole_ticks(axis: Axis) -> None:
    axis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))


def log_ticks(axis: Axis, few_decades: bool) -> None:
    """In plain digits, since mathematical text is off."""
    axis.set_major_locator(LogLocator(subs=(1, 2, 5) if few_decades else (1,), numticks=7))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(lambda value, _: re.sub(r"e\+?(-?)0*", r"e\1", f"{value:g}"))


def _in_fonts(name: str) -> str:
    return "".join(letter if font_for(letter) else "?" for letter in printable(name))
