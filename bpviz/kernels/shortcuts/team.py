"""Handing out the parts of a batch to threads.

Each part has its own gradient, work buffer and tally, whichever thread takes it. So the result
does not depend on who took what.
"""

from typing import Any, NamedTuple

from bpviz.kernels import plan
from bpviz.kernels.learning import Learner
from bpviz.kernels.losses import Score
from bpviz.kernels.machine.jit import Pointer, inlined, kernel
from bpviz.kernels.machine.processor import add, next_ticket
from bpviz.kernels.machine.simd import at
from bpviz.kernels.plan import Shortcut
from bpviz.kernels.shortcuts.shared_inputs import learn_above, sums_of_slice, update_slice
from bpviz.kernels.shortcuts.shared_rows import gradient_of_part, update_part
from bpviz.kernels.views import Net, Rows, layer_of, some_rows


class Team(NamedTuple):
    counters: Pointer
    tallies: Any  # each part's loss and hits
    work_size: int  # from one part's work buffer to the next
    upper: Any  # for `learn_above`


@kernel
def learn_in_parts(learner: Learner, team: Team, table: Rows, count: int) -> Score:
    """The leader's side. `table` has all the rows, in the epoch's order."""
    parts, loss, hits = learner.recipe.parts, 0.0, 0
    team.counters[plan.BATCH_ROWS] = count
    _share_out(learner, team, table, 0)
    if learner.recipe.shortcut == Shortcut.shared_inputs:
        rows = some_rows(table, learner.position.offset, count)
        loss, hits = learn_above(learner, rows, team.upper, team.work_size)
    _share_out(learner, team, table, parts)
    for part in range(parts):
        loss, hits = loss + team.tallies[part, 0], hits + int(team.tallies[part, 1])
    return Score(loss, hits)


@inlined
def _share_out(learner: Learner, team: Team, table: Rows, first_task: int) -> None:
    """A task for each part. The leader always takes part 0, which keeps it in its own cache."""
    add(team.counters, plan.TAKEN, 1)
    add(team.counters, plan.OFFERED, learner.recipe.parts)
    _do(learner, team, table, first_task)
    add(team.counters, plan.DONE, 1)
    take_parts(learner, team, table, True)


@kernel
def take_parts(learner: Learner, team: Team, table: Rows, leading: bool) -> None:
    ticket = next_ticket(team.counters, leading)
    while ticket >= 0:
        _do(learner, team, table, ticket % (2 * learner.recipe.parts))
        add(team.counters, plan.DONE, 1)
        ticket = next_ticket(team.counters, leading)


@kernel
def _do(leader: Learner, team: Team, table: Rows, task: int) -> None:
    """Tasks below `parts` work towards the gradient; the rest make the update."""
    recipe, scoring, position, net, whole, spans = leader
    updating, part = task >= recipe.parts, task % recipe.parts
    own = Net(net.records, net.weights, at(net.work, part * team.work_size))
    learner = Learner(recipe, scoring, position, own, whole, spans)
    rows = some_rows(table, position.offset, team.counters[plan.BATCH_ROWS])
    if recipe.shortcut == Shortcut.shared_inputs:
        if updating:
            update_slice(learner, layer_of(net, 1, rows.count).delta, part)
        else:
            sums_of_slice(learner, rows, part)
    elif updating:
        update_part(learner, part)
    else:
        team.tallies[part, 0], team.tallies[part, 1] = gradient_of_part(learner, rows, part)
