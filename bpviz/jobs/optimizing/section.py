"""The answer over one or two inputs, with the others held as they are at one point."""

from dataclasses import dataclass

import numpy as np

from bpviz.jobs.optimizing.points import Coding, as_rows
from bpviz.jobs.optimizing.search import InputSearch

_STEPS, _FEWEST_STEPS, _PRODUCTS, _MOST_VALUES, _MARGIN = 120, 24, 5e8, 5e5, 0.04


@dataclass(frozen=True, eq=False)
class Section:
    """Its grids have the last of `inputs` as their first axis."""

    inputs: tuple[int, ...]
    axes: tuple[np.ndarray, ...]
    values: np.ndarray
    allowed: np.ndarray  # by the limits and the sums
    near_data: np.ndarray


def section_of(search: InputSearch, inputs: tuple[int, ...], point: np.ndarray | None) -> Section:
    """Without a point, the others are typical. The other terms of a sum give way to keep it."""
    model, space, sources = search.model, search.space, search.model.encoder.inputs
    if point is None:
        point = space.confined(space.typical[None], np.random.default_rng(0))[0]
    most = min(_PRODUCTS / model.products, _MOST_VALUES / len(model.encoder.features))
    steps, axes = int(np.clip(most ** (1 / len(inputs)), _FEWEST_STEPS, _STEPS)), []
    for at in inputs:
        low, high = min(sources[at].low, space.low[at]), max(sources[at].high, space.high[at])
        axes.append(np.linspace(low - _MARGIN * (high - low), high + _MARGIN * (high - low), steps))
    points, allowed = np.tile(point, (steps ** len(inputs), 1)), np.ones(steps ** len(inputs), bool)
    for at, axis, values in zip(inputs, axes, np.meshgrid(*axes), strict=True):
        points[:, at] = values.ravel()
        inside = points[:, at].clip(space.low[at], space.high[at])
        allowed &= np.abs(points[:, at] - inside) <= (axis[1] - axis[0]) / 2
    points = space.onto_sums(points, ~np.isin(np.arange(len(point)), inputs))
    allowed &= space.off_sums(points) < 0.5 / steps
    near = np.ones(len(points), bool)
    if search.territory:
        near = search.territory.distances(Coding(model.encoder).coded(points)) <= 1
    values = model.predict(as_rows(points)).values[:, search.goal.at]
    grids = (grid.reshape([steps] * len(inputs)) for grid in (values, allowed, near))
    return Section(inputs, tuple(axes), *grids)
