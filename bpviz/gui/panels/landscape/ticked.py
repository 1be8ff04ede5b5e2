"""The ticked runs, as the pages that compare them need them."""

from collections.abc import Callable

from bpviz.gui import theme
from bpviz.gui.widgets.run_colours import run_colour
from bpviz.project import Project
from bpviz.training.run import Run


def ticked_runs(project: Project, objection: Callable[[Run], str]) -> tuple[list[Run], str]:
    """Those to draw, the current one always among them, and a sentence on those left out."""
    reasons = {run: objection(run) for run in project.runs if run.visible or run is project.current}
    left_out = ", ".join(f"{run.name} ({why})" for run, why in reasons.items() if why)
    shown = [run for run, why in reasons.items() if not why]
    return shown, f"Left out: {left_out}." if left_out else ""


def colour_of(project: Project, run: Run) -> str:
    return theme.look.text if run is project.current else run_colour(project, run)
