"""Each stage as an equation between matrices, with their shapes."""

from dataclasses import replace

import numpy as np

from bpviz.engine.layout import layout_of
from bpviz.teaching.walkthrough import perceptron
from bpviz.teaching.walkthrough.document import Equation, Matrix
from bpviz.teaching.walkthrough.focus import Focus
from bpviz.teaching.walkthrough.unpooling import unpool_terms


def equation(focus: Focus) -> Equation:
    return Equation(_parts(focus), focus.digits)


def _parts(focus: Focus) -> list[Matrix | str]:
    walk, kind, conv = focus.walk, focus.stage.kind, focus.layer.shares_weights
    if kind == "inputs":
        image = walk.architecture.image
        return [Matrix("x", walk.x.reshape(image or (-1, 1)), bool(image))]
    if walk.is_perceptron:
        return perceptron.terms(focus)
    if kind == "unpool":
        return unpool_terms(focus)

    def vector(letter: str, values: np.ndarray, up: int = 0) -> Matrix:
        """A column; for a picture, a column for each position."""
        return Matrix(focus.symbol(letter, "", up), values.reshape(-1, values.shape[-1]).T)

    signals = focus.signals
    if kind == "pool":
        return [Matrix("pooled", vector("a", signals.a).values), "= pool", vector("a", focus.below)]
    weights, name = focus.view(walk.weights), focus.symbol("W", "")
    below = replace(vector("a", focus.below, -1), name=focus.entering(""))
    if conv:
        below = Matrix("U", focus.layer.patches(focus.below[None])[0].T)
    outputs, targets = vector("a", signals.a), Matrix("t", walk.t[:, None])
    delta = replace(vector("δ", signals.delta), peers=walk.all_deltas)
    parts: list[Matrix | str]
    if kind == "sums":
        parts = [vector("z", signals.z), "=", Matrix(name, weights.W), "×", below]
        parts += ["+", vector("b", weights.b)] if walk.architecture.bias else []
    elif kind == "activations" and focus.kept is not None:
        passed = vector("ã", walk.passed_on(focus.stage.index))
        parts = [passed, f"= {focus.layer.function.title}", vector("z", signals.z), *_mask(focus)]
    elif kind == "activations":
        parts = [outputs, f"= {focus.layer.function.title}", vector("z", signals.z)]
    elif kind in ("loss", "after"):
        shown = walk if kind == "loss" else walk.after
        parts = [
            Matrix("L", np.array([[shown.loss]])),
            "= loss of",
            vector("a", shown.signals[-1].a),
            "against",
            targets,
        ]
    elif kind == "deltas":
        error = replace(vector("∂L/∂a", signals.error), peers=[s.error for s in walk.signals])
        parts = [delta, "=", *_delta_terms(focus, error, outputs, targets)]
    elif kind == "gradients":
        layers = [view.W for view in layout_of(walk.architecture).views(walk.gradient)]
        title = focus.symbol("G", "") if walk.exact else f"∂L/∂{name}"
        gradient = Matrix(title, layers[focus.number - 1], peers=layers)
        parts = [gradient, "=", delta, "×", Matrix(below.name + " ᵀ", below.values.T)]
    else:
        new = focus.view(walk.step.weights).W
        changes = layout_of(walk.architecture).views(walk.step.weights - walk.weights)
        parts = [
            Matrix(f"new {name}", new),
            "=",
            Matrix(name, weights.W),
            "+",
            Matrix("ΔW", new - weights.W, peers=[view.W for view in changes]),
        ]
    return parts


def _delta_terms(
    focus: Focus, error: Matrix, outputs: Matrix, targets: Matrix
) -> list[Matrix | str]:
    walk, signals = focus.walk, focus.signals
    if focus.slope_cancels:
        return [outputs, "−", targets]
    if focus.layer.function.joint:
        return [outputs, "⊙", Matrix("∂L/∂a − mean", error.values - signals.a @ signals.error)]
    delta = signals.delta.reshape(-1, focus.layer.units).T
    slope = Matrix(
        "slope", np.divide(delta, error.values, np.zeros_like(delta), where=error.values != 0)
    )
    if focus.is_output or focus.layer.shares_weights:
        return [error, "⊙", slope]
    above = walk.signals[focus.stage.index + 1]
    letter, passed = ("e", above.error) if walk.exact else ("δ", above.delta)
    transposed = Matrix(focus.symbol("W", "", 1) + " ᵀ", focus.view(walk.weights, 1).W.T)
    passed_down = Matrix(focus.symbol(letter, "", 1), passed[:, None], peers=walk.all_deltas)
    return [transposed, "×", passed_down, *_mask(focus), "⊙", slope]


def _mask(focus: Focus) -> list[Matrix | str]:
    if focus.kept is None:
        return []
    return ["⊙", Matrix("m / (1 − p)", focus.kept[:, None] / (1 - focus.walk.dropout))]
