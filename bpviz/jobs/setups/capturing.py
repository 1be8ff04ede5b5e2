"""The set-up that leads to a run's cursor."""

from dataclasses import replace
from pathlib import PureWindowsPath
from typing import Any

import numpy as np

from bpviz.data.table import Column, Table
from bpviz.errors import InputError
from bpviz.jobs.changing import has_own_split, is_file
from bpviz.jobs.fitting.chosen import is_distilled
from bpviz.jobs.opening import example_name
from bpviz.jobs.setups.cells import as_cells
from bpviz.jobs.setups.setup import END, Change, Setup
from bpviz.project import Source
from bpviz.project.source import EXAMPLE
from bpviz.settings import Settings, names_in
from bpviz.training import changes
from bpviz.training.defaults import resolve
from bpviz.training.run import Run
from bpviz.training.snapshot import Snapshot
from bpviz.training.starting import first_weights

MOST_WEIGHTS = 5000
_INSTEAD = "Save the project, and pass that on."


def setup_of(run: Run, source: Source, moment: Snapshot | None = None) -> Setup:
    """Training is repeated from the seed. What was done by hand cannot be, so after that the
    set-up starts from the weights themselves, at epoch 0."""
    _refuse_unrepeatable(run, source)
    moment = moment or run.cursor
    ended = not run.rewound and bool(run.latest.stopped)
    history = run.history.until(run.latest if ended else moment)
    by_hand = any(
        change.text == changes.OUT_OF_TURN or (change.seen and change.text == changes.EDITED)
        for change in history.changes
    )
    kept = {snapshot.seen: snapshot for snapshot in history.snapshots}
    marks = sorted({change.seen for change in history.changes} - {0})
    if by_hand or not kept.keys() >= set(marks):
        start, marks, ended = moment, [], False
    else:
        start = kept[0]
    asked = _asked_at(run, start)
    if not np.array_equal(start.weights, first_weights(run.problem, start.settings)):
        asked = asked.changed(initial_weights=_listed_weights(run, start))
    befores = [start, *(kept[seen] for seen in marks)]
    legs = (_change(before, kept[seen]) for before, seen in zip(befores, marks, strict=False))
    return Setup(
        data=_data(run, source),
        settings=_portable(asked, source),
        changes=tuple(legs),
        at=END if ended else 0 if start is moment else _epoch(moment),
        name=run.name,
    )


def _refuse_unrepeatable(run: Run, source: Source) -> None:
    if run.committee or is_distilled(run):
        raise InputError(f"A set-up cannot hold what Best fit found. {_INSTEAD}")
    if run.dataset.past or (source.location and not has_own_split(run, source)):
        raise InputError(f"This run builds on another's network or split. {_INSTEAD}")
    if not source.location and (source.validation or source.test):
        raise InputError(f"A set-up cannot hold these cells with their held-out file. {_INSTEAD}")


def _asked_at(run: Run, moment: Snapshot) -> Settings:
    asked = changes.asked_at(run.asked, run.settings, moment.settings)
    # Naming a method can change what is automatic, so whatever then differs is named too.
    for _ in range(2):
        missed = changes.differences(resolve(asked, run.dataset), moment.settings)
        asked = asked.changed(**{name: getattr(moment.settings, name) for name in missed})
    return asked.changed(threshold=run.asked.threshold)


def _listed_weights(run: Run, moment: Snapshot) -> list[float]:
    weights = moment.weights[run.problem.layout.live]
    if len(weights) > MOST_WEIGHTS or not np.isfinite(weights).all():
        raise InputError(f"A set-up holds up to {MOST_WEIGHTS:,} finite weights. {_INSTEAD}")
    return [float(str(weight)) for weight in weights]  # as few digits as their precision needs


def _change(before: Snapshot, after: Snapshot) -> Change:
    values = after.settings.model_dump(mode="json")
    names = [n for n in changes.differences(before.settings, after.settings) if n != "threshold"]
    settings = {name: "" if values[name] is None else values[name] for name in names}
    return Change(at=_epoch(after), settings=settings)


def _epoch(moment: Snapshot) -> float:
    """With enough decimals to tell one row from the next."""
    return round(moment.epoch, len(str(moment.rows)) + 1)


def _data(run: Run, source: Source) -> str:
    if is_file(source):
        return PureWindowsPath(source.path).name
    if name := example_name(source.location):
        return EXAMPLE + name
    dataset = run.dataset
    return as_cells(
        _without_the_unused(run, source.table), np.empty(0) if dataset.series else dataset.standings
    )


def _without_the_unused(run: Run, table: Table) -> Table:
    """Names and notes that the run leaves out are nobody else's business. They go as blanks."""
    division = run.dataset.division
    dividing = {division.group, division.identifier, division.series, *division.clock}
    unused = () if run.dataset.series else run.dataset.roles.reasons
    columns = (
        Column(own.name, "number", np.full(len(table), np.nan))
        if at in unused and own.name not in dividing
        else own
        for at, own in enumerate(table.columns)
    )
    return replace(table, columns=tuple(columns))


def _portable(asked: Settings, source: Source) -> dict[str, Any]:
    """Files go by their names alone: folders mean nothing elsewhere, and are private."""
    given = asked.model_dump(mode="json", exclude_unset=True)
    for name in "validation", "test", "targets_from":
        if isinstance(given.get(name), str):
            given[name] = PureWindowsPath(given[name]).name
    needless = [] if source.location else list(names_in("reading", "example"))
    needless += ["preset"] if asked.preset == example_name(source.location) else []
    return {name: value for name, value in given.items() if name not in needless}
