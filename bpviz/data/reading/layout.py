"""Finding the table among the first rows: what lies above it, its header and its width."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from bpviz.data.limits import check_shape
from bpviz.data.reading.grid import Like, line_list, trimmed
from bpviz.data.reading.numbers import parse
from bpviz.data.reading.rows import Row, is_blank, is_comment, is_value, is_word, name_key
from bpviz.errors import InputError

_SAMPLE_ROWS = 300
_UNIT = re.compile(r"[(\[].*[)\]]|[-–]")


@dataclass
class Layout:
    header: list[str] | None
    width: int
    # Rows may stop after this many cells, where the remaining columns are empty.
    needed: int
    # The lines on which the table, and then its data, begin.
    top: int
    start: int
    notices: list[str] = field(default_factory=list)


def find_layout(every: Iterable[Row], header: bool | None, like: Like | None, place: str) -> Layout:
    """`header` is the user's word on whether there is one, and `place` what a line is called."""
    filled = list(_sample(every))
    rows = [row for row in filled if not is_comment(row.cells)] or filled
    if not rows:
        raise InputError("There is no table: the rows are empty, skipped or far too long.")
    body = _Body(rows)
    names = None if header is False else _header_row(filled, body, like, forced=bool(header))
    below = [row for row in filled if names is None or row.line > names.line]
    belongs = body.is_units if names else body.is_title
    extra = next((at for at, row in enumerate(below) if not belongs(row.cells)), 0)
    start = below[extra].line if below else filled[-1].line + 1
    top = names.line if names else start
    layout = Layout(None, body.width, body.needed, top, start)
    if above := [row.line for row in filled if row.line < top]:
        layout.notices.append(f"Passed over {line_list(place, above)}, above the table.")
    if names:
        _set_header(layout, names, body, place)
        if units := [row.line for row in below[:extra]]:
            layout.notices.append(
                f"Passed over {line_list(place, units)}: units or notes, not data."
            )
    return layout


def _sample(rows: Iterable[Row]) -> Iterator[Row]:
    """The first filled rows, however many comments come before them."""
    wanted = _SAMPLE_ROWS
    for line, cells in rows:
        check_shape(0, len(cells))
        if not is_blank(cells):
            yield Row(line, trimmed(cells))
            wanted -= not is_comment(cells)
            if not wanted:
                return


def _length(cells: list[str]) -> int:
    """The number of cells up to the last that is filled."""
    return next((at for at in range(len(cells), 0, -1) if cells[at - 1]), 0)


def _filled(cells: list[str]) -> int:
    return len(cells) - cells.count("")


