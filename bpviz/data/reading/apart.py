"""Finding the targets in another file or on another sheet."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from bpviz.data.reading.assembly import drop_empty_columns
from bpviz.data.reading.grid import CellGrid, Cells, Like, cell_text, line_list
from bpviz.data.reading.pairing import paired
from bpviz.data.reading.parts import held_out_for, part_of, targets_of, training_first
from bpviz.data.reading.rows import is_word
from bpviz.errors import InputError
from bpviz.settings import Settings

Reader = Callable[[Settings], CellGrid]

# These describe the layout of the inputs alone.
_OF_THE_INPUTS = dict.fromkeys(
    ("separator", "header", "skip", "sheet", "variables", "targets_from", "numbers", "categories")
)


def targets_file(settings: Settings, inputs: Path) -> Path | None:
    """The file that `targets_from` names: from the current folder, or else beside the inputs."""
    if not settings.targets_from:
        return None
    named = Path(settings.targets_from).expanduser()
    found = next((path for path in (named, inputs.parent / named) if path.is_file()), None)
    return found and found.absolute()


def with_targets(
    grid: CellGrid, again: Reader, read: Reader, name: str, settings: Settings, like: Like | None
) -> CellGrid:
    """`again` reads the inputs another way, and `read` the targets, which are called `name`."""
    own = settings.changed(**_OF_THE_INPUTS)
    try:
        targets = read(own)
    except InputError as error:
        raise InputError(f"In {name}, the targets: {error}") from None
    cases = len(grid.lines)
    # A bare matrix does not show which way it lies, but its partner does.
    sides, may_turn = (len(targets.lines), len(targets.columns)), settings.transpose is None
    if may_turn and not grid.own_names and cases not in sides and len(grid.columns) in sides:
        grid = again(settings.changed(transpose=not grid.dialect.transposed))
        cases = len(grid.lines)
    if len(targets.lines) != cases and len(targets.columns) == cases:
        targets = read(own.changed(transpose=not targets.dialect.transposed))
    if len(grid.columns) > 2 and _is_numbered(grid) and _is_numbered(targets):
        for one in (one for one in (grid, targets) if not one.header):
            one.header = one.row(0)
            one.drop([0], "the numbers of the columns")
        cases = len(grid.lines)
    if (header := _mistaken_header(targets, cases)) is not None:
        targets = read(own.changed(header=header))
    if len(targets.lines) and len(grid.lines):
        drop_empty_columns(grid, like)
        drop_empty_columns(targets, None)
        _restore_blanks(targets, grid)
    targets.notices = [f"{name}: {n}" for n in targets.notices if not targets.dialect.variables]
    joined = paired(grid, targets, settings, like)
    joined.notices.insert(0, f"The targets are those of {name}.")
    return joined


def _restore_blanks(targets: CellGrid, inputs: CellGrid) -> None:
    """In a lone column, a missing target is an empty line, which was passed over."""
    first, cases = targets.dialect.skip + 1 + bool(targets.header), len(inputs.lines)
    are_unbroken = inputs.lines[-1] - inputs.lines[0] + 1 == cases
    fits = len(targets.lines) < cases == targets.lines[-1] - first + 1
    if not (len(targets.columns) == 1 and are_unbroken and fits):
        return
    rows = np.full(cases, len(targets.lines))
    rows[targets.lines - first] = np.arange(len(targets.lines))
    blanks = (np.flatnonzero(rows == len(targets.lines)) + first).tolist()
    targets.columns = [Cells.joined([targets.columns[0], Cells.of([""])]).take(rows)]
    targets.lines = first + np.arange(cases)
    targets.notices.append(f"There is no target on {line_list(targets.place, blanks)}.")


def _is_numbered(grid: CellGrid) -> bool:
    """pandas heads an array with 0, 1, 2, …, which in one file alone could be a row of data."""
    top = grid.header or (grid.row(0) if len(grid.lines) > 1 else ["?"])
    top = top[not top[0] :]
    return top == list(map(str, range(len(top))))


def _mistaken_header(targets: CellGrid, cases: int) -> bool | None:
    """Over a lone column of labels, only the count of rows shows whether the first is a name."""
    if len(targets.columns) > 1:
        return None
    cells = targets.columns[0]
    if targets.header:
        return False if len(cells) == cases - 1 and targets.header[0] in cells.words else None
    first = cells.word(0)
    is_name = is_word(first) and cells.having(first.__eq__).sum() == 1
    return True if len(cells) == cases + 1 and is_name else None


def with_sheet_of_targets(
    grid: CellGrid, read: Reader, settings: Settings, like: Like | None
) -> CellGrid:
    """The sheet that the settings name, or the one of a pair such as Inputs and Targets."""
    sheets, wanted = grid.dialect.sheets, settings.targets_from
    named = [name for name in sheets if part_of(name).role == "input"]
    if named and not settings.sheet and (wanted or targets_of(named[0], sheets)):
        first = min(named, key=training_first)
        if part_of(str(grid.dialect.sheet)).role and first != grid.dialect.sheet:
            grid = read(settings.changed(sheet=first))
    own = str(grid.dialect.sheet)
    guesses = targets_of(own, sheets) if own in named else []
    if not (sheet := wanted or next(iter(guesses), None)):
        return grid
    names: list[str] = []

    def read_targets(asked: Settings) -> CellGrid:
        targets = read(asked.changed(sheet=sheet))
        if targets.dialect.sheet == own:
            raise InputError("It holds the inputs too; set sheet to another.")
        names.append(str(targets.dialect.sheet))
        targets.notices = _without_other_sheets(targets.notices)
        return targets

    def again(asked: Settings) -> CellGrid:
        return read(asked.changed(sheet=own))

    inputs = replace(grid, notices=_without_other_sheets(grid.notices))
    try:
        name = f"the sheet {cell_text(sheet)}"
        joined = with_targets(inputs, again, read_targets, name, settings, like)
    except InputError as error:
        if wanted:
            raise
        grid.notices.append(f"Did not take the targets from {cell_text(sheet)}. {error}")
        return grid
    ours, theirs = (held_out_for(name, sheets) for name in (own, names[0]))
    held = {split: (ours[split], theirs[split]) for split in ours if split in theirs}
    joined.dialect = replace(joined.dialect, targets_from=names[0], held_out=held)
    return joined


def _without_other_sheets(notices: list[str]) -> list[str]:
    return [notice for notice in notices if not notice.startswith("Read the sheet")]
