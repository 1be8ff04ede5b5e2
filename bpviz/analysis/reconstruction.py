"""How well an autoencoder rebuilds rows, beside the training mean and principal components.

A missing cell has no true value, so it is in no score. Columns count as the network gets them,
scaled; pixels share a scale already, and so keep their own unit.
"""

from typing import Any

import numpy as np

from bpviz.analysis.components import principal_axes
from bpviz.data.dataset import Dataset
from bpviz.data.encoder import Encoder
from bpviz.model import Model
from bpviz.model.halves import code_width
from bpviz.remembering import while_it_lives
from bpviz.training.threads import serial_blas

PCA = "PCA of the same width"
_MOST_VALUES, _MOST_COMPONENTS = 12e6, 1500


def column_weights(encoder: Encoder) -> np.ndarray:
    """What each column's errors are multiplied by."""
    return np.array([1.0 if encoder.image else feature.scale for feature in encoder.features])


def unit_words(encoder: Encoder) -> str:
    as_given = encoder.image or (column_weights(encoder) == 1).all()
    return "in the data's unit" if as_given else "on scaled columns"


def mean_row(encoder: Encoder) -> np.ndarray:
    return np.array([source.typical for source in encoder.inputs])


def _coded(encoder: Encoder, actual: np.ndarray) -> np.ndarray:
    fills = [feature.fill for feature in encoder.features]
    return (np.where(np.isnan(actual), fills, actual) - mean_row(encoder)) * column_weights(encoder)


@while_it_lives
def components_of(dataset: Dataset) -> tuple[np.ndarray, np.ndarray]:
    """The training rows' centre, and their axes as columns, the largest first."""
    encoder, rows = dataset.encoder, dataset.rows["train"]
    width = len(encoder.features)
    most = _MOST_COMPONENTS if width > _MOST_COMPONENTS else int(_MOST_VALUES / width)
    sample = _coded(encoder, encoder.actual(dataset.table, rows[:: -(-len(rows) // most)]))
    centre = sample.mean(axis=0)
    sample -= centre
    with serial_blas():
        return centre, np.ascontiguousarray(principal_axes(sample)[0][:, ::-1])


def component_scores(dataset: Dataset, actual: np.ndarray, width: int) -> np.ndarray:
    centre, axes = components_of(dataset)
    return (_coded(dataset.encoder, actual) - centre) @ axes[:, :width]


def by_pca(model: Model, dataset: Dataset, actual: np.ndarray) -> np.ndarray:
    """The rows, rebuilt from as many components as the code has numbers. They are kept within
    the same bounds as the network's answers, which would otherwise have an unfair lead."""
    encoder, width = dataset.encoder, code_width(model.network.architecture)
    (centre, axes), weights = components_of(dataset), column_weights(encoder)
    with serial_blas():
        coded = component_scores(dataset, actual, width) @ axes[:, :width].T + centre
    values = encoder.floor.backward(coded / np.where(weights, weights, 1) + mean_row(encoder))
    return values if encoder.ceiling is None else values.clip(max=encoder.ceiling)


def _squares(encoder: Encoder, actual: np.ndarray, rebuilt: np.ndarray) -> np.ndarray:
    with np.errstate(all="ignore"):
        squares = rebuilt - actual
        squares *= column_weights(encoder)
        squares *= squares
    np.copyto(squares, 0, where=np.isnan(actual))
    return squares


def row_errors(encoder: Encoder, actual: np.ndarray, rebuilt: np.ndarray) -> np.ndarray:
    """Each row's mean squared error; NaN for one with no cell filled."""
    with np.errstate(all="ignore"):
        return _squares(encoder, actual, rebuilt).sum(axis=1) / (~np.isnan(actual)).sum(axis=1)


def pooled_shares(encoder: Encoder, actual: np.ndarray, rebuilt: np.ndarray) -> np.ndarray:
    """A figure for each row, whose mean is the mean squared error of all filled cells."""
    cells = max(np.count_nonzero(~np.isnan(actual)), 1)
    return _squares(encoder, actual, rebuilt).sum(axis=1) * len(actual) / cells


def totals_of(
    encoder: Encoder, actual: np.ndarray, rebuilt: np.ndarray, pca: np.ndarray | None = None
) -> np.ndarray:
    """For each column: its filled cells, and the squared errors of the mean, the network and any
    PCA. Those of several lots of rows add up."""
    ways = [mean_row(encoder), rebuilt, *([] if pca is None else [pca])]
    squares = (_squares(encoder, actual, rows).sum(axis=0) for rows in ways)
    return np.array([(~np.isnan(actual)).sum(axis=0), *squares])


def scores_from(encoder: Encoder, rows: int, totals: np.ndarray) -> dict[str, Any]:
    """`r2` is the share of the mean's squared error that is gone. Pixels get no scores each."""

    @np.errstate(all="ignore")
    def figures(own: np.ndarray, weight: float) -> dict[str, float | None]:
        ways = dict(zip(("mean_", "", "pca_"), own[1:], strict=False))
        found = {f"{way}rmse": np.sqrt(total / own[0]) / weight for way, total in ways.items()}
        found |= {f"{way}r2": 1 - total / own[1] for way, total in [*ways.items()][1:]}
        return {key: float(value) if np.isfinite(value) else None for key, value in found.items()}

    named = () if encoder.image else zip(encoder.targets, column_weights(encoder), strict=True)
    columns = {name: figures(totals[:, at], weight) for at, (name, weight) in enumerate(named)}
    return {"rows": rows, **figures(totals.sum(axis=1), 1), "columns": columns}
