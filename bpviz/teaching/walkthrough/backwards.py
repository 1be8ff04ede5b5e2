"""The pages of the backward pass: deltas, and the chain rule for each weight."""

import numpy as np

from bpviz.teaching.walkthrough import dropping
from bpviz.teaching.walkthrough.document import (
    Block,
    Equation,
    Formula,
    Matrix,
    NumberTable,
    Page,
    Text,
    sentences,
)
from bpviz.teaching.walkthrough.focus import Focus
from bpviz.teaching.walkthrough.forwards import UNDER_FILTER
from bpviz.teaching.walkthrough.walk import NUDGE


def _error(focus: Focus) -> tuple[str, str, str]:
    """What reaches a neuron from above: in symbols, in numbers, and a note."""
    walk, s, n, unit = focus.walk, focus.symbol, focus.digits, focus.unit
    if focus.is_output:
        steepness = walk.loss_kind.steepness
        two = f"{steepness:g}·" if steepness > 1 else ""
        c, weight = ("c·", f"{n(walk.row_weight)}·") if walk.class_weights else ("", "")
        return (
            f"{c}{two}({s('a', 'j')} − t_{{j}})",
            f"{weight}{two}({n(focus.signals.a[unit])} − {n.factor(walk.t[unit])})",
            "",
        )
    if focus.layer.shares_weights:
        note = "∂L/∂a comes back from every value above that this one fed."
        return f"⟦∂L|∂{focus.signal('a', 'j')}⟧", n.factor(focus.signals.error[focus.cell]), note
    above, rashid = walk.signals[focus.stage.index + 1], walk.exact is not None
    weights = focus.view(walk.weights, up=1).W[:, unit]
    terms, note = n.products(weights, above.error if rashid else above.delta)
    general = f"(Σ_{{k}} {s('w', 'k,j', 1)} {s('e' if rashid else 'δ', 'k', 1)})"
    mask, masked = dropping.factor(focus)
    return general + mask, f"({terms}){masked}", note


def deltas(focus: Focus) -> Page:
    walk, s, n, signals, cell = focus.walk, focus.signal, focus.digits, focus.signals, focus.cell
    general, worked, note = _error(focus)
    words = "A delta says how fast the loss changes with a neuron's sum: its error times its slope."
    columns = {"e" if walk.exact else "∂L/∂a": signals.error, "δ": signals.delta}
    if focus.slope_cancels:
        words, columns = (
            "With cross-entropy the slope cancels, and only the miss is left.",
            {"δ": signals.delta},
        )
    elif focus.layer.function.joint:
        mean = n.factor(float(signals.a @ signals.error))
        general = f"{s('a', 'j')}·(⟦∂L|∂a_{{j}}⟧ − Σ_{{k}} a_{{k}} ⟦∂L|∂a_{{k}}⟧)"
        worked = f"{n(signals.a[cell])}·({n(signals.error[cell])} − {mean})"
    else:
        slope = focus.layer.function.slope
        general += " · " + slope.format(a=s("a", "j"), Z=f"({s('z', 'j')})")
        worked += " · " + slope.format(a=n.factor(signals.a[cell]), Z=n.factor(signals.z[cell]))
    if walk.exact and not focus.is_output:
        words = "Rashid's rule passes back the errors e, not the deltas, so it is not the gradient."
        columns["exact δ"] = walk.exact.signals[focus.stage.index].delta
    elif not focus.is_output:
        words = "The deltas above come back along the same weights, and meet this neuron's slope."
    if focus.kept is not None:
        words += " They pass dropout's mask too, so a dropped neuron's delta is 0."
        columns = {"m": focus.kept} | columns
    if not walk.exact:
        columns["Err = −δ"] = -signals.delta
    blocks: list[Block] = [
        Text(words),
        Formula(f"{s('δ', 'j')} = {general}", general=True),
        Text(focus.cell_name(), heading=True),
        Formula(f"{s('δ')} = {worked} = «{n(signals.delta[cell])}»"),
    ]
    if note:
        blocks.append(Text(note))
    blocks += focus.unit_table(columns)
    if not walk.exact:
        blocks.append(Text("Some books call δ the sensitivity s; others print Err."))
    return Page(f"Layer {focus.number}: {'output' if focus.is_output else 'hidden'} deltas", blocks)


