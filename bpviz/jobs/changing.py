"""Making the run that a change of settings calls for, where that needs the data prepared anew."""

from dataclasses import replace

from bpviz.data.table import Progress
from bpviz.errors import InputError
from bpviz.jobs.importing import is_stand_in
from bpviz.jobs.opening import EXAMPLE, read_rows, run_from_network, with_held_out_files
from bpviz.model import Model
from bpviz.project import Source
from bpviz.settings import Settings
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


def with_new_dataset(
    run: Run, source: Source, asked: Settings, progress: Progress
) -> tuple[Run, Source]:
    if outdated(run.asked, asked).table:
        if not is_file(source):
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
