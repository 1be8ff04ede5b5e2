"""The pages of the forward pass."""

from dataclasses import replace

import numpy as np

from bpviz.analysis.naming import Neuron
from bpviz.data.series.describing import window_words
from bpviz.data.table import Column
from bpviz.network.layers import Pooling
from bpviz.teaching.walkthrough import dropping
from bpviz.teaching.walkthrough.document import (
    MOST_TERMS,
    Block,
    Equation,
    Formula,
    Matrix,
    NumberTable,
    Page,
    Text,
    largest,
    sentences,
)
from bpviz.teaching.walkthrough.focus import Focus

UNDER_FILTER = "u is the value under weight i when the filter is at position p."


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

    def written(cell: Column) -> str:
        is_worked_out = encoder.framing and cell.kind == "number" and not cell.missing[0]
        return n(cell.values[0]) if is_worked_out else cell.text(0)

    how = {
        "value": f"is missing, so {n(raw)} stands in" if cell.missing[0] else f"is {written(cell)}",
        "missing": "is 1 where the cell is missing, else 0",
        "is": "is 1 where the cell says so, else 0",
    }.get(feature.op, "turns the date into a point on a cycle")
    blocks: list[Block] = [Text("The network takes these inputs as they are given.")]
    if any((f.offset, f.scale) != (0, 1) for f in encoder.features):
        fine = n.for_factor_of(feature.scale)
        scale = n.for_factor_of(raw - feature.offset).factor(feature.scale)
        blocks = [
            Text("Each input is scaled, with figures taken from the training rows alone."),
            Formula("x_{i} = (raw_{i} − offset_{i})·scale_{i}", general=True),
            Text(f"{feature.name} {how}", heading=True),
            Formula(
                f"x_{{{unit + 1}}} = ({fine(raw)} − {fine.factor(feature.offset)})·{scale}"
                f" = «{n(walk.x[unit])}»"
            ),
        ]
    if encoder.framing:
        blocks.insert(0, Text(window_words(encoder.framing)))
    shown = largest(walk.x, unit).tolist()
    rows = [
        [f.name, written(walk.cells[f.source]) or "missing", n(walk.x[i])]
        for i in shown
        for f in [encoder.features[i]]
    ]
    blocks.append(
        NumberTable(["", "raw", "x"], rows, [Neuron(0, i) for i in shown], Neuron(0, unit))
    )
    if len(shown) < len(walk.x):
        blocks.append(Text(f"The {len(shown)} largest of {len(walk.x):,} are listed."))
    return Page("Inputs", blocks)


def window(focus: Focus) -> np.ndarray:
    """The part of the picture below that the focused cell sees, as (size, size, channels)."""
    (y, x, _), size, stride = focus.cell, focus.layer.size, focus.layer.step
    return focus.below[y * stride : y * stride + size, x * stride : x * stride + size]


def sums(focus: Focus) -> Page:
    s, n, layer = focus.symbol, focus.digits, focus.layer
    view, conv = focus.view(focus.walk.weights), layer.shares_weights
    w, below = view.W[focus.unit], window(focus) if conv else focus.below
    terms, note = n.products(w, below.ravel())
    entering = "u_{i,p}" if conv else focus.entering("i")
    general = f"{focus.signal('z', 'j')} = Σ_{{i}} {s('w', 'j,i')} {entering}"
    words = "Each neuron weighs what comes in."
    if focus.walk.architecture.bias:
        terms += f" + {n.factor(view.b[focus.unit])}"
        general += f" + {s('b', 'j')}"
        words = "Each neuron weighs what comes in, and adds its bias."
    if conv:
        words = f"Each filter slides over the picture, weighing the patch under it: {UNDER_FILTER}"
    blocks: list[Block] = [
        Text(words),
        Formula(general, general=True),
        Text(focus.cell_name(), heading=True),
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
            Matrix("sums", focus.signals.z[..., focus.unit], True),
        ]
        blocks.append(Equation(parts, n))
    blocks.append(Formula(f"{focus.signal('z')} = {terms} = «{n(focus.signals.z[focus.cell])}»"))
    if note:
        blocks.append(Text(note))
    blocks += focus.unit_table({"z": focus.signals.z})
    return Page(f"Layer {focus.number}: weighted sums", blocks)


def activations(focus: Focus) -> Page:
    s, n, function, signals = focus.signal, focus.digits, focus.layer.function, focus.signals
    z, letter = signals.z[focus.cell], s("z", "j")
    # A power of a letter with its own scripts needs brackets.
    factor = f"({letter})" if "{Z}^" in function.formula else letter
    general = function.formula.format(z=letter, Z=factor)
    if function.joint:
        words = "Softmax turns the sums into probabilities that add up to 1."
        with np.errstate(over="ignore"):
            worked = f"⟦e^{{{n(z)}}}|{n(np.exp(signals.z.astype(float)).sum())}⟧"
    else:
        words = f"Each sum passes through the {function.title} function."
        worked = function.formula.format(z=n(z), Z=n.factor(z))
    blocks: list[Block] = [
        sentences(words, dropping.mask_words(focus)),
        Formula(f"{s('a', 'j')} = {general}", general=True),
        Text(focus.cell_name(), heading=True),
        Formula(f"{s('a')} = {worked} = «{n(signals.a[focus.cell])}»"),
        *dropping.masking(focus),
        *focus.unit_table({"z": signals.z, "a": signals.a} | dropping.columns(focus)),
    ]
    return Page(f"Layer {focus.number}: {'outputs' if focus.is_output else 'activations'}", blocks)


