"""The colour of an earlier run, wherever it is drawn beside the current one."""

from bpviz.drawing.palette import run_colour_at
from bpviz.project import Project
from bpviz.training.run import Run


def run_colour(project: Project, run: Run) -> str:
    # Background work may still speak of a run that has just left the project.
    return run_colour_at([*project.runs, run].index(run))
