"""`.csv`: one row for each weight."""

import io
from pathlib import Path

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
    # Excel reads UTF-8 only after a byte order mark.
    dialect = Dialect(encoding="utf-8" if "".join(labels).isascii() else "utf-8-sig")
    file = io.BytesIO()
    write_table(Table(path.name, columns, dialect=dialect), file)
    return {path: file.getvalue()}


def _calling(steps: Steps, path: Path) -> str:
    return (
        "import pandas\n"
        f"weights = pandas.read_csv({path.name!r})  # layer, from, to, value\n"
        'weights[weights.layer == 1].pivot(index="to", columns="from", values="value")\n'
        "# The weights act on scaled inputs. To predict, export any other format."
    )


FORMAT = Format(
    title="CSV",
    purpose="One row for each weight, without the scaling, to sort, plot or paste into a report.",
    files=_files,
    calling=_calling,
    most_weights=5_000_000,
)
