"""The rows as each layer sees them, flattened to a plane.

A wide layer is shown in the linear view that best lines its training rows up with their answers, by
ridge regression. No flat view parts five classes or more, so there a row lies between those whose
mean it is near. Both follow the weights smoothly, so the picture never flips.
"""

from dataclasses import dataclass

import numpy as np

from bpviz.analysis.grouping import grouping_of, groups_in
from bpviz.analysis.probing import BUSY_INPUTS, Sample, plottable, sample_of
from bpviz.analysis.reconstruction import column_weights, component_scores
from bpviz.data.dataset import Dataset
from bpviz.data.matrices import busiest, stacked
from bpviz.model import Model, RawRows, TypicalRows
from bpviz.remembering import while_it_lives

GRID_LINES, _GRID_STEPS = 11, 31
_MOST_VALUES, _FEWEST_ROWS, _MOST_ROWS = 1.5e6, 150, 900
_REACH = 2.3  # standard deviations from the middle to the edge of the picture
_LEAST_RIDGE, _SOFTNESS = 0.01, 0.1
_MOST_CLASSES_IN_A_PLANE = 4


@dataclass(frozen=True, eq=False)
class Plane:
    """Points lie mostly within -1 to 1. The sample's rows come first, then those of any grid."""

    title: str
    points: np.ndarray
    axes: tuple[str, str]
    ends: tuple[np.ndarray | None, np.ndarray | None]  # the values at -1 and 1, if they have units
    projected_from: int = 0  # the layer's number of dimensions, if more than are shown


@dataclass(frozen=True, eq=False)
class Untangling:
    sample: Sample
    groups: np.ndarray
    planes: list[Plane]

    def grid_in(self, points: np.ndarray) -> np.ndarray:
        """(lines, steps, 2); no lines unless there are two inputs."""
        return points[len(self.groups) :].reshape(-1, _GRID_STEPS, 2)


