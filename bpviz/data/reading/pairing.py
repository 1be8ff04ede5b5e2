"""Inputs and targets that were kept apart, joined as one table."""

from dataclasses import replace

import numpy as np

from bpviz.data.limits import check_shape
from bpviz.data.reading.assembly import column_names
from bpviz.data.reading.expecting import with_role
from bpviz.data.reading.grid import CellGrid, Cells, Like, cell_text
from bpviz.data.reading.numbers import parse
from bpviz.data.wording import counted
from bpviz.errors import InputError
from bpviz.settings import Settings


def paired(inputs: CellGrid, targets: CellGrid, settings: Settings, like: Like | None) -> CellGrid:
    """The columns of both, with the targets marked as such."""
    _line_up(inputs, targets)
    wanted = len(with_role(like, "target")) if like else 0
    as_given = like and len(like) == len(inputs.columns) + len(targets.columns)
    if settings.task != "regress" and not as_given and wanted < 2:
        _fold_classes(targets)
    width, count = len(inputs.columns), len(targets.columns)
    check_shape(len(inputs.lines), width + count)
    numbered = ["target"] if count == 1 else [f"target {n}" for n in range(1, count + 1)]
    notices = [*inputs.notices, *targets.notices]
    names = column_names([*(inputs.header or [""] * width), *(targets.header or numbered)], notices)
    is_named = bool(inputs.own_names)
    if like and not is_named and (len(with_role(like, "input")), wanted) == (width, count):
        # By their order alone, the targets would be mistaken if the training file had them first.
        names, is_named = with_role(like, "input") + with_role(like, "target"), True
    return replace(
        inputs,
        columns=inputs.columns + targets.columns,
        header=names,
        is_named=is_named,
        # A target that is not chosen must not become an input, and give the others away.
        dialect=replace(inputs.dialect, aside=tuple(names[width:])),
        notices=notices,
        declared=inputs.declared | {width + at: kind for at, kind in targets.declared.items()},
        roles=inputs.roles | dict.fromkeys(names[width:], "target"),
        units=inputs.units | targets.units,
        shown_mark=inputs.shown_mark or targets.shown_mark,
    )


def _line_up(inputs: CellGrid, targets: CellGrid) -> None:
    """Rows pair by their order, or by a first column that both have."""
    if len(inputs.lines) != len(targets.lines):
        raise InputError(
            f"There are {counted(len(inputs.lines), 'row')} of inputs but "
            f"{len(targets.lines):,} of targets; give each case one row of both, and a header "
            "to both or to neither."
        )
    if _share_first_column(inputs, targets):
        _join_on_first_column(inputs, targets)
        return
    steps = np.diff(inputs.lines), np.diff(targets.lines)
    if all(np.ptp(one) for one in steps if one.size) and (steps[0] != steps[1]).any():
        row = int(np.argmax(steps[0] != steps[1]))
        raise InputError(
            f"After {inputs.where(row)}, the inputs and the targets leave out different rows, so "
            "they may not line up; remove the empty and uneven rows from both."
        )


def _share_first_column(inputs: CellGrid, targets: CellGrid) -> bool:
    """pandas leaves its index without a name, and numbers the other columns that have none."""
    ours, theirs = inputs.own_names[:1], targets.own_names[:1] or [""]
    return len(targets.columns) > 1 and ours == theirs != ["0"]


def _join_on_first_column(inputs: CellGrid, targets: CellGrid) -> None:
    ours, theirs = (_words(grid.columns[0]) for grid in (inputs, targets))
    name, targets.header = inputs.own_names[0], targets.header and targets.header[1:]
    del targets.columns[0]
    targets.declared = {at - 1: kind for at, kind in targets.declared.items() if at}
    if ours == theirs:
        return
    places, key = {word: row for row, word in enumerate(theirs)}, cell_text(name or "column 1")
    if len(places) < len(ours) or places.keys() != set(ours):
        raise InputError(
            f"The inputs and the targets both start with {key}, but its cells do not pair off; "
            "mend it, or remove it from the targets."
        )
    order = np.array([places[word] for word in ours])
    targets.columns = [cells.take(order) for cells in targets.columns]
    targets.notices.append(f"The targets were in another order, and are matched by {key}.")


def _words(cells: Cells) -> list[str]:
    written = cells.as_words()
    return written.spread(np.array(written.words, object), "").tolist()


def _fold_classes(targets: CellGrid) -> None:
    """A column for each class, with a 1 in exactly one of them, becomes a column of classes."""
    count = len(targets.columns)
    if count < 2 or not np.isin(_values(targets.columns[0]), (-1, 0, 1)).all():
        return
    values = np.array([_values(cells) for cells in targets.columns])
    is_on = values == 1
    if not ((is_on.sum(axis=0) == 1).all() and np.isin(values[~is_on], (-1, 0)).all()):
        return
    labels = targets.own_names or [str(number) for number in range(1, count + 1)]
    targets.columns = [Cells(list(labels), is_on.argmax(axis=0).astype(np.int32))]
    targets.header, targets.declared = ["class"], {0: "category"}
    targets.notices.append(
        f"The {count} targets mark one class for each case, and are read as the column 'class'."
    )


def _values(cells: Cells) -> np.ndarray:
    return cells.values(lambda word: parse(word).either)
