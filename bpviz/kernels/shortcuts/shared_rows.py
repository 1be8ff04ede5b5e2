"""A batch in parts by its rows, each with a gradient of its own. Threads share the parts, and
then the weights to update."""

from bpviz.kernels.learning import Learner, dropout_of
from bpviz.kernels.losses import Score
from bpviz.kernels.machine.jit import inlined
from bpviz.kernels.machine.simd import at
from bpviz.kernels.machine.vectors import add_scaled, clear
from bpviz.kernels.passes import propagate
from bpviz.kernels.plan import NO_DROPOUT, PAD
from bpviz.kernels.updates import stretch_of, update
from bpviz.kernels.views import Gradient, Rows, some_rows

_WEIGHTS_AT_ONCE = 1024  # their gradient stays in the first-level cache


@inlined
def share_of(count: int, number: int, among: int) -> tuple[int, int]:
    """Where one of so many even shares starts and stops."""
    return count * number // among, count * (number + 1) // among


@inlined
def gradient_of_part(learner: Learner, rows: Rows, part: int) -> Score:
    """The parts' gradients lie one after another."""
    (start, stop), size = share_of(rows.count, part, learner.recipe.parts), learner.whole.count
    gradient = Gradient(at(learner.whole.g, part * size), 1 / rows.count, True)
    if start == stop:  # more parts than rows
        clear(gradient.values, size)
    own = some_rows(rows, start, stop - start)
    return propagate(learner.scoring, learner.net, own, gradient, dropout_of(learner, start))


@inlined
def score_of_part(learner: Learner, rows: Rows, part: int, parts: int) -> Score:
    start, stop = share_of(rows.count, part, parts)
    own, no_gradient = some_rows(rows, start, stop - start), Gradient(learner.whole.g, 0.0, False)
    return propagate(learner.scoring, learner.net, own, no_gradient, NO_DROPOUT)


@inlined
def update_from_parts(learner: Learner, thread: int) -> None:
    parts, size = learner.recipe.parts, learner.whole.count
    for index in range(len(learner.spans)):
        span = learner.spans[index]
        first, last = share_of((span.stop - span.start) // PAD, thread, learner.recipe.threads)
        stop = span.start + last * PAD
        for start in range(span.start + first * PAD, stop, _WEIGHTS_AT_ONCE):
            stretch = stretch_of(learner.whole, start, min(start + _WEIGHTS_AT_ONCE, stop))
            for other in range(1, parts):
                add_scaled(stretch.g, at(stretch.g, other * size), 1.0, stretch.count)
            update(learner.recipe, learner.position, stretch, span.decays != 0)
