"""The page of the update, which tells this row's share from the step really taken."""

from bpviz.analysis.walkthrough.document import Block, Formula, Grid, Page, Text
from bpviz.analysis.walkthrough.focus import Focus
from bpviz.kernels import plan
from bpviz.training.optimizers import optimizer_of


def update(focus: Focus) -> Page:
    walk, n, optimizer = focus.walk, focus.digits, optimizer_of(focus.walk.settings)
    position = focus.weight.position(walk.architecture)
    before, after = float(walk.weights[position]), float(walk.step.weights[position])
    blocks: list[Block] = [
        Text(f"{optimizer.title} turns the gradient g into a step."),
        Formula(optimizer.formula, general=True),
        Text(focus.weight_title(), heading=True),
    ]
    if walk.is_frozen(focus.weight):
        blocks.append(Text(f"It is frozen, and stays at {n(before)}."))
    else:
        shares, g = _shares(focus, position)
        working, step = _working(focus, position, g)
        step = step or f"+ {n.factor(after - before)}"
        result = Formula(f"{focus.weight_symbol()} ← {n(before)} {step} = «{n(after)}»")
        blocks += [result, *shares, *working]
    change = walk.step.weights - walk.weights
    blocks += focus.weight_grid(
        {"before": walk.weights, "Δw": change, "after": walk.step.weights}, change
    )
    return Page(f"Layer {focus.number}: the update", blocks)


def _shares(focus: Focus, position: int) -> tuple[list[Block], float]:
    """What the gradient that the optimizer sees is made of, and that gradient."""
    walk, n, step = focus.walk, focus.digits, focus.walk.step
    own = float(walk.gradient[position])
    batch = own if step.gradient is None else float(step.gradient[position])
    decay = (walk.settings.weight_decay or 0) * float(walk.weights[position])
    decay *= focus.weight.source is not None and walk.settings.applies("weight_decay")
    share = own / step.rows * step.includes_row
    rows = [["this row" + f": {n(own)} / {step.rows:,}" * (step.rows > 1), n(share)]]
    if not step.includes_row:
        rows = [["this row, which is not a training row", "0"]]
    if others := step.rows - step.includes_row:
        rows.append([f"the other {others:,} of the batch", n(batch - share)])
    rows += [["weight decay", n(decay)]] * bool(decay)
    grid = Grid(["share of g", "value"], [*rows, ["g, in all", n(batch + decay)]])
    return [grid] * (len(rows) > 1), batch + decay


def _working(focus: Focus, position: int, g: float) -> tuple[list[Block], str]:
    """The optimizer's own arithmetic, and the step as a term to follow the old weight."""
    n, step, optimizer = focus.digits, focus.walk.step, optimizer_of(focus.walk.settings)
    if optimizer.code == plan.SGD or not (step.start and step.end):
        return [], f"− {n(step.rate)}·{n.factor(g)}"
    old, new, now = (
        step.start.moments[:, position],
        step.end.moments[:, position],
        step.end.position,
    )
    if optimizer.code == plan.MOMENTUM:
        velocity = (
            f"v = {n(now['momentum'])}·{n.factor(old[0])} "
            f"+ {n(step.rate)}·{n.factor(g)} = {n(new[0])}"
        )
        return [Formula(velocity)], f"− {n.factor(new[0])}"
    if optimizer.code == plan.ADAM:
        first, second = plan.ADAM_BETA1, plan.ADAM_BETA2
        mean, square = new[0] / (1 - now["beta1_power"]), new[1] / (1 - now["beta2_power"])
        working: list[Block] = [
            Formula(f"m = {first}·{n.factor(old[0])} + {n(1 - first)}·{n.factor(g)} = {n(new[0])}"),
            Formula(
                f"v = {second}·{n(old[1])} + {n(1 - second)}·{n.factor(g)}^{{2}} = {n(new[1])}"
            ),
            Text(f"Corrected for starting at zero, they are {n(mean)} and {n(square)}."),
        ]
        return working, f"− {n(step.rate)}·⟦{n(mean)}|√{n(square)} + ε⟧"
    state = [
        f"{label} is {step.end.memory[key]:.4g}"
        for key, label in optimizer.shown.items()
        if key in step.end.memory
    ]
    return [Text("; ".join(["The step is taken on all training rows at once", *state]) + ".")], ""
