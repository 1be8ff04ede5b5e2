"""The rows to divide: which must stay together, which are alike, and which come last."""

from dataclasses import dataclass, replace

import numpy as np

from bpviz.data.limits import TINY
from bpviz.data.roles import Roles, target_columns
from bpviz.data.splitting.clocks import times_of
from bpviz.data.splitting.division import Division
from bpviz.data.splitting.units import fingerprints, groups_of, joined, lies_within, units_of
from bpviz.data.table import Column, Table
from bpviz.data.wording import counted

_FEW_LEVELS, _LARGEST_TRUTH_TABLE = 12, 256


@dataclass(frozen=True)
class Pool:
    """Each row has a unit, which stays in one split, and a stratum, which is shared out."""

    rows: np.ndarray
    units: np.ndarray
    strata: np.ndarray
    classes: np.ndarray | None  # if each must keep a training row
    ordered: bool  # units are numbered from first to last, and the last are held out
    distinct: int
    tiny: bool
    notices: tuple[str, ...]

    @classmethod
    def of(cls, table: Table, roles: Roles, rows: np.ndarray, division: Division) -> "Pool":
        inputs = [table.columns[position] for position in roles.inputs]
        targets = target_columns(table, roles)
        units = repeats = _repeats(inputs, targets, rows)
        if group := division.group_column(table):
            units = joined(groups_of(group, rows), units)
        if division.method == "time":
            whole = units if division.group or division.by_class else None
            units = _by_time(times_of(table, division.clock)[rows], whole)

        ordered = division.looks_ahead
        stratified = division.by_class or division.method in ("stratified", "group")
        strata = _strata(targets[0], rows, units) if stratified else np.zeros(len(rows), np.int8)
        guarded = roles.task == "classify" and (stratified or not ordered)
        distinct = int(repeats.max()) + 1
        tiny = distinct < TINY or (distinct == len(rows) and _is_truth_table(inputs, rows))
        classes = targets[0].values[rows] if guarded else None
        return cls(rows, units, strata, classes, ordered, distinct, tiny, _notices(repeats, units))

    def only(self, chosen: np.ndarray) -> "Pool":
        """Some of the rows, in whole units."""
        return replace(
            self,
            rows=self.rows[chosen],
            units=np.unique(self.units[chosen], return_inverse=True)[1],
            strata=self.strata[chosen],
            classes=None if self.classes is None else self.classes[chosen],
        )


def _repeats(inputs: list[Column], targets: list[Column], rows: np.ndarray) -> np.ndarray:
    def equal_in(columns: list[Column]) -> np.ndarray:
        return units_of(fingerprints((c.values for c in columns), len(columns[0].values))[rows])

    repeats = equal_in(inputs)
    if not _are_coarse(inputs, rows, repeats):
        return repeats
    # Coarse inputs recur by chance, so rows with different targets are not copies. Keeping them in
    # one split would hide whole categories from training.
    whole_rows = equal_in([*inputs, *targets])
    return whole_rows if whole_rows.max() > len(rows) / 2 else repeats


def _are_coarse(inputs: list[Column], rows: np.ndarray, repeats: np.ndarray) -> bool:
    """Whether the inputs are categories or a few levels each, and so recur often by chance."""
    if len(rows) < 5 * (repeats.max() + 1):
        return False
    return all(c.labels or len(np.unique(c.values[rows])) <= _FEW_LEVELS for c in inputs)


def _is_truth_table(inputs: list[Column], rows: np.ndarray) -> bool:
    """Given that the rows all differ: whether they are every combination of two-valued inputs."""
    complete = len(rows) == 2 ** len(inputs) <= _LARGEST_TRUTH_TABLE
    return complete and all(len(np.unique(column.values[rows])) == 2 for column in inputs)


def _by_time(times: np.ndarray, units: np.ndarray | None) -> np.ndarray:
    """The units numbered from earliest to latest. Without any, each moment is one."""
    moments = np.unique(times, return_inverse=True)[1]
    if units is None:
        return moments
    centres = np.bincount(units, moments) / np.bincount(units)
    return np.argsort(np.argsort(centres, kind="stable"))[units]


def _strata(target: Column, rows: np.ndarray, units: np.ndarray) -> np.ndarray:
    values = target.values[rows]
    if target.kind == "category":
        return values
    ordered, bands = np.sort(values), min(max((int(units.max()) + 1) // 10, 1), 10)
    return np.searchsorted(ordered[np.arange(1, bands) * len(rows) // bands], values, "right")


def _notices(repeats: np.ndarray, units: np.ndarray) -> tuple[str, ...]:
    if not (count := len(repeats) - int(repeats.max()) - 1):
        return ()
    repeated = f"The inputs are repeated in {counted(count, 'row')}"
    if lies_within(repeats, units):
        return (f"{repeated}; repeats stay in one split.",)
    return (f"{repeated}, in other groups or at other times, so repeats may be in two splits.",)