def untangle(model: Model, dataset: Dataset) -> Untangling:
    network, encoder = model.network, model.encoder
    widest = max(layer.units * layer.positions for layer in network.architecture.layers)
    sample = sample_of(dataset, int(np.clip(_MOST_VALUES // widest, _FEWEST_ROWS, _MOST_ROWS)))
    grid, count = _grid(dataset), sample.rows.count
    asked = [sample.rows, grid] if grid else [sample.rows]
    coded = stacked([rows.compact(encoder, model.dtype) for rows in asked])
    aim, names = _aim(dataset, sample)
    fitted, say = np.flatnonzero(~sample.held_out), np.ones(count)
    if encoder.classes:  # each has as much say, or a rare one would lie outside the picture
        say = 1 / np.bincount(sample.actual)[sample.actual]

    def plane(title: str, values: np.ndarray) -> Plane:
        values = np.nan_to_num(values.reshape(len(values), -1)).clip(-1e15, 1e15)
        if values.shape[1] == 2:
            return _fitted_in(title, values, say, ("neuron 1", "neuron 2"), (True, True))
        if len(encoder.classes) > _MOST_CLASSES_IN_A_PLANE:
            flat = _between_classes(values, fitted, sample.actual[fitted], len(encoder.classes))
            return Plane(title, flat, names, (None, None), values.shape[1])
        flat = _best_view(values, fitted, aim[fitted], say[fitted])
        return _fitted_in(title, flat, say, names, (False, False), values.shape[1])

    with np.errstate(all="ignore"):
        inputs = busiest(coded, BUSY_INPUTS)[0]
        planes = [_input_plane(dataset, sample) if grid else plane("Inputs", inputs)]
        pairs = zip(network.architecture.layers[:-1], network.signals(coded), strict=False)
        weighted = [signals.a for layer, signals in pairs if layer.has_weights]
        planes += [plane(f"Layer {number}", a) for number, a in enumerate(weighted, 1)]
        answers = np.concatenate([model.predict(rows).values for rows in asked])
        if encoder.autoencodes and len(encoder.targets) > 2:
            planes.append(plane("Output", answers * column_weights(encoder)))
        else:
            planes.append(_output_plane(dataset, np.nan_to_num(answers), planes[-1], count))
    return Untangling(sample, groups_in(dataset, sample.rows.rows, sample.actual), planes)


def class_places(count: int) -> np.ndarray:
    """Where each of three or more classes belongs: round a circle, clockwise from the top."""
    angles = 2 * np.pi * np.arange(count) / count
    return np.column_stack([np.sin(angles), np.cos(angles)])


def _grid_values(dataset: Dataset) -> np.ndarray:
    across, along = np.meshgrid(
        np.linspace(0, 1, GRID_LINES), np.linspace(0, 1, _GRID_STEPS), indexing="ij"
    )
    shares = np.concatenate([np.dstack([across, along]), np.dstack([along, across])])
    low, high = np.array([(s.low, s.high) for s in dataset.encoder.inputs]).T
    return low + shares.reshape(-1, 2) * (high - low)


@while_it_lives
def _grid(dataset: Dataset) -> RawRows | None:
    if not len(plottable(dataset.encoder)) == len(dataset.encoder.inputs) == 2:
        return None
    values = _grid_values(dataset)
    return TypicalRows(len(values)).varied(dict(enumerate(values.T)))


def _input_plane(dataset: Dataset, sample: Sample) -> Plane:
    encoder, grid = dataset.encoder, _grid_values(dataset)
    raw = np.column_stack([sample.rows.raw(encoder, source) for source in (0, 1)])
    low, high = grid.min(axis=0), grid.max(axis=0)
    points = 2 * (np.concatenate([raw, grid]) - low) / (high - low) - 1
    across, up = np.column_stack([low, high])
    return Plane("Inputs", points, (encoder.inputs[0].name, encoder.inputs[1].name), (across, up))


@while_it_lives
def _aim(dataset: Dataset, sample: Sample) -> tuple[np.ndarray, tuple[str, str]]:
    """Where each row would lie if a layer had sorted them perfectly, and what the axes mean."""
    encoder, actual = dataset.encoder, sample.actual
    if encoder.autoencodes:
        scores = component_scores(dataset, actual, 2)
        return np.pad(scores, ((0, 0), (0, 2 - scores.shape[1]))), ("most variation", "next most")
    if len(encoder.classes) > 2:
        return class_places(len(encoder.classes))[actual], ("", "")
    if len(encoder.targets) > 1:
        return actual[:, :2], (f"towards {encoder.targets[0]}", f"towards {encoder.targets[1]}")
    # One number is the whole answer, so the other axis shows what else varies most.
    answer = actual.reshape(-1) - actual.mean()
    coded = busiest(sample.rows.compact(encoder, "float64"), BUSY_INPUTS)[0]
    rest = coded - coded.mean(axis=0)
    rest -= np.outer(answer, answer @ rest) / max(answer @ answer, 1e-300)
    other = rest[:, -1] if _grid(dataset) else np.linalg.svd(rest, full_matrices=False)[0][:, 0]
    towards = encoder.classes[1] if encoder.classes else f"high {encoder.targets[0]}"
    return np.column_stack([answer, other]), (f"towards {towards}", "other variation")


def _best_view(
    values: np.ndarray, fitted: np.ndarray, aim: np.ndarray, say: np.ndarray
) -> np.ndarray:
    """`say` is each fitted row's weight in the regression."""
    say = (say / say.mean()).astype(values.dtype)
    values, root = values - say @ values[fitted] / len(say), np.sqrt(say)[:, None]
    own, aim = values[fitted] * root, (aim - say @ aim / len(say)) * root
    rows, width = own.shape
    gram = (own.T @ own if width <= rows else own @ own.T).astype(float)
    # More dimensions could line up anything by chance, so they are held back more.
    ridge = np.trace(gram) / width * (_LEAST_RIDGE + width / rows) + 1e-30
    gram[np.diag_indices_from(gram)] += ridge
    if width <= rows:
        return values @ np.linalg.solve(gram, own.T @ aim)
    return values @ (own.T @ np.linalg.solve(gram, aim).astype(own.dtype))


def _between_classes(
    values: np.ndarray, fitted: np.ndarray, actual: np.ndarray, count: int
) -> np.ndarray:
    """Each row is pulled towards a class's place by how near it lies to that class's mean."""
    present, own = np.unique(actual), values[fitted]
    members = (actual == present[:, None]).astype(values.dtype)
    means = members @ own / members.sum(axis=1, keepdims=True)
    middle = means.mean(axis=0)
    means = means - middle
    sizes = np.square(means, dtype=float).sum(axis=1)
    nearness = ((values - middle) @ means.T - sizes / 2) / (_SOFTNESS * sizes.mean() + 1e-30)
    pulls = np.exp(nearness - nearness.max(axis=1, keepdims=True))
    return 0.9 * pulls @ class_places(count)[present] / pulls.sum(axis=1, keepdims=True)


def _fitted_in(
    title: str,
    values: np.ndarray,
    say: np.ndarray,
    names: tuple[str, str],
    with_units: tuple[bool, bool],
    projected_from: int = 0,
) -> Plane:
    """Framed on the sample's rows, which come first and are weighted by `say`."""
    own = values[: len(say)]
    middle = np.average(own, axis=0, weights=say)
    reach = _REACH * np.sqrt(np.average((own - middle) ** 2, axis=0, weights=say)) + 1e-30
    across, up = (
        np.array([centre - half, centre + half]) if shown else None
        for centre, half, shown in zip(middle, reach, with_units, strict=True)
    )
    return Plane(title, (values - middle) / reach, names, (across, up), projected_from)


def _output_plane(dataset: Dataset, answers: np.ndarray, before: Plane, count: int) -> Plane:
    encoder = dataset.encoder
    if len(encoder.classes) > 2:
        return Plane(
            "Output", 0.9 * answers @ class_places(len(encoder.classes)), ("", ""), (None, None)
        )
    if len(encoder.targets) > 1:
        names = f"predicted {encoder.targets[0]}", f"predicted {encoder.targets[1]}"
        return _fitted_in("Output", answers[:, :2], np.ones(count), names, (True, True))
    # One number leaves no second axis, so the rows keep the height that they had.
    if encoder.classes:
        name, ends = f"probability of {encoder.classes[1]}", np.array([0.0, 1.0])
    else:
        name, ends = f"predicted {encoder.targets[0]}", grouping_of(dataset).edges[[0, -1]]
    across = 2 * (answers[:, -1] - ends[0]) / (np.ptp(ends) or 1) - 1
    points = np.column_stack([across, before.points[:, 1]])
    return Plane("Output", points, (name, f"as in {before.title.lower()}"), (ends, None))
