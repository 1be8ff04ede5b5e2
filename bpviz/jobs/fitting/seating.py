"""Training a committee's members, each as an ordinary run."""

from concurrent.futures import Executor
from dataclasses import replace

import numpy as np

from bpviz.data.dataset import Dataset
from bpviz.data.table import Progress
from bpviz.errors import InputError
from bpviz.jobs.fitting.mixing import seats_for
from bpviz.jobs.fitting.recipes import Candidate, Codings
from bpviz.jobs.pooling import as_finished
from bpviz.settings import Settings
from bpviz.training.crossed import Committee, OutOfFold, Seat
from bpviz.training.defaults import resolve
from bpviz.training.history import History
from bpviz.training.problem import Problem
from bpviz.training.run import Run
from bpviz.training.snapshot import Snapshot
from bpviz.training.trainer import Interrupt

_HISTORY_BYTES = 1e6  # for each member; moments between those kept are trained again

Trained = tuple[History, Snapshot, float]


def seated(
    shares: list[tuple[Candidate, float]],
    most: int,
    dataset: Dataset,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> tuple[Seat, ...]:
    """A recipe with a large share is trained from several seeds, which split that share."""
    varies = np.array([candidate.asked.hidden != () for candidate, _ in shares])
    counts = seats_for(np.array([share for _, share in shares]), varies, most).tolist()
    codings = Codings(dataset, dataset.rows)
    plans: list[tuple[Dataset, Settings, str, float]] = []
    for (candidate, share), count in zip(shares, counts, strict=True):
        for turn in range(count):
            seed = (candidate.asked.seed + len(plans)) % 2**31
            asked = candidate.asked.changed(seed=seed, split_seed=candidate.asked.seed_of_split)
            name = f"{candidate.title} ({turn + 1})" if count > 1 else candidate.title
            plans.append((codings.of(asked), asked, name, share / count))
    trained: dict[int, Trained] = {}

    def tell() -> bool:
        if progress:
            progress(len(trained) / len(plans))
        return False

    jobs = ((at, plan[:2]) for at, plan in enumerate(plans))
    for at, result in as_finished(train_seat, jobs, dataset.table, executor, tell):
        trained[at] = result
    seats = [Seat(_as_run(*plan[:3], trained[at]), plan[3]) for at, plan in enumerate(plans)]
    if not (seats := [seat for seat in seats if seat.run.latest.stopped != "diverged"]):
        raise InputError("Every member diverged. Leave the learning rate and scaling automatic.")
    total = sum(seat.share for seat in seats)
    return tuple(Seat(seat.run, seat.share / total) for seat in seats)


def train_seat(dataset: Dataset, asked: Settings, interrupted: Interrupt) -> Trained | None:
    """Its arguments and its result can be sent between processes."""
    run = Run.start(dataset, asked).train(interrupted)
    run.history.thin(_HISTORY_BYTES, run.spacing(), run.best_seen)
    return (run.history, run.cursor, run.stopwatch.seconds) if run.latest.stopped else None


def _as_run(dataset: Dataset, asked: Settings, name: str, trained: Trained) -> Run:
    history, cursor, seconds = trained
    run = Run(Problem(dataset, resolve(asked, dataset)), asked, history, name)
    run.place_cursor(cursor)
    run.own_updates, run.stopwatch.seconds = run.latest.updates, seconds
    return run


def member_run(seat: Seat, name: str | None = None) -> Run:
    """A copy that is free to change."""
    run = seat.run.branch(seat.run.latest, name or seat.run.name)
    run.place_cursor(seat.run.cursor)
    run.take_over_from(seat.run)
    return run


def committee_run(committee: Committee, crossed: OutOfFold, name: str) -> Run:
    run = member_run(committee.seats[0], name)
    run.committee, run.crossed = committee, replace(crossed, seen=run.cursor.seen)
    run.remark = committee.outcome
    return run
