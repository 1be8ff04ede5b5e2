"""The page of the update, in the order it is worked: gradient, optimizer, new weight."""

from bpviz.analysis.sparsity import zero_words
from bpviz.teaching.walkthrough import pulling
from bpviz.teaching.walkthrough.document import Block, Formula, NumberTable, Page, Text, sentences
from bpviz.teaching.walkthrough.focus import Focus
from bpviz.teaching.walkthrough.rules import working
from bpviz.training.optimizers import optimizer_of


def update(focus: Focus) -> Page:
    walk, n, optimizer = focus.walk, focus.digits, optimizer_of(focus.walk.settings)
    position = focus.weight.position(walk.architecture)
    before, after = float(walk.weights[position]), float(walk.step.weights[position])
    blocks: list[Block] = [
        sentences(
            f"{optimizer.title} turns the gradient g into a step.",
            pulling.words(focus),
            focus.frozen.sentence,
        ),
        Formula(optimizer.formula, general=True),
        *pulling.rule(focus),
        Text(focus.weight_title(), heading=True),
    ]
    if focus.weight in walk.frozen:
        blocks.append(Text(f"It is frozen, and stays at {n(before)}."))
    else:
        shares, g = _shares(focus, position)
        lines, step = working(walk, position, g, n)
        if walk.settings.optimizer == "adamw" and (decay := walk.decay_on(focus.weight)):
            step += f" − {n.given(walk.step.rate)}·{n.given(decay)}·{n.factor(before)}"
        worked = f"{n(before)} {step}"
        if walk.l1_on(focus.weight):
            pull, worked = pulling.working(focus, worked, g)
            lines += pull
        result = " = ".join(filter(None, [worked, f"«{n(after)}»"]))
        blocks += [*shares, *lines, Formula(f"{focus.weight_symbol()} ← {result}")]
    change = walk.step.weights - walk.weights
    blocks += focus.weight_table(
        {"before": walk.weights, "change" if walk.l1 else "Δw": change, "after": walk.step.weights},
        change,
    )
    if zeros := zero_words(walk.architecture, walk.step.weights, walk.settings):
        blocks.append(Text(f"This update leaves the network with {zeros}."))
    return Page(f"Layer {focus.number}: the update", blocks)


def _shares(focus: Focus, position: int) -> tuple[list[Block], float]:
    """What the gradient that the optimizer sees is made of, and that gradient."""
    walk, n, step = focus.walk, focus.digits, focus.walk.step
    own = float(walk.gradient[position])
    batch = own if step.gradient is None else float(step.gradient[position])
    share = own / step.rows if step.includes_row else 0
    if not step.includes_row:
        rows = [["this row, which is not a training row", "0"]]
    else:
        rows = [[f"this row: {n(own)} / {step.rows:,}" if step.rows > 1 else "this row", n(share)]]
    others = step.rows - 1 if step.includes_row else step.rows
    if others:
        rows.append([f"the other {others:,} of the batch", n(batch - share)])
    weight = float(walk.weights[position])
    decay = 0 if walk.settings.optimizer == "adamw" else walk.decay_on(focus.weight)
    if decay:
        rows.append([f"weight decay: {n.given(decay)}·{n.factor(weight)}", n(decay * weight)])
    g = batch + decay * weight
    return [NumberTable(["share of g", "value"], [*rows, ["g, in all", n(g)]])] if rows[
        1:
    ] else [], g
