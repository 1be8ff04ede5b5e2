"""The kernels that Python calls. All release the GIL."""

import numpy as np

from bpviz.kernels import plan
from bpviz.kernels.dropout import further_on
from bpviz.kernels.epochs import train_until
from bpviz.kernels.learning import Learner
from bpviz.kernels.machine import cache
from bpviz.kernels.machine.jit import compile_for, entry_point, inlined
from bpviz.kernels.machine.matrix import column
from bpviz.kernels.machine.processor import FLUSHING_MODE, swap_float_mode
from bpviz.kernels.machine.simd import at, lanes_of
from bpviz.kernels.passes import backward, forward, propagate
from bpviz.kernels.shortcuts.cut_layer import Cut
from bpviz.kernels.shortcuts.team import Team, help_out
from bpviz.kernels.shuffling import order_rows
from bpviz.kernels.updates import Stretch
from bpviz.kernels.views import Gradient, Inputs, Net, Rows, layer_of

__all__ = ["jacobian", "lanes_of", "measure", "shuffled", "train", "warm"]

Array = np.ndarray


@inlined
def _inputs(values: Array, places: Array, starts: Array) -> Inputs:
    """Dense rows have no `starts`."""
    return Inputs(at(values, 0), at(places, 0), at(starts, 0), len(starts) > 0)


@entry_point
def measure(
    scorings: Array, layers: Array, weights: Array, work: Array, values: Array, places: Array,
    starts: Array, targets: Array, picks: Array, gradient: Array, scale: float, fresh: bool,
    outputs: Array,
) -> tuple[float, int]:  # fmt: skip
    """The summed loss and hits of rows `picks`. Unless scale is 0, adds scale · their gradient to
    `gradient`, or overwrites it if `fresh`. Writes their outputs if there is room. The last
    block's numbers stay in `work`."""
    scoring, net = scorings[0], Net(layers, at(weights, 0), at(work, 0))
    mode, loss, hits = swap_float_mode(FLUSHING_MODE), 0.0, 0
    dropout = plan.Dropout(scoring.dropout, scoring.seed, scoring.update, scoring.place)
    for start in range(0, len(picks), scoring.block):
        count = min(scoring.block, len(picks) - start)
        rows = Rows(_inputs(values, places, starts), at(targets, 0), at(picks, start), count)
        total = Gradient(at(gradient, 0), scale, fresh and start == 0)
        found = propagate(scoring, net, rows, total, further_on(dropout, start))
        loss, hits, a = (
            loss + found.loss,
            hits + found.hits,
            layer_of(net, len(layers) - 1, count).a,
        )
        for case in range(min(count, len(outputs))):
            for unit in range(a.rows):
                outputs[start + case, unit] = column(a, case)[unit]
    swap_float_mode(mode)
    return loss, hits


@entry_point
def jacobian(
    scorings: Array, layers: Array, weights: Array, work: Array, values: Array, places: Array,
    starts: Array, picks: Array, gradient: Array, wanted: Array, out: Array,
) -> None:  # fmt: skip
    """Row (pick, output) of `out` becomes that output's derivative by each `wanted` weight."""
    net = Net(layers, at(weights, 0), at(work, 0))
    error = layer_of(net, len(layers) - 1, 1).error
    for row in range(len(picks)):
        one = Rows(_inputs(values, places, starts), at(values, 0), at(picks, row), 1)
        forward(net, one, plan.NO_DROPOUT)
        for unit in range(error.rows):
            for other in range(error.rows):
                error.data[other] = other == unit
            backward(scorings[0], net, one, Gradient(at(gradient, 0), 1.0, True), plan.NO_DROPOUT)
            line = at(out, (row * error.rows + unit) * len(wanted))
            for place in range(len(wanted)):
                line[place] = gradient[wanted[place]]


@entry_point
def shuffled(recipes: Array, epoch: int, order: Array) -> None:
    """The order in which an epoch takes the rows."""
    order_rows(recipes[0], epoch, order)


@entry_point
def train(
    recipes: Array, positions: Array, scorings: Array, layers: Array, spans: Array,
    crew: Array, bounds: Array, neurons: Array,
    weights: Array, optimizer_arrays: Array, gradients: Array, works: Array,
    values: Array, places: Array, starts: Array, targets: Array, order: Array,
    held_values: Array, held_places: Array, held_starts: Array, held_targets: Array,
    held_order: Array, curve: Array, lines: Array, tallies: Array, until: int, thread: int,
) -> int:  # fmt: skip
    """Thread 0 runs `train_until`. Any other only helps it, until it is dismissed."""
    w, size = at(weights, 0), len(weights)
    mean, square = at(optimizer_arrays, 0), at(optimizer_arrays, size)
    lasting = at(optimizer_arrays, max(len(optimizer_arrays) - 1, 0) * size)
    whole = Stretch(w, at(gradients, 0), mean, square, lasting, size)
    net = Net(layers, w, at(works, 0))
    learner = Learner(recipes[0], scorings[0], positions[0], net, whole, spans)
    table = Rows(_inputs(values, places, starts), at(targets, 0), at(order, 0), recipes[0].rows)
    held_inputs = _inputs(held_values, held_places, held_starts)
    held = Rows(held_inputs, at(held_targets, 0), at(held_order, 0), len(held_order))
    cut = Cut(at(bounds, 0), at(neurons, 0), works.shape[1])
    team = Team(at(lines, 0), tallies, cut, crew, table, held)
    mode, points = swap_float_mode(FLUSHING_MODE), 0
    if thread:
        help_out(learner, team, thread)
    else:
        points = train_until(learner, team, order, curve, until)
    swap_float_mode(mode)
    return points


def warm(dtype: str) -> None:
    """Compile every entry point for one precision, or load it from the cache."""
    recipes, positions, layers, spans, curve, flat, picks = (
        np.zeros(1, kind)
        for kind in (plan.RECIPE, plan.POSITION, plan.LAYER, plan.SPAN, plan.POINT, dtype, np.int64)
    )
    scorings, table = np.zeros(1, plan.SCORING), np.zeros((2, 2), dtype)
    inputs = table, np.zeros(1, np.int32), np.zeros(1, np.int32)
    net, rows, crew = (
        (scorings, layers, flat, flat),
        (*inputs, table, picks),
        np.tile(layers, (2, 2)),
    )
    compile_for(shuffled, (recipes, 0, picks))
    compile_for(measure, (*net, *rows, flat, 0.0, False, table))
    compile_for(jacobian, (*net, *inputs, picks, flat, picks, table))
    learner = (
        recipes,
        positions,
        scorings,
        layers,
        spans,
        crew,
        picks,
        layers,
        flat,
        table,
        table,
        table,
    )
    compile_for(train, (*learner, *rows, *rows, curve, picks, np.zeros((2, 2)), 0, 0))
    cache.mark_warm(dtype)
