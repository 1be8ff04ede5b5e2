"""The picture at one stage of a walk."""

from dataclasses import replace

import numpy as np

from bpviz.analysis.naming import Neuron
from bpviz.drawing.diagram import Diagram
from bpviz.engine.engine import Signals
from bpviz.engine.layout import layout_of
from bpviz.gui.picture.map_faces import add_picture
from bpviz.gui.picture.scene import PictureRow, Scene
from bpviz.gui.picture.scenes import scene_of
from bpviz.gui.widgets.heat import scale_of
from bpviz.teaching.walkthrough.focus import Focus
from bpviz.teaching.walkthrough.walk import Walk

_BUSIEST = 3
_BACKWARDS = ("deltas", "unpool", "gradients")


def show_activations(
    scene: Scene, weights: np.ndarray, x: np.ndarray, signals: list[Signals], upto: int
) -> None:
    """Put one row's values on the first `upto` stacks."""
    portrait, architecture = scene.portrait, scene.diagram.architecture
    if architecture.image:
        row = PictureRow(x, signals, layout_of(architecture).views(weights))
        add_picture(portrait, scene.diagram, row)
        portrait.faces = {index: faces for index, faces in portrait.faces.items() if index < upto}
    dense = [stack.index for stack in scene.diagram.stacks[1:] if not stack.is_picture]
    scene.value_scales = {
        "x": scale_of(x),
        "a": scale_of(*(signals[index].a for index in dense)),
        "z": scale_of(*(signals[index].z for index in dense)),
        "δ": scale_of(*(signals[index].delta for index in dense)),
    }
    for index, stack in enumerate(scene.diagram.stacks[:upto]):
        if not stack.is_picture:
            scene.values[index] = (
                ("a", signals[stack.index].a[stack.shown]) if index else ("x", x[stack.shown])
            )


def busiest_neurons(walk: Walk) -> list[Neuron]:
    """Those with the largest deltas on this row, which strong weights alone may not single out."""
    pairs = zip(walk.architecture.layers, walk.signals, strict=True)
    weighted = [(layer, signals) for layer, signals in pairs if layer.has_weights]
    return [
        Neuron(number, int(unit))
        for number, (layer, signals) in enumerate(weighted, 1)
        if not layer.is_picture
        for unit in np.argsort(-np.abs(signals.delta), kind="stable")[:_BUSIEST]
    ]


def _show_dropout(scene: Scene, walk: Walk, reached: int) -> None:
    """On the layers that the row has left, up to that index."""
    kept = {index: mask for index, mask in walk.kept.items() if index <= reached}
    scene.mark_dropped(kept, "dropped for this row")
    for at in scene.dropped:
        stack = scene.diagram.stacks[at]
        scene.values[at] = ("ã", walk.passed_on(stack.index)[stack.shown])
        scene.value_scales["ã"] = scene.value_scales["a"]


def walk_scene(diagram: Diagram, focus: Focus) -> Scene:
    kind, stacks = focus.stage.kind, diagram.stacks
    walk = focus.walk.after if kind == "after" else focus.walk
    here = next(index for index, stack in enumerate(stacks) if stack.index == focus.stage.index)
    shown = {"gradients": (walk.gradient, "gradient"), "update": (walk.step.weights, "new weight")}
    flat, quantity = shown.get(kind, (walk.weights, "weight"))
    # In Your turn a number still to come is NaN. Its edge keeps the old weight until then.
    drawn = np.where(np.isnan(flat), walk.weights, flat) if kind == "update" else flat
    scene = scene_of(diagram, drawn, walk.settings, quantity)
    scene.digits = replace(focus.digits, decimals=min(focus.digits.decimals, scene.digits.decimals))
    forwards = kind in ("inputs", "sums", "activations", "pool")
    show_activations(
        scene, walk.weights, walk.x, walk.signals, here + 1 if forwards else len(stacks)
    )
    _show_dropout(
        scene, walk, focus.stage.index - (kind == "sums") if forwards else len(walk.signals)
    )
    if walk.is_perceptron and 1 in scene.values:
        scene.values[1], scene.value_scales["y"] = ("y", scene.values[1][1]), 1
    for index, stack in enumerate(stacks):
        if not stack.is_picture and kind in _BACKWARDS and index >= here:
            scene.values[index] = ("δ", walk.signals[stack.index].delta[stack.shown])
        elif not stack.is_picture and kind == "sums" and index == here:
            scene.values[index] = ("z", walk.signals[stack.index].z[stack.shown])
    if kind in ("inputs", "loss", "after"):
        return scene
    scene.focus = (here, focus.unit)
    if kind == "deltas":
        scene.crossing = None if focus.is_output else (here, -1)
    else:
        ways = {"sums": 1, "pool": 1, "unpool": -1, "gradients": -1}
        scene.crossing = (here - 1, ways.get(kind, 0))
    if scene.crossing and kind != "activations":
        with np.errstate(all="ignore"):
            scene.edge_labels = {scene.crossing[0]: diagram.edges(flat)[scene.crossing[0]]}
    return scene
