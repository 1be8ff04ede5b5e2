"""Threads that work on a batch together, in rounds. The result does not depend on their number.

In each round every thread has one task. The leader does that of any helper who has not turned
up, so a helper with no core of its own holds nobody up.
"""

from typing import Any, NamedTuple

from bpviz.kernels import plan
from bpviz.kernels.learning import Learner
from bpviz.kernels.losses import Score, score
from bpviz.kernels.machine.jit import Pointer, inlined, kernel
from bpviz.kernels.machine.processor import count_on, wait_for
from bpviz.kernels.machine.simd import at
from bpviz.kernels.plan import MOST_THREADS, Phase, Shortcut
from bpviz.kernels.shortcuts.shared_layers import deltas, first_sums, update_layers
from bpviz.kernels.shortcuts.shared_rows import (
    gradient_of_part,
    score_of_part,
    share_of,
    update_from_parts,
)
from bpviz.kernels.views import Net, Rows, layer_of, some_rows


class Team(NamedTuple):
    lines: Pointer  # a plan.TEAM_LINE for each thread
    tallies: Any  # each part's loss and hits
    work_size: int  # from one work buffer to the next
    crew: Any  # for `deltas`
    table: Rows  # all the training rows, in the epoch's order
    held: Rows


@kernel
def learn_together(learner: Learner, team: Team, rows: Rows) -> Score:
    recipe, net = learner.recipe, learner.net
    team.lines[plan.BATCH_ROWS] = rows.count
    if recipe.shortcut == Shortcut.shared_rows:
        _round(learner, team, Phase.gradients)
        _round(learner, team, Phase.update)
        return _tallied(team, recipe.parts)
    if recipe.parts > 1:
        _round(learner, team, Phase.sums)
    if recipe.threads > 1 and team.crew[1, 0].first_case < rows.count:
        _round(learner, team, Phase.deltas)
    else:
        _do(learner, team, Phase.deltas, 0)
    _round(learner, team, Phase.update)
    # In one piece, since the threads' own sums would round with their shares.
    return score(learner.scoring, layer_of(net, len(net.records) - 1, rows.count), rows)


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
        first_sums(leader, rows, thread, team.work_size)
    elif phase == Phase.deltas:
        deltas(leader, rows, team.crew, thread, team.work_size)
    elif phase == Phase.update and recipe.shortcut == Shortcut.shared_layers:
        update_layers(leader, rows, thread, team.work_size)
    elif phase == Phase.update:
        update_from_parts(leader, thread)
    else:
        own = Net(net.records, net.weights, at(net.work, thread * team.work_size))
        learner = Learner(recipe, scoring, position, own, whole, spans)
        parts = MOST_THREADS if phase == Phase.scores else recipe.parts
        first, last = share_of(parts, thread, recipe.threads)
        for part in range(first, last):
            if phase == Phase.scores:
                found = score_of_part(learner, team.held, part, parts)
            else:
                found = gradient_of_part(learner, rows, part)
            team.tallies[part, 0], team.tallies[part, 1] = found
