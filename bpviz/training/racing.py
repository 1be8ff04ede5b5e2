"""New runs from a chosen point among the weights."""

import time

import numpy as np

from bpviz.data.table import Progress
from bpviz.training.defaults import resolve
from bpviz.training.optimizers import OPTIMIZERS
from bpviz.training.revising import revised
from bpviz.training.run import Run

# The first is the one to watch. It is as a rule the slowest, so the race outlasts the others.
RACERS = ("sgd", "momentum", "adam")
RIVAL_SECONDS = 1.5
# Left automatic, these follow the method, and the racers would not be on the same surface.
_OF_THE_SURFACE = ("hidden", "activation", "output_activation", "loss", "dtype")


def racer(run: Run, method: str, weights: np.ndarray) -> Run:
    """The same network, untrained, under that method at its usual rate and named after it."""
    asked = revised(run.asked, optimizer=method, learning_rate=None)
    moved = resolve(asked, run.dataset).differing(run.settings)
    pinned = {name: getattr(run.settings, name) for name in _OF_THE_SURFACE if name in moved}
    return Run.start(run.dataset, asked.changed(**pinned), OPTIMIZERS[method].title, weights)


def race_from(run: Run, weights: np.ndarray, progress: Progress) -> list[Run]:
    """The rivals, each trained until it stops or its time is up, and last the run to watch."""
    watched, *rivals = (racer(run, method, weights) for method in RACERS)
    for index, rival in enumerate(rivals):
        started = time.perf_counter()

        def out_of_time(index: int = index, started: float = started) -> bool:
            share = (time.perf_counter() - started) / RIVAL_SECONDS
            progress((index + min(share, 1)) / len(rivals))
            return share > 1

        rival.train(out_of_time).release()
    return [*rivals, watched]
