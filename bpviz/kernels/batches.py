"""One update from one batch, on one thread or shared among several."""

from collections import namedtuple
from typing import Any

from bpviz.kernels import plan
from bpviz.kernels.jit import Record, inlined, kernel
from bpviz.kernels.narrow import narrow_update
from bpviz.kernels.passes import Net, Rows, run_rows
from bpviz.kernels.processor import add, next_ticket, prefetch
from bpviz.kernels.simd import at
from bpviz.kernels.slices import gather_sums, slice_sums, slice_update
from bpviz.kernels.updates import update

_CACHED_ROWS = 100_000

# `gradients`, `works` and `tallies` have a row for each part of the batch, whichever thread does
# that part, so the result does not depend on who took what.
Batch = namedtuple("Batch", "spans moments gradients works tallies team narrow")


@inlined
def train_on_batch(
    recipe: Record, position: Record, net: Any, data: Any, batch: Any, count: int
) -> None:
    if recipe.rows > _CACHED_ROWS:
        _prefetch_next(recipe, net, data, position.offset + count)
    if recipe.direct:
        rows = Rows(data.inputs, data.targets, at(data.picks, position.offset), False)
        if batch.narrow:
            loss, hits = narrow_update(recipe, net, rows, position.rate)
        else:
            rate = position.rate / count
            loss, hits = run_rows(recipe, net, rows, count, net.weights, -rate, False)
        position.loss_sum += loss
        position.hits += hits
        return
    batch.team[plan.BATCH_ROWS] = count
    _do_all(recipe, position, net, data, batch, 0)
    if recipe.sliced:  # the layers above the first are small, and stay on this thread
        gather_sums(net.layers[1], batch.works, count)
        rows = Rows(data.inputs, data.targets, at(data.picks, position.offset), True)
        gradient = at(batch.gradients, 0)
        loss, hits = run_rows(recipe, net, rows, count, gradient, 1 / count, True)
        batch.tallies[0, 0], batch.tallies[0, 1] = loss, hits
        arrays = (net.weights, batch.moments, gradient)
        update(recipe, position, batch.spans, arrays, batch.gradients.shape[1], 0, 1)
    _do_all(recipe, position, net, data, batch, recipe.parts)
    for part in range(recipe.parts):
        position.loss_sum += batch.tallies[part, 0]
        position.hits += int(batch.tallies[part, 1])


@kernel
def _prefetch_next(recipe: Record, net: Any, data: Any, start: int) -> None:
    """Shuffled rows lie all over memory, so fetch the next batch's while this one trains."""
    inputs, outputs = net.layers[0].inputs, net.layers[len(net.layers) - 1].units
    for place in range(start, min(start + min(recipe.batch, recipe.block), recipe.rows)):
        row = data.picks[place]
        prefetch(at(data.inputs, row * inputs))
        prefetch(at(data.inputs, (row + 1) * inputs - 1))
        prefetch(at(data.targets, row * outputs))


@inlined
def _do_all(recipe: Record, position: Record, net: Any, data: Any, batch: Any, first: int) -> None:
    """A task for each part. The leader always takes part 0, which keeps it in its own cache."""
    if recipe.parts > 1:
        add(batch.team, plan.TAKEN, 1)
        add(batch.team, plan.OFFERED, recipe.parts)
    _do(recipe, position, net, data, batch, first)
    if recipe.parts > 1:
        add(batch.team, plan.DONE, 1)
        help_with_batches(recipe, position, net, data, batch, True)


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
    """Tasks below `parts` work towards the gradient; the rest make the update."""
    parts, count, size = recipe.parts, batch.team[plan.BATCH_ROWS], batch.gradients.shape[1]
    part = task - parts if task >= parts else task
    own = Net(net.layers, net.weights, at(batch.works, part * batch.works.shape[1]))
    gradient, picks = at(batch.gradients, part * size), at(data.picks, position.offset)
    if recipe.sliced and task < parts:
        slice_sums(recipe, own, Rows(data.inputs, data.targets, picks, False), count, part)
    elif recipe.sliced:
        delta = at(net.work, net.layers[1].delta)
        slice_update(recipe, position, own, delta, count, batch.moments, gradient, size, part)
    elif task < parts:
        start, stop = count * part // parts, count * (part + 1) // parts
        rows = Rows(data.inputs, data.targets, at(picks, start), False)
        for i in range(size if start == stop else 0):  # more parts than rows
            gradient[i] = 0
        loss, hits = run_rows(recipe, own, rows, stop - start, gradient, 1 / count, True)
        batch.tallies[part, 0], batch.tallies[part, 1] = loss, hits
    else:
        arrays = (net.weights, batch.moments, at(batch.gradients, 0))
        update(recipe, position, batch.spans, arrays, size, part, parts)
