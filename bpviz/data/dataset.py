"""A table made ready for training: roles, splits, and an encoder fitted on the training rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import DTypeLike

from bpviz.data.autoencoding import NO_FOLDS, refuse_autoencoder
from bpviz.data.encoder import Encoder
from bpviz.data.fitting import date_parts, fit_encoder
from bpviz.data.further import ingredients
from bpviz.data.headroom import with_headroom
from bpviz.data.limits import TINY
from bpviz.data.matching import append_rows, conform, match_columns
from bpviz.data.roles import Roles, roles_of, target_columns, understand, with_later_sentinels
from bpviz.data.series.coding import series_encoder
from bpviz.data.series.describing import origin_words
from bpviz.data.series.series import Series
from bpviz.data.splitting import holding
from bpviz.data.splitting.dealing import fold_numbers
from bpviz.data.splitting.division import Division, choose_division
from bpviz.data.splitting.holding import DEFAULT_SHARE, HeldFile, Rows
from bpviz.data.splitting.past import NEW, STANDINGS, Past
from bpviz.data.splitting.pool import Pool
from bpviz.data.table import Table
from bpviz.data.wording import counted, quoted, rows_named
from bpviz.errors import InputError
from bpviz.settings import Settings

SPLITS = ("train", "validation", "test", "predict")

ALL_TRAINED = "All rows are used for training"

_NO_PAST = Past()


@dataclass(frozen=True, eq=False)
class Dataset:
    """`rows` gives the table's rows in each of `SPLITS`, in file order. `past` holds the rows that
    imported weights had met before. With a `series`, the table is made of its windows."""

    table: Table
    roles: Roles
    encoder: Encoder
    rows: Rows
    notices: tuple[str, ...] = ()
    division: Division = field(default_factory=Division)
    past: Past = _NO_PAST
    series: Series | None = None

    @property
    def file(self) -> "Dataset | Series":
        """Its `table` and `roles` are those that the user chooses columns from."""
        return self.series or self

    def inputs(self, split: str, dtype: DTypeLike = np.float64) -> np.ndarray:
        return self.encoder.encode(self.table, dtype, self.rows[split])

    def targets(self, split: str, dtype: DTypeLike = np.float64) -> np.ndarray:
        return self.encoder.encode_targets(self.table, dtype, self.rows[split])

    def actual(self, split: str) -> np.ndarray:
        """Class indices as int32, or real values as (rows, targets)."""
        return self.encoder.actual(self.table, self.rows[split])

    def with_rows(self, rows: Mapping[str, np.ndarray], settings: Settings) -> "Dataset":
        """The same data on another split, for new weights, with the encoder fitted afresh."""
        chosen = {split: np.sort(np.asarray(rows.get(split, ()), np.intp)) for split in SPLITS}
        if series := self.series:
            for split, later in ("train", "test"), ("train", "validation"), ("validation", "test"):
                chosen[split] = series.apart(chosen[split], chosen[later])
            known = self.table, self.roles, chosen["train"]
            encoder = series_encoder(*known, settings, series.framing)
        else:
            encoder = _fitted(self.table, self.roles, chosen["train"], settings, self.division)
        return replace(self, encoder=encoder, rows=chosen, past=_NO_PAST)

    @property
    def standings(self) -> np.ndarray:
        """Each row's split, as `prepare` takes them to be `kept`."""
        splits = np.full(len(self.table), NEW, np.int8)
        for standing, split in enumerate(STANDINGS):
            splits[self.rows[split]] = standing
        return splits

    @property
    def suspects(self) -> dict[int, str]:
        """The inputs that the network uses though they may give the target away, and why."""
        used = {self.roles.inputs[at] for at in self.encoder.used}
        return {at: why for at, why in self.roles.suspects.items() if at in used}

    @property
    def split_words(self) -> str:
        """Which rows are held out, and why."""
        held = len(self.rows["validation"]) + len(self.rows["test"])
        return self.division.reason if held or self.series else "No rows are held out."

    def row_words(self, row: int) -> str:
        """Such as "Row 17 (line 18), a training row"."""
        kinds = {"train": "a training row", "predict": "with no target"}
        split = next((name for name, rows in self.rows.items() if row in rows), None)
        place, name = self.table.where(row), f"Row {row + 1}"
        if self.series:
            place = f"from {origin_words(self.series.framed, self.series.windows.origins[row])}"
        words = name if place.lower() == name.lower() else f"{name} ({place})"
        return f"{words}, {kinds.get(split, f'a {split} row')}" if split else words

    def past_once_trained(self) -> Past:
        return self.past.after(
            self.table, self.encoder, self.rows, self.division.group_column(self.table)
        )


