"""From a grid to a table: names, kinds, and the rows and columns that hold no data."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from bpviz.data.notation import Like, Notation, Role, same_unit
from bpviz.data.packed import stored_like
from bpviz.data.reading.columns import Reading
from bpviz.data.reading.converting import Converter
from bpviz.data.reading.expecting import training_names
from bpviz.data.reading.grid import CellGrid, PackedCells, cell_text
from bpviz.data.reading.numbers import user_markers
from bpviz.data.selection import select
from bpviz.data.table import Column, Progress, Table
from bpviz.errors import InputError
from bpviz.settings import Settings


def assemble(
    name: str,
    grid: CellGrid,
    settings: Settings,
    like: Like | None,
    progress: Progress | None = None,
    from_program: bool = False,
) -> Table:
    if not len(grid.lines):
        raise InputError("There are no rows of data; if the only row is data, set header to no.")
    drop_empty_columns(grid, like)
    names = column_names(grid.header or [""] * len(grid.columns), grid.notices)
    report = progress or (lambda share: None)
    readings = []
    for pair in _readings(grid, names, settings, like):
        readings.append(pair)
        report(0.5 * len(readings) / len(names))
    converter = Converter(grid, [reading for reading, _ in readings], settings, from_program)
    columns = []
    for own_name, (reading, role) in zip(names, readings, strict=True):
        said = len(grid.notices)
        column = converter.column(reading) if role == "input" else _spare(converter, reading)
        if role == "ignored":
            del grid.notices[said:]
        elif column.kind == "number" and (unit := grid.units.get(own_name)):
            column = _under_unit(column, reading, unit)
        if isinstance(cells := reading.cells, PackedCells):
            column = _packed(column, cells)
        columns.append(column if column.name == own_name else replace(column, name=own_name))
        report(0.5 + 0.5 * len(columns) / len(names))
    notices = grid.notices[:20]
    if len(grid.notices) > 20:
        notices.append(f"{len(grid.notices) - 20:,} more notices are not shown.")
    header = bool(grid.own_names)
    dialect = replace(
        grid.dialect,
        targets=tuple(name for name, role in grid.roles.items() if role == "target"),
        aside=(*grid.dialect.aside, *(n for n, role in grid.roles.items() if role == "ignored")),
    )
    return Table(
        name, tuple(columns), header, dialect, tuple(notices), False, grid.lines, grid.place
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


def _readings(
    grid: CellGrid, names: list[str], settings: Settings, like: Like | None
) -> Iterator[tuple[Reading, Role]]:
    """Each column's reading, and what a model makes of the column."""
    markers = user_markers(settings.missing)
    if not like:
        kinds = dict(grid.declared)
        kinds |= dict.fromkeys(select(settings.numbers, names), "number")
        kinds |= dict.fromkeys(select(settings.categories, names), "category")
        for at, cells in enumerate(grid.columns):
            yield Reading(names[at], cells, kinds.get(at), markers), "input"
        return
    known = training_names(grid, names, like)
    for at, cells in enumerate(grid.columns):
        if at in known:
            one = like[known[at]]
            reading = Reading(known[at], cells, one.kind, markers, one.notation, may_guess=False)
            yield reading, one.role
        else:
            kind = grid.declared.get(at)
            yield (
                Reading(names[at], cells, kind, markers, may_guess=False),
                "ignored" if known else "input",
            )


def _packed(column: Column, source: PackedCells) -> Column:
    spelled = column.spelled
    if spelled is not None:
        spelled = stored_like(source.stored, np.asarray(spelled))
    return replace(column, cells=stored_like(source.stored, column.values), spelled=spelled)


def _under_unit(column: Column, reading: Reading, unit: str) -> Column:
    notation = column.notation or Notation()
    if not reading.stored:
        return replace(column, notation=replace(notation, header_unit=unit))
    before = notation.header_unit or notation.unit
    if before and not same_unit(before, unit) and not column.missing.all():
        raise InputError(
            f"The row of units gives {cell_text(reading.name)} in {unit}, where the training rows "
            f"had {before}; convert the column."
        )
    return column


def _spare(converter: Converter, reading: Reading) -> Column:
    """A column that predictions do not need is kept as text rather than refused."""
    try:
        return converter.column(reading)
    except InputError:
        return converter.column(
            Reading(reading.name, reading.cells, "text", reading.markers, may_guess=False)
        )


def drop_empty_columns(grid: CellGrid, like: Like | None) -> None:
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
