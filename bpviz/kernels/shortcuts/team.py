"""Threads that work on a batch together, in rounds. The result does not depend on their number.

In each round every thread has one task. The leader does that of any helper who has not turned
up, so a helper with no core of its own holds nobody up.
"""

from typing import Any, NamedTuple

from bpviz.kernels import plan
from bpviz.kernels.learning import Learner
from bpviz.kernels.losses import Score
from bpviz.kernels.machine.jit import Pointer, inlined, kernel
from bpviz.kernels.machine.processor import count_on, wait_for
from bpviz.kernels.machine.simd import at
from bpviz.kernels.plan import MOST_THREADS, Phase, Shortcut
from bpviz.kernels.shortcuts.cut_layer import Cut, partial_sums, update_parts
from bpviz.kernels.shortcuts.shared_layers import deltas, groups_in, update_layers
from bpviz.kernels.shortcuts.shared_rows import (
    gradient_of_part,
    score_of_part,
    share_of,
    update_from_parts,
)
from bpviz.kernels.views import Net, Rows, some_rows


class Team(NamedTuple):
    lines: Pointer  # a plan.TEAM_LINE for each thread
    tallies: Any  # the loss and hits of each part, or group of rows
    cut: Cut
    crew: Any  # for `deltas`
    table: Rows  # all the training rows, in the epoch's order
    held: Rows


@kernel
def learn_together(learner: Learner, team: Team, rows: Rows) -> Score:
    recipe = learner.recipe
    team.lines[plan.BATCH_ROWS] = rows.count
    if recipe.shortcut == Shortcut.shared_rows:
        _round(learner, team, Phase.gradients)
        _round(learner, team, Phase.update)
        return _tallied(team, recipe.parts)
    if recipe.cut:
        _round(learner, team, Phase.sums)
    if groups_in(rows.count) > 1:
        _round(learner, team, Phase.deltas)
    else:
        _do(learner, team, Phase.deltas, 0)
    _round(learner, team, Phase.update)
    return _tallied(team, groups_in(rows.count))


@kernel
def score_together(learner: Learner, team: Team) -> Score:
    """The held rows."""
    _round(learner, team, Phase.scores)
    return _tallied(team, MOST_THREADS)


@kernel
def help_out(learner: Learner, team: Team, thread: int) -> None:
    """Until it is dismissed."""
    line, dismissed = at(team.lines, thread * plan.TEAM_LINE), at(team.lines, plan.DISMISSED)
    number = wait_for(at(team.lines, plan.ROUND), 1, dismissed)
    while number > 0:
        if count_on(at(line, plan.TAKEN), number):
            _do(learner, team, team.lines[plan.PHASE], thread)
            count_on(at(line, plan.FINISHED), number)
        number = wait_for(at(team.lines, plan.ROUND), number + 1, dismissed)


@kernel
def _round(learner: Learner, team: Team, phase: int) -> None:
    lines, threads = team.lines, learner.recipe.threads
    lines[plan.PHASE], number = phase, lines[plan.ROUND] + 1
    count_on(at(lines, plan.ROUND), number)
    _do(learner, team, phase, 0)
    for thread in range(1, threads):
        line = at(lines, thread * plan.TEAM_LINE)
        if line[plan.TAKEN] < number and count_on(at(line, plan.TAKEN), number):
            _do(learner, team, phase, thread)
            count_on(at(line, plan.FINISHED), number)
    for thread in range(1, threads):
        finished = at(lines, thread * plan.TEAM_LINE + plan.FINISHED)
        wait_for(finished, number, at(lines, plan.DISMISSED))


@inlined
def _tallied(team: Team, parts: int) -> Score:
    loss, hits = 0.0, 0
    for part in range(parts):
        loss, hits = loss + team.tallies[part, 0], hits + int(team.tallies[part, 1])
    return Score(loss, hits)


@kernel
def _do(leader: Learner, team: Team, phase: int, thread: int) -> None:
    recipe, scoring, position, net, whole, spans = leader
    rows = some_rows(team.table, position.offset, team.lines[plan.BATCH_ROWS])
    if phase == Phase.sums:
        partial_sums(leader, team.cut, rows, thread)
    elif phase == Phase.deltas:
        deltas(leader, team.cut, rows, team.crew, team.tallies, thread)
    elif phase == Phase.update and recipe.shortcut == Shortcut.shared_layers:
        if recipe.cut:
            update_parts(leader, team.cut, rows, thread)
        update_layers(leader, rows, thread)
    elif phase == Phase.update:
        update_from_parts(leader, thread)
    else:
        own = Net(net.records, net.weights, at(net.work, thread * team.cut.work_size))
        learner = Learner(recipe, scoring, position, own, whole, spans)
        parts = MOST_THREADS if phase == Phase.scores else recipe.parts
        first, last = share_of(parts, thread, recipe.threads)
        for part in range(first, last):
            if phase == Phase.scores:
                found = score_of_part(learner, team.held, part, parts)
            else:
                found = gradient_of_part(learner, rows, part)
            team.tallies[part, 0], team.tallies[part, 1] = found
