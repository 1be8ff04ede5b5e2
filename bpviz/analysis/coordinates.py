"""Distances between positions, where two targets are one."""

from dataclasses import dataclass

import numpy as np

from bpviz.data.dataset import Dataset
from bpviz.data.guessing.positions import find_axes
from bpviz.data.guessing.profile import words_of

_EARTH_RADIUS = 6_371_008.8  # metres
_LENGTHS = ("mm", "cm", "m", "km", "ft", "px")


@dataclass(frozen=True)
class Coordinates:
    """`across` and `up` are positions among the targets. `unit` is that of the distances."""

    across: int
    up: int
    unit: str = ""
    degrees: bool = False

    def distances(self, one: np.ndarray, other: np.ndarray) -> np.ndarray:
        (x1, y1), (x2, y2) = (points[:, [self.across, self.up]].T for points in (one, other))
        if not self.degrees:
            return np.hypot(x2 - x1, y2 - y1)
        x1, y1, x2, y2 = np.radians([x1, y1, x2, y2])
        chord = np.sin((y2 - y1) / 2) ** 2 + np.cos(y1) * np.cos(y2) * np.sin((x2 - x1) / 2) ** 2
        return 2 * _EARTH_RADIUS * np.arcsin(np.sqrt(chord.clip(0, 1)))


def coordinates_of(dataset: Dataset) -> Coordinates | None:
    targets = dataset.encoder.targets
    if dataset.encoder.autoencodes or not (axes := find_axes(targets)):
        return None
    unit = next((unit for unit in _LENGTHS if unit in words_of(targets[axes.across])), "")
    if unit or not axes.geographic:
        return Coordinates(axes.across, axes.up, unit)
    return _geographic(dataset, axes.across, axes.up)


def _geographic(dataset: Dataset, across: int, up: int) -> Coordinates:
    """Values beyond the range of degrees are those of a map projection."""
    largest = np.abs(dataset.actual("train")).max(axis=0)
    if largest[across] <= 360 and largest[up] <= 90:
        return Coordinates(across, up, "m", degrees=True)
    return Coordinates(across, up, "map units (usually metres)")
