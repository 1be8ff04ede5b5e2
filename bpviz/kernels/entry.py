"""The kernels that Python calls. All release the GIL."""

import math
from typing import Any

import numba
import numpy as np

from bpviz.kernels import cache, plan
from bpviz.kernels.batches import Batch, help_with_batches, train_on_batch
from bpviz.kernels.jit import Record, entry_point, inlined, kernel
from bpviz.kernels.narrow import is_narrow
from bpviz.kernels.passes import Net, Rows, backward, forward, run_rows
from bpviz.kernels.processor import FLUSHING_MODE, swap_float_mode
from bpviz.kernels.shuffling import order_rows
from bpviz.kernels.simd import at
from bpviz.kernels.stopping import has_diverged, judge
from bpviz.kernels.updates import schedule_update, scheduled_rate

Array = np.ndarray


@entry_point
def measure(
    recipes: Array, layers: Array, weights: Array, work: Array, inputs: Array, targets: Array,
    picks: Array, gradient: Array, scale: float, fresh: bool, outputs: Array,
) -> tuple[float, int]:  # fmt: skip
    """The summed loss and hits of rows `picks`. Unless scale is 0, adds scale · their gradient to
    `gradient`, or overwrites it if `fresh`. Writes their outputs if there is room. The last
    block's numbers stay in `work`."""
    recipe, net = recipes[0], Net(layers, at(weights, 0), at(work, 0))
    output, loss, hits = layers[len(layers) - 1], 0.0, 0
    mode = swap_float_mode(FLUSHING_MODE)
    for start in range(0, len(picks), recipe.block):
        rows = min(recipe.block, len(picks) - start)
        data = Rows(at(inputs, 0), at(targets, 0), at(picks, start), False)
        more = run_rows(recipe, net, data, rows, at(gradient, 0), scale, fresh and start == 0)
        loss, hits = loss + more[0], hits + more[1]
        for row in range(min(rows, len(outputs))):
            for unit in range(output.units):
                outputs[start + row, unit] = work[output.a + row * output.width + unit]
    swap_float_mode(mode)
    return loss, hits


@entry_point
def jacobian(
    recipes: Array, layers: Array, weights: Array, work: Array, inputs: Array, picks: Array,
    gradient: Array, wanted: Array, out: Array,
) -> None:  # fmt: skip
    """Row (pick, output) of `out` becomes that output's derivative by each `wanted` weight."""
    net, output = Net(layers, at(weights, 0), at(work, 0)), layers[len(layers) - 1]
    for row in range(len(picks)):
        forward(net, at(inputs, 0), at(picks, row), 1, False)
        for unit in range(output.units):
            for other in range(output.width):
                work[output.error + other] = other == unit
            backward(recipes[0], net, 1, at(gradient, 0), 1.0, True)
            line = at(out, (row * output.units + unit) * len(wanted))
            for column in range(len(wanted)):
                line[column] = gradient[wanted[column]]


@entry_point
def shuffled(recipes: Array, epoch: int, order: Array) -> None:
    """The order in which an epoch takes the rows."""
    order_rows(recipes[0], epoch, order)


@entry_point
def train(
    recipes: Array, positions: Array, layers: Array, spans: Array, weights: Array, moments: Array,
    gradients: Array, works: Array, inputs: Array, targets: Array, order: Array, held_inputs: Array,
    held_targets: Array, held_order: Array, curve: Array, team: Array, tallies: Array, until: int,
    helper: bool,
) -> int:  # fmt: skip
    """Train until `until` rows have been seen, a rule stops it or `curve` is full, and return
    the number of points written. A `helper` only takes parts of batches, until it is dismissed."""
    recipe, position = recipes[0], positions[0]
    net = Net(layers, at(weights, 0), at(works, 0))
    data = Rows(at(inputs, 0), at(targets, 0), at(order, 0), False)
    batch = Batch(
        spans, at(moments, 0), gradients, works, tallies, at(team, 0), is_narrow(recipe, net)
    )
    mode, points = swap_float_mode(FLUSHING_MODE), 0
    if helper:
        help_with_batches(recipe, position, net, data, batch, False)
    while not helper and points < len(curve):
        count = _begin_batch(recipe, position, order, until)
        if count == 0:
            break
        if recipe.optimizer != plan.FULL_BATCH:
            train_on_batch(recipe, position, net, data, batch, count)
        position.counted += count
        position.offset += count
        if _point_is_due(recipe, position.offset, count):
            held = Rows(at(held_inputs, 0), at(held_targets, 0), at(held_order, 0), False)
            _take_stock(recipe, position, net, held, curve[points])
            points += 1
    swap_float_mode(mode)
    return points


