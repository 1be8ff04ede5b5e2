"""The rows of each split: dealt from the table or taken from files, and never met in training."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from bpviz.data.roles import Roles
from bpviz.data.splitting.clocks import times_of
from bpviz.data.splitting.dealing import deal
from bpviz.data.splitting.division import Division
from bpviz.data.splitting.overlap import copies
from bpviz.data.splitting.past import NEW, STANDINGS, TESTED, TRAINED, VALIDATED, Past
from bpviz.data.splitting.pool import Pool
from bpviz.data.table import Column, Table
from bpviz.data.wording import counted, rows_named
from bpviz.errors import InputError
from bpviz.settings import Settings

DEFAULT_SHARE = 0.15
MAY_HAVE_MET = "the imported network may have been trained on these rows or their groups"

Rows = dict[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class HeldFile:
    """A validation or test file, whose rows follow the main table's."""

    name: str
    start: int
    rows: np.ndarray  # those with a target


def shares_of(settings: Settings, files: Mapping[str, HeldFile], default: float) -> list[float]:
    """For test, then validation: in that order, the test rows do not depend on the other share."""
    shares = []
    for split in "test", "validation":
        value = 0.0 if split in files else settings.of_dataset()[split]
        if isinstance(value, str):
            raise InputError(
                f"The {split} file '{value}' was not loaded; open it, or give a fraction."
            )
        shares.append(default if value is None else value)
    if sum(shares) >= 1:
        raise InputError(
            f"Validation ({shares[1]:g}) and test ({shares[0]:g}) leave no rows for training; "
            "make them add up to less than 1."
        )
    return shares


def divide(
    pool: Pool,
    shares: list[float],
    seed: int,
    standings: np.ndarray | None,
    kept: np.ndarray | None = None,
) -> tuple[Rows, list[str]]:
    """`standings` says how imported weights have met each row of the table, and `kept` how an
    earlier run did."""
    notices = list(pool.notices) if any(shares) else []
    known = [each[pool.rows] for each in (standings, kept) if each is not None]
    if not (known and any(shares)):
        fates = _dealt(pool, shares, seed)
        lack = "too few separate rows or groups"
    else:
        fates = _as_before(pool, shares, seed, np.min(known, axis=0))
        lack = "too few rows that the network has not met"
        if standings is not None and (count := np.count_nonzero(known[0] == TRAINED)):
            notices.append(
                f"The network was trained on {counted(int(count), 'row')} of these before, or on "
                "their groups, so those stay training rows."
            )
    rows = {split: pool.rows[fates == fate] for fate, split in enumerate(STANDINGS)}
    for split, share in zip(("test", "validation"), shares, strict=True):
        if share and not rows[split].size:
            notices.append(f"There are {lack} to spare for {split}.")
    return rows, notices


def _dealt(pool: Pool, shares: list[float], seed: int) -> np.ndarray:
    if not any(shares):
        return np.full(len(pool.rows), TRAINED)
    return np.array([TRAINED, TESTED, VALIDATED], np.int8)[deal(pool, shares, seed)]


def _as_before(pool: Pool, shares: list[float], seed: int, standings: np.ndarray) -> np.ndarray:
    """Rows keep their split, and the new ones are dealt. No unit gets a better standing than its
    most familiar row had."""
    closest = np.full(pool.units.max() + 1, NEW, np.int8)
    np.minimum.at(closest, pool.units, standings)
    before = closest[pool.units]
    # Rows are dealt afresh if they are new, if the split goes by order, or if keeping their earlier
    # split would hold out far more rows than was asked.
    fresh = (before == NEW) | pool.ordered
    for fate, share in zip((TESTED, VALIDATED), shares, strict=True):
        if np.mean(before == fate) > min(2 * share, share + (1 - sum(shares)) / 3):
            fresh |= before == fate
    fates = before.copy()
    if fresh.any():
        # Dealing gives every share a row. A few more rows each week would soon be mostly held out.
        wanted = [
            share if share * fresh.sum() >= 1 or np.mean(~fresh & (before == fate)) < share else 0
            for fate, share in zip((TESTED, VALIDATED), shares, strict=True)
        ]
        fates[fresh] = _dealt(pool.only(fresh), wanted, seed)
    return np.where(fates > before, TRAINED, fates)


