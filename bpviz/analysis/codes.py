"""What views of an autoencoder show: rows at their codes, and rows beside their reconstructions."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bpviz.analysis.grouping import groups_in
from bpviz.analysis.pictures import framing_of
from bpviz.analysis.reconstruction import row_errors
from bpviz.data.dataset import Dataset
from bpviz.model import Model, TableRows
from bpviz.model.halves import Halves


@dataclass(frozen=True, eq=False)
class Rebuilt:
    rows: np.ndarray  # of the table
    actual: np.ndarray  # with NaN for a missing cell
    values: np.ndarray
    errors: np.ndarray  # each row's RMSE

    @classmethod
    def of(cls, model: Model, rows: TableRows) -> "Rebuilt":
        actual, values = model.encoder.actual(rows.table, rows.rows), model.predict(rows).values
        return cls(rows.rows, actual, values, np.sqrt(row_errors(model.encoder, actual, values)))

    def worst(self, count: int) -> "Rebuilt":
        order = np.argsort(-self.errors, kind="stable")[:count]
        return Rebuilt(*(part[order] for part in vars(self).values()))


def of_each_kind(dataset: Dataset, split: str, count: int) -> np.ndarray:
    """The split's first row with each label, then its second, and so on. How well a row is
    rebuilt plays no part, so the examples do not flatter."""
    rows = dataset.rows[split]
    groups = groups_in(dataset, rows)
    order = np.argsort(groups, kind="stable")
    turns = np.arange(len(rows)) - np.searchsorted(groups[order], groups[order])
    return rows[order[np.argsort(turns, kind="stable")[:count]]]


def as_inks(dataset: Dataset, values: np.ndarray) -> np.ndarray:
    """Rows of pixels as (rows, height, width), from 0 for paper to 1 for ink."""
    framing = framing_of(dataset)
    shares = (values - framing.paper) / (framing.ink - framing.paper or 1)
    return np.nan_to_num(shares).clip(0, 1).reshape(-1, *framing.shape)


def paired(dataset: Dataset, found: Rebuilt, beside: bool) -> np.ndarray:
    """Inks with each original beside or above its reconstruction, and a gap between them."""
    first, second = (as_inks(dataset, each) for each in (found.actual, found.values))
    gap = np.zeros_like(first[:, :, :1] if beside else first[:, :1])
    return np.concatenate([first, gap, second], axis=2 if beside else 1)


def plane_of(codes: np.ndarray, axes: tuple[int, int], rows: np.ndarray) -> np.ndarray:
    """(2, rows). With one axis twice, each row gets a steady height of its own."""
    across, up = np.nan_to_num(codes[:, axes]).clip(-1e29, 1e29).T
    return np.array([across, rows * 0.618034 % 1 if axes[0] == axes[1] else up])


class Tour(NamedTuple):
    places: list[np.ndarray]  # along each axis
    values: np.ndarray
    inhabited: np.ndarray  # whether some row's code lies at each place


def tour(model: Model, rows: TableRows, axes: tuple[int, ...], steps: Sequence[int]) -> Tour:
    """Even steps through the rows' codes along one or two axes, with the rest at their median,
    and what the second half of the network makes of each. The last axis varies slowest."""
    halves = Halves.of(model)
    codes = np.nan_to_num(halves.codes(rows)).clip(-1e29, 1e29)
    low, high = np.quantile(codes, [0.02, 0.98], axis=0)
    places = [np.linspace(low[at], high[at], count) for at, count in zip(axes, steps, strict=False)]
    made = np.tile(np.median(codes, axis=0), (math.prod(map(len, places)), 1))
    made[:, axes] = np.column_stack([grid.ravel() for grid in np.meshgrid(*places)])
    halves_of_steps = [np.ptp(own) / (len(own) - 1) / 2 for own in places]
    gaps = np.abs(made[:, None, axes] - codes[:, axes])
    return Tour(places, halves.decoded(made), (gaps <= halves_of_steps).all(axis=2).any(axis=1))
