"""A run's settings on points that were changed by hand, or drawn anew from their pattern."""

from dataclasses import replace
from typing import Any

import numpy as np

from bpviz.data.examples import EXAMPLES
from bpviz.data.further import switched_off
from bpviz.data.painting import Points
from bpviz.data.splitting.past import NEW, TRAINED
from bpviz.errors import InputError
from bpviz.jobs.fitting.chosen import is_distilled, users_settings
from bpviz.jobs.opening import EXAMPLE, example_name, pattern_of, read_rows
from bpviz.project import Source
from bpviz.settings import Settings, names_in
from bpviz.training.run import Run


def generated_from(run: Run, source: Source) -> str:
    """The location of the generated example that the data are, or were before any painting."""
    location = source.location or EXAMPLE + (run.asked.preset or "")
    is_it = pattern_of(location) and not source.files
    is_it = is_it and source.table.name.startswith(EXAMPLES[example_name(location) or ""].title)
    return location if is_it else ""


def redrawn(run: Run, source: Source, **given: Any) -> tuple[Run, Source]:
    """With other `points`, `noise` or `draw`."""
    asked, location = _asked(run).changed(**given), generated_from(run, source)
    fresh = Source(read_rows(location, asked), location)
    return Run.start(fresh.dataset(asked), asked), fresh


def painted(run: Run, source: Source, points: Points) -> tuple[Run, Source]:
    """The source has no location, since these rows exist nowhere else. It remembers its files,
    so that no output replaces them."""
    if lack := points.lack():
        raise InputError(f"To train, paint {lack}.")
    dataset, asked, names = run.dataset, _asked(run), points.table.names
    classes = len(np.unique(points.answers.values[~points.answers.missing]))
    off = {*dataset.roles.reasons, *map(names.index, switched_off(points.table, asked))}
    # Nothing is guessed again: what is painted is meant, however odd it looks.
    asked = asked.changed(
        **dict.fromkeys(names_in("reading")),
        target=names[points.target],
        task=dataset.roles.task,
        use=[names[at] for at in dataset.roles.inputs if at not in off],
        ignore=[names[at] for at in sorted(off)],
        split=asked.split if asked.split == "random" else "stratified",
        sentinels="keep",
        group=None,
        time=None,
    )
    if dataset.encoder.classes and classes != len(dataset.encoder.classes):
        asked = asked.changed(threshold=None, initial_weights=None)
    fresh = Source(points.table, files=source.files)
    made = replace(fresh, kept=_worth_keeping(points.splits)).dataset(asked)
    return Run.start(made, asked), fresh


def _worth_keeping(splits: np.ndarray) -> np.ndarray | None:
    """With the same rows held out, what changes on the map is due to the edit alone. If too
    few of those are left, all are dealt again, which is fair since training starts afresh."""
    return splits if np.mean((splits != TRAINED) & (splits != NEW)) > 0.1 else None


def _asked(run: Run) -> Settings:
    return users_settings(run) if run.committee or is_distilled(run) else run.asked
