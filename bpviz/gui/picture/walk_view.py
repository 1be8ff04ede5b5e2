"""The picture beside the working, and the stage that a click on it leads to."""

from bpviz.analysis.activity import steep_weights
from bpviz.analysis.naming import Neuron, Weight
from bpviz.gui.picture import scenes
from bpviz.gui.picture.view import NetworkView
from bpviz.gui.picture.walk_scene import busiest_neurons, walk_scene
from bpviz.teaching.walkthrough.focus import Focus
from bpviz.teaching.walkthrough.walk import Stage, Walk
from bpviz.workbench.state import Selection, View

_PITCH = 30


def show_focus(picture: NetworkView, view: View, walk: Walk, focus: Focus, travel: bool) -> None:
    """`walk` decides which neurons are in sight, even where that of `focus` hides numbers."""
    kind = focus.stage.kind
    subject: Selection = view.selection
    if kind in ("gradients", "update"):
        subject = focus.weight
    elif kind != "inputs":
        subject = Neuron(focus.number, focus.unit)
    diagram = scenes.diagram_for(picture, view, subject, _PITCH, busiest_neurons(walk))
    scene = walk_scene(diagram, focus)
    scene.mark_steps(steep_weights(view.run))
    picture.show_scene(scene, subject if kind in ("gradients", "inputs") else None, travel)


def stage_about(subject: Neuron | Weight, walk: Walk, present: Stage) -> Stage:
    """A weight leads to its chain rule, and a neuron to the like stage of its own layer."""
    kind, is_hidden = present.kind, subject.layer < walk.number(len(walk.signals))
    if isinstance(subject, Weight):
        kind = "update" if kind == "update" or walk.is_perceptron else "gradients"
    elif kind == "unpool":
        kind = "deltas"
    elif kind in ("inputs", "pool") or (kind in ("loss", "after") and is_hidden):
        kind = "activations"
    return Stage(kind, walk.index(subject.layer)) if subject.layer else Stage("inputs")
