"""From a run's numbers to scenes."""

from collections.abc import Sequence

import numpy as np

from bpviz.analysis.frozen import Frozen
from bpviz.analysis.naming import Neuron, Weight, has_neurons_below, neuron_name, weight_name
from bpviz.analysis.sparsity import zero_words
from bpviz.drawing.diagram import Diagram, make_diagram, units_shown
from bpviz.drawing.strokes import half_width_weight
from bpviz.gui.picture.scene import Scene
from bpviz.gui.picture.view import NetworkView
from bpviz.gui.widgets.basics import number
from bpviz.gui.widgets.heat import scale_of
from bpviz.network.architecture import Architecture
from bpviz.settings import Settings
from bpviz.workbench.state import Selection, View


def neurons_of(subject: Selection, architecture: Architecture) -> list[Neuron]:
    """Those that have to be in sight to show it."""
    if subject is None:
        return []
    neurons = [Neuron(subject.layer, subject[1])]
    source = subject.source if isinstance(subject, Weight) else None
    if source is not None and has_neurons_below(subject.layer, architecture):
        neurons.append(Neuron(subject.layer - 1, source))
    return neurons


def diagram_for(
    picture: NetworkView,
    view: View,
    focus: Selection,
    pitch: float,
    also: Sequence[Neuron] = (),
) -> Diagram:
    """The diagram on show, unless the room, the network or the selection calls for another.
    The neurons `also` are among those shown."""
    architecture = view.run.problem.architecture
    keep = [*also, *neurons_of(focus, architecture)]
    room, old = picture.capacity(pitch), picture.scene and picture.scene.diagram
    encoder = view.run.dataset.encoder
    if old and old.architecture is architecture:
        counts = [
            len(s.shown) == units_shown(s.layer, room, s is old.stacks[-1]) for s in old.stacks
        ]
        stacks = [s for s in old.stacks if s.folded]
        has_kept = all(n.unit in s.shown for n in keep for s in stacks if s.number == n.layer)
        if all(counts) and has_kept:
            return old
    return make_diagram(architecture, encoder, view.snapshot.weights, room, keep)


def scene_of(
    diagram: Diagram, flat: np.ndarray, settings: Settings, quantity: str = "weight"
) -> Scene:
    """Weights have a scale that never changes. Other quantities get one that fits them."""
    architecture, steady = diagram.architecture, quantity.endswith("weight")
    with np.errstate(all="ignore"):
        edges = diagram.edges(flat)
    real = [gap for gap, stack in zip(edges, diagram.stacks[1:], strict=True) if stack.number]
    scale = half_width_weight(architecture) if steady else scale_of(*real)
    frozen = Frozen.of(settings, architecture)
    zeros = zero_words(architecture, flat, settings) if steady else ""
    biases = diagram.biases(flat)
    return Scene(diagram, edges, biases, scale, frozen, quantity, steady, zeros=zeros)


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
