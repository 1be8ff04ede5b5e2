"""Judging a trained model on other rows that have the target."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from bpviz.analysis.score_text import SPLIT_TITLES, number, percent, score_table
from bpviz.analysis.scores import Predictions, held_out, predictions, scores_of
from bpviz.data.dataset import Dataset, as_trained
from bpviz.data.flags import FAR
from bpviz.data.roles import roles_of, target_columns
from bpviz.data.splitting.past import NEW, TESTED, TRAINED
from bpviz.data.table import Table
from bpviz.data.wording import counted, quoted, rows_named
from bpviz.errors import InputError
from bpviz.jobs.scoring_series import score_series
from bpviz.model import Model, TableRows

Score = dict[str, Any]

_MOST_EARLIER_ROWS = 50_000


@dataclass(frozen=True, eq=False)
class Scored:
    scores: Score  # on every row that has the target
    unseen: Score | None  # on those that had no part in training, if there are any
    earlier: tuple[str, Score] | None  # the run's own held-out split, and its score
    notices: tuple[str, ...]  # on what was scored
    remarks: tuple[str, ...]  # on how the rows were read, and where they differ from training

    def to_json(self) -> dict[str, Any]:
        return {
            "rows": self.scores["rows"],
            "scores": self.scores,
            "unseen": self.unseen,
            "notices": [*self.notices, *self.remarks],
        }

    def table(self) -> list[list[str]]:
        """A heading row, then a row for each measure. The fairest score is the first."""
        columns = {"These rows": self.scores}
        if self.unseen and self.unseen is not self.scores:
            columns = {"Unseen rows": self.unseen, "All these rows": self.scores}
        if self.earlier:
            columns[f"Earlier {SPLIT_TITLES[self.earlier[0]].lower()} rows"] = self.earlier[1]
        cells = [_cells(score) for score in columns.values()]
        rows = [[name, *(own.get(name, "–") for own in cells)] for name in cells[0]]
        return [["", *columns], *rows]

    def lines(self) -> list[str]:
        """The fairest score in a sentence, and the notices."""
        cells = _cells(score := self.unseen or self.scores)
        kind = "origin" if "baselines" in score else "row" if score is self.scores else "unseen row"
        rows = counted(score["rows"], kind)
        figures = ", ".join(f"{name} {text}" for name, text in list(cells.items())[1:])
        return [f"Score on {rows}: {figures}.", *self.notices]


def _cells(score: Score) -> dict[str, str]:
    cells = {name: text for name, text in score_table({"test": score})[1:]}  # noqa: C416
    if len(score.get("targets", ())) == 1:
        cells["MAPE"] = percent(score["mape"])
    return cells


def score_if_labelled(model: Model, table: Table, dataset: Dataset | None) -> Scored | None:
    """None unless some rows have a target that can be read."""
    try:
        return score_rows(model, table, dataset)
    except InputError:
        return None


def score_rows(
    model: Model, table: Table, dataset: Dataset | None, only: np.ndarray | None = None
) -> Scored:
    """`dataset` is the one that it was trained on, if that is known. Messages count the table's
    rows even if `only` some are scored."""
    if model.encoder.framing:
        own, said = score_series(model, table, dataset.series if dataset else None)
        return Scored(own, None if said else own, None, tuple(said), table.notices)
    encoder, chosen = model.encoder, np.arange(len(table)) if only is None else only
    flags = encoder.flags(table) if only is None else []
    remarks = (*table.notices, *flags)
    table = as_trained(table, encoder)
    roles, actual = roles_of(table, encoder), encoder.actual(table)
    blank = np.logical_or.reduce([column.missing for column in target_columns(table, roles)])
    if not len(rows := chosen[~blank[chosen]]):
        raise InputError(f"No row of {table.name} has {quoted(encoder.targets)} to score by.")
    notices = []
    if len(lacking := chosen[blank[chosen]]):
        notices.append(f"The target is blank in {rows_named(lacking, 3)}, which cannot be scored.")
    known = rows[actual[rows] >= 0] if encoder.classes else rows
    if not len(known):
        raise InputError(f"No row of {table.name} has a class among {quoted(encoder.classes)}.")
    if len(strange := np.setdiff1d(rows, known)):
        notices.append(
            f"The class in {rows_named(strange, 3)} is none of {quoted(encoder.classes)}, "
            "so the answer there counts as wrong."
        )
    if dataset and not (encoder.classes or encoder.autoencodes):
        notices += _far_targets(actual[rows], rows, dataset)
    answers = model.predict(TableRows(table, rows))
    context = dataset or Dataset(table, roles, encoder, {"train": known})

    def score(picks: np.ndarray | slice) -> Score:
        shares = answers.values[picks] if answers.of_classes else None
        found = Predictions(rows[picks], actual[rows[picks]], answers.predicted[picks], shares)
        return scores_of(found, context, model if dataset else None)

    unseen, about_the_past = _unseen(model, table, rows, dataset)
    scores = score(slice(None))
    fair = scores if unseen.all() else score(unseen) if unseen.any() else None
    return Scored(scores, fair, _earlier(model, dataset), (*about_the_past, *notices), remarks)


def _far_targets(actual: np.ndarray, rows: np.ndarray, dataset: Dataset) -> list[str]:
    """A code such as -9999, or another unit, would pass for a fault of the model."""
    notices, trained = [], dataset.actual("train")
    for name, own, seen in zip(dataset.encoder.targets, actual.T, trained.T, strict=True):
        low, high = seen.min(), seen.max()
        beyond = np.maximum(low - own, own - high)
        if len(far := rows[beyond > FAR * (high - low)]):
            notices.append(
                f"'{name}' is far outside its training range of {number(low)} to {number(high)} in "
                f"{rows_named(far, 3)} (as far as {number(own[beyond.argmax()])}). These count in "
                "the score, so check them for a code or another unit."
            )
    return notices


def _unseen(
    model: Model, table: Table, rows: np.ndarray, dataset: Dataset | None
) -> tuple[np.ndarray, list[str]]:
    """Which rows neither trained the weights nor chose among them, and what to say of the rest."""
    past, notices = model.past, []
    division = dataset.division if dataset else None
    group = division.group_column(table) if division and division.group in table.names else None
    standings = past.standings(table, model.encoder, group)[rows]
    if np.count_nonzero(standings < TESTED) <= past.by_chance(len(rows)):
        standings[:] = NEW
    if (met := standings < TESTED).any():
        kin = f", or share their '{group.name}'" if group else ""
        use = "trained on" if (standings[met] == TRAINED).all() else "trained or validated on"
        count = "All" if met.all() else f"{met.sum():,} of"
        whole = "the score" if met.all() else "the score on all of them"
        which = f"{count} the {len(rows):,} rows" if len(rows) > 1 else "The row"
        verb = "repeats" if met.sum() == 1 else "repeat"
        notices.append(
            f"{which} {verb} inputs that the model was {use}{kin}, so {whole} may flatter it."
        )
    if not past.complete:
        notices.append(
            "This network does not say which rows it was trained on. If some are among these, "
            "the score flatters it."
        )
    elif past.unnamed_groups:
        notices.append(
            "An export does not name the groups that it was trained on. If these rows come from "
            "those groups, the score flatters it."
        )
    return ~met, notices


def _earlier(model: Model, dataset: Dataset | None) -> tuple[str, Score] | None:
    if not dataset or (split := held_out(model, dataset)) == "train":
        return None
    return split, scores_of(predictions(model, dataset, split, _MOST_EARLIER_ROWS), dataset, model)
