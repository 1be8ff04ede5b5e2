"""`.csv`: one row for each weight, and a second file with the scaling."""

import io
from pathlib import Path
from typing import Any

import numpy as np

from bpviz.data.table import Column, Dialect, Table
from bpviz.data.writing import write_table
from bpviz.export.format import Format
from bpviz.export.steps import Steps


def _files(steps: Steps, path: Path) -> dict[Path, bytes]:
    names = steps.unit_names
    labels = [name for layer in names for name in layer]
    labels.append("(bias)" if "bias" in labels else "bias")
    starts = np.cumsum([0, *map(len, names)])
    parts = []
    for stage in steps.stages:
        below, own, above = starts[stage.number - 1 : stage.number + 2]
        sources, values = np.arange(below, own), stage.W
        if steps.bias:
            sources, values = np.append(sources, starts[-1]), np.column_stack([values, stage.b])
        source, to = np.meshgrid(sources, np.arange(own, above))
        layer = np.full(values.size, float(stage.number))
        parts.append((layer, source.ravel(), to.ravel(), values.ravel()))
    layer, source, to, values = map(np.concatenate, zip(*parts, strict=True))
    columns = (
        Column("layer", "number", layer),
        Column("from", "category", source, tuple(labels)),
        Column("to", "category", to, tuple(labels)),
        Column("value", "number", values),
    )
    return {path: _as_csv(columns), _companion(path): _as_csv(_scaling(steps))}


def _companion(path: Path) -> Path:
    return path.with_name(f"{path.stem}.scaling{path.suffix}")


def _scaling(steps: Steps) -> tuple[Column, ...]:
    """A row for each input, each layer and, for quantities, each output."""
    none = float("nan")
    rows: list[tuple[Any, ...]] = [
        ("input", f.name, steps.sources[f.source].name, f.op, f.argument, f.fill, f.offset, f.scale)
        for f in steps.features
    ]
    rows += [("layer", str(s.number), "", s.layer.activation, *[none] * 4) for s in steps.stages]
    rows += [
        ("output", name, name, "non_negative" if floored else "value", none, none, offset, scale)
        for name, offset, scale, floored in steps.quantities
    ]
    inputs = steps.inputs
    units = [inputs[f.source].unit for f in steps.features] + [""] * len(steps.stages)
    rows = [(*row, unit) for row, unit in zip(rows, units + steps.answer_units, strict=False)]
    names = ("part", "name", "column", "function", "argument", "fill", "offset", "scale", "unit")
    return tuple(
        Column(name, "text", np.arange(len(rows)), cells)
        if isinstance(cells[0], str)
        else Column(name, "number", np.array(cells, float))
        for name, cells in zip(names, zip(*rows, strict=True), strict=True)
    )


def _as_csv(columns: tuple[Column, ...]) -> bytes:
    # Excel reads UTF-8 only after a byte order mark.
    plain = all(label.isascii() for column in columns for label in column.labels)
    file = io.BytesIO()
    write_table(
        Table("", columns, dialect=Dialect(encoding="utf-8" if plain else "utf-8-sig")), file
    )
    return file.getvalue()


def _calling(steps: Steps, path: Path) -> str:
    return (
        "import pandas\n"
        f"weights = pandas.read_csv({path.name!r})  # layer, from, to, value\n"
        'weights[weights.layer == 1].pivot(index="to", columns="from", values="value")\n'
        f"scaling = pandas.read_csv({_companion(path).name!r})\n"
        "# input = (raw - offset) * scale;  real value = output * scale + offset"
    )


FORMAT = Format(
    title="CSV",
    purpose="One row for each weight, to sort or plot, with the scaling in a second file.",
    files=_files,
    calling=_calling,
    most_weights=5_000_000,
)
