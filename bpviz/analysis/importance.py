"""Which inputs a network relies on, and how its answer moves with one of them."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bpviz.analysis.scores import held_out, main_measure, spread
from bpviz.data.dataset import Dataset
from bpviz.data.table import Progress
from bpviz.kernels.plan import aligned_copy
from bpviz.model import Model
from bpviz.training.problem import coded

_PRODUCTS = 3e10  # the work that all the shuffles together may take
_FEWEST_ROWS, _MOST_ROWS = 100, 4000
_RESPONSE_ROWS = 200


class Importance(NamedTuple):
    """`loss` is the accuracy lost, or the RMSE gained, when the column is shuffled."""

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
    model: Model, dataset: Dataset, split: str | None = None, progress: Progress | None = None
) -> list[Importance]:
    """Permutation importance of each raw column, largest first; by default on held-out rows."""
    encoder, split, dtype = model.encoder, split or held_out(dataset), model.weights.dtype
    affordable = _PRODUCTS / model.architecture.products / len(encoder.inputs)
    most, count = int(np.clip(affordable, _FEWEST_ROWS, _MOST_ROWS)), len(dataset.rows[split])
    # A few rows are taken several times over, which averages as many shuffles.
    picks = np.tile(np.arange(count)[spread(count, most)], max(most // count, 1))
    inputs = aligned_copy(coded(dataset, split, dtype.name).inputs[picks], dtype)
    actual = encoder.actual(dataset.table, dataset.rows[split][picks])

    # Targets in different units are each measured in their own standard deviations.
    unit = np.array(encoder.target_scale) if main_measure(dataset) == "mean_r2" else 1

    def error() -> float:
        with np.errstate(all="ignore"):
            answers = encoder.decode(model.engine.outputs(model.weights, inputs))
            if encoder.task == "classify":
                return float(np.mean(answers != actual))
            return float(np.sqrt(np.mean(((answers - actual) / unit) ** 2)))

    intact, random, result = error(), np.random.default_rng(0), []
    features = _features_by_column(model)
    for column, source in enumerate(encoder.inputs):
        if progress:
            progress(column / len(encoder.inputs))
        kept = inputs[:, features[column]]
        inputs[:, features[column]] = random.permutation(kept)
        result.append(Importance(column, source.name, float(np.nan_to_num(error() - intact))))
        inputs[:, features[column]] = kept
    return sorted(result, key=lambda item: -item.loss)


def response(model: Model, dataset: Dataset, column: int, points: int = 40) -> Response:
    """The mean answer over training rows as one of `encoder.inputs` goes through its range."""
    encoder, dtype = model.encoder, model.weights.dtype
    source, classify = encoder.inputs[column], encoder.task == "classify"
    values: np.ndarray = np.linspace(source.low, source.high, points)
    if source.kind == "category":
        values = np.arange(len(source.labels))
    rows = coded(dataset, "train", dtype.name).inputs
    inputs = aligned_copy(rows[spread(len(rows), _RESPONSE_ROWS)], dtype)
    features, means = _features_by_column(model)[column], []
    settings = np.array([encoder.features[at].compute(values) for at in features]).T
    for setting in settings.reshape(len(values), len(features)):
        inputs[:, features] = setting
        outputs = model.engine.outputs(model.weights, inputs)
        with np.errstate(all="ignore"):
            means.append(
                (model.probabilities if classify else encoder.decode)(outputs).mean(axis=0)
            )
    return Response(values, source.labels, np.array(means), encoder.classes or encoder.targets)


def _features_by_column(model: Model) -> dict[int, list[int]]:
    result = defaultdict(list)
    for position, feature in enumerate(model.encoder.features):
        result[feature.source].append(position)
    return result