def prepare(
    table: Table,
    settings: Settings,
    validation: Table | None = None,
    test: Table | None = None,
    encoder: Encoder | None = None,
    past: Past = _NO_PAST,
    kept: np.ndarray | None = None,
) -> Dataset:
    """`validation` and `test` are the files that those settings name. An imported network brings
    its `encoder`, which is kept, and its `past`. `kept` is each row's split in an earlier run."""
    if encoder:
        table = as_trained(table, encoder)
    roles = roles_of(table, encoder) if encoder else understand(table, settings)
    roles, division = with_division(table, roles, settings, keep_inputs=bool(encoder))
    notices, own_rows = list(table.notices), len(table)
    others = {s: t for s, t in (("validation", validation), ("test", test)) if t is not None}
    for other in others.values():
        table = appended(table, roles, other)
        notices += [f"{other.name}: {notice}" for notice in other.notices]
    if others and not encoder and settings.sentinels != "keep":
        roles = with_later_sentinels(table, roles)
    notices += roles.notices

    blank = _blank(table, roles)
    if encoder:
        _refuse_new_classes(table, encoder, blank)
    pool = Pool.of(table, roles, _with_targets(table, blank[:own_rows]), division)
    files, start = {}, own_rows
    for split, other in others.items():
        filled = start + np.flatnonzero(~blank[start : start + len(other)])
        files[split], start = HeldFile(other.name, start, filled), start + len(other)

    standings = None
    if encoder and past.marks:
        standings = past.standings(table, encoder, division.group_column(table))
        past = past.given(standings)
    default = DEFAULT_SHARE if past.complete and not pool.tiny else 0.0
    shares = holding.shares_of(settings, files, default)
    dealt, remarks = holding.divide(pool, shares, settings.seed_of_split, standings, kept)
    given, overlaps = holding.from_files(table, roles, pool.rows, files, standings)
    rows = dealt | given | {"predict": np.flatnonzero(blank)}
    division = holding.as_held(division, table, roles, rows, files)
    division = holding.with_past(division, table, rows, past, standings)
    division = holding.with_kept(division, rows, kept)

    fitted = encoder or _fitted(table, roles, rows["train"], settings, division)
    dataset = Dataset(table, roles, fitted, rows, (), division, past)
    notices += [*_date_notices(dataset), *remarks, *overlaps, *_split_notices(dataset, pool)]
    return replace(dataset, notices=tuple(notices))


def with_division(
    table: Table, roles: Roles, settings: Settings, keep_inputs: bool = False
) -> tuple[Roles, Division]:
    """How to divide the table, and the roles once a group that was found is no input."""
    division = choose_division(table, roles, _with_targets(table, _blank(table, roles)), settings)
    if division.group and not keep_inputs:
        at = table.names.index(division.group)
        roles = roles if at in ingredients(table, settings) else roles.grouped_by(at)
    return roles, division


