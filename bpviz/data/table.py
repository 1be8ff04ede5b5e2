"""A data file once it is read: typed columns, and how the file was written."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from bpviz.data.notation import DateOrder, Expected, Kind, Like, Notation
from bpviz.data.packed import Packed, Stored, stored_like, without_repeats

# Told the share of the work that is done. It may raise `Cancelled`.
Progress = Callable[[float], None]
# The variables or sheets of inputs, and of targets, that a file has for `validation` and `test`.
HeldOut = dict[str, tuple[str, str]]

_PLAIN = Notation()


@dataclass(frozen=True, eq=False)
class Column:
    """Numbers are floats and dates are float64 days since 1970, with NaN for a missing cell.

    Categories and text are int32 positions in `labels`, with -1 for a missing cell. `spelled` holds
    each row's position in `spellings`, so that 007, 45% or NA can be written back as they came.
    `unread` is the notice about any cells that could not be read, and so count as missing.

    The `cells` of a sparse file or matrix are packed, and `values` then spreads them out each time.
    """

    name: str
    kind: Kind
    cells: Stored
    labels: tuple[str, ...] = ()
    spellings: tuple[str, ...] = ()
    spelled: Stored | None = None
    notation: Notation | None = _PLAIN  # None in a project from bpviz 0.1.0
    unread: str = ""

    @property
    def values(self) -> np.ndarray:
        return np.asarray(self.cells)

    @property
    def missing(self) -> np.ndarray:
        return np.isnan(self.values) if self.cells.dtype.kind == "f" else self.values < 0

    @property
    def brief(self) -> "Column":
        """If it is packed, just its filled cells and last its usual one."""
        if not isinstance(self.cells, Packed):
            return self
        return Column(self.name, self.kind, without_repeats(self.cells), self.labels)

    def with_values(self, values: np.ndarray) -> "Column":
        """Other cells of the same kind, to which the rows' spellings no longer apply."""
        cells = stored_like(self.cells, values)
        return Column(self.name, self.kind, cells, self.labels, notation=self.notation)

    def take(self, rows: np.ndarray | list[int] | slice) -> "Column":
        spelled = None if self.spelled is None else stored_like(self.spelled, self.spelled[rows])
        return replace(self, cells=stored_like(self.cells, self.cells[rows]), spelled=spelled)

    def text(self, row: int) -> str:
        """One cell as the user would write it; empty where it is missing."""
        value = self.cells[row]
        if self.kind in ("category", "text"):
            return self.labels[value] if value >= 0 else ""
        if np.isnan(value):
            return ""
        if self.kind == "date":
            moment = str(np.datetime64(round(value * 86400), "s"))
            return moment.removesuffix("T00:00:00").replace("T", " ")
        limits = self.notation.limits if self.notation else {}
        return limits.get(value) or f"{value:.15g}"

    def written(self, row: int) -> str:
        """One cell as it came."""
        if self.spelled is not None and self.spelled[row] >= 0:
            return self.spellings[self.spelled[row]]
        return self.text(row)


@dataclass(frozen=True)
class Dialect:
    """How the source was written, so that results can be written the same way."""

    separator: str = ","
    decimal: str = "."
    encoding: str = "utf-8"
    skip: int = 0
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    date_order: DateOrder | None = None
    transposed: bool = False
    # The columns that the file itself marks as targets, and as no inputs.
    targets: tuple[str, ...] = ()
    aside: tuple[str, ...] = ()
    # Where the inputs and targets were found, if they were apart.
    variables: tuple[str, ...] = ()
    targets_from: str = ""  # variables or a sheet
    targets_file: str = ""
    held_out: HeldOut = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Table:
    """`inputs_chosen` says that the inputs were handed over apart from the target, as (X, y).
    `lines` holds each row's place in its file, which `line_word` names."""

    name: str
    columns: tuple[Column, ...]
    header: bool = True
    dialect: Dialect = Dialect()
    notices: tuple[str, ...] = ()
    inputs_chosen: bool = False
    lines: np.ndarray | None = None
    line_word: str = "row"

    def __len__(self) -> int:
        return len(self.columns[0].cells)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    @property
    def like(self) -> Like:
        return {c.name: Expected(c.kind, notation=c.notation) for c in self.columns}

    def where(self, row: int) -> str:
        """Where the user finds a row: `line 12` of a file, or `row 11` of data from elsewhere."""
        if self.lines is None or row >= len(self.lines):
            return f"row {row + 1}"
        return f"{self.line_word} {self.lines[row]}"

    def take(self, rows: np.ndarray | list[int]) -> "Table":
        return replace(self, columns=tuple(c.take(rows) for c in self.columns), lines=None)
