"""A table made ready for training: roles, splits, and an encoder fitted on the training rows."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import DTypeLike

from bpviz.data.encoder import Encoder
from bpviz.data.fitting import fit_encoder
from bpviz.data.limits import TINY
from bpviz.data.matching import append_rows, conform, match_columns
from bpviz.data.roles import Roles, roles_of, target_columns, understand, with_later_sentinels
from bpviz.data.splits import Pool, divide, fold_numbers
from bpviz.data.table import Table
from bpviz.data.wording import counted, quoted, rows_named
from bpviz.errors import InputError
from bpviz.settings import Settings

SPLITS = ("train", "validation", "test", "predict")

Rows = dict[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class Dataset:
    """`rows` gives the table's rows in each of `SPLITS`, in file order."""

    table: Table
    roles: Roles
    encoder: Encoder
    rows: Rows
    notices: tuple[str, ...] = ()

    def inputs(self, split: str, dtype: DTypeLike = np.float64) -> np.ndarray:
        return self.encoder.encode(self.table, dtype, self.rows[split])

    def targets(self, split: str, dtype: DTypeLike = np.float64) -> np.ndarray:
        return self.encoder.encode_targets(self.table, dtype, self.rows[split])

    def actual(self, split: str) -> np.ndarray:
        """Class indices as int32, or real values as (rows, targets)."""
        return self.encoder.actual(self.table, self.rows[split])

    def with_rows(self, rows: Mapping[str, np.ndarray], settings: Settings) -> "Dataset":
        """The same data on another split, with the encoder fitted afresh."""
        chosen = {split: np.sort(np.asarray(rows.get(split, ()), np.intp)) for split in SPLITS}
        encoder = fit_encoder(self.table, self.roles, chosen["train"], settings)
        return replace(self, encoder=encoder, rows=chosen)


def prepare(
    table: Table,
    settings: Settings,
    validation: Table | None = None,
    test: Table | None = None,
    encoder: Encoder | None = None,
) -> Dataset:
    """`validation` and `test` are the files that those settings name. A given encoder is kept."""
    if encoder:
        table = _as_trained(table, encoder)
    roles = roles_of(table, encoder) if encoder else understand(table, settings)
    notices = list(table.notices)
    own = len(table)
    spans = {}
    for split, other in (("validation", validation), ("test", test)):
        if other is not None:
            spans[split] = np.arange(len(table), len(table) + len(other))
            table = appended(table, roles, other)
            notices += [f"{other.name}: {notice}" for notice in other.notices]
    if spans and not encoder and settings.sentinels != "keep":
        roles = with_later_sentinels(table, roles)
    notices += roles.notices

    blank = np.logical_or.reduce([column.missing for column in target_columns(table, roles)])
    if blank[:own].all():
        raise InputError(f"No row of {table.name} has every target filled in; choose another.")
    pool = Pool.of(table, roles, np.flatnonzero(~blank[:own]), settings)
    shares = {split: _share(split, settings, split in spans) for split in ("validation", "test")}
    rows, remarks = divide(pool, shares["validation"], shares["test"], settings.seed)
    for split, span in spans.items():
        rows[split] = span[~blank[span]]
        if not rows[split].size:
            raise InputError(f"The {split} file has no target values to score; predict it instead.")
    rows["predict"] = np.flatnonzero(blank)
    rows = {split: rows[split] for split in SPLITS}

    if encoder:
        _refuse_new_classes(table, encoder, blank)
    fitted = encoder or fit_encoder(table, roles, rows["train"], settings)
    notices += remarks + _split_notices(table, roles, rows, pool.distinct)
    return Dataset(table, roles, fitted, rows, tuple(notices))


def folds(dataset: Dataset, k: int, settings: Settings) -> list[Rows]:
    """k splits of the non-test rows, in each of which one fold is the validation rows."""
    rows = np.sort(np.concatenate([dataset.rows["train"], dataset.rows["validation"]]))
    fold = fold_numbers(Pool.of(dataset.table, dataset.roles, rows, settings), k, settings.seed)
    return [
        {**dataset.rows, "train": rows[fold != number], "validation": rows[fold == number]}
        for number in range(k)
    ]


def _share(split: str, settings: Settings, from_file: bool) -> float | None:
    value = getattr(settings, split)
    if from_file or (value is None and split == "validation" and settings.optimizer == "bayes"):
        return 0.0
    if isinstance(value, str):
        raise InputError(f"The {split} file '{value}' was not loaded; open it, or give a fraction.")
    return value


def appended(table: Table, roles: Roles, other: Table) -> Table:
    names = table.names
    inputs, targets = ([names[at] for at in part] for part in (roles.inputs, roles.targets))
    found = match_columns(other, names, table.header, inputs, targets, inputs + targets)
    # An ignored column is kept for display only, so it must never be the cause of an error.
    usable = {
        column.name: found[column.name]
        for position, column in enumerate(table.columns)
        if column.name in found
        and (position not in roles.reasons or found[column.name].kind == column.kind)
    }
    return append_rows(table, other, usable)


def _as_trained(table: Table, encoder: Encoder) -> Table:
    """The table with its inputs and targets under the names and kinds that the encoder knows."""
    labels = {source.name: source.labels for source in encoder.inputs}
    labels |= dict.fromkeys(encoder.targets, encoder.classes)
    found = encoder.match(table, list(labels))
    known = {
        column: conform(column, name, encoder.columns[name], labels[name], table)
        if name in labels
        else replace(column, name=name)
        for name, column in found.items()
    }
    columns = tuple(known.get(column, column) for column in table.columns)
    return replace(table, columns=columns, header=table.header or len(known) < len(encoder.columns))


def _refuse_new_classes(table: Table, encoder: Encoder, blank: np.ndarray) -> None:
    if encoder.task == "classify" and (new := (encoder.actual(table) < 0) & ~blank).any():
        raise InputError(
            f"The class in {rows_named(np.flatnonzero(new))} is not one of this network's "
            f"({quoted(encoder.classes)}); train a new network on this file."
        )


def _split_notices(table: Table, roles: Roles, rows: Rows, distinct: int) -> list[str]:
    notices = []
    if rows["predict"].size:
        count = counted(len(rows["predict"]), "row")
        notices.append(f"The target is blank in {count}, which will be predicted, not trained on.")
    if not rows["validation"].size and not rows["test"].size:
        cause = f" (the file has only {counted(distinct, 'distinct row')})" * (distinct < TINY)
        notices.append(f"All rows are used for training{cause}, so there is no held-out score.")
    elif roles.task == "classify":
        target = target_columns(table, roles)[0]
        counts = np.bincount(target.values[rows["train"]], minlength=len(target.labels))
        if unseen := [target.labels[code] for code in np.flatnonzero(counts == 0)]:
            notices.append(f"No training row is {quoted(unseen)}, so that cannot be learnt.")
    return notices
