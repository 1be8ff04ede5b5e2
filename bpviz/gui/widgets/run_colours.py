"""The colour of an earlier run, on the error plot and in the list of runs."""

from bpviz.analysis.palette import series_colour
from bpviz.project import Project
from bpviz.training.run import Run


def run_colour(project: Project, run: Run) -> str:
    """The first two colours are left to the current run's training and validation curves."""
    return series_colour(2 + project.runs.index(run) % 8)
