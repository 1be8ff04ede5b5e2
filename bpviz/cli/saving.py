"""Saving a command's work, come what may."""

from pathlib import Path
from typing import TYPE_CHECKING

from bpviz.cli.console import note
from bpviz.errors import BpvizError, WriteError

if TYPE_CHECKING:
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
