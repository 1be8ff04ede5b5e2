"""How far training should have got at each moment. Pace never changes the result."""

import math
import time
from collections.abc import Callable

import numpy as np

from bpviz.training.recipe import batch_rows
from bpviz.training.run import Run
from bpviz.training.trainer import Interrupt

# Updates a second; None paces the run to be watched, and infinity is as fast as it goes.
Speed = float | None
# From seconds since the start to rows seen.
Pace = Callable[[float], float]

WATCHING_SECONDS = 10.0
_STRETCH = WATCHING_SECONDS / 2
_SCOUTING_SECONDS = 0.12


def pace_for(run: Run, speed: Speed, interrupted: Interrupt, until: float = math.inf) -> Pace:
    if speed is None:
        return _for_watching(run, interrupted, until)
    start, rows_a_second = run.latest.seen, speed * batch_rows(run.settings, run.problem.rows)
    return lambda seconds: math.inf if math.isinf(speed) else start + 1 + seconds * rows_a_second


def _for_watching(run: Run, interrupted: Interrupt, until: float) -> Pace:
    """Train a copy ahead for a moment, to learn where the error moves and when the run ends.
    Beyond what the copy reached, the run goes at full speed. A stretch that ends `until` some
    rows is watched for half as long as a whole run."""
    scout, deadline = run.branch(run.latest, ""), time.perf_counter() + _SCOUTING_SECONDS

    def enough() -> bool:
        return interrupted() or time.perf_counter() > deadline or scout.latest.seen >= until

    while not scout.latest.stopped and not enough():
        scout.advance(int(min(scout.latest.seen + scout.rows_in(0.01), until)), enough)
    curve = scout.history.curve
    if len(curve) < 2:
        return lambda seconds: math.inf
    start, seconds = (0, WATCHING_SECONDS) if math.isinf(until) else (run.latest.seen, _STRETCH)
    seen = start + np.linspace(0, 1, 60) ** 2 * (scout.latest.seen - start)
    lowest = np.fmin.accumulate(np.nan_to_num(curve["train_error"], nan=np.inf).clip(1e-12, 1e30))
    height = np.sqrt(np.interp(seen, curve["seen"], lowest))
    fall = height[0] - height
    clock = 0.5 * np.linspace(0, 1, len(seen)) + 0.5 * fall / (fall[-1] or 1)
    cut_short = scout.latest.stopped in (None, "diverged") and scout.latest.seen < until
    clock *= seconds / clock[-1] / (3 if cut_short else 1)
    offset = np.interp(run.latest.seen, seen, clock)
    return lambda seconds: float(np.interp(offset + seconds, clock, seen, right=math.inf))
