"""From a file, an example or Python data to a project that is ready to train."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from bpviz.data.dataset import Dataset, as_trained
from bpviz.data.examples import EXAMPLES, Pattern
from bpviz.data.further import with_terms_of
from bpviz.data.notation import Like
from bpviz.data.rarity import rare_class
from bpviz.data.reading import read_table, table_from, target_names
from bpviz.data.reading.parts import HELD_OUT, NO_TARGETS, part_of_file, targets_beside
from bpviz.data.series.indexed import is_one_column, with_times
from bpviz.data.series.refusing import refuse_forecast
from bpviz.data.series.roles import asks_forecast
from bpviz.data.table import Progress, Table
from bpviz.errors import InputError
from bpviz.export import is_importable
from bpviz.files import DataFile, real_path
from bpviz.model import Model
from bpviz.model.calibration import Calibration
from bpviz.project import Project, Source, is_project
from bpviz.project.source import EXAMPLE
from bpviz.settings import Settings, label, make_settings, names_in
from bpviz.training.presets import preset_named
from bpviz.training.revising import outdated, revised, with_preset
from bpviz.training.run import Run

_OF_ONE_FILE: dict[str, Any] = dict.fromkeys(
    ("sheet", "skip", "numbers", "categories", "variables")
)


def read_rows(
    data: Any, settings: Settings, progress: Progress | None = None, like: Like | None = None
) -> Table:
    """A table from a path, two paths of inputs and targets, `example:NAME` or Python data."""
    data, settings = _inputs_apart(data, settings)
    if isinstance(data, Table):
        return data
    if not isinstance(data, str | os.PathLike):
        return table_from(data, settings, like)
    if name := example_name(data):
        refuse_unless_example(name)
        return EXAMPLES[name].table(settings)
    return read_table(data, settings, progress, like)


def _inputs_apart(data: Any, settings: Settings) -> tuple[Any, Settings]:
    """Two paths, as in `("X.csv", "y.csv")`, are short for one and `targets_from`."""
    is_two = isinstance(data, tuple) and len(data) == 2
    if is_two and all(isinstance(one, str | os.PathLike) for one in data):
        return data[0], settings.changed(targets_from=data[1])
    return data, settings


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
    data, asked = _inputs_apart(data, asked)
    refuse_unless_generated(data, asked)
    if asks_forecast(asked) or is_one_column(data):
        data = with_times(data)
    table = read_rows(data, asked, progress, like)
    if isinstance(data, str | os.PathLike) and table.dialect.targets_file:
        asked = asked.changed(targets_from=table.dialect.targets_file)  # to be found from anywhere
    if not asked.preset:
        asked = asked.changed(preset=example_name(data))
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
    """Read the files that `validation` and `test` name, or the data file's own rows for them,
    unless they were read for `before`, and note where every file lies."""
    tables: dict[str, Table | None] = {}
    read = [] if source.files else [source.location]
    is_as_read = bool(before and not outdated(before, asked).table)
    for split in HELD_OUT:
        value = getattr(asked, split)
        is_own = value is None and split in source.table.dialect.held_out
        is_kept = isinstance(value, str) or (is_as_read and (source.files or not source.location))
        if before and value == getattr(before, split) and is_kept:
            tables[split] = getattr(source, split)
        elif isinstance(value, str):
            tables[split] = _held_out_file(source, value, asked, progress)
            read.append(value)
        else:
            tables[split] = _own_held_out(source, split, asked, progress) if is_own else None
    known = {file.path for file in source.files}
    apart = [t.dialect.targets_file for t in (source.table, *tables.values()) if t is not None]
    read += [name for name in apart if name and str(real_path(name)) not in known]
    files = [DataFile.at(name) for name in read if name and not example_name(name)]
    if not files and (tables["validation"], tables["test"]) == (source.validation, source.test):
        return source
    return Source(source.table, source.location, files=(*source.files, *files), **tables)


def _held_out_file(source: Source, name: str, asked: Settings, progress: Progress | None) -> Table:
    """Where the targets had a file of their own, those of `X_test.csv` are in `y_test.csv`."""
    beside = source.table.dialect.targets_file and targets_beside(Path(name).expanduser())
    own = asked.changed(**_OF_ONE_FILE | {"targets_from": beside or None})
    return read_rows(name, own, progress, source.table.like)


def _own_held_out(source: Source, split: str, asked: Settings, progress: Progress | None) -> Table:
    """From variables or sheets such as `P_test` and `T_test`."""
    dialect = source.table.dialect
    inputs, targets = dialect.held_out[split]
    where = {"variables" if dialect.variables else "sheet": inputs}
    where["targets_from"] = targets or NO_TARGETS
    own = asked.changed(**_OF_ONE_FILE | where | {"transpose": dialect.transposed})
    table = read_table(source.path, own, progress, source.table.like)
    return replace(table, name=f"{inputs} in {table.name}")


def opened_together(paths: Sequence[Path]) -> tuple[Path, Settings, bool]:
    """The data file among several that were chosen at once, settings that name the others, and
    whether their names left no doubt."""
    parts = {path: part_of_file(path) for path in paths}
    held = {p: part.split for p, part in parts.items() if part.split in HELD_OUT}
    own = [path for path in paths if path not in held]
    if not own:
        own, held = list(paths), {}
    given = {split: path for path, split in held.items() if parts[path].role != "target"}
    unused = set(held) - {*given.values(), *map(targets_beside, given.values())}
    are_data = all(p.is_file() and not (is_project(p) or is_importable(p)) for p in paths)
    if len(own) > 2 or unused or not are_data:
        raise InputError(
            "Open one file, or one of inputs with one of targets. Files with test or validation "
            "in their names may come too."
        )
    # Of two files with no telling names, the targets are in the smaller.
    ranks = {"input": 0, None: 1, "target": 2}
    first, *rest = sorted(own, key=lambda p: (ranks[parts[p].role], -p.stat().st_size))
    is_sure = not rest or parts[first].role != parts[rest[0]].role
    return first, make_settings(targets_from=next(iter(rest), None), **given), is_sure


def new_project(
    data: Any, asked: Settings, progress: Progress | None = None, model: Model | None = None
) -> Project:
    """An untrained run on the data. It starts from an imported `model` if one is given."""
    if model:
        refuse_forecast(model.encoder)
    source, asked = read_source(data, asked, progress, model.encoder.like if model else None)
    if model:
        return Project.of(*run_from_network(model, source, asked))
    return Project.of(Run.start(source.dataset(asked), asked), source)


def run_from_network(
    model: Model, source: Source, asked: Settings, name: str = "Run 1"
) -> tuple[Run, Source]:
    """A run that keeps an imported network's layers, weights, scaling and threshold."""
    refuse_forecast(model.encoder)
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
    shape, table = model.network.architecture.to_json(), as_trained(source.table, model.encoder)
    if shape["output_activation"] == "step":  # which no other method can train
        asked = revised(asked, optimizer="perceptron")
    asked = with_terms_of(model.encoder, asked).changed(
        target=[name for name in model.encoder.apart if name in table.names] or None,
        task="autoencode" if model.encoder.autoencodes else model.encoder.task,
        target_transform="log" if model.encoder.log_shift else None,
        hidden=shape["hidden"],
        activation=shape["activation"] or None,
        output_activation=shape["output_activation"],
        bias=shape["bias"],
        dtype=model.dtype,
        initial_weights=None,
    )
    source = replace(source, table=table)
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


def pattern_of(data: Any) -> Pattern | None:
    example = EXAMPLES.get(example_name(data) or "")
    return example.pattern if example else None


def refuse_unless_generated(data: Any, asked: Settings) -> None:
    given = [name for name in names_in("example") if getattr(asked, name) is not None]
    if given and not pattern_of(data):
        generated = ", ".join(name for name, example in EXAMPLES.items() if example.pattern)
        raise InputError(f"{label(given[0])} applies only to a generated example: {generated}.")


def refuse_unless_example(name: str) -> None:
    if name not in EXAMPLES:
        raise InputError(f"There is no example '{name}'. Choose from {', '.join(EXAMPLES)}.")


def example_name(data: Any) -> str | None:
    is_example = isinstance(data, str) and data.lower().startswith(EXAMPLE)
    return data[len(EXAMPLE) :].strip().lower() if is_example else None
