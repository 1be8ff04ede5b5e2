"""From a file, an example or Python data to a project that is ready to train."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from bpviz.data.dataset import Dataset, as_trained
from bpviz.data.examples import EXAMPLES
from bpviz.data.notation import Like
from bpviz.data.rarity import rare_class
from bpviz.data.reading import read_table, table_from, target_names
from bpviz.data.table import Progress, Table
from bpviz.errors import InputError
from bpviz.files import DataFile
from bpviz.model import Model
from bpviz.model.calibration import Calibration
from bpviz.project import Project, Source
from bpviz.project.source import EXAMPLE
from bpviz.settings import Settings
from bpviz.training.presets import preset_named
from bpviz.training.revising import with_preset
from bpviz.training.run import Run


def read_rows(
    data: Any, settings: Settings, progress: Progress | None = None, like: Like | None = None
) -> Table:
    """A table from a path, `example:NAME` or Python data."""
    if isinstance(data, Table):
        return data
    if not isinstance(data, str | os.PathLike):
        return table_from(data, settings, like)
    if name := _example_name(data):
        if name not in EXAMPLES:
            raise InputError(f"There is no example '{name}'. Choose from {', '.join(EXAMPLES)}.")
        return EXAMPLES[name].table()
    return read_table(data, settings, progress, like)


def read_source(
    data: Any, asked: Settings, progress: Progress | None = None, like: Like | None = None
) -> tuple[Source, Settings]:
    """The data, and the settings once the preset is laid under them."""
    if data is None:
        if not asked.preset:
            raise InputError("Name a data file, or an example such as example:iris.")
        preset = preset_named(asked.preset)
        if not preset.example:
            raise InputError(f"The {asked.preset} preset needs {preset.needs}.")
        data = EXAMPLE + preset.example
    table = read_rows(data, asked, progress, like)
    if not asked.preset:
        asked = asked.changed(preset=_example_name(data))
    asked = with_preset(asked)
    if not asked.target and (names := target_names(data)):
        asked = asked.changed(target=names)
    location = os.fspath(data) if isinstance(data, str | os.PathLike) else ""
    return with_held_out_files(Source(table, location), asked, progress), asked


def with_held_out_files(
    source: Source,
    asked: Settings,
    progress: Progress | None = None,
    before: Settings | None = None,
) -> Source:
    """Read the files that `validation` and `test` name, unless they were read for `before`,
    and note where every file lies."""
    like = source.table.like
    tables: dict[str, Table | None] = {}
    read = [] if source.files else [source.location]
    for split in "validation", "test":
        value = getattr(asked, split)
        if before and value == getattr(before, split):
            tables[split] = getattr(source, split)
        else:
            own = asked.changed(sheet=None, skip=None, numbers=None, categories=None)
            tables[split] = (
                read_rows(value, own, progress, like) if isinstance(value, str) else None
            )
            if isinstance(value, str):
                read.append(value)
    files = [DataFile.at(name) for name in read if name and not _example_name(name)]
    if not files and (tables["validation"], tables["test"]) == (source.validation, source.test):
        return source
    return Source(source.table, source.location, files=(*source.files, *files), **tables)


def new_project(
    data: Any, asked: Settings, progress: Progress | None = None, model: Model | None = None
) -> Project:
    """An untrained run on the data. It starts from an imported `model` if one is given."""
    source, asked = read_source(data, asked, progress, model.encoder.like if model else None)
    if model:
        return Project.of(*run_from_network(model, source, asked))
    return Project.of(Run.start(source.dataset(asked), asked), source)


def run_from_network(
    model: Model, source: Source, asked: Settings, name: str = "Run 1"
) -> tuple[Run, Source]:
    """A run that keeps an imported network's layers, weights, scaling and threshold."""
    if len(model.members) > 1:
        raise InputError(
            f"Training goes on from one network, and this is a {model}. Distil it into one "
            "(bpviz distil) and start from that, or run Best fit on the new data."
        )
    if asked.target_transform == "log" and not model.encoder.log_shift:
        raise InputError(
            "This network did not learn the logarithm, and keeps its scaling. "
            "Leave target_transform out, or train a new network."
        )
    shape = model.network.architecture.to_json()
    asked = asked.changed(
        target=model.encoder.targets,
        task=model.encoder.task,
        target_transform="log" if model.encoder.log_shift else None,
        hidden=shape["hidden"],
        activation=shape["activation"] or None,
        output_activation=shape["output_activation"],
        bias=shape["bias"],
        dtype=model.dtype,
        initial_weights=None,
    )
    source = replace(source, table=as_trained(source.table, model.encoder))
    dataset = source.dataset(asked, model)
    asked = _with_threshold(model, dataset, asked)
    return Run.start(dataset, asked, name, model.network.weights), source


def _with_threshold(model: Model, dataset: Dataset, asked: Settings) -> Settings:
    """An imported threshold holds unless the settings decide. A run's own is chosen afresh."""
    left_open = asked.threshold is None and asked.class_weight == "none"
    if not (left_open and isinstance(model.calibration, Calibration) and model.threshold):
        return asked
    rare, level = model.threshold
    # The setting speaks of the rarer class, which in these rows may be the other one.
    return asked.changed(threshold=level if rare == rare_class(dataset) else round(1 - level, 15))


def mnist_test_file(path: Path) -> Path | None:
    """The test images that MNIST and its kin distribute beside their training images."""
    names = (path.name.replace("train", word) for word in ("t10k", "test"))
    return next(
        (path.parent / n for n in names if n != path.name and (path.parent / n).is_file()), None
    )


def _example_name(data: Any) -> str | None:
    is_example = isinstance(data, str) and data.lower().startswith(EXAMPLE)
    return data[len(EXAMPLE) :].strip().lower() if is_example else None
