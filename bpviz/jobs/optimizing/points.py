"""Points: a value for each raw input, with a category as the position of its label."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bpviz.data.dataset import Dataset
from bpviz.data.encoder import Encoder
from bpviz.data.features import Feature
from bpviz.model import RawRows, TypicalRows


def as_rows(points: np.ndarray) -> RawRows:
    return TypicalRows(len(points)).varied(dict(enumerate(points.T)))


def points_of(dataset: Dataset, rows: np.ndarray) -> np.ndarray:
    """With NaN for a missing cell."""
    encoder = dataset.encoder
    columns = zip(encoder.inputs, encoder.align(dataset.table), strict=True)
    points = np.column_stack([source.read(column, rows) for source, column in columns])
    labelled = np.array([source.kind == "category" for source in encoder.inputs])
    return np.where(labelled & (points < 0), np.nan, points)


@dataclass(frozen=True)
class Coding:
    """From points to network inputs, and slopes the other way."""

    encoder: Encoder

    def coded(self, points: np.ndarray) -> np.ndarray:
        """A search codes thousands of single points, so plain values are scaled all at once."""
        sources, fills, offsets, scales = self._plain
        raw = points[:, sources]
        coded = (np.where(np.isnan(raw), fills, raw) - offsets) * scales
        for place, feature in self._others:
            coded[:, place] = feature.compute(*(points[:, at] for at in feature.sources))
        return coded

    @cached_property
    def _plain(self) -> list[np.ndarray]:
        parts = [(f.source, f.fill, f.offset, f.scale) for f in self.encoder.features]
        return [np.array(part) for part in zip(*parts, strict=True)]

    @cached_property
    def _others(self) -> list[tuple[int, Feature]]:
        return [(at, f) for at, f in enumerate(self.encoder.features) if f.op != "value"]

    def passed_back(self, point: np.ndarray, slopes: np.ndarray) -> np.ndarray:
        """From slopes by each network input to slopes by each raw one."""
        sources, _, _, scales = self._plain
        plain = slopes * scales
        plain[[place for place, _ in self._others]] = 0
        total = np.bincount(sources, plain, len(point))
        for place, feature in self._others:
            if feature.op not in ("is", "missing"):
                own = list(feature.sources)
                np.add.at(total, own, slopes[place] * feature.slopes(*point[own]))
        return total
