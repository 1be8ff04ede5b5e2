"""Finding the table among the first rows: what lies above it, its header and its width."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise

from bpviz.data import limits
from bpviz.data.notation import Role
from bpviz.data.reading.grid import Like, line_list, trimmed
from bpviz.data.reading.names import joined_names, orange_kinds, orange_roles
from bpviz.data.reading.numbers import is_number, parse
from bpviz.data.reading.objects import word_of
from bpviz.data.reading.rows import (
    FileLine,
    commented_out,
    filled,
    heads,
    is_blank,
    is_comment,
    is_value,
    is_word,
    name_key,
)
from bpviz.data.table import Kind
from bpviz.errors import InputError
from bpviz.settings import Settings

_SAMPLE_ROWS = 300
_UNIT = re.compile(r"[(\[].*[)\]]|[-–%$€£]")


@dataclass
class Layout:
    header: list[str] | None
    width: int
    # Rows may stop after this many cells, where the remaining columns are empty.
    needed: int
    # The lines on which the table, and then its data, begin; and what a line is called.
    top: int = 1
    start: int = 1
    place: str = "line"
    # Some cells of each column, and the columns in which they are numbers or dates.
    sample: list[tuple[str, ...]] = field(default_factory=list)
    valued: list[int] = field(default_factory=list)
    header_rows: list[list[str]] = field(default_factory=list)
    declared: dict[int, Kind] = field(default_factory=dict)
    roles: dict[int, Role] = field(default_factory=dict)
    units: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    side_notes: list[str] = field(default_factory=list)

    def fitted(self, cells: list[str]) -> list[str]:
        return cells if len(cells) == self.width else (cells + [""] * self.width)[: self.width]

    def takes(self, cells: list[str]) -> bool:
        """Whether a row fits. What follows an empty cell past its end is kept as a side note."""
        past = cells[self.width :]
        shifted = any(past) and (past[0] or filled(cells) == self.width)
        if fits := len(cells) >= self.needed and not shifted:
            self.side_notes += list(filter(None, past))[:1]
        return fits


def sample_of(rows: Iterable[FileLine]) -> list[FileLine]:
    """The first filled rows, as words, however many comments come before them."""
    sample, wanted = [], _SAMPLE_ROWS
    for line, cells in rows:
        words = trimmed(map(word_of, cells[: limits.MAX_COLUMNS + 1]))
        if not is_blank(words):
            sample.append(FileLine(line, words))
            if not is_comment(words):
                wanted -= 1
            if not wanted or (len(words) > limits.MAX_COLUMNS and len(sample) >= limits.TINY):
                break
    return sample


def find_layout(
    sample: list[FileLine], settings: Settings, like: Like | None, place: str
) -> Layout:
    if any(len(row.cells) > limits.MAX_COLUMNS for row in sample):
        raise InputError(
            f"The table is over the limit of {limits.MAX_COLUMNS:,} columns; use fewer, or set "
            "transpose if each is a case."
        )
    is_out = commented_out([row.cells[0] for row in sample])
    live = [r for r in sample if not (any(map(is_value, r.cells)) and is_out(r.cells, False))]
    live = _main_table(live or sample, first=settings.skip is not None)
    rows = [row for row in live if not is_comment(row.cells)] or live
    if not rows:
        raise InputError("There is no table: the rows are empty, skipped or far too long.")
    body, plain = _Body(rows), {row.line for row in rows}
    forced = bool(settings.header)
    names = None if settings.header is False else _header_row(live, body, like, forced)
    layout = Layout(None, body.width, body.needed, 1, 1, place, body.columns, body.valued)
    last = 0
    if names:
        layout.top, last = _set_header(layout, names, live, body)
    below = [row for row in live if row.line > last]
    is_extra = body.is_units if names else body.is_title
    data = (row.line for row in below if row.line in plain and not is_extra(row.cells))
    layout.start = next(data, below[0].line if below else live[-1].line + 1)
    if not names:
        layout.top = layout.start
    layout.header_rows = [
        layout.fitted(r.cells) for r in live if layout.top <= r.line < layout.start
    ]
    if names and (under := [r.cells for r in below if r.line < layout.start and r.line in plain]):
        layout.units = [cell.strip("()[]-– ") for cell in layout.fitted(under[0])]
    if above := [row.line for row in sample if row.line < layout.top]:
        layout.notices.append(f"Passed over {line_list(place, above)}, above the table.")
    if units := [row.line for row in sample if max(last, layout.top) < row.line < layout.start]:
        layout.notices.append(f"Passed over {line_list(place, units)}: units or comments.")
    return layout


def _main_table(rows: list[FileLine], first: bool) -> list[FileLine]:
    """The rows up to the next table. Unless the `first` is wanted, a small preamble gives way."""
    gap = 0
    for at in range(1, len(rows) - 1):
        if rows[at].line > rows[at - 1].line + 1:
            gap = at
        if not gap or at > gap + 3 or not heads(rows[at].cells, rows[at + 1].cells):
            continue
        above, rest = [row.cells for row in rows[:gap]], rows[gap:]
        if rows[at].cells not in above and any(any(map(is_value, cells)) for cells in above):
            facts = all(filled(c) <= 3 and is_word(next(filter(None, c))) for c in above)
            small = gap < (min(30, 3 * len(rest)) if facts else min(10, len(rest) / 3))
            named = any(heads(*pair) for pair in pairwise(above))
            return _main_table(rest, first) if small and not (first and named) else rows[:gap]
    return rows


def _length(cells: list[str]) -> int:
    """The number of cells up to the last that is filled."""
    return next((at for at in range(len(cells), 0, -1) if cells[at - 1]), 0)


class _Body:
    """What the rows of data look like, judged from the later rows of the sample."""

    def __init__(self, rows: list[FileLine]) -> None:
        widths = Counter(len(row.cells) for row in rows)
        self.width = max(widths, key=lambda width: (width > 1, widths[width]))
        if widths[1] > 2 * widths[self.width] and len(rows[-1].cells) == 1:
            self.width = 1
        full = [row.cells for row in rows if len(row.cells) == self.width]
        self.needed = max(map(_length, full))
        self.rows = full[max(1, len(full) // 4) :][:60] or full
        self.usual = sorted(map(filled, self.rows))[len(self.rows) // 2]
        self.columns = list(zip(*self.rows, strict=True))
        self.valued = [
            at
            for at, cells in enumerate(self.columns)
            if sum(map(is_value, cells)) >= max(1, sum(map(is_word, cells)))
        ]
        self.numeric = {at for at in self.valued if any(map(is_number, self.columns[at]))}

    def tally(self, cells: list[str]) -> tuple[int, int]:
        """How many values, and how many words, a row has in the columns that hold values."""
        found = [(at, cells[at]) for at in self.valued if at < len(cells)]
        # A time or a date over a column of numbers is its name.
        values = sum((is_number if at in self.numeric else is_value)(cell) for at, cell in found)
        return values, sum(is_value(cell) or is_word(cell) for _, cell in found) - values

    def is_wide(self, cells: list[str]) -> bool:
        return filled(cells) > self.usual / 2

    def is_data(self, cells: list[str]) -> bool:
        values, words = self.tally(cells)
        return values > words and self.is_wide(cells)

    def extends(self, names: list[str], cells: list[str]) -> bool:
        """Whether a row may be more of the header: words, or numbers that each group repeats."""
        values, words = self.tally(cells)
        numbered = cells[0] in ("", names[0]) and len(set(cells[1:])) <= values / 2 + 1
        return numbered if values else words > 0 and not is_comment(cells)

    def is_units(self, cells: list[str]) -> bool:
        values, words = self.tally(cells)
        if values or not self.valued:
            return False
        marked = all(_UNIT.fullmatch(cell) for cell in cells if cell) and len(cells) > 1
        alone = words == sum(map(is_word, cells)) or cells[0].lower() in ("unit", "units")
        return marked or words > 1 or (words == 1 and alone)

    def is_title(self, cells: list[str]) -> bool:
        first = next(cell for cell in cells if cell)
        if not is_word(first) or any(first in column for column in self.columns):
            return False
        wordy = bool(self.valued) and not self.is_data(cells) and len(cells) != self.width
        return wordy or not self.is_wide(cells)


def _header_row(
    rows: list[FileLine], body: _Body, like: Like | None, forced: bool
) -> FileLine | None:
    if like and (named := _row_of_names(rows, like)):
        return named
    if _heads_one_indexed_column(rows, body):
        return rows[0]
    plain = [row for row in rows if not is_comment(row.cells) and body.is_wide(row.cells)]
    if not body.valued:
        first = next((row for row in plain if len(row.cells) == body.width), None)
        if first and (forced or (not like and _names_text_columns(first, rows))):
            return first
        return None
    data = next((at for at, row in enumerate(plain) if body.is_data(row.cells)), len(plain))
    lead = [row for row in plain[:data] if body.tally(row.cells)[1]]
    past = slice(body.width, body.width + 1)
    if fitting := [r for r in lead if len(r.cells) >= body.needed and not any(r.cells[past])]:
        return _best_names(fitting)
    first = plain[data] if data < len(plain) else None
    if first and _is_numbered_header(first.cells, body):
        return first
    if lead and abs(len(lead[-1].cells) - body.width) <= 1 and len(lead[-1].cells) > 1:
        return lead[-1]
    return _commented_header(rows, first, body) or (next(iter(plain), None) if forced else None)


def _heads_one_indexed_column(rows: list[FileLine], body: _Body) -> bool:
    """pandas writes `,name` over a Series and its index, or `,0` if the Series has no name."""
    if not (body.width == len(rows[0].cells) == 2 < len(rows)) or rows[0].cells[0]:
        return False
    name, (first, *_) = rows[0].cells[1], rows[1].cells
    is_name = name == first == "0" or (is_word(name) and name not in body.columns[1])
    return is_name and all(body.columns[0]) and body.is_data(rows[1].cells)


def _row_of_names(rows: list[FileLine], like: Like) -> FileLine | None:
    names = set(map(name_key, like))
    for row in rows[:50]:
        known = [cell for cell in row.cells if name_key(cell) in names]
        enough = len(set(known)) >= min(filled(row.cells), len(names)) * 0.6
        if enough and (any(map(is_word, known)) or len(known) > 2):
            return row
    return None


def _best_names(rows: list[FileLine]) -> FileLine:
    """Of several rows above the data, the names are the most varied; units come after them."""
    gaps = [at for at, (a, b) in enumerate(pairwise(rows), 1) if b.line > a.line + 1]
    rows = rows[gaps[-1] if gaps else 0 :]
    first = [cell for cell in rows[0].cells if cell]
    if first[0].endswith(":") or (len(first) == 2 and is_value(first[1])):
        # A first row such as `Rate,100` starts a list of facts, and the names come after it. So let
        # the last row win a tie.
        rows.reverse()
    return max(rows, key=lambda row: len({c for c in row.cells if c and not _UNIT.fullmatch(c)}))


def _names_text_columns(first: FileLine, rows: list[FileLine]) -> bool:
    """In a table of words, names are the cells that do not come again in their columns."""
    below = [row.cells for row in rows if row.line > first.line and row.cells != first.cells]
    columns = zip(first.cells, *(c for c in below if len(c) == len(first.cells)), strict=True)
    again = [bool(name) and name in cells for name, *cells in columns]
    return sum(again) < len(again) / 3


def _is_numbered_header(cells: list[str], body: _Body) -> bool:
    """Names such as wavelengths, years or 0, 1, 2 run in order, unlike the data under them."""
    series = _numbers(cells, body)
    if not in_order(series) or cells in body.rows:
        return False
    below = [_numbers(row, body) for row in body.rows]
    sizes = [size for row in below for size in row]
    words = body.tally(cells)[1]
    even = len({round(b - a, 6) for a, b in pairwise(series)}) == 1
    if not sizes or (len(below) < 3 and not words):
        return False
    if words > 1 or (min(series) > max(sizes) and (words or (even and len(series) > 3))):
        return True
    whole = all(map(float.is_integer, series)) and not any("." in cell for cell in cells)
    fractions = not all(map(float.is_integer, sizes))
    unlike = len(series) >= 8 or (even and (words or len(series) >= 6 or (whole and fractions)))
    return bool(unlike) and sum(map(in_order, below)) < len(below) * (0.5 if words else 0.01)


def _numbers(cells: list[str], body: _Body) -> list[float]:
    values = [parse(cells[at]).either for at in body.valued if at < len(cells)]
    return [value for value in values if not math.isnan(value)]


def in_order(values: list[float]) -> bool:
    return len(values) >= 3 and {(b > a) - (b < a) for a, b in pairwise(values)} in ({1}, {-1})


def _commented_header(rows: list[FileLine], first: FileLine | None, body: _Body) -> FileLine | None:
    """NumPy and many instruments write the names as a comment just above the data."""
    for (line, cells), below in pairwise(rows):
        if below is first and is_comment(cells):
            cells = [cells[0].removeprefix("#").strip(), *cells[1:]]
            if len(cells) == body.width + 1 and not cells[0].strip("%/"):
                del cells[0]
            if len(cells) == body.width > 1 and body.is_wide(cells):
                return FileLine(line, cells)
    return None


def _set_header(
    layout: Layout, names: FileLine, rows: list[FileLine], body: _Body
) -> tuple[int, int]:
    """Gives the first and last line of the header."""
    cells, place = names.cells, layout.place
    firsts = body.columns[0]
    numbered = all(
        a.isdecimal() and b.isdecimal() and float(b) - float(a) == 1 for a, b in pairwise(firsts)
    )
    labelled = 0 not in body.valued and len(set(firsts)) == len(firsts)
    if len(cells) == body.needed - 1 and len(firsts) > 2 and (numbered or labelled):
        cells = ["", *cells]  # R leaves the column of row names unnamed
    if not layout.takes(cells):
        raise InputError(
            f"The header on {place} {names.line} has {_length(cells)} names, but the rows under it "
            f"have {body.needed} cells; mend it, or set skip to {names.line} to pass over it."
        )
    near = {row.line: layout.fitted(row.cells) for row in rows}
    layout.header = near[names.line] = layout.fitted(cells)
    layout.needed = max(body.needed, _length(layout.header))
    if body.is_data(cells):
        layout.notices.append(
            f"The numbers on {place} {names.line} are read as names; if they are data, set header "
            "to no."
        )
    if declared := orange_kinds(near.get(names.line + 1, []), near.get(names.line + 2, [""])):
        layout.declared, layout.roles = declared, orange_roles(near.get(names.line + 2, []))
        return names.line, names.line + 2
    wordy = {
        n: row for n, row in near.items() if abs(n - names.line) < 3 and body.extends(cells, row)
    }
    used = [at for at, column in enumerate(body.columns) if 2 * filled(column) > len(column)]
    layout.header, first, last = joined_names(wordy | {names.line: layout.header}, names.line, used)
    return first, last
