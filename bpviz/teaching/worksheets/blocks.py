"""What a sheet is made of, besides the walkthrough's blocks. Only `Text`, a title and a label
may hold users' text."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from bpviz.teaching.walkthrough.document import Block

COLUMNS = 4  # of a grid, as a rule

Point = tuple[float, float]
Cell = TypeVar("Cell")


@dataclass(frozen=True)
class Heading:
    words: str


@dataclass(frozen=True)
class Prose:
    """Words, with markup between dollar signs."""

    words: str
    mark: str = ""  # such as (a), set in the margin

    @property
    def parts(self) -> list[tuple[str, bool]]:
        """Each with whether it is markup."""
        return [(part, bool(at % 2)) for at, part in enumerate(self.words.split("$")) if part]


@dataclass(frozen=True)
class Worked:
    """The arithmetic for one neuron or weight."""

    label: str
    lines: Sequence[str]  # markup
    remark: str = ""


@dataclass(frozen=True)
class Grid:
    """Formulas in columns. Each group starts a row."""

    groups: Sequence[Sequence[str]]


def in_columns(groups: Sequence[Sequence[Cell]], most: int) -> tuple[int, list[Sequence[Cell]]]:
    """The number of columns, and the rows. Groups that are too long for a row run on."""
    if (longest := max(map(len, groups))) <= most:
        return min(max(longest, COLUMNS), most), list(groups)
    cells = [cell for group in groups for cell in group]
    return most, [cells[start : start + most] for start in range(0, len(cells), most)]


class Answer(NamedTuple):
    symbol: str  # markup
    name: str  # in plain letters, for a spreadsheet
    value: float
    tolerance: float = 0


@dataclass(frozen=True)
class Blanks:
    """Where a student writes these answers. Only a marking format may read their values."""

    groups: Sequence[Sequence[Answer]]


class Line(NamedTuple):
    start: Point
    end: Point
    arrow: bool = True


class Label(NamedTuple):
    at: Point
    words: str
    is_markup: bool = True
    anchor: float = 0.5  # the share of its width that lies left of `at`
    size: float = 9
    backed: bool = False  # it hides the line under it


@dataclass(frozen=True)
class Drawing:
    """In points, from the top left."""

    width: float
    height: float
    radius: float
    circles: Sequence[Point]
    lines: Sequence[Line]
    labels: Sequence[Label]


Piece = Block | Heading | Prose | Worked | Grid | Blanks | Drawing


@dataclass(frozen=True)
class Sheet:
    """It starts a page."""

    title: str
    corner: str  # beside the title, and at the foot of each page
    problem: Sequence[Piece]
    working: Sequence[Piece] = ()
    signed: bool = False  # it has a line for the student's name
    foot: str = ""
