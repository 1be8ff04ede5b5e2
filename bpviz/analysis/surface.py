"""The error over a plane of two weights, and the paths that runs take across it."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from bpviz.analysis.landscape import affordable_rows
from bpviz.analysis.naming import Weight
from bpviz.data.table import Progress
from bpviz.kernels.plan import aligned_copy
from bpviz.training.problem import Problem
from bpviz.training.recipe import batch_rows
from bpviz.training.revising import outdated
from bpviz.training.run import Run
from bpviz.training.snapshot import Snapshot

Frame = tuple[tuple[float, float], tuple[float, float]]  # the ranges across and up

BANDS = 12
_BY_AREA = 0.8  # how far the bands are of like area, rather than of like ratio
_STEPS, _PIXELS = 41, 520
_MOMENTS, _MOST_POINTS = 60, 600
_FARTHEST = 1e6  # a weight beyond this has diverged


def off_the_surface(run: Run, current: Run) -> str:
    """Why a run's weights have no place on the current run's surface; empty if they have."""
    ours, theirs = run.dataset, current.dataset
    if ours is not theirs and (
        ours.table.name != theirs.table.name
        or outdated(run.asked, current.asked).dataset
        or not np.array_equal(ours.rows["train"], theirs.rows["train"])
    ):
        return "other data"
    return "" if run.problem.architecture == current.problem.architecture else "another network"


def place_of(problem: Problem, snapshot: Snapshot, pair: Sequence[Weight]) -> np.ndarray:
    return snapshot.weights[[w.position(problem.architecture) for w in pair]].astype(float)


@dataclass(frozen=True, eq=False)
class Path:
    epochs: np.ndarray
    points: np.ndarray  # (moments, 2)

    def until(self, epoch: float) -> "Path":
        """Between two moments it ends on the line that joins them, so that it grows smoothly."""
        if not len(self.epochs) or epoch >= self.epochs[-1]:
            return self
        end = [np.interp(epoch, self.epochs, values) for values in self.points.T]
        return self.reaching(epoch, np.array(end))

    def reaching(self, epoch: float, point: np.ndarray) -> "Path":
        """What came before that epoch, and then that point."""
        kept = self.epochs < epoch
        if kept.sum() > _MOST_POINTS:
            kept[1::2] = False
        return _path(np.append(self.epochs[kept], epoch), np.vstack([self.points[kept], point]))


def _path(epochs: np.ndarray, points: np.ndarray) -> Path:
    sane = (np.abs(points) < _FARTHEST).all(axis=1)
    return Path(epochs[sane], points[sane])


def path_of(run: Run, pair: Sequence[Weight], progress: Progress) -> Path:
    """The first updates are taken one by one, since that is where methods differ most."""
    last, rows = run.latest.seen, run.problem.rows
    batch = batch_rows(run.settings, rows)
    each_epoch = math.ceil(rows / batch)
    updates = max(math.ceil(last / rows) * each_epoch, 1)
    wanted = [*np.geomspace(1, updates, _MOMENTS), *np.linspace(0, updates, _MOMENTS)]
    whole, part = np.divmod(np.ceil(wanted), each_epoch)
    places = {}
    for seen in np.unique([*np.minimum(whole * rows + part * batch, last), run.cursor.seen]):
        moment = run.at(seen, within=0.012)
        places[moment.epoch] = place_of(run.problem, moment, pair)
        progress(seen / max(last, 1))
    epochs = sorted(places)
    return _path(np.array(epochs), np.array([places[epoch] for epoch in epochs]))


def frame_around(paths: Iterable[Path]) -> Frame:
    points = np.vstack([np.empty((0, 2)), *(path.points for path in paths)])
    if not len(points):
        points = np.zeros((1, 2))
    margin = np.maximum(0.4 * np.ptp(points, axis=0), 1.0)
    low, high = (points.min(axis=0) - margin).tolist(), (points.max(axis=0) + margin).tolist()
    return (low[0], high[0]), (low[1], high[1])


@dataclass(frozen=True, eq=False)
class Surface:
    """The training error over two weights, with all others held as they are at one moment."""

    x: np.ndarray
    y: np.ndarray
    errors: np.ndarray  # (y, x)
    rows: int
    levels: np.ndarray  # the errors that bound the bands
    bands: np.ndarray  # over the same frame but finer: 0 for the lowest errors, and so on

    def error_at(self, x: float, y: float) -> float:
        return float(self.errors[np.abs(self.y - y).argmin(), np.abs(self.x - x).argmin()])


def error_surface(
    problem: Problem, snapshot: Snapshot, pair: Sequence[Weight], frame: Frame, progress: Progress
) -> Surface:
    positions = [weight.position(problem.architecture) for weight in pair]
    x, y = (np.linspace(*span, _STEPS) for span in frame)
    engine, data, picks = problem.engine(), problem.coded("train"), affordable_rows(problem, 4e6)
    weights, errors = aligned_copy(snapshot.weights, problem.dtype), np.empty((len(y), len(x)))
    for row, column in np.ndindex(errors.shape):
        weights[positions] = x[column], y[row]
        errors[row, column] = engine.measure(weights, *data, picks).loss / len(picks)
        progress(row / len(y))
    heights = np.log10(np.nan_to_num(errors, nan=1e30).clip(1e-12, 1e30))
    # Rounding noise on a flat surface must not be drawn as hills.
    low, rise = heights.min(), max(np.ptp(heights), 1e-4)
    # Bands of like area show the valley's shape, which one steep corner would otherwise flatten.
    shares, even = (heights - low) / rise, np.linspace(0, 1, BANDS + 1)
    bounds = _BY_AREA * np.quantile(shares, even) + (1 - _BY_AREA) * even
    bands = np.searchsorted(bounds[1:-1], _enlarged(shares)).astype(np.uint8)
    return Surface(x, y, errors, len(picks), 10 ** (low + rise * bounds), bands)


def _enlarged(values: np.ndarray) -> np.ndarray:
    """By Catmull-Rom splines, since straight lines would give the contours corners."""
    places = np.linspace(0, _STEPS - 1, _PIXELS)
    cell = np.minimum(places.astype(int), _STEPS - 2)
    t = (places - cell).astype(np.float32)
    for _ in range(2):
        padded = np.pad(values.astype(np.float32), ((0, 0), (1, 1)), "reflect", reflect_type="odd")
        a, b, c, d = (padded[:, cell + offset] for offset in range(4))
        values = (
            b + t / 2 * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)))
        ).T
    return values
