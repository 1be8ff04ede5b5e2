"""Rows grouped by their answer: by class, or by how large the first target is.

An autoencoder's are grouped by its label.
"""

from dataclasses import dataclass

import numpy as np

from bpviz.data.dataset import Dataset
from bpviz.data.roles import target_columns
from bpviz.data.table import Column
from bpviz.model import TableRows
from bpviz.remembering import while_it_lives

_LEVELS, _MOST_LOOKED_AT = 8, 50_000


@dataclass(frozen=True, eq=False)
class Grouping:
    classes: tuple[str, ...]
    target: str
    edges: np.ndarray  # for a quantity: from its lowest to its highest, with as many rows between

    @property
    def count(self) -> int:
        return len(self.classes) or len(self.edges) - 1

    def of(self, actual: np.ndarray) -> np.ndarray:
        """From class indices, or from real units as (rows, targets)."""
        return actual if self.classes else np.searchsorted(self.edges[1:-1], actual[:, 0], "right")

    def means(self, groups: np.ndarray, values: np.ndarray) -> np.ndarray:
        """From (rows, columns) to (groups, columns). A group without rows gets 0."""
        members = groups == np.arange(self.count)[:, None]
        return (members / np.maximum(members.sum(axis=1, keepdims=True), 1)) @ values

    def share_of(self, values: np.ndarray) -> np.ndarray:
        """Where values of the target lie among the groups, from 0 to 1."""
        return np.interp(values, self.edges, np.linspace(0, 1, len(self.edges)))


@while_it_lives
def grouping_of(dataset: Dataset) -> Grouping:
    encoder = dataset.encoder
    if encoder.task == "classify":
        return Grouping(encoder.classes, encoder.targets[0], np.empty(0))
    if not encoder.autoencodes:
        name, values = encoder.targets[0], encoder.actual(dataset.table, _looked_at(dataset))[:, 0]
    elif _are_all_alike(dataset):
        return Grouping(("rows",), "kind of row", np.empty(0))
    elif (label := _label(dataset)).labels:
        return Grouping(label.labels, label.name, np.empty(0))
    else:
        name, values = label.name, label.values[_looked_at(dataset)]
    # An edge must leave rows below it, or a target that is often 0 would give empty groups.
    inner = np.unique(np.quantile(values, np.arange(1, _LEVELS) / _LEVELS, method="higher"))
    edges = [values.min(), *inner[inner > values.min()], values.max()]
    return Grouping((), name, np.array(edges))


def groups_in(dataset: Dataset, rows: np.ndarray, actual: np.ndarray | None = None) -> np.ndarray:
    """The group of each of the table's `rows`. Their `actual` answers save reading those again."""
    grouping, encoder = grouping_of(dataset), dataset.encoder
    if not encoder.autoencodes:
        return grouping.of(encoder.actual(dataset.table, rows) if actual is None else actual)
    if _are_all_alike(dataset):
        return np.zeros(len(rows), int)
    values = _label(dataset).values[rows]
    return grouping.of(values if grouping.classes else values[:, None])


def _are_all_alike(dataset: Dataset) -> bool:
    """Without a label, a table's first column stands in, but one pixel would say nothing."""
    return bool(dataset.roles.image) and not dataset.roles.targets


@while_it_lives
def _label(dataset: Dataset) -> Column:
    return target_columns(dataset.table, dataset.roles)[0]


@dataclass(frozen=True, eq=False)
class Probe:
    """Training rows from every group, however rare, to see how a network responds."""

    rows: TableRows
    actual: np.ndarray
    groups: np.ndarray
    grouping: Grouping


@while_it_lives
def probe_of(dataset: Dataset, most: int) -> Probe:
    grouping, rows = grouping_of(dataset), _looked_at(dataset)
    groups, each = groups_in(dataset, rows), max(most // grouping.count, 2)
    members = (np.flatnonzero(groups == group) for group in range(grouping.count))
    picks = np.concatenate([own[:: max(-(-len(own) // each), 1)] for own in members])
    actual = dataset.encoder.actual(dataset.table, rows[picks])
    return Probe(TableRows(dataset.table, rows[picks]), actual, groups[picks], grouping)


def _looked_at(dataset: Dataset) -> np.ndarray:
    rows = dataset.rows["train"]
    return rows[:: len(rows) // _MOST_LOOKED_AT + 1]
