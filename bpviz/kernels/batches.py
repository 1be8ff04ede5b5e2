"""One update from one batch, on one thread or shared among several."""

from collections import namedtuple
from typing import Any

from bpviz.kernels import plan
from bpviz.kernels.jit import Record, inlined, kernel
from bpviz.kernels.narrow import narrow_update
from bpviz.kernels.passes import Net, Rows, run_rows
from bpviz.kernels.processor import add, next_ticket
from bpviz.kernels.simd import at
from bpviz.kernels.updates import update

# `gradients`, `works` and `tallies` have a row for each part of the batch, whichever thread does
# that part, so the result does not depend on who took what.
Batch = namedtuple("Batch", "spans moments gradients works tallies team narrow")


@inlined
def train_on_batch(
    recipe: Record, position: Record, net: Any, data: Any, batch: Any, count: int
) -> None:
    if recipe.direct:
        rows = Rows(data.inputs, data.targets, at(data.picks, position.offset))
        if batch.narrow:
            loss, hits = narrow_update(recipe, net, rows, position.rate)
        else:
            rate = position.rate / count
            loss, hits = run_rows(recipe, net, rows, count, net.weights, -rate, False)
        position.loss_sum += loss
        position.hits += hits
        return
    batch.team[plan.BATCH_ROWS] = count
    for task in range(2):  # every part's gradient, then every part of the update
        if recipe.parts == 1:
            _do(recipe, position, net, data, batch, task)
        else:
            # The leader always takes part 0, which keeps that part in its own cache.
            add(batch.team, plan.TAKEN, 1)
            add(batch.team, plan.OFFERED, recipe.parts)
            _do(recipe, position, net, data, batch, task * recipe.parts)
            add(batch.team, plan.DONE, 1)
            help_with_batches(recipe, position, net, data, batch, True)
    for part in range(recipe.parts):
        position.loss_sum += batch.tallies[part, 0]
        position.hits += int(batch.tallies[part, 1])


@kernel
def help_with_batches(
    recipe: Record, position: Record, net: Any, data: Any, batch: Any, leading: bool
) -> None:
    ticket = next_ticket(batch.team, leading)
    while ticket >= 0:
        _do(recipe, position, net, data, batch, ticket % (2 * recipe.parts))
        add(batch.team, plan.DONE, 1)
        ticket = next_ticket(batch.team, leading)


@kernel
def _do(recipe: Record, position: Record, net: Any, data: Any, batch: Any, task: int) -> None:
    parts, count, size = recipe.parts, batch.team[plan.BATCH_ROWS], batch.gradients.shape[1]
    if task >= parts:
        gradients = at(batch.gradients, 0)
        update(
            recipe, position, batch.spans, net.weights, batch.moments, gradients, size, task - parts
        )
        return
    start, stop = count * task // parts, count * (task + 1) // parts
    own = Net(net.layers, net.weights, at(batch.works, task * batch.works.shape[1]))
    rows = Rows(data.inputs, data.targets, at(data.picks, position.offset + start))
    gradient = at(batch.gradients, task * size)
    for i in range(size if start == stop else 0):  # more parts than rows
        gradient[i] = 0
    loss, hits = run_rows(recipe, own, rows, stop - start, gradient, 1 / count, True)
    batch.tallies[task, 0], batch.tallies[task, 1] = loss, hits