class _Body:
    """What the rows of data look like, judged from the later rows of the sample."""

    def __init__(self, rows: list[Row]) -> None:
        widths = Counter(len(row.cells) for row in rows)
        self.width = max(widths, key=lambda width: (width > 1, widths[width]))
        if widths[1] > 2 * widths[self.width] and len(rows[-1].cells) == 1:
            self.width = 1
        full = [row.cells for row in rows if len(row.cells) == self.width]
        self.needed = max(map(_length, full))
        self.rows = full[max(1, len(full) // 4) :][:60] or full
        self.usual = sorted(map(_filled, self.rows))[len(self.rows) // 2]
        self.columns = list(zip(*self.rows, strict=True))
        self.valued = [
            at
            for at, cells in enumerate(self.columns)
            if sum(map(is_value, cells)) >= max(1, sum(map(is_word, cells)))
        ]

    def tally(self, cells: list[str]) -> tuple[int, int]:
        """How many values, and how many words, a row has in the columns that hold values."""
        found = [cells[at] for at in self.valued if at < len(cells)]
        return sum(map(is_value, found)), sum(map(is_word, found))

    def is_wide(self, cells: list[str]) -> bool:
        return _filled(cells) > self.usual / 2

    def is_data(self, cells: list[str]) -> bool:
        values, words = self.tally(cells)
        return values > words and self.is_wide(cells)

    def is_units(self, cells: list[str]) -> bool:
        if is_comment(cells, self.width):
            return True
        values, words = self.tally(cells)
        if values or not self.valued:
            return False
        marked = all(_UNIT.fullmatch(cell) for cell in cells if cell) and len(cells) > 1
        alone = words == _filled(cells) or cells[0].lower() in ("unit", "units")
        return marked or words > 1 or (words == 1 and alone)

    def is_title(self, cells: list[str]) -> bool:
        if is_comment(cells, self.width):
            return True
        first = next(cell for cell in cells if cell)
        if not is_word(first) or any(first in column for column in self.columns):
            return False
        wordy = bool(self.valued) and not self.is_data(cells) and len(cells) != self.width
        return wordy or not self.is_wide(cells)


def _header_row(rows: list[Row], body: _Body, like: Like | None, forced: bool) -> Row | None:
    if like and (named := _row_of_names(rows, like)):
        return named
    plain = [row for row in rows if not is_comment(row.cells) and body.is_wide(row.cells)]
    if not body.valued:
        first = next((row for row in plain if len(row.cells) == body.width), None)
        if first and (forced or (not like and _names_text_columns(first, rows))):
            return first
        return None
    plain = _below_metadata(plain, body)
    data = next((at for at, row in enumerate(plain) if body.is_data(row.cells)), len(plain))
    lead = [row for row in plain[:data] if body.tally(row.cells)[1]]
    fitting = [
        row for row in lead if body.needed <= len(row.cells) and _length(row.cells) <= body.width
    ]
    if fitting:
        return _best_names(fitting)
    first = plain[data] if data < len(plain) else None
    if first and _is_numbered_header(first.cells, body):
        return first
    if lead and abs(len(lead[-1].cells) - body.width) <= 1 and len(lead[-1].cells) > 1:
        return lead[-1]
    return _commented_header(rows, first, body) or (next(iter(plain), None) if forced else None)


def _row_of_names(rows: list[Row], like: Like) -> Row | None:
    names = set(map(name_key, like))
    for row in rows[:50]:
        known = [cell for cell in row.cells if name_key(cell) in names]
        enough = len(set(known)) >= min(_filled(row.cells), len(names)) * 0.6
        if enough and (any(map(is_word, known)) or len(known) > 2):
            return row
    return None


def _below_metadata(rows: list[Row], body: _Body) -> list[Row]:
    """Lines such as `Rate,100` look like data in a narrow table, but the header follows them."""
    for at, row in enumerate(rows[:30]):
        if not is_word(next(cell for cell in row.cells if cell)) or _filled(row.cells) > 3:
            break
        named = all(map(is_word, filter(None, row.cells))) and len(row.cells) == body.width
        if at and named and row.line > rows[at - 1].line + 1:
            return rows[at:]
    return rows


def _best_names(rows: list[Row]) -> Row:
    """Of several rows above the data, the names are the most varied; units come after them."""
    gaps = [at for at, (a, b) in enumerate(pairwise(rows), 1) if b.line > a.line + 1]
    rows = rows[gaps[-1] if gaps else 0 :]
    first = [cell for cell in rows[0].cells if cell]
    if first[0].endswith(":") or (len(first) == 2 and is_value(first[1])):
        rows.reverse()  # `Rate,100` opens a list of facts, which the names follow
    return max(rows, key=lambda row: len({c for c in row.cells if c and not _UNIT.fullmatch(c)}))


def _names_text_columns(first: Row, rows: list[Row]) -> bool:
    """In a table of words, names are the cells that do not come again in their columns."""
    below = [row.cells for row in rows if row.line > first.line and row.cells != first.cells]
    columns = zip(first.cells, *(c for c in below if len(c) == len(first.cells)), strict=True)
    again = [bool(name) and name in cells for name, *cells in columns]
    return sum(again) < len(again) / 3


def _is_numbered_header(cells: list[str], body: _Body) -> bool:
    """Names such as wavelengths, years or 0, 1, 2 run in order, unlike the data under them."""
    series = _numbers(cells, body)
    if not _in_order(series) or cells in body.rows:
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
    return bool(unlike) and sum(map(_in_order, below)) < len(below) * (0.5 if words else 0.01)


def _numbers(cells: list[str], body: _Body) -> list[float]:
    values = [parse(cells[at]).either for at in body.valued if at < len(cells)]
    return [value for value in values if not math.isnan(value)]


def _in_order(values: list[float]) -> bool:
    return len(values) >= 3 and {(b > a) - (b < a) for a, b in pairwise(values)} in ({1}, {-1})


def _commented_header(rows: list[Row], first: Row | None, body: _Body) -> Row | None:
    """NumPy and many instruments write the names as a comment just above the data."""
    for line, cells in rows:
        if first and line == first.line - 1 and is_comment(cells):
            cells = [cells[0].removeprefix("#").strip(), *cells[1:]]
            if len(cells) == body.width + 1 and not cells[0]:
                del cells[0]
            if len(cells) == body.width > 1 and body.is_wide(cells):
                return Row(line, cells)
    return None


def _set_header(layout: Layout, names: Row, body: _Body, place: str) -> None:
    cells = names.cells
    firsts = body.columns[0]
    numbered = all(
        a.isdecimal() and b.isdecimal() and float(b) - float(a) == 1 for a, b in pairwise(firsts)
    )
    labelled = 0 not in body.valued and len(set(firsts)) == len(firsts)
    if len(cells) == body.needed - 1 and len(firsts) > 2 and (numbered or labelled):
        cells = ["", *cells]  # R leaves the column of row names unnamed
    if len(cells) < body.needed or _length(cells) > body.width:
        raise InputError(
            f"The header on {place} {names.line} has {_length(cells)} names, but the rows under it "
            f"have {body.needed} cells; mend it, or set skip to {names.line} to pass over it."
        )
    layout.header = (cells + [""] * body.width)[: body.width]
    layout.needed = max(body.needed, _length(cells))
    if body.is_data(cells):
        layout.notices.append(
            f"The numbers on {place} {names.line} are read as names; if they are data, set header "
            "to no."
        )
