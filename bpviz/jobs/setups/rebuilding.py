"""From a set-up to its run: reading the data, and training to its moment."""

import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np

from bpviz.data.dataset import SPLITS
from bpviz.data.table import Progress
from bpviz.errors import InputError
from bpviz.jobs.changing import coded_ahead
from bpviz.jobs.opening import (
    example_name,
    read_rows,
    refuse_unless_example,
    refuse_unless_generated,
    with_held_out_files,
)
from bpviz.jobs.setups.cells import CELLS, from_cells
from bpviz.jobs.setups.setup import END, Setup
from bpviz.project import Project, Source
from bpviz.settings import Settings, make_settings
from bpviz.training.presets import PRESETS
from bpviz.training.revising import revised
from bpviz.training.run import Run

_SLICE_SECONDS = 0.05


class FileWanted(InputError):
    def __init__(self, name: str) -> None:
        super().__init__(f"This is for a file called {name}, which was not found.")
        self.name = name


class Rebuilder:
    """A file is looked for in `folders` alone, so a set-up from a stranger reaches nowhere else.
    Set-ups that differ only in their moment share their data."""

    def __init__(self, folders: Sequence[Path] = ()) -> None:
        self.folders = list(folders)
        self.chosen: dict[str, Path] = {}  # by the user, for names that were not found
        self._started: dict[str, tuple[Run, Source]] = {}

    def course(self, setup: Setup, progress: Progress | None = None, **given: Any) -> "Course":
        """With its run untrained. `given` settings override the set-up's."""
        if (key := repr((setup.data, setup.settings, given))) not in self._started:
            asked = self._with_files(make_settings(**_plain(setup.settings)))
            self._started[key] = self._start(setup.data, revised(asked, **given), progress)
        run, source = self._started[key]
        return Course(setup, run.branch(run.first, setup.name), source)

    def _start(self, data: str, asked: Settings, progress: Progress | None) -> tuple[Run, Source]:
        refuse_unless_generated(data, asked)
        splits = np.empty(0)
        if data.startswith(CELLS):
            table, splits = from_cells(data)
            source = Source(table)
        else:
            location = data if example_name(data) else str(self._file(data))
            source = Source(read_rows(location, asked, progress), location)
        if not asked.preset and example_name(data) in PRESETS:
            asked = asked.changed(preset=example_name(data))
        source = with_held_out_files(source, asked, progress)
        dataset = source.dataset(asked)
        if len(splits) and len(splits) == len(dataset.table) and not dataset.series:
            blank = dataset.standings == SPLITS.index("predict")
            splits = np.where(blank, dataset.standings, splits)
            rows = {split: np.flatnonzero(splits == at) for at, split in enumerate(SPLITS)}
            dataset = dataset.with_rows(rows, asked) if len(rows["train"]) else dataset
        return coded_ahead(Run.start(dataset, asked)), source

    def _with_files(self, asked: Settings) -> Settings:
        held = {n: getattr(asked, n) for n in ("validation", "test", "targets_from")}
        if not Path(_bare_name(asked.targets_from or "none")).suffix.strip("."):
            del held["targets_from"]  # a variable or a sheet
        files = {n: self._file(name) for n, name in held.items() if isinstance(name, str)}
        return asked.changed(**files)

    def _file(self, name: str) -> Path:
        places = [self.chosen[name]] if name in self.chosen else []
        places += [folder / _bare_name(name) for folder in self.folders]
        if found := next(filter(_is_file, places), None):
            return found
        raise FileWanted(name)


class Course:
    """A set-up's run on its way through the changes to the set-up's moment."""

    def __init__(self, setup: Setup, run: Run, source: Source) -> None:
        self.setup, self.run, self.source = setup, run, source
        self._stops = self._every_stop()
        self._stop: float | None = next(self._stops)

    def next_stop(self) -> float | None:
        """Make any change that is due, and give the rows seen at which the next is. None once
        the run is there."""
        run = self.run
        while self._stop is not None and (run.latest.stopped or run.latest.seen >= self._stop):
            self._stop = next(self._stops, None)
        return self._stop

    def hurry(self, progress: Progress | None = None, epoch: float = math.inf) -> "Course":
        """Train to the set-up's moment, or only to an earlier `epoch`."""
        run, limit = self.run, self._seen(epoch)
        run.measure_start()
        while (stop := self.next_stop()) is not None and run.latest.seen < limit:
            run.advance(int(min(stop, limit, run.latest.seen + run.rows_in(_SLICE_SECONDS))))
            if progress:
                progress(run.latest.seen / min(stop, self._seen(run.settings.epochs or 1)))
        return self

    def project(self) -> Project:
        return Project.of(self.run, self.source)

    def _every_stop(self) -> Iterator[float]:
        run, at = self.run, self.setup.at
        for change in self.setup.changes:
            yield self._seen(change.at)
            run.change(**_plain(change.settings))
        yield self._seen(math.inf if at == END else at)
        if at != END and run.latest.stopped != "diverged":  # and not on its best epoch
            run.place_cursor(run.latest)

    def _seen(self, epoch: float) -> float:
        return epoch if math.isinf(epoch) else round(epoch * self.run.problem.rows)


def check(setup: Setup) -> None:
    """Find the mistakes that show without reading the data."""
    if (name := example_name(setup.data)) is not None:
        refuse_unless_example(name)
    elif not setup.data.startswith(CELLS):
        _bare_name(setup.data)
    for settings in (setup.settings, *(change.settings for change in setup.changes)):
        make_settings(**_plain(settings))


def _plain(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {name: None if value == "" else value for name, value in settings.items()}


def _bare_name(name: str) -> str:
    if PureWindowsPath(name).name != name or name.startswith("~"):
        raise InputError(f"A set-up names a file without its folder, not as '{name:.60}'.")
    return name


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # too long a name
        return False
