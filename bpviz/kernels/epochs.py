"""The training loop: batch after batch, with the error curve and the stop rules."""

import math
from typing import Any

import numpy as np

from bpviz.kernels.learning import Learner, learn_from
from bpviz.kernels.losses import Score
from bpviz.kernels.machine.jit import Record, inlined, kernel
from bpviz.kernels.machine.processor import prefetch
from bpviz.kernels.machine.simd import at
from bpviz.kernels.perceptron import learn_as_perceptron
from bpviz.kernels.plan import Method, Shortcut, Stopped
from bpviz.kernels.shortcuts.direct import learn_directly
from bpviz.kernels.shortcuts.fused import learn_fused
from bpviz.kernels.shortcuts.shared_rows import score_of_part
from bpviz.kernels.shortcuts.team import Team, learn_together, score_together
from bpviz.kernels.shuffling import order_rows
from bpviz.kernels.stopping import has_diverged, judge
from bpviz.kernels.updates import schedule_update, scheduled_rate
from bpviz.kernels.views import Rows, some_rows

_CACHED_ROWS = 100_000


@inlined
def train_until(learner: Learner, team: Team, order: np.ndarray, curve: Any, until: int) -> int:
    """Until so many rows have been seen, a rule stops it or `curve` is full. Returns the number
    of points written. The team's `table` picks its rows by `order`."""
    recipe, position, points = learner.recipe, learner.position, 0
    while points < len(curve) and not position.stopped:
        if position.epoch * recipe.rows + position.offset >= until:
            break
        count = min(recipe.batch_size, recipe.rows - position.offset)
        schedule_update(recipe, position)
        if recipe.per_batch:  # any other method has taken its step already, in Python
            position.rate = scheduled_rate(recipe, position)
            if order[recipe.rows] != position.epoch:
                order_rows(recipe, position.epoch, order)
            found = _learn(learner, team, team.table, count)
            position.loss_sum += found.loss
            position.hits += found.hits
        position.counted += count
        position.offset += count
        if _point_is_due(recipe, position.offset, count):
            _take_stock(learner, team, curve[points])
            points += 1
    return points


@inlined
def _learn(learner: Learner, team: Team, table: Rows, count: int) -> Score:
    shortcut, rows = learner.recipe.shortcut, some_rows(table, learner.position.offset, count)
    if table.count > _CACHED_ROWS and not table.inputs.sparse:
        _prefetch_next(learner, table, learner.position.offset + count)
    if shortcut == Shortcut.none:
        if learner.recipe.optimizer == Method.perceptron:
            return learn_as_perceptron(learner, rows)
        return learn_from(learner, rows)
    if shortcut == Shortcut.fused:
        return learn_fused(learner, rows)
    if shortcut == Shortcut.direct:
        return learn_directly(learner, rows)
    return learn_together(learner, team, rows)


@kernel
def _prefetch_next(learner: Learner, table: Rows, start: int) -> None:
    """Shuffled rows lie all over memory, so fetch the next batch's while this one trains."""
    recipe, layers = learner.recipe, learner.net.records
    inputs, outputs = layers[0].inputs, layers[len(layers) - 1].units
    for place in range(
        start, min(start + min(recipe.batch_size, learner.scoring.block), table.count)
    ):
        row = table.picks[place]
        prefetch(at(table.inputs.values, row * inputs))
        prefetch(at(table.inputs.values, (row + 1) * inputs - 1))
        prefetch(at(table.targets, row * outputs))


@inlined
def _point_is_due(recipe: Record, offset: int, count: int) -> bool:
    if offset == recipe.rows or recipe.points == 1:
        return offset == recipe.rows
    return offset * recipe.points % recipe.rows < count * recipe.points


@kernel
def _take_stock(learner: Learner, team: Team, point: Record) -> None:
    """Write a point of the error curve and, at the end of an epoch, apply the stop rules."""
    recipe, position, held = learner.recipe, learner.position, team.held
    point.seen, point.rate = position.epoch * recipe.rows + position.offset, position.rate
    point.train_error = position.loss_sum / position.counted
    point.train_accuracy = position.hits / position.counted
    point.validation_error = point.validation_accuracy = math.nan
    position.loss_sum = position.hits = position.counted = 0
    if position.offset == recipe.rows:
        position.epoch, position.offset = position.epoch + 1, 0
        if recipe.shortcut in (Shortcut.shared_rows, Shortcut.shared_layers):
            loss, hits = score_together(learner, team)
        else:
            loss, hits = score_of_part(learner, held, 0, 1)
        if recipe.remeasure:
            point.train_error, point.train_accuracy = loss / held.count, hits / held.count
        elif held.count:
            point.validation_error, point.validation_accuracy = loss / held.count, hits / held.count
        position.stopped = judge(recipe, position, point.train_error, point.validation_error)
    if has_diverged(position, point.train_error):
        position.stopped = Stopped.diverged
