"""A table of results, as CSV, as LaTeX and as cells to read."""

import io
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from bpviz.analysis.score_text import number
from bpviz.data.table import Column, Dialect, Progress, Table
from bpviz.data.writing import write_table
from bpviz.drawing.names import cut
from bpviz.report.latex import escaped, math_number

MOST_TYPESET_CELLS = 15_000
_LINE_LETTERS, _PAGE_LINES, _GUTTER = 88, 48, 2  # of a page, in small type
_SMALL = r"\small\setlength{\tabcolsep}{4pt}"
_LONGEST_CELL = 44


class _Watched(io.BytesIO):
    """It tells how many lines it holds."""

    def __init__(self, tell: Callable[[int], None]) -> None:
        super().__init__()
        self._tell, self._lines = tell, 0

    def write(self, data: Any) -> int:
        self._lines += data.count(b"\n")
        self._tell(self._lines)
        return super().write(data)


class _Part(NamedTuple):
    alignment: str
    top: str
    rows: str


@dataclass(frozen=True, eq=False)
class Sheet:
    name: str  # of its files
    caption: str
    columns: tuple[Column, ...]
    keys: int = 1  # the first columns, which say what a row is about
    figures: int = 4  # in print; the CSV has them all

    @classmethod
    def of(
        cls, name: str, caption: str, heading: Sequence[str], rows: Iterable[Sequence[Any]]
    ) -> "Sheet":
        """Each column holds text, or else numbers and None."""
        cells = list(zip(*rows, strict=True))
        return cls(name, caption, tuple(map(_column, heading, cells)))

    def __len__(self) -> int:
        return len(self.columns[0].values)

    @property
    def fits_print(self) -> bool:
        return len(self) * len(self.columns) <= MOST_TYPESET_CELLS

    @property
    def text_columns(self) -> list[int]:
        return [at for at, column in enumerate(self.columns) if column.kind != "number"]

    def cells(self, most: int | None = None) -> list[list[str]]:
        """The heading, then the first rows."""
        shown = [
            self._texts(c.take(slice(most)), at < self.keys) for at, c in enumerate(self.columns)
        ]
        return [[c.name for c in self.columns], *map(list, zip(*shown, strict=True))]

    def csv(self, decimal: str, progress: Progress = lambda share: None) -> bytes:
        """Anything beyond ASCII makes it UTF-8 with the mark that Excel needs."""
        dialect = Dialect(";" if decimal == "," else ",", decimal, "ascii")
        file = _Watched(lambda lines: progress(min(lines / (len(self) + 1), 1)))
        write_table(Table(self.name, self.columns, dialect=dialect), file)
        return file.getvalue()

    def latex(self) -> str:
        """For booktabs. One that needs several pages is a longtable."""
        lines = [[cut(cell, _LONGEST_CELL) for cell in line] for line in self.cells()]
        parts = [self._typeset(lines, block) for block in self._blocks(lines)]
        caption = f"\\caption{{{escaped(self.caption)}}}\\label{{tab:{self.name}}}"
        if (len(lines) + 2) * len(parts) <= _PAGE_LINES:
            return _floating(caption, parts)
        return _running_on(caption, parts)

    def _blocks(self, lines: list[list[str]]) -> list[list[int]]:
        """Columns that would overrun the page go on below, after the keys once more."""
        widths = [max(map(len, cells)) + _GUTTER for cells in zip(*lines, strict=True)]
        keys = list(range(self.keys))
        blocks = [keys.copy()]
        for at in range(self.keys, len(widths)):
            if blocks[-1] != keys and sum(widths[n] for n in [*blocks[-1], at]) > _LINE_LETTERS:
                blocks.append(keys.copy())
            blocks[-1].append(at)
        return blocks

    def _typeset(self, lines: list[list[str]], block: list[int]) -> _Part:
        words = self.text_columns

        def cell(line: list[str], at: int) -> str:
            is_number = line is not lines[0] and at not in words and line[at][-1].isdigit()
            return f"${math_number(line[at])}$" if is_number else escaped(line[at])

        heading, *rows = (" & ".join(cell(line, at) for at in block) + r" \\" for line in lines)
        alignment = "".join("l" if at in words else "r" for at in block)
        return _Part(alignment, f"\\toprule\n{heading}\n\\midrule", "\n".join(rows))

    def _texts(self, column: Column, is_key: bool) -> list[str]:
        values = column.values
        if column.kind != "number":
            return [column.text(row) for row in range(len(values))]
        known = values[np.isfinite(values)]
        whole = bool((known == np.rint(known)).all() and (np.abs(known) < 1e9).all())
        if is_key and not whole:  # a time such as 1990.25
            return [f"{value:.9g}" for value in values.tolist()]
        return [figure_text(value, 1 if whole else self.figures) for value in values.tolist()]


def _floating(caption: str, parts: list[_Part]) -> str:
    tables = (
        f"\\par\\medskip\\begin{{tabular}}{{{alignment}}}\n{top}\n{rows}\n"
        "\\bottomrule\n\\end{tabular}"
        for alignment, top, rows in parts
    )
    return "\n".join(
        [rf"\begin{{table}}[!htbp]\centering{_SMALL}", caption, *tables, r"\end{table}"]
    )


def _running_on(caption: str, parts: list[_Part]) -> str:
    lines = ["{" + _SMALL]
    for at, (alignment, top, rows) in enumerate(parts):
        lines += [
            r"\addtocounter{table}{-1}" * bool(at) + f"\\begin{{longtable}}{{{alignment}}}",
            (r"\caption[]{Continued.}" if at else caption) + r" \\",
            *(top, r"\endfirsthead", top, r"\endhead", r"\bottomrule", r"\endfoot"),
            *(rows, r"\end{longtable}"),
        ]
    return "\n".join([*lines, "}"])


def _column(name: str, cells: Sequence[Any]) -> Column:
    if any(isinstance(cell, str) for cell in cells):
        return Column(name, "text", np.arange(len(cells), dtype=np.int32), tuple(cells))
    return Column(name, "number", np.array(cells, float))


def figure_text(value: float | None, figures: int = 4) -> str:
    """With its trailing zeros, and never rounded up to a perfect score."""
    if value is None or not math.isfinite(value):
        return number(None)
    if not value:
        return "0"
    if 10 ** (figures - 1) <= abs(value) < 1e9:
        return number(value, figures)
    for perfect in 1, 100:
        if perfect * (1 - 0.1**figures) < value < perfect * (1 - 1e-12):
            value = perfect * (1 - 0.1**figures)
    return f"{value:#.{figures}g}".removesuffix(".")