def from_files(
    table: Table,
    roles: Roles,
    own: np.ndarray,
    files: Mapping[str, HeldFile],
    standings: np.ndarray | None,
) -> tuple[Rows, list[str]]:
    """Each file's rows, without those that are among the table's `own` or were trained on."""
    rows, notices = {}, []
    for split, file in files.items():
        if not file.rows.size:
            raise InputError(f"The {split} file has no target values to score; predict it instead.")
        met = copies(table, roles, own, file.rows)
        where = f"also in {table.name}"
        if standings is not None and (trained := standings[file.rows] == TRAINED).any():
            where = f"{where}, or rows" if met.any() else "rows"
            where, met = f"{where} that the network was trained on", met | trained
        if met.all():
            raise InputError(
                f"The {split} file {file.name} overlaps the training data: all "
                f"{counted(len(met), 'row')} of it are {where}, so none is held out. "
                f"Give other rows, or a fraction such as 0.15."
            )
        if met.any():
            notices.append(
                f"The {split} file {file.name} overlaps the training data: {met.sum():,} of its "
                f"{counted(len(met), 'row')} ({rows_named(file.rows[met] - file.start, 3)}) are "
                f"{where}, and are not scored."
            )
        rows[split] = file.rows[~met]
    return rows, notices


def as_held(
    division: Division, table: Table, roles: Roles, rows: Rows, files: Mapping[str, HeldFile]
) -> Division:
    """The division's words, made to fit the rows that were in fact held out."""
    if not files:  # with none held out, they still describe the folds of a cross-validation
        return division
    dealt = any(rows[split].size for split in ("validation", "test") if split not in files)
    sentences = [f"The {split} rows are those of {file.name}." for split, file in files.items()]
    reason = " ".join([*sentences, division.reason] if dealt else sentences)
    if "test" not in files:
        return replace(division, reason=reason, doubt=division.doubt if dealt else "")
    doubt, train, test = "", rows["train"], rows["test"]
    if "validation" in files and copies(table, roles, rows["validation"], test).any():
        doubt = "these rows, being validation rows too, also chose when training stopped"
    if division.method == "time":
        times = times_of(table, division.clock)
        if times[train].min() < np.median(times[test]) < times[train].max():
            doubt = "these rows lie in time among training rows that are much like them"
    if shares_a_group(division.group_column(table), rows):
        doubt = f"rows of one '{division.group}' are in both the test file and the training rows"
    return replace(division, reason=reason, doubt=doubt)


def with_past(
    division: Division, table: Table, rows: Rows, past: Past, standings: np.ndarray | None
) -> Division:
    """The division's words, made to fit what imported weights have met."""
    if not past.complete:
        return replace(division, doubt=MAY_HAVE_MET)
    if standings is None:
        return division
    if division.identifier and not division.clock:
        apart = not shares_a_group(division.cases(table, division.identifier), rows)
        division = replace(division, doubt="" if apart else division.doubt)
    if (standings == NEW).all():
        return division
    kept = "Rows that the network has met are held out only if they were before."
    return replace(division, reason=f"{division.reason} {kept}")


def with_kept(division: Division, rows: Rows, kept: np.ndarray | None) -> Division:
    """The division's words, made to fit the splits that rows had in an earlier run."""
    if kept is None or (kept == NEW).all():
        return division
    own = [kept[rows[split][rows[split] < len(kept)]] for split in STANDINGS]
    moved = sum(np.count_nonzero((was != NEW) & (was != now)) for now, was in enumerate(own))
    words = "Rows that were there before keep their splits"
    if moved:
        why = "which are no longer the latest" if division.looks_ahead else "to keep the split fair"
        words += f", except for {counted(int(moved), 'held-out row')}, {why}"
    return replace(division, reason=f"{division.reason} {words}.")


def shares_a_group(column: Column | None, rows: Rows) -> bool:
    if column is None:
        return False
    tested = rows["test"][~column.missing[rows["test"]]]
    return bool(np.isin(column.values[tested], column.values[rows["train"]]).any())
