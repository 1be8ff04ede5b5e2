"""Where there are data: within reach of a training row.

Distances are measured after the inputs' correlations are taken out. A step in a direction in which
the rows hardly vary, such as off a sum that they all keep, is then a long one.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bpviz.data.dataset import Dataset
from bpviz.data.splitting.units import fingerprints
from bpviz.jobs.optimizing.points import Coding, points_of
from bpviz.remembering import while_it_lives

_MOST_ROWS, _FEWEST_ROWS, _MOST_VALUES, _PROBES = 5000, 300, 1e6, 500
_ROWS_FOR_AN_INPUT = 4  # with fewer, the correlations are largely chance
_THINNEST = 0.003  # in standard deviations
_USUAL = 0.9  # the share of rows that have a neighbour within the usual gap


@dataclass(frozen=True, eq=False)
class Territory:
    points: np.ndarray
    centre: np.ndarray
    stretch: np.ndarray  # from network inputs to places, whose unit is the reach
    places: np.ndarray

    def distances(self, coded: np.ndarray) -> np.ndarray:
        """To the nearest row. Up to 1 is within reach."""
        blocks = np.array_split(self._placed(coded), len(coded) // _PROBES + 1)
        return np.sqrt(np.concatenate([_squared_gaps(b, self.places).min(axis=1) for b in blocks]))

    def joined_by(self, points: np.ndarray, coded: np.ndarray) -> "Territory":
        """With these training rows first."""
        places = np.vstack([self._placed(coded), self.places])
        return replace(self, points=np.vstack([points, self.points]), places=places)

    def offsets_near(self, origin: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        """A function from one coded row to its offset from the nearest place. Its time goes by the
        number of network inputs in which that row differs from `origin`."""
        home = self._placed(origin)
        gaps = _squared_gaps(home[None], self.places)[0]

        def offset(coded: np.ndarray) -> np.ndarray:
            moved = np.flatnonzero(coded != origin)
            move = (coded - origin)[moved]
            nearest = np.argmin(gaps - 2 * move @ self._bearings[moved])
            return home + move @ self.stretch[moved] - self.places[nearest]

        return offset

    @cached_property
    def _bearings(self) -> np.ndarray:
        """How far a step in each network input leads towards each place."""
        return self.stretch @ self.places.T

    def _placed(self, coded: np.ndarray) -> np.ndarray:
        return (coded - self.centre) @ self.stretch


@while_it_lives
def territory_of(dataset: Dataset) -> Territory:
    random, coding = np.random.default_rng(0), Coding(dataset.encoder)
    inputs = len(dataset.encoder.features)
    most = int(np.clip(_MOST_VALUES / inputs, _FEWEST_ROWS, _MOST_ROWS))
    rows = random.permutation(dataset.rows["train"])[: max(most, _ROWS_FOR_AN_INPUT * inputs)]
    coded = coding.coded(points := points_of(dataset, rows))
    distinct = np.sort(np.unique(fingerprints(coded.T, len(coded)), return_index=True)[1])
    centre, stretch = coded[distinct].mean(axis=0), _whitening(coded[distinct])
    points, coded = points[distinct[:most]], coded[distinct[:most]]
    places = (coded - centre) @ stretch
    shuffled = coding.coded(random.permuted(points, axis=0)[:_PROBES])
    own = _squared_gaps(places[:_PROBES], places)
    np.fill_diagonal(own, np.inf if len(points) > 1 else 1)
    gap, mixed_gap = (
        np.sqrt(np.quantile(gaps.min(axis=1), _USUAL))
        for gaps in (own, _squared_gaps((shuffled - centre) @ stretch, places))
    )
    # Where the inputs vary independently, shuffling them makes rows as good as the real ones. Then
    # the corners of their ranges count too, and a corner lies twice as far from its nearest row.
    to_a_corner = gap * min(2 * gap / max(mixed_gap, 1e-9), 2)
    # Among many inputs that is further than any two rows lie apart, and so no longer near.
    apart = np.sqrt(2 * np.square(places).sum(axis=1).mean())
    reach = max(np.hypot(max(min(to_a_corner, apart), gap), _between_levels(coded)), 1e-6)
    return Territory(points, centre, stretch / reach, places / reach)


def _whitening(coded: np.ndarray) -> np.ndarray:
    spread = np.where(np.ptp(coded, axis=0) > 0, coded.std(axis=0), 1)
    standard = (coded - coded.mean(axis=0)) / spread
    variances, directions = np.linalg.eigh(standard.T @ standard / len(coded))
    return directions / np.sqrt(variances.clip(min=_THINNEST**2)) / spread[:, None]


def _between_levels(coded: np.ndarray) -> float:
    """How far it is to the middle of a cell, where an experiment has set inputs to a few levels."""
    halves = [
        np.median(np.diff(levels)) / column.std() / 2
        for column in coded.T
        if len(levels := np.unique(column)) > 2
    ]
    return 1.1 * float(np.linalg.norm(halves))


def _squared_gaps(places: np.ndarray, others: np.ndarray) -> np.ndarray:
    squares = np.square(places).sum(axis=1)[:, None] + np.square(others).sum(axis=1)
    return (squares - 2 * places @ others.T).clip(min=0)
