"""A sweep of a file, an example, Python data or a project."""

from collections.abc import Mapping
from typing import Any

from bpviz.errors import InputError
from bpviz.jobs.fitting.chosen import users_settings
from bpviz.jobs.opening import read_source, with_held_out_files
from bpviz.jobs.sweeping.sweep import Sweep
from bpviz.project import is_project, load_project
from bpviz.settings import make_settings
from bpviz.training.revising import outdated, revised


def plan_sweep(
    data: Any, vary: Mapping[str, Any] | None, seeds: int, folds: int | None, given: dict[str, Any]
) -> Sweep:
    """A project lends its data and its settings."""
    if not is_project(data):
        return Sweep.plan(*read_source(data, make_settings(**given)), vary, seeds, folds)
    project = load_project(data)
    before = users_settings(project.current)
    asked = revised(before, **given)
    if outdated(before, asked).table:
        raise InputError("A project's data is read already. Sweep the data file to read it anew.")
    source = with_held_out_files(project.source, asked, before=before)
    return Sweep.plan(source, asked, vary, seeds, folds)
