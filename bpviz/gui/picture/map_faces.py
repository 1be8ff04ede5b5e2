"""Faces that are maps: of a picture on its way through, or of a response over one or two inputs."""

from collections.abc import Callable

import numpy as np

from bpviz.analysis.grouping import grouping_of
from bpviz.analysis.probing import InputGrid, grid_over
from bpviz.data.dataset import Dataset
from bpviz.drawing.diagram import Diagram, Stack
from bpviz.drawing.palette import class_colour, ramp
from bpviz.gui import theme
from bpviz.gui.picture.faces import Face, ImageFace, curve_image, signed_faces, tinted
from bpviz.gui.picture.scene import PictureRow, Portrait
from bpviz.gui.widgets.basics import as_image, number
from bpviz.model import Model
from bpviz.network.activations import Activation

_STEPS, _CURVE_STEPS = 28, 48


def activation_ink() -> str:
    """The colour of a neuron at its most active."""
    return "#d5dcec" if theme.look.dark else "#36425f"


def add_picture(portrait: Portrait, diagram: Diagram, row: PictureRow) -> None:
    """The input, each feature map and each filter."""
    portrait.picture = row
    portrait.faces[0] = _maps(row.x.reshape(1, *diagram.stacks[0].layer.shape))
    for index, stack in enumerate(diagram.stacks[1:], 1):
        if stack.is_picture:
            portrait.faces[index] = _maps(
                np.moveaxis(row.signals[stack.index].a[..., stack.shown], -1, 0)
            )
        if stack.layer.shares_weights and stack.number:
            kernels, side = row.layers[stack.number - 1].W[stack.shown], stack.layer.size
            portrait.filters[index] = signed_faces(
                kernels.reshape(len(kernels), side, side, -1).mean(axis=3)
            )


def _maps(values: np.ndarray) -> list[Face]:
    return [ImageFace(tinted(each, activation_ink()), False) for each in _stretched(values)]


def _stretched(values: np.ndarray) -> np.ndarray:
    """Each of them from 0 to 1."""
    values, within = (
        np.nan_to_num(values.astype(float), posinf=0, neginf=0),
        tuple(range(1, values.ndim)),
    )
    spans = np.maximum(np.ptp(values, axis=within, keepdims=True), 1e-12)
    return (values - values.min(axis=within, keepdims=True)) / spans


def _as_shares(values: np.ndarray, function: Activation) -> np.ndarray:
    if function.bounded:
        return (values - function.low) / (function.high - function.low)
    return _stretched(values)


def _plane(dataset: Dataset, sources: tuple[int, ...]) -> tuple[InputGrid, Callable[..., Face]]:
    """The rows of a map over those inputs, and what makes a face from a share for each."""
    flat, encoder = len(sources) == 1, dataset.encoder
    grid = grid_over(dataset, sources, _CURVE_STEPS if flat else _STEPS)
    across, ends = (
        encoder.inputs[sources[0]].name,
        (number(grid.axes[0][0], 2), number(grid.axes[0][-1], 2)),
    )
    up = "its output" if flat else f"↑ {encoder.inputs[sources[1]].name}"

    def face(shares: np.ndarray, colour: str | None) -> Face:
        """With no colour, it takes the ramp of a quantity."""
        shares = np.nan_to_num(shares).clip(0, 1)
        if flat:
            image = curve_image(shares, colour or activation_ink())
        else:
            rows = shares.reshape(grid.shape)[::-1]
            image = tinted(rows, colour) if colour else as_image(ramp(rows).astype(np.uint8))
        return ImageFace(image, across=across, ends=ends, up=up)

    return grid, face


def further_faces(dataset: Dataset, stack: Stack, sources: tuple[int, ...]) -> dict[int, Face]:
    """By unit: the further inputs that are made from those inputs alone."""
    (grid, face), features = _plane(dataset, sources), dataset.encoder.features
    return {
        unit: face(
            _stretched(grid.rows.column(dataset.encoder, unit)[None])[0],
            activation_ink(),
        )
        for unit in stack.shown.tolist()
        if features[unit].is_further and set(features[unit].sources) <= set(sources)
    }


def add_responses(
    portrait: Portrait, diagram: Diagram, model: Model, dataset: Dataset, sources: tuple[int, ...]
) -> None:
    """Each hidden neuron and output as those inputs vary, with the others typical."""
    flat, encoder = len(sources) == 1, model.encoder
    grid, face = _plane(dataset, sources)
    signals = model.network.signals(grid.rows.compact(encoder, model.dtype))
    for index, stack in enumerate(diagram.stacks[1:-1], 1):
        shares = _as_shares(signals[stack.index].a[:, stack.shown].T, stack.layer.function)
        portrait.faces[index] = [face(each, activation_ink()) for each in shares]
    answers, outputs = model.predict(grid.rows).values.T, diagram.stacks[-1].shown
    if encoder.classes:
        faces = [face(answers[at], class_colour(at)) for at in (outputs + encoder.single).tolist()]
    else:
        shares = _stretched(answers)
        ramped = -1 if encoder.autoencodes else 0  # the target that rows are coloured by
        if not (flat or ramped):
            shares[0] = grouping_of(dataset).share_of(answers[0])
        faces = [face(shares[at], None if at == ramped else activation_ink()) for at in outputs]
    portrait.faces[len(diagram.stacks) - 1] = faces