def folds(dataset: Dataset, k: int, settings: Settings) -> list[Rows]:
    """k splits of the non-test rows, in each of which one fold is the validation rows. Where the
    last rows are held out, a fold is predicted from the earlier ones alone."""
    refuse_autoencoder(dataset.encoder, NO_FOLDS)
    rows = np.sort(np.concatenate([dataset.rows["train"], dataset.rows["validation"]]))
    pool = Pool.of(dataset.table, dataset.roles, rows, dataset.division)
    if dataset.division.looks_ahead:
        fold = fold_numbers(pool, k + 1, settings.seed_of_split)
        pairs = [(fold < number, fold == number) for number in range(1, k + 1)]
    else:
        fold = fold_numbers(pool, k, settings.seed_of_split)
        pairs = [(fold != number, fold == number) for number in range(k)]
    return [
        dataset.rows | {"train": rows[known], "validation": rows[held]} for known, held in pairs
    ]


def _fitted(
    table: Table, roles: Roles, rows: np.ndarray, settings: Settings, division: Division
) -> Encoder:
    parts = date_parts(table, roles, rows, settings, division.looks_ahead)
    encoder = fit_encoder(table, roles, rows, settings, parts)
    if not division.looks_ahead or roles.image or roles.autoencodes:
        return encoder
    in_order = rows[np.argsort(division.times(table)[rows], kind="stable")]
    return with_headroom(encoder, table, roles, in_order, settings)


def _blank(table: Table, roles: Roles) -> np.ndarray:
    return np.logical_or.reduce([column.missing for column in target_columns(table, roles)])


def _with_targets(table: Table, blank: np.ndarray) -> np.ndarray:
    if blank.all():
        raise InputError(f"No row of {table.name} has every target filled in; choose another.")
    return np.flatnonzero(~blank)


def appended(table: Table, roles: Roles, other: Table) -> Table:
    names = table.names
    inputs, targets = ([names[at] for at in part] for part in (roles.inputs, roles.targets))
    needed = inputs if roles.autoencodes else inputs + targets
    found = match_columns(other, names, table.header, inputs, targets, needed)
    # An ignored column is kept for display only, so it must never be the cause of an error.
    usable = {
        column.name: found[column.name]
        for position, column in enumerate(table.columns)
        if column.name in found
        and (position not in roles.reasons or found[column.name].kind == column.kind)
    }
    return append_rows(table, other, usable)


def as_trained(table: Table, encoder: Encoder) -> Table:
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


def _date_notices(dataset: Dataset) -> list[str]:
    used = {at for f in dataset.encoder.features if f.op != "missing" for at in f.sources}
    sources = enumerate(dataset.encoder.inputs)
    if not (
        idle := [s.name for at, s in sources if not s.labels and s.high > s.low and at not in used]
    ):
        return []
    lasting = " that can be carried forward" if dataset.division.looks_ahead else ""
    return [
        f"The network does not use {quoted(idle)}: the target follows no trend or cycle of it"
        f"{lasting}. To keep, make it an input (use)."
    ]


def _split_notices(dataset: Dataset, pool: Pool) -> list[str]:
    rows, notices = dataset.rows, []
    if rows["predict"].size:
        count = counted(len(rows["predict"]), "row")
        notices.append(f"The target is blank in {count}, which will be predicted, not trained on.")
    if not rows["validation"].size and not rows["test"].size:
        cause = ""
        if not dataset.past.complete:
            cause = " (the imported network does not say which rows or groups it has met)"
        elif pool.distinct < TINY:
            cause = f" (the file has only {counted(pool.distinct, 'distinct row')})"
        notices.append(f"{ALL_TRAINED}{cause}, so there is no held-out score.")
    elif dataset.encoder.task == "classify":
        target = target_columns(dataset.table, dataset.roles)[0]
        for split, sentence in (
            ("test", "No test row is {}, so the test score says nothing about that."),
            ("train", "No training row is {}, so that cannot be learnt."),
        ):
            counts = np.bincount(target.values[rows[split]], minlength=len(target.labels))
            if rows[split].size and (absent := np.flatnonzero(counts == 0)).size:
                notices.append(sentence.format(quoted([target.labels[code] for code in absent])))
    return notices
