"""Finding the training file's columns in another file, and reading them the same way."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from bpviz.data.features import positions
from bpviz.data.names import by_name, in_other_unit, label_key, layouts, loose_labels
from bpviz.data.packed import stored_like
from bpviz.data.reading.dates import certain_days
from bpviz.data.table import Column, Kind, Table
from bpviz.data.wording import counted, quoted
from bpviz.errors import InputError
from bpviz.remembering import while_it_lives

Matched = dict[str, Column]


def match_columns(
    table: Table,
    names: Sequence[str],
    header: bool,
    inputs: Sequence[str],
    targets: Sequence[str],
    needed: Sequence[str],
    likeness: Callable[[Matched], float] = len,
) -> Matched:
    """The table's columns under the training file's `names`, which must include `needed`.

    Where two layouts have the table's width, `likeness` says which is more like the training file.
    """
    places = by_name(table.names, names) if table.header else {}
    absent = [name for name in needed if name not in places]
    if not absent:
        return {name: table.columns[at] for name, at in places.items()}
    if table.header and header:
        known = set(names)
        raise _lacking(table, absent, [name for name in table.names if name not in known])
    choices = [one for one in layouts(names, inputs, targets) if set(needed) <= set(one)]
    fitting = [
        dict(zip(layout, table.columns, strict=True))
        for layout in choices
        if len(layout) == len(table.columns)
    ]
    if not fitting:
        widths = " or ".join(str(width) for width in sorted({len(layout) for layout in choices}))
        raise InputError(
            f"{table.name} has {counted(len(table.columns), 'column')}, but to match by position "
            f"it needs {widths}, in the order {quoted(choices[-1], 8)}."
        )
    return fitting[0] if all(one == fitting[0] for one in fitting) else max(fitting, key=likeness)


def _lacking(table: Table, absent: list[str], spare: list[str]) -> InputError:
    for name in absent:
        if other := in_other_unit(spare, name):
            return InputError(
                f"{table.name} has '{other}' where the training file had '{name}'; give that "
                "column in the training file's unit, under the same name."
            )
    noun = "column" if len(absent) == 1 else "columns"
    return InputError(
        f"{table.name} lacks the {noun} {quoted(absent, 12)}; it has {quoted(table.names)}."
    )


def conform(column: Column, name: str, kind: Kind, labels: Sequence[str], table: Table) -> Column:
    """The column as the given kind, with any label that is among `labels` spelt as it is there."""
    if kind in ("category", "text"):
        return _respelt(as_category(column), name, kind, labels)
    if column.kind == kind:
        return column if column.name == name else replace(column, name=name)
    if column.kind in ("category", "text"):
        parse = _number if kind == "number" else certain_days
        values = np.array([*(parse(label) for label in column.labels), np.nan])[column.values]
    else:
        values = np.full(len(column.values), np.nan)
    if (wrong := np.flatnonzero(np.isnan(values) & ~column.missing)).size:
        raise InputError(
            f"Row {wrong[0] + 1} of {table.name} has '{column.text(wrong[0])}' under '{name}', "
            f"which must be a {kind}; correct the cell or leave it empty."
        )
    return Column(name, kind, stored_like(column.cells, values))


def as_category(column: Column) -> Column:
    """Numbers and dates as labels, in rising order."""
    return column if column.kind in ("category", "text") else _labelled(column)


@while_it_lives
def _labelled(column: Column) -> Column:
    filled = ~column.missing
    distinct = Column(column.name, column.kind, np.unique(column.values[filled]))
    codes = np.where(filled, np.searchsorted(distinct.values, column.values), -1)
    labels = tuple(distinct.text(row) for row in range(len(distinct.values)))
    return Column(
        column.name, "category", stored_like(column.cells, codes.astype(np.int32)), labels
    )


def _respelt(column: Column, name: str, kind: Kind, known: Sequence[str]) -> Column:
    exact = set(known)
    if exact.issuperset(column.labels):
        return replace(column, name=name, kind=kind)
    loose = loose_labels(known)
    spelt = [
        label if label in exact else loose.get(label_key(label), label) for label in column.labels
    ]
    labels = tuple(dict.fromkeys(spelt))
    codes = positions(spelt, labels)[column.values]
    return replace(
        column, name=name, kind=kind, cells=stored_like(column.cells, codes), labels=labels
    )


def _number(text: str) -> float:
    try:
        number = float(text)
    except ValueError:
        return np.nan
    return number if np.isfinite(number) else np.nan


def append_rows(table: Table, other: Table, found: Mapping[str, Column]) -> Table:
    """The table followed by the other's rows, whose matching columns are in `found`."""

    def joined(column: Column) -> Column:
        blank = Column(column.name, "number", np.full(len(other), np.nan))
        more = conform(
            found.get(column.name, blank), column.name, column.kind, column.labels, other
        )
        labels = tuple(dict.fromkeys(column.labels + more.labels))
        coded = column.kind in ("category", "text")
        values = positions(more.labels, labels)[more.values] if coded else more.values
        return replace(column.with_values(np.concatenate([column.values, values])), labels=labels)

    return replace(table, columns=tuple(joined(column) for column in table.columns))
