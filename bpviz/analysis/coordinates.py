"""Recognising two targets as a position, and measuring distances between positions."""

import re
from dataclasses import dataclass

import numpy as np

from bpviz.data.dataset import Dataset

_EARTH_RADIUS = 6_371_008.8  # metres
_LONGITUDE, _LATITUDE = {"lon", "lng", "long", "longitude"}, {"lat", "latitude"}
_AXES = (
    ({"x"}, {"y"}),
    ({"east", "easting", "eastings"}, {"north", "northing", "northings"}),
    (_LONGITUDE, _LATITUDE),
)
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
    """The two targets whose names differ only by an axis, as `pos_x` and `pos_y` do."""
    words = [_words(name) for name in dataset.encoder.targets]
    for across, first in enumerate(words):
        for up, second in enumerate(words):
            for horizontal, vertical in _AXES:
                own, other = first - second, second - first
                if own and other and own <= horizontal and other <= vertical:
                    unit = next((unit for unit in _LENGTHS if unit in first), "")
                    if unit or horizontal is not _LONGITUDE:
                        return Coordinates(across, up, unit)
                    return _geographic(dataset, across, up)
    return None


def _geographic(dataset: Dataset, across: int, up: int) -> Coordinates:
    """Values beyond the range of degrees are those of a map projection."""
    largest = np.abs(dataset.actual("train")).max(axis=0)
    if largest[across] <= 360 and largest[up] <= 90:
        return Coordinates(across, up, "m", degrees=True)
    return Coordinates(across, up, "map units (usually metres)")


def _words(name: str) -> set[str]:
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    return set(re.findall(r"[^\W\d_]+|\d+", parted))
