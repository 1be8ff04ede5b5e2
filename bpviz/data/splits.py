"""Dividing rows between training, validation and test, and into folds."""

from dataclasses import dataclass

import numpy as np

from bpviz.data.limits import TINY
from bpviz.data.repeats import fingerprints, joined, units_of
from bpviz.data.roles import Roles, target_columns
from bpviz.data.selection import select
from bpviz.data.table import Column, Table
from bpviz.data.wording import counted
from bpviz.errors import InputError
from bpviz.settings import Settings

DEFAULT_SHARE = 0.15
_FEW_LEVELS, _LARGEST_TRUTH_TABLE = 12, 256


@dataclass(frozen=True)
class Pool:
    """Rows to divide, each with its unit (repeats and groups) and its stratum."""

    rows: np.ndarray
    units: np.ndarray
    strata: np.ndarray
    distinct: int
    repeats_together: bool
    classify: bool
    method: str
    tiny: bool

    @classmethod
    def of(cls, table: Table, roles: Roles, rows: np.ndarray, settings: Settings) -> "Pool":
        if settings.split == "group" and not settings.group:
            raise InputError("A split by group needs the group setting; name the column there.")
        inputs = [table.columns[position] for position in roles.inputs]
        targets = target_columns(table, roles)
        repeats = units_of(fingerprints(inputs, len(table))[rows])
        if _are_coarse(inputs, rows, repeats):
            whole_rows = units_of(fingerprints([*inputs, *targets], len(table))[rows])
            # With answers of their own these are no copies, and keeping them together would
            # hide whole categories from training.
            repeats = whole_rows if whole_rows.max() > len(rows) / 2 else repeats
        units = repeats
        if settings.group:
            groups = [table.columns[at] for at in select([settings.group], table.names)]
            units = joined(units_of(fingerprints(groups, len(table))[rows]), repeats)
        strata = _strata(targets[0], rows)
        distinct = int(repeats.max()) + 1
        unit_of_repeat = np.empty(distinct, np.intp)
        unit_of_repeat[repeats] = units
        together = bool((unit_of_repeat[repeats] == units).all())
        method = settings.split or "stratified"
        tiny = distinct < TINY or (distinct == len(rows) and _is_truth_table(inputs, rows))
        return cls(rows, units, strata, distinct, together, roles.task == "classify", method, tiny)

    def queue(self, seed: int) -> tuple[np.ndarray, np.ndarray]:
        """Units in an order of which any stretch is a fair sample, and each one's row count."""
        sizes = np.bincount(self.units)
        if self.method == "order":
            return np.arange(len(sizes))[::-1], sizes
        order = np.random.default_rng(seed).permutation(len(sizes))
        if self.method == "random":
            return order, sizes
        strata = np.empty(len(sizes), np.int16)
        strata[self.units] = self.strata
        # Each unit's place is how far through its own stratum it comes, from 0 to 1.
        by_stratum = np.argsort(strata[order], kind="stable")
        stratum, size = strata[order[by_stratum]], sizes[order[by_stratum]]
        totals = np.bincount(stratum, size)
        place = np.empty(len(sizes))
        place[by_stratum] = (size.cumsum() - size / 2 - totals.cumsum()[stratum]) / totals[stratum]
        # Ties between strata fall to the shuffle, so that no class is always first.
        return order[np.argsort(place + np.arange(len(sizes)) * (1e-9 / len(sizes)))], sizes

    def spare(self, queue: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """The queue without the units that training cannot do without."""
        needed = np.zeros(len(sizes), bool)
        needed[queue[-1]] = True
        if self.method != "order":
            needed |= sizes > len(self.rows) * max(0.1, 3 / len(sizes))
            if self.classify:
                rank = np.empty(len(sizes), np.intp)
                rank[queue] = np.arange(len(sizes))
                last = np.full(self.strata.max() + 1, -1)
                np.maximum.at(last, self.strata, rank[self.units])
                needed[queue[last]] = True
        return queue[~needed[queue]]


def _are_coarse(inputs: list[Column], rows: np.ndarray, repeats: np.ndarray) -> bool:
    """Whether the inputs are categories or a few levels each, and so recur often by chance."""
    if len(rows) < 5 * (repeats.max() + 1):
        return False
    return all(c.labels or len(np.unique(c.values[rows])) <= _FEW_LEVELS for c in inputs)


def _is_truth_table(inputs: list[Column], rows: np.ndarray) -> bool:
    """Given that the rows all differ: whether they are every combination of two-valued inputs."""
    complete = len(rows) == 2 ** len(inputs) <= _LARGEST_TRUTH_TABLE
    return complete and all(len(np.unique(column.values[rows])) == 2 for column in inputs)


def _strata(target: Column, rows: np.ndarray) -> np.ndarray:
    values = target.values[rows]
    if target.kind == "category":
        return values
    ordered, bands = np.sort(values), min(max(len(rows) // 10, 1), 10)
    return np.searchsorted(ordered[np.arange(1, bands) * len(rows) // bands], values, "right")


def divide(
    pool: Pool, validation: float | None, test: float | None, seed: int
) -> tuple[dict[str, np.ndarray], list[str]]:
    """Rows for each split, and notices. A share of None is automatic."""
    default = 0.0 if pool.tiny else DEFAULT_SHARE
    # Test comes first, so that its rows do not depend on the validation share.
    asked = {"test": test, "validation": validation}
    shares = {name: default if share is None else share for name, share in asked.items()}
    if sum(shares.values()) >= 1:
        raise InputError(
            f"Validation ({shares['validation']:g}) and test ({shares['test']:g}) leave no rows "
            "for training; make them add up to less than 1."
        )
    if not any(shares.values()):
        return {"train": pool.rows, "validation": pool.rows[:0], "test": pool.rows[:0]}, []

    queue, sizes = pool.queue(seed)
    queue = pool.spare(queue, sizes)
    fate = np.zeros(len(sizes), np.int8)
    notices = []
    for code, (name, share) in enumerate(shares.items(), 1):
        if share:
            middles = sizes[queue].cumsum() - sizes[queue] / 2
            count = max(1, int(np.searchsorted(middles, share * len(pool.rows), "right")))
            if not queue.size:
                notices.append(f"There are too few separate rows or groups to spare for {name}.")
            fate[queue[:count]], queue = code, queue[count:]
    if repeats := len(pool.rows) - pool.distinct:
        notices.append(
            f"The inputs are repeated in {counted(repeats, 'row')}; repeats stay in one split."
            if pool.repeats_together
            else "Groups stay in one split, though some rows are repeated across groups."
        )
    fates = fate[pool.units]
    return {name: pool.rows[fates == code] for code, name in enumerate(("train", *shares))}, notices


def fold_numbers(pool: Pool, k: int, seed: int) -> np.ndarray:
    """Which of k folds holds each row out."""
    queue, sizes = pool.queue(seed)
    if not 2 <= k <= len(sizes):
        raise InputError(
            f"Cannot make {k} folds from {len(sizes):,} separate rows or groups; "
            "ask for at least 2, and no more than there are."
        )
    if pool.method == "order":
        queue = queue[::-1]
    middles = sizes[queue].cumsum() - sizes[queue] / 2
    # However uneven the units are, every fold gets at least one.
    steps = np.arange(k)
    starts = np.searchsorted(middles, steps * len(pool.rows) / k) - steps
    starts = np.maximum.accumulate(starts.clip(0, len(sizes) - k)) + steps
    fold = np.empty(len(sizes), np.intp)
    fold[queue] = np.searchsorted(starts, np.arange(len(sizes)), "right") - 1
    return fold[pool.units]
