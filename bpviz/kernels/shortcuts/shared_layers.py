"""Threads share a dense network's batch twice: by rows for the deltas, and by weights for the
gradient and the update. Neither splits a sum, so the bits do not depend on the shares.

The layers up to a cut one are left to `cut_layer.py`. All the others are in the first work buffer.
"""

from typing import Any

from bpviz.kernels.dropout import drop
from bpviz.kernels.learning import Learner, dropout_of
from bpviz.kernels.losses import score
from bpviz.kernels.machine.jit import inlined, kernel
from bpviz.kernels.machine.matrix import column
from bpviz.kernels.machine.processor import take_over
from bpviz.kernels.machine.simd import at
from bpviz.kernels.passes import propagate
from bpviz.kernels.plan import GROUP, PAD
from bpviz.kernels.shortcuts.cut_layer import Cut, gather_sums
from bpviz.kernels.shortcuts.shared_rows import share_of
from bpviz.kernels.shortcuts.stepping import update_biases, update_weights
from bpviz.kernels.views import Gradient, Net, Rows, layer_of, some_cases, some_rows


@inlined
def groups_in(rows: int) -> int:
    """The last group takes the rows left over, since one alone would round otherwise."""
    return max(rows // GROUP, 1)


@inlined
def _first_row(group: int, rows: int) -> int:
    return group * GROUP if group < groups_in(rows) else rows


@kernel
def deltas(learner: Learner, cut: Cut, rows: Rows, crew: Any, tallies: Any, thread: int) -> None:
    """`crew` has each thread's layer records. They put its rows in their place in the batch's
    buffer, leave the gradient out, and start from a cut layer's sums."""
    first, last = crew[thread, 0].first_group, groups_in(rows.count)
    last = min(crew[thread + 1, 0].first_group, last) if thread + 1 < len(crew) else last
    if first >= last:
        return
    start, net = first * GROUP, Net(crew[thread], learner.net.weights, learner.net.work)
    own = some_rows(rows, start, _first_row(last, rows.count) - start)
    if learner.recipe.cut:
        gather_sums(learner, cut, layer_of(net, 1, own.count))
    dropout = dropout_of(learner, start)
    found = propagate(learner.scoring, net, own, Gradient(learner.whole.g, 1.0, True), dropout)
    for number in range(1, len(net.records) if dropout.share else 0):
        layer = layer_of(net, number, own.count)
        if layer.record.drops:  # the gradient needs a as the layer above got it
            drop(layer, number, dropout, layer.error)
    output = layer_of(learner.net, len(learner.net.records) - 1, rows.count)
    for group in range(first, last):  # a thread's own sum would round with its share
        start, count = group * GROUP, _first_row(group + 1, rows.count) - group * GROUP
        if count < rows.count:
            found = score(
                learner.scoring, some_cases(output, start, count), some_rows(rows, start, count)
            )
        tallies[group, 0], tallies[group, 1] = found


@kernel
def update_layers(learner: Learner, rows: Rows, thread: int) -> None:
    """Only threads that have rows take part, so a single row's numbers stay with the leader."""
    net, threads = learner.net, min(learner.recipe.threads, groups_in(learner.recipe.batch_size))
    for number in range(learner.recipe.cut + 1, len(net.records) if thread < threads else 0):
        layer, below = layer_of(net, number, rows.count), layer_of(net, number - 1, rows.count)
        first, last = share_of(below.record.width // PAD, thread, threads)
        start, stop = first * PAD, min(last * PAD, layer.record.inputs)
        if threads > 1 and not (number == 1 and rows.inputs.sparse):
            for case in range(rows.count):
                take_over(at(column(below.a, case), start), stop - start)
        update_weights(learner, rows, layer, below, start, stop, thread)
        if number % threads == thread:
            update_biases(learner, layer, thread)
