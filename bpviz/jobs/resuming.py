"""Going on with a stored run."""

import math
from pathlib import Path
from typing import Any

from bpviz.errors import InputError
from bpviz.jobs.opening import new_project
from bpviz.jobs.setups.line import from_line, is_line
from bpviz.jobs.setups.rebuilding import Rebuilder
from bpviz.model import Model
from bpviz.project import Project, is_project, load_project
from bpviz.settings import make_settings
from bpviz.training.changes import knock_on
from bpviz.training.defaults import resolve
from bpviz.training.run import Run


def open_to_train(
    data: Any, given: dict[str, Any], start_from: Model | None = None
) -> tuple[Project, list[str]]:
    """A new run on data, or a project's run ready to go on, and the settings that moved with it."""
    if is_line(data) and not start_from:
        setup = from_line(data)
        last = setup.changes[-1].at if setup.changes else 0
        course = Rebuilder([Path()]).course(setup.model_copy(update={"at": last}), **given)
        return course.hurry().project(), []
    if not is_project(data):
        asked = make_settings(**given)
        project = new_project(data, asked, model=start_from)
        layers = [name for name in ("hidden", "bias") if name in asked.given()]
        if start_from and set(layers) & set(asked.differing(project.current.asked)):
            raise InputError(f"A run that starts from a {start_from} network keeps its layers.")
        return project, []
    if start_from:
        raise InputError("A project has its own weights. Name a data file to start from others.")
    project = load_project(data)
    before = project.current.settings
    return project, knock_on(before, prepare_to_resume(project, **given).settings, given)


def prepare_to_resume(project: Project, **given: Any) -> Run:
    """Make the current run ready to go on from where it stopped. `epochs` counts further epochs.

    A run that diverged goes on from its last good weights, as a new run.
    """
    run, more = project.current, make_settings(**given).epochs
    if run.latest.stopped == "diverged":
        if not given.keys() - {"epochs"}:
            raise InputError("This run diverged. Go on with a lower learning rate, or start anew.")
        run = run.branch(run.cursor, project.fresh_name())
    done, allowed = math.ceil(run.latest.epoch), run.settings.epochs or 0
    if more is None and done >= allowed:
        first = run.history.snapshots[0].settings.epochs
        more = first or resolve(run.asked.changed(epochs=None), run.dataset).epochs
    run.change(**(given if more is None else {**given, "epochs": done + more}))
    project.add(run)
    return run
