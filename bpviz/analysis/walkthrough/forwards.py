"""The pages of the forward pass."""

from dataclasses import replace

import numpy as np

from bpviz.analysis.diagram import Neuron
from bpviz.analysis.walkthrough.document import (
    Block,
    Equation,
    Formula,
    Grid,
    Matrix,
    Page,
    Text,
    largest,
)
from bpviz.analysis.walkthrough.focus import Focus
from bpviz.kernels.plan import LEAK

_FUNCTIONS = {
    "sigmoid": "⟦1|1 + e^{{−{z}}}⟧",
    "tanh": "tanh({z})",
    "relu": "max(0, {z})",
    "leaky_relu": f"max({LEAK}·{{z}}, {{z}})",
    "softsign": "⟦{z}|1 + ∣{z}∣⟧",
    "linear": "{z}",
}


def inputs(focus: Focus) -> Page:
    walk, n, encoder = focus.walk, focus.digits, focus.walk.encoder
    chosen = focus.selection
    unit = chosen.unit if isinstance(chosen, Neuron) and not chosen.layer else int(walk.x.argmax())
    if not (chosen or encoder.image):
        unit = next((i for i, each in enumerate(encoder.features) if each.op == "value"), 0)
    feature = encoder.features[unit]
    cell = walk.cells[feature.source]
    unscaled = replace(feature, offset=0.0, scale=1.0)
    raw = unscaled.compute(encoder.inputs[feature.source].read(cell))[0]
    how = {
        "value": f"is missing, so {n(raw)} stands in" if cell.missing[0] else f"is {cell.text(0)}",
        "missing": "is 1 where the cell is missing, else 0",
        "is": "is 1 for that category, else 0",
    }.get(feature.op, "turns the date into a point on a cycle")
    blocks: list[Block] = [Text("The network takes these inputs as they are given.")]
    if any((f.offset, f.scale) != (0, 1) for f in encoder.features):
        blocks = [
            Text("Each input is scaled, with figures taken from the training rows alone."),
            Formula("x_{i} = (raw_{i} − offset_{i})·scale_{i}", general=True),
            Text(f"{feature.name} {how}", heading=True),
            Formula(
                f"x_{{{unit + 1}}} = ({n(raw)} − {n.factor(feature.offset)})·{n(feature.scale)}"
                f" = «{n(walk.x[unit])}»"
            ),
        ]
    shown = largest(walk.x, unit).tolist()
    rows = [
        [f.name, walk.cells[f.source].text(0) or "missing", n(walk.x[i])]
        for i in shown
        for f in [encoder.features[i]]
    ]
    blocks.append(Grid(["", "raw", "x"], rows, [Neuron(0, i) for i in shown], Neuron(0, unit)))
    blocks += [Text(f"The {len(shown)} largest of {len(walk.x):,} are listed.")] * (
        len(shown) < len(walk.x)
    )
    return Page("Inputs", blocks)


def window(focus: Focus, stride: int) -> np.ndarray:
    """The part of the picture below that the focused cell sees, as (size, size, channels)."""
    (y, x, _), size = focus.cell, focus.layer.size
    return focus.below[y * stride : y * stride + size, x * stride : x * stride + size]


def _where(focus: Focus) -> str:
    place = focus.cell[:-1]
    return focus.unit_name() + (f", at row {place[0] + 1}, column {place[1] + 1}" if place else "")


def sums(focus: Focus) -> Page:
    s, n, layer, has_bias = focus.symbol, focus.digits, focus.layer, focus.walk.architecture.bias
    view, conv = focus.view(focus.walk.weights), layer.kind == "conv"
    w, below = view.W[focus.unit], window(focus, 1) if conv else focus.below
    terms, note = n.products(w, below.ravel())
    terms += f" + {n.factor(view.b[focus.unit])}" * has_bias
    general = f"{s('z', 'j')} = Σ_{{i}} {s('w', 'j,i')} {s('a', 'i', -1)}"
    blocks: list[Block] = [
        Text(
            "Each filter slides over the picture, weighing the patch under it."
            if conv
            else f"Each neuron weighs what comes in{', and adds its bias' * has_bias}."
        ),
        Formula(general + f" + {s('b', 'j')}" * has_bias, general=True),
        Text(_where(focus), heading=True),
    ]
    if conv:
        patch, kernel = (
            v.reshape(below.shape).transpose(0, 2, 1).reshape(layer.size, -1) for v in (below, w)
        )
        parts: list[Matrix | str] = [
            Matrix("patch", patch, True),
            "⊙",
            Matrix("filter", kernel, True),
            "→",
        ]
        blocks.append(Equation([*parts, Matrix("sums", focus.signals.z[..., focus.unit], True)]))
    blocks.append(Formula(f"{s('z')} = {terms} = «{n(focus.signals.z[focus.cell])}»"))
    blocks += [Text(note)] * bool(note) + focus.unit_grid({"z": focus.signals.z})
    return Page(f"Layer {focus.number}: weighted sums", blocks)