def pool(focus: Focus) -> Page:
    layer, n = focus.layer, focus.digits
    assert isinstance(layer, Pooling)
    name, values = layer.summary, window(focus)[..., focus.unit]
    before, after = focus.below[..., focus.unit], focus.signals.a[..., focus.unit]
    listed = ", ".join(map(n, values.ravel()[:16]))
    if values.size > 16:
        listed += ", …"
    blocks: list[Block] = [
        Text(f"Each {layer.size}×{layer.size} window shrinks to its {name}. There are no weights."),
        Formula(f"pooled = {name}(window)", general=True),
        Text(focus.cell_name(), heading=True),
        Formula(f"pooled = {name}({listed}) = «{n(focus.signals.a[focus.cell])}»"),
        Equation([Matrix("map", before, True), "→", Matrix("pooled", after, True)], n),
    ]
    return Page(f"Layer {focus.number}: pooling", blocks)


def _loss_formula(focus: Focus) -> tuple[str, str]:
    """The loss in symbols, and with this row's numbers."""
    general, worked = _plain_loss(focus)
    if not focus.walk.class_weights:
        return general, worked
    return f"c·({general})", f"{focus.digits(focus.walk.row_weight)}·({worked})"


def _plain_loss(focus: Focus) -> tuple[str, str]:
    n, t, a, loss = focus.digits, focus.walk.t, focus.signals.a, focus.walk.loss_kind
    general = loss.formula_on(focus.layer.function)
    if not loss.of_probabilities:
        shown = np.sort(np.argsort(-np.abs(t - a), kind="stable")[:MOST_TERMS])
        terms = [f"({n(t[j])} − {n.factor(a[j])})^{{2}}" for j in shown]
        if len(shown) < len(t):
            terms.append(n(np.delete((t - a) ** 2, shown).sum()))
        factor = general.partition("Σ")[0].strip()
        return general, f"{factor}[{' + '.join(terms)}]"
    pairs = list(zip(t, a, strict=True))
    if not focus.layer.function.joint:
        pairs += zip(1 - t, 1 - a, strict=True)
    pairs = [(share, value) for share, value in pairs if share]
    if len(pairs) > MOST_TERMS:
        pairs.sort(key=lambda pair: pair[0] * np.log(pair[1]))
    terms = [f"{n(share)}·ln {n(value)}" for share, value in pairs[:MOST_TERMS]]
    if rest := pairs[MOST_TERMS:]:
        terms.append(n.factor(sum(share * np.log(value) for share, value in rest)))
    return general, f"−[{' + '.join(terms)}]"


def _answer(focus: Focus, outputs: np.ndarray) -> str:
    encoder = focus.walk.encoder
    value = encoder.decode(outputs[None])[0]
    return (
        encoder.classes[value.argmax()]
        if encoder.task == "classify"
        else ", ".join(map(focus.digits, value[:MOST_TERMS]))
    )


def loss(focus: Focus) -> Page:
    walk, (general, worked) = focus.walk, _loss_formula(focus)
    # Which of two classes is answered also depends on the threshold, which plays no part here.
    verb = "leans to" if len(walk.encoder.classes) == 2 else "answers"
    blocks = [
        sentences(
            "The loss says in one number how far the outputs are from the targets.",
            "c is the weight of this row's class." if walk.class_weights else "",
        ),
        Formula(f"L = {general}", general=True),
        Formula(f"L = {worked} = «{focus.digits(walk.loss)}»"),
        *focus.unit_table({"t": walk.t, "a": focus.signals.a, "t − a": walk.t - focus.signals.a}),
        Text(
            f"The network {verb} {_answer(focus, focus.signals.a)}; "
            f"the row says {_answer(focus, walk.t)}."
        ),
    ]
    return Page("Loss", blocks)


def after(focus: Focus) -> Page:
    walk, n = focus.walk, focus.digits
    updated = Focus(walk.after, focus.stage, focus.selection, n)
    change = walk.after.loss - walk.loss
    if change < 0:
        verb = "fell"
    elif change:
        verb = "rose"
    else:
        verb = "stayed"
    words = f"This row's loss {verb}: it was {n(walk.loss)}, and is now {n(walk.after.loss)}."
    if change > 0:
        alone = walk.step.rows == 1 and walk.settings.optimizer == "sgd" and not walk.l1
        words += " The step overshot." if alone else " The step serves more than this one row."
    blocks = [
        sentences(
            "The same row goes forwards again, through the updated weights.",
            "The same neurons are dropped." if walk.dropout else "",
            walk.frozen.sentence,
        ),
        Formula(f"L = {_loss_formula(updated)[1]} = «{n(walk.after.loss)}»"),
        Text(words),
        *focus.unit_table({"t": walk.t, "before": focus.signals.a, "after": updated.signals.a}),
    ]
    return Page("Loss after the update", blocks)
