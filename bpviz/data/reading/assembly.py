"""From a grid to a table: names, kinds, and the rows and columns that hold no data."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np

from bpviz.data.reading.columns import Converter, Reading, user_markers
from bpviz.data.reading.grid import Grid, Like, listed, quoted
from bpviz.data.reading.rows import is_value, is_word, name_key
from bpviz.data.selection import select
from bpviz.data.table import Kind, Progress, Table
from bpviz.errors import InputError
from bpviz.settings import Settings

_SUMMARY = re.compile(
    r"((grand |sub)?totals?|sum|summe|gesamt|mean|average|avg|median|std\.?( ?dev\.?)?|sd|"
    r"min(imum)?|max(imum)?|合计|总计):?",
    re.IGNORECASE,
)


def assemble(
    name: str, grid: Grid, settings: Settings, like: Like | None, progress: Progress | None = None
) -> Table:
    if not len(grid.lines):
        raise InputError("There are no rows of data; if the only row is data, set header to no.")
    _drop_empty_columns(grid, like)
    names = column_names(grid.header or [""] * len(grid.columns), grid.notices)
    kinds = grid.declared | (_kinds_like(grid, names, like) if like else {})
    kinds |= dict.fromkeys(_named(settings.numbers, names, like), "number")
    kinds |= dict.fromkeys(_named(settings.categories, names, like), "category")
    markers = user_markers(settings)
    report = progress or (lambda share: None)
    readings = []
    for at, cells in enumerate(grid.columns):
        readings.append(Reading(names[at], cells, kinds.get(at), markers))
        report(0.5 * at / len(names))
    converter = Converter(grid, readings, settings)
    columns = []
    for at, reading in enumerate(readings, 1):
        columns.append(converter.column(reading))
        report(0.5 + 0.5 * at / len(names))
    notices = grid.notices[:20]
    if len(grid.notices) > 20:
        notices.append(f"{len(grid.notices) - 20:,} more notices are not shown.")
    return Table(name, tuple(columns), grid.header is not None, grid.dialect, tuple(notices))


def column_names(header: Sequence[str], notices: list[str]) -> list[str]:
    """A different name for each column."""
    names = [
        " ".join(unicodedata.normalize("NFC", cell).split()) or f"column {number}"
        for number, cell in enumerate(header, 1)
    ]
    taken, seen = set(names), Counter[str]()
    for at, name in enumerate(names):
        seen[name] += 1
        if seen[name] > 1:
            while f"{name} ({seen[name]})" in taken:
                seen[name] += 1
            names[at] = f"{name} ({seen[name]})"
            notices.append(f"Column {at + 1} repeats a name, so it is {quoted(names[at])}.")
    return names


def _named(items: Sequence[str], names: list[str], like: Like | None) -> list[int]:
    # `like` already says what these settings did to the training file, whose columns they name.
    return [] if like else select(items, names)


def _kinds_like(grid: Grid, names: list[str], like: Like) -> dict[int, Kind]:
    if grid.header is not None:
        loose = {name_key(name): kind for name, kind in like.items()}
        found = [like.get(name) or loose.get(name_key(name)) for name in names]
        return {at: kind for at, kind in enumerate(found) if kind}
    # The targets may be absent, so try leaving out each run of that many columns.
    kinds = list(like.values())
    absent = len(kinds) - len(names)
    if absent < 0:
        return {}
    words = [any(map(is_word, cells.words[:1])) for cells in grid.columns]
    cuts = [
        at for at in range(len(names) + 1) if at == 0 or kinds[at - 1] != kinds[at - 1 + absent]
    ]
    options = [kinds[:at] + kinds[at + absent :] for at in cuts]
    fitting = [
        option
        for option in options
        if not any(word and kind == "number" for word, kind in zip(words, option, strict=True))
    ]
    choices = map(set, zip(*(fitting or options), strict=True))
    return {at: choice.pop() for at, choice in enumerate(choices) if len(choice) == 1}


def _drop_empty_columns(grid: Grid, like: Like | None) -> None:
    """A named column stays even when empty: it may be the target of rows to predict."""
    width = len(grid.columns)
    if grid.declared or (like and grid.header is None and width <= len(like)):
        return
    header = grid.header or [""] * width
    kept = [at for at in range(width) if header[at] or not grid.columns[at].is_empty()]
    if not kept:
        raise InputError("Every cell is empty.")
    grid.columns = [grid.columns[at] for at in kept]
    if grid.header is not None:
        grid.header = [header[at] for at in kept]


def drop_extra_rows(grid: Grid) -> None:
    """Leave out repeats of the header, and totals and notes under the table."""
    footer = _footer(grid)
    repeats = _header_repeats(grid)
    for rows, what in (footer, "a total or note under the table"), (repeats, "the header again"):
        if rows:
            lines = listed(grid.place, grid.lines[rows].tolist())
            grid.notices.append(f"Left out {lines}: {what}.")
    grid.drop(footer + repeats)


def _header_repeats(grid: Grid) -> list[int]:
    if not grid.header or len(grid.header) < 2:
        return []
    same = np.ones(len(grid.lines), bool)
    for name, cells in zip(grid.header, grid.columns, strict=True):
        if is_word(name):
            same &= cells.spread(np.array([word == name for word in cells.words], bool), False)
        if not same.any():
            return []
    return [] if same.all() else np.flatnonzero(same).tolist()


def _footer(grid: Grid) -> list[int]:
    rows: list[int] = []
    last = len(grid.lines) - 1
    for row in range(last, max(1, last - 20), -1):
        filled = [(at, word) for at, word in enumerate(grid.row(row)) if word]
        if not filled or not is_word(filled[0][1]):
            break
        (at, first), rest = filled[0], [word for _, word in filled[1:]]
        cells = grid.columns[at]
        if cells.counts()[cells.words.index(first)] > 1:
            break
        summary = _SUMMARY.fullmatch(first) and rest and not any(map(is_word, rest))
        above = grid.row(0)
        note = not rest and sum(map(bool, above)) > (
            1 if is_value(above[at]) or " " in first else 2
        )
        if not (summary or note):
            break
        rows.insert(0, row)
    return rows
