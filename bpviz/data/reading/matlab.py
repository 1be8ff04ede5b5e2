"""MATLAB's `.mat` files."""

from dataclasses import replace

import numpy as np

from bpviz.data.limits import check_shape
from bpviz.data.reading.grid import CellGrid, Like
from bpviz.data.reading.matlab_choice import (
    Choice,
    choose,
    count_of_cases,
    holds_names,
    object_refusal,
    stem_of,
)
from bpviz.data.reading.matlab_file import Contents, Variable, contents_of
from bpviz.data.reading.memory import cells_in
from bpviz.data.reading.pairing import paired
from bpviz.data.reading.parts import held_out_for, part_of
from bpviz.data.table import Dialect, HeldOut, Progress
from bpviz.data.wording import listed
from bpviz.settings import Settings


def read_matlab(
    data: bytes, settings: Settings, like: Like | None, progress: Progress, alone: bool
) -> CellGrid:
    """`alone` says that the inputs and the targets are in different files."""
    contents = contents_of(data)
    choice = choose(contents, settings, like, alone)
    if len(choice.inputs) == 1 and choice.inputs[0].is_cells and settings.header is not False:
        choice, contents = _without_header(choice, contents)
    cases, across = count_of_cases(choice, settings, like)
    check_shape(cases, sum(one.size for one in choice.every) // cases)
    progress(0.1)
    grid = _grid(choice.inputs, cases, across, contents)
    progress(0.8)
    if choice.targets:
        grid = paired(grid, _grid(choice.targets, cases, across, contents), settings, like)
    held = _held_out(choice, contents)
    grid.dialect = replace(
        grid.dialect,
        variables=tuple(one.name for one in choice.inputs),
        targets_from=",".join(one.name for one in choice.targets),
        held_out=held,
    )
    if not (like and settings.variables and settings.transpose is not None):  # nothing was guessed
        grid.notices[:0] = _notices(choice, across, contents, {} if like else held)
    return grid


def _without_header(choice: Choice, contents: Contents) -> tuple[Choice, Contents]:
    """A cell array such as `xlsread` gives has its names in a first row, over some numbers."""
    whole = choice.inputs[0]
    top, below = whole.load()[:1], whole.load()[1:]
    has_numbers = any(isinstance(cell, int | float) for cell in below[:100].flat)
    if not (has_numbers and all(isinstance(cell, str) for cell in top.flat)):
        return choice, contents
    names = Variable(f"{whole.name} names", (1, top.size), lambda: top, True)
    body = Variable(whole.name, (len(below), top.size), lambda: below, True)
    variables = {names.name: names, **contents.variables, whole.name: body}
    return Choice([body], choice.targets), replace(contents, variables=variables)


def _grid(variables: list[Variable], cases: int, across: bool, contents: Contents) -> CellGrid:
    grid = CellGrid([], [], np.arange(1, cases + 1), "column" if across else "row")
    grid.dialect, grid.shown_mark, header = Dialect(transposed=across), ".", list[str]()
    for variable in variables:
        values, width = variable.load(), variable.size // cases
        lies_across = across if width == cases else variable.shape[1] == cases
        grid.columns += map(cells_in, np.ascontiguousarray(values if lies_across else values.T))
        stem = stem_of(variable)
        if names := _names_for(variable, width, contents):
            header += names
        elif width == 1:
            header.append(stem)
        else:
            header += [f"{stem}{number}" for number in range(1, width + 1)]
        # Names such as P1 are ours, so that later rows are matched by their order.
        grid.is_named &= bool(names) or (width == 1 and len(variables) > 1)
    grid.header = header
    return grid


def _names_for(variable: Variable, width: int, contents: Contents) -> list[str]:
    """From a cell array such as `feature_names`, with a different text for each column."""
    is_target = part_of(variable.name).role == "target"
    for other in contents.variables.values():
        if holds_names(other) and other.size == width and other is not variable:
            names = other.load().ravel().tolist()
            of_targets = part_of(other.name).role == "target" or "class" in other.name.lower()
            distinct = len({name for name in names if isinstance(name, str)}) == width
            if distinct and of_targets == is_target and (width > 1 or of_targets):
                return names
    return []


def _held_out(choice: Choice, contents: Contents) -> HeldOut:
    """Where every chosen variable has a fellow for validation or test rows."""
    each = [held_out_for(one.name, contents.variables) for one in choice.every]
    found = {split: [one.get(split, "") for one in each] for split in each[0]}
    count = len(choice.inputs)
    return {
        split: (",".join(names[:count]), ",".join(names[count:]))
        for split, names in found.items()
        if all(names)
    }


def _notices(choice: Choice, across: bool, contents: Contents, held: HeldOut) -> list[str]:
    inputs, targets = (listed([v.title for v in part]) for part in (choice.inputs, choice.targets))
    what = f"{inputs} as inputs and {targets} as targets" if targets else inputs
    lone = len(choice.every) == 1 and 1 not in choice.inputs[0].shape
    other_way = f" If not, set transpose to {'no' if across else 'yes'}." if lone else ""
    notices = [f"Read {what}, with a case in each {'column' if across else 'row'}.{other_way}"]
    used = {one.name for one in choice.every} | {
        name for pair in held.values() for part in pair for name in part.split(",")
    }
    others = [v for v in contents.variables.values() if v.name not in used and not holds_names(v)]
    if titles := [one.title for one in others if one.size > 1]:
        notices.append(f"Left out {listed(titles)}; set variables or targets_from to read them.")
    return notices + [str(object_refusal(name, contents)) for name in list(contents.objects)[:3]]