@inlined
def _begin_batch(recipe: Record, position: Record, order: Array, until: int) -> int:
    """Prepare the next update and return its number of rows, or 0 if there is none to make."""
    if position.stopped or position.epoch * recipe.rows + position.offset >= until:
        return 0
    schedule_update(recipe, position)
    if recipe.optimizer != plan.FULL_BATCH:
        position.rate = scheduled_rate(recipe, position)
        if order[recipe.rows] != position.epoch:
            order_rows(recipe, position.epoch, order)
    return min(recipe.batch, recipe.rows - position.offset)


@inlined
def _point_is_due(recipe: Record, offset: int, count: int) -> bool:
    if offset == recipe.rows or recipe.points == 1:
        return offset == recipe.rows
    return offset * recipe.points % recipe.rows < count * recipe.points


@kernel
def _take_stock(recipe: Record, position: Record, net: Any, held: Any, point: Record) -> None:
    """Write a point of the error curve and, at the end of an epoch, apply the stop rules."""
    point.seen, point.rate = position.epoch * recipe.rows + position.offset, position.rate
    point.train_error = position.loss_sum / position.counted
    point.train_accuracy = position.hits / position.counted
    point.validation_error = point.validation_accuracy = math.nan
    position.loss_sum = position.hits = position.counted = 0
    if position.offset == recipe.rows:
        position.epoch, position.offset = position.epoch + 1, 0
        if recipe.remeasure:
            loss, hits = run_rows(recipe, net, held, recipe.rows, net.work, 0.0, False)
            point.train_error, point.train_accuracy = loss / recipe.rows, hits / recipe.rows
        elif recipe.validation_rows:
            loss, hits = run_rows(recipe, net, held, recipe.validation_rows, net.work, 0.0, False)
            point.validation_error = loss / recipe.validation_rows
            point.validation_accuracy = hits / recipe.validation_rows
        position.stopped = judge(recipe, position, point.train_error, point.validation_error)
    if has_diverged(position, point.train_error):
        position.stopped = plan.DIVERGED


def warm(dtype: str) -> None:
    """Compile every entry point for one precision, or load it from the cache."""
    if numba.config.DISABLE_JIT:
        return
    recipes, positions, layers, spans, curve = (
        numba.from_dtype(record)[::1]
        for record in (plan.RECIPE, plan.POSITION, plan.LAYER, plan.SPAN, plan.POINT)
    )
    real, whole = getattr(numba, dtype), numba.int64
    flat, table, picks = real[::1], real[:, ::1], whole[::1]
    net, rows = (recipes, layers, flat, flat), (table, table, picks)
    signatures = {
        shuffled: (recipes, whole, picks),
        measure: (*net, *rows, flat, numba.float64, numba.boolean, table),
        jacobian: (*net, table, picks, flat, picks, table),
        train: (recipes, positions, layers, spans, flat, table, table, table, *rows, *rows, curve,
                picks, numba.float64[:, ::1], whole, numba.boolean),
    }  # fmt: skip
    for function, signature in signatures.items():
        function.compile(signature)  # type: ignore[attr-defined]
    (cache.folder() / f"{dtype}.ready").touch()
