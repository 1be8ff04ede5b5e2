"""What a project of format 1 did not record, worked out from what it did."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from bpviz.data.dataset import Dataset
from bpviz.data.splitting.division import Division, choose_division
from bpviz.data.splitting.holding import MAY_HAVE_MET
from bpviz.data.splitting.overlap import copies
from bpviz.data.splitting.past import UNKNOWN
from bpviz.engine.initialisers import initial_weights
from bpviz.engine.layout import Layout
from bpviz.errors import InputError
from bpviz.project.source import Source
from bpviz.training.snapshot import Snapshot


def completed(dataset: Dataset, source: Source, first: Snapshot, layout: Layout) -> Dataset:
    """The same rows and encoder, with words for the split and any doubt about it. No split was
    then chosen from the data, and nothing kept track of the rows that weights had met."""
    settings, rows = first.settings, dataset.rows
    own = np.concatenate([rows[split] for split in ("train", "validation", "test")])
    own = np.sort(own[own < len(source.table)])
    asked = settings.changed(split=settings.split or ("group" if settings.group else "stratified"))
    division = Division()
    with suppress(InputError):
        division = choose_division(source.table, dataset.roles, own, asked)
    division = replace(division, reason="The rows keep the split that they were saved with.")
    if source.test and copies(dataset.table, dataset.roles, rows["train"], rows["test"]).any():
        division = replace(division, doubt="the test file repeats training rows")
    if _was_imported(first, layout):
        return replace(dataset, division=replace(division, doubt=MAY_HAVE_MET), past=UNKNOWN)
    return replace(dataset, division=division)


def _was_imported(first: Snapshot, layout: Layout) -> bool:
    """Editing by hand changes a few of the weights that were drawn, and importing all."""
    drawn = initial_weights(layout, first.settings)
    return bool(np.isclose(drawn, first.weights)[layout.live].mean() < 0.5)
