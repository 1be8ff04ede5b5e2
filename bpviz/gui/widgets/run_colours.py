"""The colour of an earlier run, on the error plot and in the list of runs."""

from bpviz.drawing.palette import series_colour
from bpviz.project import Project
from bpviz.training.run import Run

# Not the first two, which the current run's curves have, nor the two that are too pale for text.
_LEGIBLE = (2, 3, 7, 6, 8, 9)


def run_colour(project: Project, run: Run) -> str:
    return series_colour(_LEGIBLE[project.runs.index(run) % len(_LEGIBLE)])
