"""What every figure shares: its size, its type, and how it becomes files."""

import io
import threading
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from bpviz.drawing.names import cut
from bpviz.report.figures.fonts import USUAL, font_for
from bpviz.report.latex import printable

WIDTH, DPI = 85, 300  # millimetres; of a PNG
INK, GREY, LIGHT, ACCENT = "#111111", "#6f6f6f", "#c9c9c9", "#14a085"
SMALL = 7  # points; nothing is set smaller

_INCH = 25.4
_STYLE = {
    "font.family": ["sans-serif"], "font.sans-serif": USUAL, "font.size": 8, "axes.titlesize": 8,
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
    lacking: set[str]  # letters that no font has


def printed(plate: Plate) -> Printed:
    with _DRAWING, style.context(["default", _STYLE]), np.errstate(all="ignore"):
        figure = Figure((WIDTH / _INCH, plate.height / _INCH), DPI, layout="constrained")
        plate.draw(figure.add_subplot())
        lacking, files = _choose_fonts(figure), {}
        for kind, options in _OPTIONS.items():
            figure.savefig(file := io.BytesIO(), format=kind, **options)
            files[kind] = file.getvalue()
            figure.set_layout_engine(None)  # the first has placed everything
    return Printed(plate, files, lacking)


def worded(name: str, most: int) -> str:
    """A name on one line, in the room of `most` Latin letters."""
    name = printable(name)
    wide = sum(letter > "\u2e7f" for letter in name) / (len(name) or 1)
    return cut(name, round(most / (1 + 0.8 * wide)))


def key_above(axes: Axes, handles: list, labels: list[str], columns: int = 3) -> None:
    """Where it hides no data."""
    axes.legend(handles, labels, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=columns)


def _choose_fonts(figure: Figure) -> set[str]:
    lacking = set()
    for text in figure.findobj(Text):
        if (words := text.get_text()).isascii():
            continue
        fonts = {letter: font_for(letter) for letter in words if not letter.isascii()}
        lacking |= {letter for letter, font in fonts.items() if not font}
        text.set_fontfamily(["sans-serif", *dict.fromkeys(filter(None, fonts.values()))])
        text.set_text("".join(letter if fonts.get(letter, True) else "?" for letter in words))
    return lacking
