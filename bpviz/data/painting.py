"""A table's rows as points on a plane, to be added, moved and erased by hand."""

import math
from dataclasses import dataclass, replace

import numpy as np

from bpviz.data.dataset import Dataset
from bpviz.data.roles import target_columns
from bpviz.data.splitting.past import NEW
from bpviz.data.table import Column, Table

MOST_POINTS = 5000
_EDITED = ", edited"


def why_unpaintable(dataset: Dataset) -> str:
    roles, table = dataset.roles, dataset.table
    if dataset.series or roles.autoencodes:
        kind = "a forecast" if dataset.series else "an autoencoder"
        return f"Points cannot be painted for {kind}. Choose another Answer."
    axes = [table.columns[at] for at in roles.inputs]
    needed = (2,) if roles.task == "classify" else (1, 2)
    fits = len(roles.targets) == 1 and len(axes) in needed and not roles.image
    if not (fits and all(a.kind == "number" and np.nanstd(a.values) > 0 for a in axes)):
        return "Points can be painted where one or two numbers predict one column."
    if len(table) > MOST_POINTS:
        return f"Points can be painted on up to {MOST_POINTS:,} rows."
    return ""


@dataclass(frozen=True, eq=False)
class Points:
    """Columns are given by position. On a curve, `up` is the target itself."""

    table: Table
    splits: np.ndarray  # each row's standing, which it keeps through every edit
    across: int
    up: int
    target: int

    @classmethod
    def of(cls, dataset: Dataset) -> "Points":
        roles, columns = dataset.roles, list(dataset.table.columns)
        (target,), (columns[target],) = roles.targets, target_columns(dataset.table, roles)
        name = dataset.table.name.removesuffix(_EDITED) + _EDITED
        across, up, *_ = *roles.inputs, target
        return cls(Table(name, tuple(columns)), dataset.standings, across, up, target)

    @property
    def places(self) -> np.ndarray:
        """As (rows, 2)."""
        return np.column_stack([self.table.columns[at].values for at in (self.across, self.up)])

    @property
    def answers(self) -> Column:
        return self.table.columns[self.target]

    def added(self, x: float, y: float, answer: float) -> "Points":
        """`answer` is a quantity or a class's number. Any other cell of the row is missing."""
        if labels := self.answers.labels:  # the one in hand may have been erased since
            answer = min(max(round(answer), 0), len(labels) - 1)
        cells = {self.target: answer, self.across: x, self.up: y}
        columns = (
            column.with_values(_extended(column.values, cells.get(at)))
            for at, column in enumerate(self.table.columns)
        )
        table = replace(self.table, columns=tuple(columns))
        return replace(self, table=table, splits=_extended(self.splits, NEW))

    def moved(self, row: int, x: float, y: float) -> "Points":
        points = self
        for at, value in (self.across, x), (self.up, y):
            values = (column := self.table.columns[at]).values.copy()
            values[row] = value
            points = points._with_column(at, column.with_values(values))
        return points

    def without(self, erased: np.ndarray) -> "Points":
        """`erased` is a mask."""
        kept = np.flatnonzero(~erased)
        return replace(self, table=self.table.take(kept), splits=self.splits[kept])

    def with_new_class(self) -> "Points":
        """Its name sorts last, so that the others keep their colours."""
        last = self.answers.labels[-1]
        if last.isdecimal():
            name = str(int(last) + 1)
        else:
            name = chr(ord(last) + 1) if len(last) == 1 and last.upper() < "Z" else f"{last} 2"
        labels = (*self.answers.labels, name)
        return self._with_column(self.target, replace(self.answers, labels=labels))

    def lack(self) -> str:
        """What has yet to be painted before anything can be learnt."""
        answers = self.answers
        if len(np.unique(answers.values[~answers.missing])) < 2:
            return "points of two classes" if answers.labels else "points of two heights"
        if any(len(np.unique(axis[np.isfinite(axis)])) < 2 for axis in self.places.T):
            return "points that differ in both directions"
        return ""

    def _with_column(self, at: int, column: Column) -> "Points":
        columns = (*self.table.columns[:at], column, *self.table.columns[at + 1 :])
        return replace(self, table=replace(self.table, columns=columns))


def tidy(value: float, low: float, high: float) -> float:
    """Within an axis, and with no more digits than a hand can mean on it."""
    return round(min(max(value, low), high), 3 - math.floor(math.log10(high - low)))


def _extended(values: np.ndarray, cell: float | None) -> np.ndarray:
    missing = np.nan if values.dtype.kind == "f" else -1
    return np.append(values, values.dtype.type(missing if cell is None else cell))
