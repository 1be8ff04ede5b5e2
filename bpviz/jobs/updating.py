"""A project's data file as it is now: what has changed, and the next run on it."""

from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from bpviz.data.dataset import appended
from bpviz.data.matching import match_columns
from bpviz.data.pairing import paired
from bpviz.data.roles import target_columns
from bpviz.data.splitting.past import NEW
from bpviz.data.table import Column, Progress, Table
from bpviz.data.wording import counted, listed, quoted
from bpviz.errors import InputError
from bpviz.files import DataFile, StrPath, same_file
from bpviz.jobs.changing import coded_ahead, is_file
from bpviz.jobs.fitting import Search
from bpviz.jobs.fitting.chosen import users_settings
from bpviz.jobs.forecasting import final_model
from bpviz.jobs.importing import NO_DATA, is_stand_in
from bpviz.jobs.locating import places_of_data
from bpviz.jobs.opening import read_rows, run_from_network
from bpviz.jobs.scoring import Scored, score_rows
from bpviz.model import Model
from bpviz.project import Project, Source
from bpviz.training.run import Run


class FileNotFound(InputError):
    """The project has no data file to look at."""


@dataclass(frozen=True, eq=False)
class FileChange:
    run: Run
    source: Source  # as it is now, with the splits that its rows had
    new: np.ndarray  # its rows that were not there, or had no target
    edited: int = 0
    removed: int = 0
    notices: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(len(self.new) or self.edited or self.removed)

    def __str__(self) -> str:
        name = self.source.table.name
        if not self:
            return f"{name} has the same rows as when {self.run.name} was made."
        counts = {"new": len(self.new), "edited": self.edited, "removed": self.removed}
        parts = [counted(count, f"{word} row") for word, count in counts.items() if count]
        return f"{name} has changed: {listed(parts)}."

    @property
    def is_another_table(self) -> bool:
        """Other rows stand in place of the old. A few may match, as repeated experiments do."""
        same = len(self.source.table) - len(self.new) - self.edited
        return self.removed > 0 and 2 * same <= min(self.removed, len(self.new))

    @cached_property
    def scorable(self) -> np.ndarray:
        """The new rows that have a target."""
        return self.new[~_blank(self.source.table, self.run)[self.new]]

    def scored(self) -> Scored | None:
        """Of the run that has not seen them, on the new rows."""
        run, table = self.run, self.source.table
        if len(self.scorable) and (run.latest.updates or run.dataset.past):
            with suppress(InputError):  # all are of a new class, which is still worth training on
                return score_rows(final_model(run), table, run.dataset, self.new)
        return None

    def to_json(self) -> dict[str, Any]:
        scored = self.scored()
        return {
            "file": self.source.path,
            "new": len(self.new),
            "edited": self.edited,
            "removed": self.removed,
            "notices": list(self.notices),
            "score": scored and scored.to_json(),
        }


def change_in(
    project: Project, data: StrPath | None = None, progress: Progress | None = None
) -> FileChange:
    """Since the current run was made: in its file, or in `data` in that file's place."""
    run, source = project.current, project.source
    if is_stand_in(source):
        raise InputError(NO_DATA)
    if data is not None:
        if not isinstance(data, str | Path):
            raise InputError("Name the file that holds the old rows and the new.")
        change = _compared(run, source, str(data), progress)
        if change.is_another_table and not same_file(data, source.path):
            raise InputError(
                f"{change.source.table.name} has few or none of the project's rows. Add its rows "
                f"to {source.table.name} to train on both, or score it as it is."
            )
        return change
    if not is_file(source):
        raise FileNotFound("This project's data did not come from a file. Name one.")
    for place in places_of_data(project):
        if same_file(place, source.path):
            return _compared(run, source, str(place), progress)
        with suppress(InputError):  # another table may have the same name
            change = _compared(run, source, str(place), progress)
            if not change.is_another_table:
                return change
    raise FileNotFound(f"{source.table.name} is no longer at {source.path}, or by the project.")