def _chain_rule(focus: Focus, gradient: float) -> list[Block]:
    s, n, w, source = focus.symbol, focus.digits, focus.weight_symbol(), focus.weight.source
    error, delta = focus.signals.error[focus.unit], focus.signals.delta[focus.unit]
    entering = 1.0 if source is None else focus.below[source]
    factors = [(f"⟦∂L|∂{s('z')}⟧", "the neuron's delta", delta)]
    if error and not focus.slope_cancels and not focus.layer.function.joint:
        first = s("e") if focus.walk.exact else f"⟦∂L|∂{s('a')}⟧"
        factors = [
            (first, "the error that reaches the neuron", error),
            (
                f"⟦∂{s('a')}|∂{s('z')}⟧",
                f"the slope of its {focus.layer.function.title}",
                delta / error,
            ),
        ]
    factors.append((f"⟦∂{s('z')}|∂{w}⟧", "what the weight multiplies", entering))
    symbols, meanings, values = zip(*factors, strict=True)
    name = "g" if focus.walk.exact else f"⟦∂L|∂{w}⟧"
    return [
        Formula(
            f"{name} = {' · '.join(symbols)} "
            f"= {' · '.join(map(n.factor, values))} = «{n(gradient)}»"
        ),
        NumberTable(
            ["factor", "value"],
            [[meaning, n(v)] for meaning, v in zip(meanings, values, strict=True)],
        ),
    ]


def _shared_weight(focus: Focus, gradient: float) -> list[Block]:
    n, layer, source = focus.digits, focus.layer, focus.weight.source
    delta = focus.signals.delta[..., focus.unit]
    seen = np.ones_like(delta)
    if source is not None:
        y, x, channel = np.unravel_index(source, (layer.size, layer.size, focus.below.shape[2]))
        seen = focus.below[y : y + layer.shape[0], x : x + layer.shape[1], channel]
    terms, note = n.products(delta.ravel(), seen.ravel())
    blocks: list[Block] = [
        Equation([Matrix("δ", delta, True), "⊙", Matrix("u", seen, True)], n),
        Formula(f"⟦∂L|∂{focus.weight_symbol()}⟧ = {terms} = «{n(gradient)}»"),
    ]
    if note:
        blocks.append(Text(note))
    return blocks


def _gradient_rule(focus: Focus) -> tuple[str, str]:
    """In words and in symbols, for the kind of weight that is worked."""
    s, is_bias, delta = focus.symbol, focus.weight.source is None, focus.signal("δ", "j")
    index = "j" if is_bias else "j,i"
    name = s("g", index) if focus.walk.exact else f"⟦∂L|∂{s('b' if is_bias else 'w', index)}⟧"
    if focus.layer.shares_weights:
        words = "A filter acts at every position, so its gradients add them all"
        if is_bias:
            return f"{words}.", f"{name} = Σ_{{p}} {delta}"
        return f"{words}: {UNDER_FILTER}", f"{name} = Σ_{{p}} {delta} u_{{i,p}}"
    if is_bias:
        return "A bias's gradient is its neuron's delta.", f"{name} = {delta}"
    words = "A weight's gradient is the delta at its end times the value at its start."
    return words, f"{name} = {delta} {focus.entering('i')}"


def gradients(focus: Focus) -> Page:
    walk, n, (words, general) = focus.walk, focus.digits, _gradient_rule(focus)
    position = focus.weight.position(walk.architecture)
    work = _shared_weight if focus.layer.shares_weights else _chain_rule
    up, down = walk.finite_difference(focus.weight)
    columns = {"gradient": walk.gradient}
    check = "Check, by nudging the weight each way and measuring the loss:"
    if walk.exact:
        columns = {"Rashid's rule": walk.gradient, "exact gradient": walk.exact.gradient}
        check = (
            f"The exact gradient is {n(walk.exact.gradient[position])}, "
            "as nudging the weight shows:"
        )
    blocks = [
        sentences(words, focus.frozen.sentence),
        Formula(general, general=True),
        Text(focus.weight_title(), heading=True),
        *work(focus, walk.gradient[position]),
        Text(check),
        Formula(
            f"⟦L(w + h) − L(w − h)|2h⟧ = {n((up - down) / (2 * NUDGE))},  h = {n.given(NUDGE)}"
        ),
        *focus.weight_table(columns, walk.gradient),
    ]
    return Page(f"Layer {focus.number}: gradients", blocks)