def activations(focus: Focus) -> Page:
    s, n, name, signals = focus.symbol, focus.digits, focus.layer.activation, focus.signals
    z = signals.z[focus.cell]
    if name == "softmax":
        words = "Softmax turns the sums into probabilities that add up to 1."
        general = "⟦e^{z_{j}}|Σ_{k} e^{z_{k}}⟧"
        with np.errstate(over="ignore"):
            worked = f"⟦e^{{{n(z)}}}|{n(np.exp(signals.z.astype(float)).sum())}⟧"
    else:
        words = f"Each sum passes through the {name.replace('_', ' ')} function."
        general = _FUNCTIONS[name].format(z=s("z", "j"))
        worked = _FUNCTIONS[name].format(z=n.factor(z) if name == "sigmoid" else n(z))
    blocks = [
        Text(words),
        Formula(f"{s('a', 'j')} = {general}", general=True),
        Text(_where(focus), heading=True),
        Formula(f"{s('a')} = {worked} = «{n(signals.a[focus.cell])}»"),
        *focus.unit_grid({"z": signals.z, "a": signals.a}),
    ]
    return Page(f"Layer {focus.number}: {'outputs' if focus.is_output else 'activations'}", blocks)


def pool(focus: Focus) -> Page:
    layer, n = focus.layer, focus.digits
    name, values = layer.kind.removesuffix("pool"), window(focus, layer.size)[..., focus.unit]
    before, after = focus.below[..., focus.unit], focus.signals.a[..., focus.unit]
    listed = ", ".join(map(n, values.ravel()[:9])) + ", …" * (values.size > 9)
    blocks: list[Block] = [
        Text(f"Each {layer.size}×{layer.size} window shrinks to its {name}. There are no weights."),
        Formula(f"p = {name}(window)", general=True),
        Text(_where(focus), heading=True),
        Formula(f"p = {name}({listed}) = «{n(focus.signals.a[focus.cell])}»"),
        Equation([Matrix("map", before, True), "→", Matrix("pooled", after, True)]),
    ]
    return Page(f"Layer {focus.number}: pooling", blocks)


def _loss_formula(focus: Focus) -> tuple[str, str]:
    """The loss in symbols, and with this row's numbers."""
    n, t, a, kind = focus.digits, focus.walk.t, focus.signals.a, focus.walk.settings.loss
    if kind != "cross_entropy":
        shown, half = largest(t - a)[:6], "⟦1|2⟧" * (kind == "squared")
        terms = [f"({n(t[j])} − {n.factor(a[j])})^{{2}}" for j in shown]
        terms += [n(np.delete((t - a) ** 2, shown).sum())] * (len(shown) < len(t))
        return f"{half} Σ_{{j}} (t_{{j}} − a_{{j}})^{{2}}", f"{half}[{' + '.join(terms)}]"
    if focus.layer.activation == "softmax":
        general, pairs = "−Σ_{j} t_{j} ln a_{j}", list(zip(t, a, strict=True))
    else:
        general = "−Σ_{j} [t_{j} ln a_{j} + (1 − t_{j}) ln(1 − a_{j})]"
        pairs = list(zip([*t, *(1 - t)], [*a, *(1 - a)], strict=True))
    terms = [f"{n(share)}·ln {n(value)}" for share, value in pairs if share]
    return general, f"−[{' + '.join(terms[:10])}{' + …' * (len(terms) > 10)}]"


def _answer(focus: Focus, outputs: np.ndarray) -> str:
    encoder = focus.walk.encoder
    value = encoder.decode(outputs[None])[0]
    return (
        encoder.classes[value]
        if encoder.task == "classify"
        else ", ".join(f"{v:.6g}" for v in value[:6])
    )


def loss(focus: Focus) -> Page:
    walk, (general, worked) = focus.walk, _loss_formula(focus)
    blocks = [
        Text("The loss says in one number how far the outputs are from the targets."),
        Formula(f"L = {general}", general=True),
        Formula(f"L = {worked} = «{focus.digits(walk.loss)}»"),
        *focus.unit_grid({"t": walk.t, "a": focus.signals.a, "t − a": walk.t - focus.signals.a}),
        Text(
            f"The network answers {_answer(focus, focus.signals.a)}; "
            f"the row says {_answer(focus, walk.t)}."
        ),
    ]
    return Page("Loss", blocks)


def after(focus: Focus) -> Page:
    walk, n = focus.walk, focus.digits
    updated = Focus(walk.after, focus.stage, focus.selection, n)
    change = walk.after.loss - walk.loss
    verb = "fell" if change < 0 else "rose" if change else "stayed"
    words = f"This row's loss {verb}: it was {n(walk.loss)}, and is now {n(walk.after.loss)}."
    if change > 0:
        alone = walk.step.rows == 1 and walk.settings.optimizer == "sgd"
        words += " The step overshot." if alone else " The step serves more than this one row."
    blocks = [
        Text("The same row goes forwards again, through the updated weights."),
        Formula(f"L = {_loss_formula(updated)[1]} = «{n(walk.after.loss)}»"),
        Text(words),
        *focus.unit_grid({"t": walk.t, "before": focus.signals.a, "after": updated.signals.a}),
    ]
    return Page("Loss after the update", blocks)
