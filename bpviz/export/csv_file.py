"""`.csv`: a row for each weight, a second file with the scaling, and a third for error bars."""

import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from bpviz.data.table import Column, Dialect, Table
from bpviz.data.writing import write_table
from bpviz.export import csv_forecast
from bpviz.export.csv_row import Row
from bpviz.export.forecast import Forecast
from bpviz.export.format import Format, interval_file
from bpviz.export.networks import Network
from bpviz.export.steps import Steps


def _files(steps: Steps, path: Path) -> dict[Path, bytes]:
    tables = {path: _weights(steps.members, steps.forecast), _companion(path): _scaling(steps)}
    if steps.interval:
        tables[interval_file(path)] = _weights([steps.interval.width])
    return {file: _as_csv(columns) for file, columns in tables.items()}


def _weights(networks: Sequence[Network], forecast: Forecast | None = None) -> tuple[Column, ...]:
    """Only a lone network's layers are plain numbers, so that no member passes for the model."""
    matrix_names = csv_forecast.matrix_names(forecast) if forecast else ()
    names = [*(own for network in networks for own in network.unit_names), *matrix_names]
    labels = list(dict.fromkeys(name for own in names for name in own))
    labels.append("(bias)" if "bias" in labels else "bias")
    codes = {label: code for code, label in enumerate(labels)}
    parts, layers = [], list[str]()

    def add(layer: str, sources: list[int], units: list[int], values: np.ndarray) -> None:
        source, to = np.meshgrid(sources, units)
        parts.append(
            (np.full(values.size, len(layers)), source.ravel(), to.ravel(), values.ravel())
        )
        layers.append(layer)

    for network in networks:
        units = [[codes[name] for name in own] for own in network.unit_names]
        for stage in network.stages:
            sources, values = units[stage.number - 1], stage.W
            if network.architecture.bias:
                sources, values = [*sources, len(labels) - 1], np.column_stack([values, stage.b])
            add(f"{network.prefix}{stage.number}", sources, units[stage.number], values)
    if forecast:
        window, course = ([codes[name] for name in own] for own in matrix_names)
        add(csv_forecast.COURSE, window, course, forecast.framing.matrix)
    layer, source, to, values = map(np.concatenate, zip(*parts, strict=True))
    return (
        Column("layer", "category", layer, tuple(layers)),
        Column("from", "category", source, tuple(labels)),
        Column("to", "category", to, tuple(labels)),
        Column("value", "number", values),
    )


def _companion(path: Path) -> Path:
    return path.with_name(f"{path.stem}.scaling{path.suffix}")


def _scaling(steps: Steps) -> tuple[Column, ...]:
    rows, inputs = csv_forecast.rows(steps.forecast) if steps.forecast else [], steps.inputs
    for f in steps.features:
        one, numbers = inputs[f.source], (f.argument, f.fill, f.offset, f.scale)
        rows.append(Row("input", f.name, one.source.name, f.op, *numbers, one.unit))
        rows += [
            Row("other", f.name, inputs[at].source.name, unit=inputs[at].unit)
            for at in f.sources[1:]
        ]
    for network in steps.members:
        rows += _network_rows(network, steps.answer_units)
        if steps.is_committee:
            rows.append(Row("share", network.name, scale=network.member.share))
    if threshold := steps.threshold:
        rare, target = steps.answers[threshold.rare], steps.model.encoder.targets[0]
        rows.append(Row("threshold", rare, target, "above", threshold.level))
    if interval := steps.interval:
        units = [""] * len(steps.answers) if interval.logarithm else steps.answer_units
        rows += _network_rows(interval.width, units)
        function = "logarithm" if interval.logarithm else "value"
        rows += [
            Row("interval", name, name, function, interval.level, scale=factor)
            for name, factor in zip(steps.answers, interval.factors, strict=True)
        ]
    return tuple(
        Column(name, "text", np.arange(len(rows)), cells)
        if isinstance(cells[0], str)
        else Column(name, "number", np.array(cells, float))
        for name, cells in zip(Row._fields, zip(*rows, strict=True), strict=True)
    )


def _network_rows(network: Network, units: list[str]) -> list[Row]:
    """One for each layer and, for quantities, each output."""
    prefix = network.prefix
    rows = [Row(f"{prefix}layer", str(s.number), "", s.layer.activation) for s in network.stages]
    for (name, offset, scale, shift, floored), unit in zip(network.quantities, units, strict=False):
        function = "non_negative" if floored else "value"
        row = Row(f"{prefix}output", name, name, function, offset=offset, scale=scale, unit=unit)
        if shift is not None:
            row = row._replace(function="exp_non_negative" if floored else "exp", argument=shift)
        rows.append(row)
    if (ceiling := network.member.encoder.ceiling) is not None:
        rows.append(Row(f"{prefix}ceiling", "", "", "min", argument=ceiling))
    return rows


def _as_csv(columns: tuple[Column, ...]) -> bytes:
    # Excel reads UTF-8 only after a byte order mark.
    plain = all(label.isascii() for column in columns for label in column.labels)
    file = io.BytesIO()
    write_table(
        Table("", columns, dialect=Dialect(encoding="utf-8" if plain else "utf-8-sig")), file
    )
    return file.getvalue()


def _calling(steps: Steps, path: Path) -> str:
    first = f'"{steps.members[0].prefix}1"' if steps.is_committee else "1"
    real = "output * scale + offset"
    if any(member.encoder.log_shift for member in steps.model.members):
        real += ",\n# and then exp(that) - argument where the function is exp"
    return (
        "import pandas\n"
        f"weights = pandas.read_csv({path.name!r})  # layer, from, to, value\n"
        f'weights[weights.layer == {first}].pivot(index="to", columns="from", values="value")\n'
        f"scaling = pandas.read_csv({_companion(path).name!r})\n"
        f"# input = (raw - offset) * scale;  real value = {real}"
        + "\n# The answer is the sum of each member's answer times its share."
        * steps.is_committee
    )


def _forecasting(forecast: Forecast, path: Path) -> str:
    return (
        "import pandas\n"
        f'weights = pandas.read_csv({path.name!r}, dtype={{"layer": str}})\n'
        f'weights[weights.layer == "{csv_forecast.COURSE}"]  # the smoothing\'s matrix\n'
        f"scaling = pandas.read_csv({_companion(path).name!r})\n"
        'scaling[scaling.part == "given"]  # the history that a forecast takes\n'
        '# "Forecasts" in docs/exports.md has the arithmetic.'
    )


FORMAT = Format(
    title="CSV",
    purpose="One row for each weight, to sort or plot, with the scaling in a second file.",
    files=_files,
    calling=_calling,
    forecasting=_forecasting,
    most_weights=5_000_000,
    interval_mark=rb"(\xef\xbb\xbf)?layer,from,to,value\r?\nwidth_1,",
)
