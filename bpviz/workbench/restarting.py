"""Making the run that a change of settings calls for, redoing no more than it must."""

from dataclasses import replace
from typing import Any

from bpviz.data.table import Progress
from bpviz.errors import InputError
from bpviz.model import Model
from bpviz.project import Source
from bpviz.settings import Settings, place
from bpviz.training.defaults import resolve
from bpviz.training.presets import overridden
from bpviz.training.run import Run
from bpviz.workbench.importing import is_stand_in
from bpviz.workbench.opening import EXAMPLE, read_rows, run_from_network, with_held_out_files

_SHAPING = {"hidden", "bias", "init", "init_scale", "seed", "target", "ignore", "use", "task"}
# These change what the first weights do, but not what they are.
_KEEP_WEIGHTS = {"activation", "output_activation", "loss", "dtype"}
_SPLITTING = {"validation", "test", "split", "group", "time", "split_seed"}


def with_changes(asked: Settings, given: dict[str, Any]) -> Settings:
    """The settings with `given` applied, less those that only made sense before."""
    stale: dict[str, Any] = {}
    if given.keys() & _SHAPING:
        stale["initial_weights"] = None
    if "hidden" in given:
        stale["activation"] = asked.activation and asked.activation[:1]
        stale["freeze"] = [word for word in asked.freeze or () if not word.isdigit()] or None
    if "optimizer" in given:
        stale["rule"] = None
    if given.keys() & {"target", "task"}:
        stale |= dict.fromkeys(("task", "output_activation", "loss", "target_coding"))
    return overridden(asked, **(stale | given))


def _changed(before: Settings, after: Settings, *groups: str) -> set[str]:
    return {name for name in before.differing(after) if place(name).group in groups}


def _of_dataset(before: Settings, after: Settings) -> set[str]:
    was = before.of_dataset()
    return {name for name, value in after.of_dataset().items() if value != was[name]}


def _keeps_first_weights(run: Run, asked: Settings) -> bool:
    """Unless the change is to their shape or to how they are drawn."""
    before, after = run.settings, resolve(asked, run.dataset)
    return _changed(before, after, "network") <= _KEEP_WEIGHTS and before.seed == after.seed


def needs_new_dataset(run: Run, source: Source, asked: Settings) -> bool:
    if _of_dataset(run.asked, asked):
        return True
    # Rows that imported weights may have met can be held out from new ones.
    return not (
        run.dataset.past.complete or is_stand_in(source) or _keeps_first_weights(run, asked)
    )


def restarted(run: Run, asked: Settings) -> Run:
    """An untrained run on the same data, with the same first weights, edits included, if it can."""
    same = _keeps_first_weights(run, asked)
    return Run.start(run.dataset, asked, weights=run.history.snapshots[0].weights if same else None)


def is_file(source: Source) -> bool:
    return (
        bool(source.location)
        and not source.location.startswith(EXAMPLE)
        and not is_stand_in(source)
    )


def with_new_dataset(
    run: Run, source: Source, asked: Settings, progress: Progress
) -> tuple[Run, Source]:
    if _changed(run.asked, asked, "reading"):
        if not is_file(source):
            raise InputError("How cells are read can be changed only for data from a file.")
        source = replace(source, table=read_rows(source.path, asked, progress))
    source = with_held_out_files(source, asked, progress, run.asked)
    splits_anew = _of_dataset(run.asked, asked) <= _SPLITTING
    if run.dataset.past and splits_anew and _keeps_first_weights(run, asked):
        network = replace(Model.of(run, run.first), met=run.dataset.past)
        imported, source = run_from_network(network, source, asked)
        return coded_ahead(imported), source
    return coded_ahead(Run.start(source.dataset(asked), asked)), source


def coded_ahead(run: Run) -> Run:
    """Encode the rows now, on a background thread, and not when the user presses Train."""
    run.problem.coded("train")
    run.problem.coded("validation")
    return run
