"""Looking at an exported network that comes without its data."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from bpviz.data.table import Column, Table
from bpviz.errors import InputError
from bpviz.export import import_model, is_importable
from bpviz.jobs.opening import run_from_network
from bpviz.jobs.predicting import with_predictions
from bpviz.project import Project, Source
from bpviz.settings import make_settings

NO_DATA = (
    "This network came without data, so it can be inspected and tried, but not scored or trained. "
    "File has Use this network on other data."
)


def is_stand_in(source: Source) -> bool:
    return is_importable(source.location)


def network_alone(path: str | Path) -> Project:
    """A project whose only row is made up: typical inputs, with the network's own answer."""
    model = import_model(path)
    if model.encoder.framing:
        raise InputError(
            f"{Path(path).name} holds a forecast's network, which the window shows only with its "
            "series. Open the .bpviz project instead, or use this file with bpviz forecast."
        )
    if len(model.members) > 1:
        raise InputError(
            f"{Path(path).name} holds a {model} networks, which the window shows only with its "
            "data. Open the .bpviz project instead, or get answers from this file with "
            "bpviz predict or bpviz.load."
        )
    encoder = model.encoder
    columns = [
        Column(s.name, s.kind, np.array([s.typical], np.int32 if s.labels else float), s.labels)
        for s in encoder.inputs
    ]
    table = Table(Path(path).name, tuple(columns))
    answers = () if encoder.autoencodes else with_predictions(model, table).columns[len(columns) :]
    columns += [replace(c, name=name) for name, c in zip(encoder.targets, answers, strict=False)]
    columns = [replace(c, notation=encoder.notations.get(c.name)) for c in columns]
    source = Source(replace(table, columns=tuple(columns)), str(path))
    return Project.of(*run_from_network(model, source, make_settings(validation=0, test=0)))