def _compared(run: Run, source: Source, path: str, progress: Progress | None) -> FileChange:
    old, dataset, asked = source.table, run.dataset, run.asked
    read = [DataFile.at(path)]
    if apart := old.dialect.targets_file:
        beside = Path(path).with_name(DataFile(apart).name)  # it moves with its inputs
        asked = asked.changed(targets_from=beside if beside.is_file() else apart)
        read.append(DataFile.at(str(asked.targets_from)))
    if {file.digest for file in read} <= {file.digest for file in source.files}:
        return FileChange(run, source, np.empty(0, np.intp))
    table, notices = _like(run, old, read_rows(path, asked, progress, dataset.encoder.file_like))
    roles = dataset.file.roles
    both = appended(old, roles, table).columns
    earlier, edited = paired([both[at].values for at in (*roles.inputs, *roles.targets)], len(old))
    # A series' splits are of windows, not rows. The last place is for the new rows' -1.
    splits = np.full(len(old), NEW) if dataset.series else dataset.standings
    splits = np.append(splits, NEW).astype(np.int8)
    was_blank = _blank(old, run)
    is_new = (earlier < 0) | (was_blank[earlier] & ~_blank(table, run))
    removed = np.count_nonzero(~np.isin(np.flatnonzero(~was_blank), earlier))
    location = source.location if same_file(path, source.path) else path
    files = (*read, *(each for each in source.files if each.path not in [f.path for f in read]))
    now = replace(source, table=table, location=location, files=files, kept=splits[earlier])
    counts = int(np.count_nonzero(edited & ~is_new)), int(removed)
    if 2 * removed > len(old):
        notices += (
            "Most of the old rows are gone from the file, so a new run would not learn from them. "
            "To train on both, keep the old rows and the new in one file.",
        )
    return FileChange(run, now, np.flatnonzero(is_new), *counts, notices)


def _like(run: Run, old: Table, table: Table) -> tuple[Table, tuple[str, ...]]:
    """The table with the old one's columns in their order, so that the settings still fit."""
    roles = run.dataset.file.roles
    inputs, targets = ([old.names[at] for at in part] for part in (roles.inputs, roles.targets))
    found = match_columns(table, old.names, old.header, inputs, targets, inputs + targets)
    gaps = np.full(len(table), np.nan)
    columns = [replace(found.get(n) or Column(n, "number", gaps), name=n) for n in old.names]
    extra = [column.name for column in table.columns if column not in found.values()]
    notices = [f"{quoted(extra)} is new, and is left out. Open the file itself to use it."]
    return replace(table, columns=tuple(columns)), tuple(notices if extra else ())


def _blank(table: Table, run: Run) -> np.ndarray:
    return np.logical_or.reduce([c.missing for c in target_columns(table, run.dataset.file.roles)])


def next_run(
    change: FileChange,
    project: Project,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> tuple[Run, Source]:
    """A run with the same settings, yet to be trained; or for a committee, a new Best fit.

    It starts afresh, since the old scaling knows no new category, class or range. Only imported
    weights are started from again."""
    if not change:
        raise InputError(f"{change} There is nothing new to train on.")
    run, source, roles = change.run, change.source, change.run.dataset.file.roles
    asked = users_settings(run).changed(target=[source.table.names[at] for at in roles.targets])
    asked = asked.changed(targets_from=source.table.dialect.targets_file or asked.targets_from)
    asked = asked if run.dataset.series or roles.autoencodes else asked.changed(task=roles.task)
    name = project.fresh_name()
    if run.committee:
        search = Search(source, asked, run.committee.effort).run(executor, progress)
        new = search.finish(executor, progress, f"Best fit, {name.lower()}")
    elif run.dataset.past:
        imported = replace(Model.of(run, run.first), met=run.dataset.past)
        new, source = run_from_network(imported, source, asked, name)
    else:
        new = Run.start(source.dataset(asked), asked, name)
    return coded_ahead(new), replace(source, kept=None)
