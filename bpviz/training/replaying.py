"""Any past moment of a run, by training again from the snapshot before it."""

import math

from bpviz.training.history import History
from bpviz.training.problem import Problem
from bpviz.training.recipe import batch_rows
from bpviz.training.snapshot import Snapshot
from bpviz.training.timing import seconds_per_row
from bpviz.training.trainer import Trainer


def moment_at(
    problem: Problem, history: History, latest: Snapshot, seen: float, within: float = math.inf
) -> Snapshot:
    if seen >= latest.seen:
        return latest
    start, target = history.before(seen), max(round(seen), 0)
    if start.seen == target:
        return start
    rows = max(target - start.seen, batch_rows(start.settings, problem.rows))
    quick = rows * seconds_per_row(problem, start.settings) <= within
    if quick and history.can_replay(start, start.seen + rows):
        trainer = Trainer(problem, start)
        trainer.advance(target)
        return trainer.snapshot()
    return min([*history.snapshots, latest], key=lambda kept: abs(kept.seen - seen))
