"""Making the run that a change of settings calls for, where that needs the data prepared anew."""

from dataclasses import replace

import numpy as np

from bpviz.data.table import Progress
from bpviz.errors import InputError
from bpviz.jobs.importing import is_stand_in
from bpviz.jobs.opening import (
    EXAMPLE,
    read_rows,
    refuse_unless_generated,
    run_from_network,
    with_held_out_files,
)
from bpviz.model import Model
from bpviz.project import Source
from bpviz.settings import Settings, names_in
from bpviz.training.restarting import keeps_first_weights
from bpviz.training.revising import outdated
from bpviz.training.run import Run


def needs_new_dataset(run: Run, source: Source, asked: Settings) -> bool:
    if outdated(run.asked, asked).dataset:
        return True
    # Rows that imported weights may have met can be held out from new ones.
    return not (run.dataset.past.complete or is_stand_in(source) or keeps_first_weights(run, asked))


def is_file(source: Source) -> bool:
    return (
        bool(source.location)
        and not source.location.startswith(EXAMPLE)
        and not is_stand_in(source)
    )


def has_own_split(run: Run, source: Source) -> bool:
    """Whether its settings alone deal the rows as it has them."""
    if run.dataset.series:  # its periods follow from its settings
        return True
    rows = source.dataset(run.asked).rows
    return all(np.array_equal(rows[split], run.dataset.rows[split]) for split in rows)


def with_new_dataset(
    run: Run, source: Source, asked: Settings, progress: Progress
) -> tuple[Run, Source]:
    if outdated(run.asked, asked).table:
        refuse_unless_generated(source.location, asked)
        is_drawn_anew = not set(names_in("reading")) & set(run.asked.differing(asked))
        if not (is_file(source) or is_drawn_anew):
            raise InputError("How cells are read can be changed only for data from a file.")
        source = replace(source, table=read_rows(source.path, asked, progress))
    source = with_held_out_files(source, asked, progress, run.asked)
    if run.dataset.past and keeps_first_weights(run, asked):
        model = replace(Model.of(run, run.first), met=run.dataset.past)
        imported, source = run_from_network(model, source, asked)
        return coded_ahead(imported), source
    return coded_ahead(Run.start(source.dataset(asked), asked)), source


def coded_ahead(run: Run) -> Run:
    """Encode the rows now, on a background thread, and not when the user presses Train."""
    run.problem.coded("train")
    run.problem.coded("validation")
    return run
