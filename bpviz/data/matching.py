"""Finding the training file's columns in another file, and reading them the same way."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from bpviz.data.features import positions
from bpviz.data.reading.dates import certain_days
from bpviz.data.table import Column, Kind, Table
from bpviz.data.wording import counted, quoted
from bpviz.errors import InputError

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
    found = _by_name(table, names) if table.header else {}
    absent = [name for name in needed if name not in found]
    if not absent:
        return found
    if table.header and header:
        noun = "column" if len(absent) == 1 else "columns"
        raise InputError(
            f"{table.name} lacks the {noun} {quoted(absent, 12)}; it has {quoted(table.names)}."
        )
    everything, required = set(names), set(needed)
    layouts = [
        [name for name in names if name in kept]
        for kept in (everything, everything - set(targets), {*inputs, *targets}, set(inputs))
        if required <= kept
    ]
    fitting = [
        dict(zip(layout, table.columns, strict=True))
        for layout in layouts
        if len(layout) == len(table.columns)
    ]
    if not fitting:
        widths = " or ".join(str(width) for width in sorted({len(layout) for layout in layouts}))
        raise InputError(
            f"{table.name} has {counted(len(table.columns), 'column')}, but to match by position "
            f"it needs {widths}, in the order {quoted(layouts[-1], 8)}."
        )
    return fitting[0] if all(one == fitting[0] for one in fitting) else max(fitting, key=likeness)


def _by_name(table: Table, names: Sequence[str]) -> Matched:
    exact = {column.name: column for column in table.columns}
    found = {name: exact.pop(name) for name in names if name in exact}
    keys = [_name_key(name) for name in exact]
    # A spelling that fits two columns fits neither.
    counts = Counter(keys) + Counter(_name_key(name) for name in names if name not in found)
    loose = dict(zip(keys, exact.values(), strict=True))
    for name in names:
        if name not in found and (key := _name_key(name)) in loose and counts[key] == 2:
            found[name] = loose[key]
    return found


def _name_key(name: str) -> str:
    return "".join(name.replace("_", " ").split()).casefold()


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
    return Column(name, kind, values)


def as_category(column: Column) -> Column:
    """Numbers and dates as labels, in rising order."""
    if column.kind in ("category", "text"):
        return column
    filled = ~column.missing
    distinct = Column(column.name, column.kind, np.unique(column.values[filled]))
    codes = np.where(filled, np.searchsorted(distinct.values, column.values), -1)
    labels = tuple(distinct.text(row) for row in range(len(distinct.values)))
    return Column(column.name, "category", codes.astype(np.int32), labels)


def _respelt(column: Column, name: str, kind: Kind, known: Sequence[str]) -> Column:
    exact = set(known)
    if exact.issuperset(column.labels):
        return Column(name, kind, column.values, column.labels)
    # A spelling that fits two known labels fits neither.
    loose: dict[str | float, str | None] = {}
    for label in known:
        key = _label_key(label)
        loose[key] = None if key in loose else label
    spelt = [
        label if label in exact else loose.get(_label_key(label)) or label
        for label in column.labels
    ]
    labels = tuple(dict.fromkeys(spelt))
    return Column(name, kind, positions(spelt, labels)[column.values], labels)


def _label_key(label: str) -> str | float:
    number = _number(label)
    return label.strip().casefold() if np.isnan(number) else number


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
        return Column(column.name, column.kind, np.concatenate([column.values, values]), labels)

    return replace(table, columns=tuple(joined(column) for column in table.columns))
