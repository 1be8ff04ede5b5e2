"""Saving a command's work, come what may."""

from pathlib import Path
from typing import TYPE_CHECKING

from bpviz.cli.console import note
from bpviz.errors import BpvizError, WriteError
from bpviz.files import check_output

if TYPE_CHECKING:
    from bpviz.api.runs import TrainedRun
    from bpviz.project import Project


def save_work(project: "Project", output: str | None, force: bool) -> Path:
    """To `output`, or else to a new file. Says where, and returns it."""
    from bpviz.project.saving import save_anywhere, save_project

    try:
        saved = save_project(project, output, force) if output else save_anywhere(project)
    except BpvizError as error:
        if not output:
            raise
        rescued = save_anywhere(project).path
        raise WriteError(f"{error} The work is saved as {rescued} instead.") from None
    note(str(saved))
    return saved.path


def save_out_of_fold(trained: "TrainedRun", path: str) -> None:
    from bpviz.data.writing import save_table
    from bpviz.jobs.predicting import with_out_of_fold

    check_output(path, trained.data_files(), force=True)  # some are found only by reading
    save_table(with_out_of_fold(trained.model, trained.project.current.dataset), path)
    note(f"Wrote {path}.")
