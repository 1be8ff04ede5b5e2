"""From a run's numbers to scenes."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtGui import QImage

from bpviz.analysis.frozen import Frozen
from bpviz.analysis.naming import Neuron, Weight, has_neurons_below, neuron_name, weight_name
from bpviz.analysis.probing import grid_over, plottable
from bpviz.drawing.diagram import Diagram, make_diagram, units_shown
from bpviz.engine.engine import Signals
from bpviz.engine.layout import layout_of
from bpviz.gui import theme
from bpviz.gui.picture.scene import Scene
from bpviz.gui.picture.view import NetworkView
from bpviz.gui.widgets.basics import as_image, number
from bpviz.gui.widgets.heat import scale_of
from bpviz.network.activations import Activation
from bpviz.settings import Settings
from bpviz.workbench.state import Selection, View

Faces = dict[int, list[QImage]]
_THUMBNAIL = 32


def diagram_for(
    picture: NetworkView,
    view: View,
    focus: Selection,
    pitch: float,
    refold: bool,
    also: Sequence[Neuron] = (),
) -> Diagram:
    """The diagram on show, unless the room, the network or the selection calls for another.
    Without `refold`, a folded layer keeps its neurons, so that they do not flicker in training.
    The neurons `also` are among those shown."""
    architecture, keep = view.run.problem.architecture, list(also)
    if focus:
        keep.append(Neuron(focus.layer, focus[1]))
    if (
        isinstance(focus, Weight)
        and focus.source is not None
        and has_neurons_below(focus.layer, architecture)
    ):
        keep.append(Neuron(focus.layer - 1, focus.source))
    room, old = picture.capacity(pitch), picture.scene and picture.scene.diagram
    encoder = view.run.dataset.encoder
    if old and old.architecture is architecture:
        counts = [
            len(s.shown) == units_shown(s.layer.units, room, s is old.stacks[-1])
            for s in old.stacks
        ]
        stacks = [s for s in old.stacks if s.folded]
        has_kept = all(n.unit in s.shown for n in keep for s in stacks if s.number == n.layer)
        if all(counts) and has_kept and not (refold and stacks):
            return old
    return make_diagram(architecture, encoder, view.snapshot.weights, room, keep)


def scene_of(
    diagram: Diagram, flat: np.ndarray, settings: Settings, quantity: str = "weight"
) -> Scene:
    with np.errstate(all="ignore"):
        edges = diagram.edges(flat)
    real = [gap for gap, stack in zip(edges, diagram.stacks[1:], strict=True) if stack.number]
    frozen = Frozen.of(settings, diagram.architecture)
    return Scene(diagram, edges, diagram.biases(flat), scale_of(*real), frozen, quantity)


def describe(subject: Neuron | Weight, view: View) -> str:
    architecture, encoder = view.run.problem.architecture, view.run.dataset.encoder

    def value(weight: Weight) -> str:
        text = number(view.snapshot.weights[weight.position(architecture)], 6)
        frozen = weight in Frozen.of(view.snapshot.settings, architecture)
        return f"{text}, frozen" if frozen else text

    if isinstance(subject, Weight):
        return f"{weight_name(subject, architecture, encoder)}\n{subject} = {value(subject)}"
    name = neuron_name(subject, architecture, encoder)
    if not subject.layer or not architecture.bias:
        return name
    return f"{name}\nbias = {value(Weight(subject.layer, subject.unit, None))}"


def _images(values: np.ndarray, own_scale: bool = True) -> list[QImage]:
    """From (pictures, height, width)."""
    values = np.nan_to_num(values.astype(np.float32))
    scale = np.maximum(np.abs(values).max(axis=(1, 2), keepdims=True), 1e-12) if own_scale else 1
    return [as_image(pixels) for pixels in theme.look.signed(values / scale)]


def _centred(values: np.ndarray, function: Activation) -> np.ndarray:
    return 2 * values - 1 if function.gives_probabilities else values


def picture_faces(
    diagram: Diagram, weights: np.ndarray, x: np.ndarray, signals: list[Signals], dense_tiles: bool
) -> tuple[Faces, Faces]:
    """For a network on pictures: the input, each map and each filter. `signals` are one row's."""
    architecture, filters = diagram.architecture, {}
    if not architecture.image:
        return {}, {}
    picture = x.reshape(architecture.image)
    faces = {0: [as_image(theme.look.inked((picture - picture.min()) / (np.ptp(picture) or 1)))]}
    views = layout_of(architecture).views(weights)
    for index, stack in enumerate(diagram.stacks[1:], 1):
        if stack.is_picture:
            maps = np.moveaxis(signals[stack.index].a[..., stack.shown], -1, 0)
            faces[index] = _images(maps - np.median(maps, axis=(1, 2), keepdims=True))
        if stack.layer.shares_weights and stack.number:
            kernels = views[stack.number - 1].W[stack.shown]
            filters[index] = _images(
                kernels.reshape(len(kernels), stack.layer.size, stack.layer.size, -1).mean(axis=3)
            )
        elif index == 1 and dense_tiles and not stack.layer.is_picture:
            faces[index] = _images(views[0].W[stack.shown].reshape(-1, *architecture.image))
    return faces, filters


def thumbnails(diagram: Diagram, view: View) -> tuple[Faces, Faces]:
    """Each neuron's response over one or two inputs, or what a picture network sees in a row."""
    run, model = view.run, view.model
    if diagram.architecture.image:
        x = run.problem.coded("train").inputs[0]
        if len(found := np.flatnonzero(run.dataset.rows["train"] == view.row)):
            x = run.problem.coded("train").inputs[found[0]]
        signals = model.network.row_signals(x)
        return picture_faces(diagram, model.network.weights, x, signals, dense_tiles=True)
    sources = tuple(plottable(model.encoder))
    if not 0 < len(sources) == len(model.encoder.inputs) <= 2:
        return {}, {}
    grid = grid_over(run.dataset, sources, _THUMBNAIL)
    coded = grid.rows.coded(model.encoder, model.dtype)
    signals, faces = model.network.signals(coded), {}
    for index, stack in enumerate(diagram.stacks):
        values = (signals[stack.index].a if index else coded)[:, stack.shown].T
        values = _centred(values, stack.layer.function).reshape(-1, *grid.shape)
        if not stack.layer.function.bounded:
            values = values / np.maximum(
                np.abs(values).reshape(len(values), -1).max(axis=1), 1e-12
            ).reshape(-1, *[1] * len(sources))
        faces[index] = _images(
            values[:, ::-1] if len(sources) == 2 else _as_curves(values), own_scale=False
        )
    return faces, {}


def _as_curves(values: np.ndarray) -> np.ndarray:
    """Curves from -1 to 1, as pictures shaded between the curve and zero."""
    heights = np.linspace(1.15, -1.15, _THUMBNAIL)[None, :, None]
    covered = (np.abs(values[:, None]) - np.abs(heights)) * _THUMBNAIL / 2.3 + 0.5
    return covered.clip(0, 1) * np.sign(heights) * (values[:, None] * heights > 0) * 0.85
