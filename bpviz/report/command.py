"""The command that repeats a run, where there is one."""

import shlex

import numpy as np

from bpviz.jobs.changing import has_own_split
from bpviz.jobs.opening import example_name
from bpviz.project import Project
from bpviz.settings import make_settings
from bpviz.settings.flags import as_flags
from bpviz.training.changes import differences
from bpviz.training.defaults import resolve
from bpviz.training.revising import with_preset
from bpviz.training.snapshot import epoch_text
from bpviz.training.starting import first_weights

_SAME = "The same data, version and computer give the same weights."


def repeat_command(project: Project) -> tuple[str, str]:
    """The command, or "" if none repeats the run, and a sentence to go with it."""
    run, location = project.current, project.source.location
    path = shlex.quote(f"./{location}" if location.startswith("-") else location)
    if run.committee and run.committee.complete and location:
        given = run.committee.asked.given() | {"threshold": run.asked.threshold}
        command = f"bpviz fit {path} --effort {run.committee.effort} {as_flags(given)}"
        return command.strip(), _SAME
    if obstacle := _obstacle(project):
        return "", f"No command repeats this run, because {obstacle}. Keep its project file."
    example = example_name(location)
    preset = run.asked.preset or example
    implied = with_preset(make_settings(preset=preset))
    given = {n: v for n, v in run.asked.given().items() if v != getattr(implied, n)}
    # A setting that was returned to automatic would otherwise take the preset's value.
    for _ in range(2):
        repeated = resolve(with_preset(make_settings(preset=preset, **given)), run.dataset)
        missed = [name for name in differences(repeated, run.settings) if name != "preset"]
        given |= {name: getattr(run.settings, name) for name in missed}
    given["threshold"] = run.asked.threshold
    if missed:
        return "", "No command repeats this run, because it drops a part of its preset."
    flags = as_flags({"preset": preset if preset != example else None, **given})
    remark = _SAME
    if not run.latest.stopped:
        remark = f"This run is paused at epoch {epoch_text(run.latest.epoch)}; the command goes on."
    elif run.cursor.seen != (run.best_seen if run.problem.validation_rows else run.latest.seen):
        remark += f" This report shows epoch {epoch_text(run.cursor.epoch)}, not the run's end."
    return f"bpviz train {path} {flags}".strip(), remark


def _obstacle(project: Project) -> str:
    run, source = project.current, project.source
    if not source.location:
        return "its data did not come from a file"
    if run.committee:
        return "its search was stopped early"
    if change := next((change for change in run.history.changes if change.seen), None):
        epoch = epoch_text(change.seen / run.problem.rows)
        return f"it was changed at epoch {epoch} ({change.text})"
    drawn = first_weights(run.problem, run.settings)
    if not np.array_equal(drawn, run.history.snapshots[0].weights):
        return "its first weights were edited or imported"
    return "" if has_own_split(run, source) else "it keeps another run's split of the rows"
