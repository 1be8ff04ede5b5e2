"""Threads share a batch by its rows, and then share the weights to update."""

from bpviz.kernels.learning import Learner, dropout_of
from bpviz.kernels.losses import Score
from bpviz.kernels.machine.jit import inlined
from bpviz.kernels.machine.simd import at
from bpviz.kernels.machine.vectors import add_scaled, clear
from bpviz.kernels.passes import propagate
from bpviz.kernels.plan import PAD
from bpviz.kernels.updates import stretch_of, update
from bpviz.kernels.views import Gradient, Rows, some_rows

_WEIGHTS_AT_ONCE = 1024  # their gradient stays in the first-level cache


@inlined
def gradient_of_part(learner: Learner, rows: Rows, part: int) -> Score:
    """The parts' gradients lie one after another."""
    parts, size = learner.recipe.parts, learner.whole.count
    start, stop = rows.count * part // parts, rows.count * (part + 1) // parts
    gradient = Gradient(at(learner.whole.g, part * size), 1 / rows.count, True)
    if start == stop:  # more parts than rows
        clear(gradient.values, size)
    own = some_rows(rows, start, stop - start)
    return propagate(learner.scoring, learner.net, own, gradient, dropout_of(learner, start))


@inlined
def update_part(learner: Learner, part: int) -> None:
    parts, size = learner.recipe.parts, learner.whole.count
    for index in range(len(learner.spans)):
        span = learner.spans[index]
        lines = (span.stop - span.start) // PAD
        stop = span.start + lines * (part + 1) // parts * PAD
        for start in range(span.start + lines * part // parts * PAD, stop, _WEIGHTS_AT_ONCE):
            stretch = stretch_of(learner.whole, start, min(start + _WEIGHTS_AT_ONCE, stop))
            for other in range(1, parts):
                add_scaled(stretch.g, at(stretch.g, other * size), 1.0, stretch.count)
            update(learner.recipe, learner.position, stretch, span.decays != 0)
