"""Which inputs a model relies on, and how its answer moves with one of them."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from bpviz.analysis.reconstruction import pooled_shares
from bpviz.analysis.scores import (
    SCORED,
    Predictions,
    main_measure,
    predictions,
    relative_error,
    spread,
)
from bpviz.analysis.shuffling import answers_when_shuffled
from bpviz.analysis.strands import strand_names, strands_of
from bpviz.data.dataset import Dataset
from bpviz.data.matrices import filled_per_row
from bpviz.data.table import Progress
from bpviz.model import Answers, CodedRows, Model, RawRows, SplitRows
from bpviz.training.problem import coded

_PRODUCTS = 3e10  # the work that all the shuffles together may take
_FEWEST_ROWS, _MOST_ROWS = 100, 4000
_SPARSE_VALUES = 1e8
_RESPONSE_ROWS = 200
_FEWEST_HELD_OUT, _BETTER_THAN_GUESSING = 40, 0.98


class Importance(NamedTuple):
    """`loss` is the accuracy lost, or the RMSE gained, when the column is shuffled. With a rare
    class it is the gain in the Brier score, as a share of guessing's."""

    column: int  # in `encoder.inputs`
    name: str
    loss: float


@dataclass(frozen=True, eq=False)
class Response:
    values: np.ndarray  # raw; days for a date; positions in `labels` for a category
    labels: tuple[str, ...]
    outputs: np.ndarray  # (values, names): probabilities, or real units
    names: tuple[str, ...]


def importance(
    model: Model,
    dataset: Dataset,
    split: str | None = None,
    progress: Progress | None = None,
    effort: float = 1,
    by_strand: bool = False,
) -> list[Importance]:
    """Permutation importance of each raw column, largest first; by default on held-out rows.
    An `effort` under 1 takes fewer rows. `by_strand` judges further inputs apart from their
    columns."""
    encoder, split = (
        model.encoder,
        split or next(s for s in reversed(SCORED) if len(dataset.rows[s])),
    )
    names = strand_names(encoder)[: None if by_strand else len(encoder.inputs)]
    affordable = _PRODUCTS / model.products / len(names)
    if encoder.sparse:  # each filled cell changes two rows
        filled = filled_per_row(coded(dataset, "train", model.dtype).inputs) + 1
        affordable = _SPARSE_VALUES / (2 * filled * (filled + 50) * len(model.members))
    most = int(max(effort * min(affordable, _MOST_ROWS), _FEWEST_ROWS))
    count = len(dataset.rows[split])
    # A few rows are taken several times over, which averages as many shuffles.
    picks = np.tile(np.arange(count)[spread(count, most)], max(most // count, 1))
    rows = SplitRows(dataset, split, picks)
    actual = encoder.actual(dataset.table, rows.rows)

    # Targets in different units are each measured in their own standard deviations.
    measure, unit = main_measure(dataset), np.ones(1)
    if measure == "mean_r2":
        unit = np.where((unit := dataset.actual("train").std(axis=0)) > 0, unit, 1)

    def error(answers: Answers) -> float:
        with np.errstate(all="ignore"):
            if measure == "f1":
                return relative_error(Predictions(rows.rows, actual, actual, answers.values))
            if encoder.autoencodes:
                return float(np.sqrt(pooled_shares(encoder, actual, answers.values).mean()))
            if answers.of_classes:
                return float(np.mean(answers.predicted != actual))
            return float(np.sqrt(np.mean(((answers.values - actual) / unit) ** 2)))

    columns, strands = encoder.align(rows.table), strands_of(encoder)

    def shuffled(at: int, order: np.ndarray) -> RawRows:
        if len(names) == len(columns):
            return rows.varied({at: encoder.inputs[at].read(columns[at], rows.rows[order])})
        matrix = rows.coded(encoder, model.dtype).copy()
        matrix[:, strands == at] = matrix[:, strands == at][order]
        return CodedRows(matrix)

    random, losses = np.random.default_rng(0), np.zeros(len(names))
    orders = ((at, random.permutation(rows.count)) for at in range(len(names)))
    if encoder.sparse:
        # A column that is shuffled with its further inputs is more than a strand.
        further = (encoder.features[at] for at in encoder.further if len(names) == len(columns))
        whole = {at: partial(shuffled, at) for feature in further for at in feature.sources}
        found = answers_when_shuffled(model, rows, strands, orders, whole)
    else:
        found = ((at, model.predict(shuffled(at, order))) for at, order in orders)
    intact = error(model.predict(rows))
    for at, answers in found:
        if progress:
            progress(at / len(names))
        losses[at] = error(answers) - intact
    result = map(Importance, range(len(names)), names, np.nan_to_num(losses).tolist())
    return sorted(result, key=lambda item: -item.loss)


def importance_shares(
    model: Model, dataset: Dataset, progress: Progress | None = None, effort: float = 1
) -> np.ndarray:
    """Each strand's share of the whole importance, without looking at the test rows. All are 0
    until the model does better than guessing."""
    split = "validation" if len(dataset.rows["validation"]) >= _FEWEST_HELD_OUT else "train"
    if not relative_error(predictions(model, dataset, split, _MOST_ROWS)) < _BETTER_THAN_GUESSING:
        return np.zeros(len(strand_names(model.encoder)))
    found = sorted(importance(model, dataset, split, progress, effort, by_strand=True))
    losses = np.maximum([each.loss for each in found], 0)
    return losses / (losses.sum() or 1)


def response(model: Model, dataset: Dataset, column: int, points: int = 40) -> Response:
    """The mean answer over training rows as one of `encoder.inputs` goes through its range."""
    source = model.encoder.inputs[column]
    values: np.ndarray = np.linspace(source.low, source.high, points)
    if source.kind == "category":
        values = np.arange(len(source.labels))
    rows = SplitRows(dataset, "train", spread(len(dataset.rows["train"]), _RESPONSE_ROWS))
    with np.errstate(all="ignore"):
        means = [
            model.predict(rows.varied({column: value})).values.mean(axis=0)
            for value in values[:, None]
        ]
    return Response(values, source.labels, np.array(means), model.encoder.answer_names)
