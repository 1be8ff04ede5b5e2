"""Taking a run's network, with its split and its method, to other data."""

from dataclasses import replace
from pathlib import Path

from bpviz.data.dataset import Dataset
from bpviz.data.selection import select
from bpviz.data.table import Progress, Table
from bpviz.errors import InputError
from bpviz.files import same_file
from bpviz.jobs.importing import is_stand_in
from bpviz.jobs.opening import read_rows, run_from_network, with_held_out_files
from bpviz.model import Model
from bpviz.model.calibration import Calibration
from bpviz.project import Project, Source
from bpviz.settings import Settings, make_settings, names_in
from bpviz.training.changes import asked_at
from bpviz.training.run import Run

_OF_ONE_FILE = [*names_in("reading", "example"), "ignore", "use", "features"]


def reading_for_other_data(run: Run) -> Settings:
    """Only a model from bpviz 0.1.0 needs to be told the order of its dates."""
    if run.dataset.encoder.notations:
        return make_settings(missing=run.asked.missing, transpose=run.asked.transpose)
    return run.asked.for_other_files(run.dataset.table.dialect.date_order)


def real_dataset(project: Project) -> Dataset | None:
    """The current run's, unless its one row is made up for a network that came alone."""
    return None if is_stand_in(project.source) else project.current.dataset


def on_other_data(
    run: Run, source: Source, path: Path, reading: Settings, progress: Progress
) -> tuple[Run, Source]:
    """An untrained run that starts from the weights at the cursor."""
    table = read_rows(path, reading, progress, run.dataset.encoder.like)
    before = asked_at(run.asked, run.settings, run.cursor.settings)
    model = Model.of(run)
    if is_stand_in(source):
        before, model = make_settings(), replace(model, calibration=Calibration(model.threshold))
    asked = before.changed(**dict.fromkeys([*_OF_ONE_FILE, *_inapplicable(before, table, path)]))
    asked = asked.changed(**reading.given())
    other = Source(table, str(path), source.validation, source.test)
    return run_from_network(model, with_held_out_files(other, asked, progress, before), asked)


def _inapplicable(settings: Settings, table: Table, path: Path) -> list[str]:
    """The settings that name a column which the table lacks, or hold out the very file."""
    names = [
        split
        for split in ("validation", "test")
        if isinstance(file := getattr(settings, split), str) and same_file(file, path)
    ]
    for name in "group", "time":
        try:
            select(filter(None, [getattr(settings, name)]), table.names)
        except InputError:
            names += [name, "split"] if settings.split == name else [name]
    return names
