"""From a grid to a table: names, kinds, and the rows and columns that hold no data."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from bpviz.data.reading.columns import Converter, Reading, user_markers
from bpviz.data.reading.grid import Grid, Like, cell_text
from bpviz.data.reading.rows import name_key
from bpviz.data.selection import select
from bpviz.data.table import Kind, Progress, Table
from bpviz.errors import InputError
from bpviz.settings import Settings

_PADDED = re.compile(r"0\d")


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
    header = grid.header is not None
    return Table(
        name, tuple(columns), header, grid.dialect, tuple(notices), False, grid.lines, grid.place
    )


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
            notices.append(f"Column {at + 1} repeats a name, so it is {cell_text(names[at])}.")
    return names


def _named(items: Sequence[str], names: list[str], like: Like | None) -> list[int]:
    # `like` already says what these settings did to the training file, whose columns they name.
    return [] if like else select(items, names)


def _kinds_like(grid: Grid, names: list[str], expected: Like) -> dict[int, Kind]:
    like = {name: one.kind for name, one in expected.items()}
    if grid.header is not None:
        loose = {name_key(name): kind for name, kind in like.items()}
        found = [like.get(name) or loose.get(name_key(name)) for name in names]
        return {at: kind for at, kind in enumerate(found) if kind}
    # Targets and ignored columns may be absent anywhere, so a kind holds only where all agree.
    kinds = list(like.values())
    absent = len(kinds) - len(names)
    if absent < 0:
        return {}
    chosen: dict[int, Kind] = {}
    for at in range(len(names)):
        choice = set(kinds[at : at + absent + 1])
        if len(choice) == 1:
            chosen[at] = choice.pop()
        elif "category" in choice and any(map(_PADDED.match, grid.columns[at].words)):
            chosen[at] = "category"
    return chosen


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
