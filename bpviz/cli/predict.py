import math
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bpviz.cli.console import compile_kernels, note, say_json
from bpviz.cli.options import force_option, given, json_option, settings_options
from bpviz.cli.paths import check_path
from bpviz.errors import InputError
from bpviz.files.guarding import beginning_of

if TYPE_CHECKING:
    from bpviz.data.table import Column, Table

_NOT_TEXT = (".bpviz", ".npz", ".json", ".onnx", ".xlsx", ".xls", ".ods", ".mat", ".gz", ".zip")


@settings_options("reading")
@click.command("predict")
@click.argument("run")
@click.argument("data", required=False)
@click.option("-o", "--output", metavar="OUT.csv", help="Write here, not to standard output.")
@force_option
@json_option
def command(
    run: str, data: str | None, output: str | None, force: bool, as_json: bool, **flags: Any
) -> None:
    """Add a network's predictions to the rows of a file.

    RUN is a .bpviz project, or an .npz or .json export. The result is written in DATA's dialect.
    Without DATA, it takes the project's own rows whose target is blank. If DATA has the target,
    the score goes to standard error.
    """
    from bpviz.api.runs import load
    from bpviz.data.series.refusing import refuse_forecast
    from bpviz.data.wording import counted
    from bpviz.data.writing import save_table, write_table
    from bpviz.jobs.opening import read_rows
    from bpviz.jobs.predicting import remarks_on, with_predictions
    from bpviz.jobs.scoring import score_if_labelled

    loaded = load(run)
    refuse_forecast(loaded.model.encoder)
    if output:
        # An export does not know its training file, so any other table may be that.
        known = loaded.data_files()
        inputs = [run, data, flags["targets_from"]]
        check_path(output, inputs, force, known, named=bool(known) or _has_predictions(output))
        if Path(output).suffix.lower() in _NOT_TEXT:
            raise InputError(f"Predictions are delimited text, so {output} should end in .csv.")
    model, reading = loaded.model, loaded.reading_settings().changed(**given(flags))
    table = read_rows(data, reading, like=model.encoder.like) if data else _blank_rows(loaded)
    notices = remarks_on(model, table)
    note(*notices)
    compile_kernels(model.dtype)
    result = with_predictions(model, table)
    scored = score_if_labelled(model, table, loaded.training_data()) if data else None
    note(*scored.lines() if scored else ())
    if output:
        save_table(result, output)
        note(f"Wrote {counted(len(result), 'row')} to {output}.")
        if as_json:
            score = {"score": scored.to_json()} if scored else {}
            say_json({"output": output, "rows": len(result), "notices": notices, **score})
    elif as_json:
        say_json(as_records(result))
    else:
        write_table(result, sys.stdout.buffer)


def as_records(table: "Table") -> list[dict[str, Any]]:
    rows = zip(*map(_cells, table.columns), strict=True)
    return [dict(zip(table.names, row, strict=True)) for row in rows]


def _has_predictions(path: str) -> bool:
    header = beginning_of(Path(path)).replace(b"\0", b"").partition(b"\n")[0]
    return b"predicted " in header


def _blank_rows(loaded: Any) -> "Table":
    from bpviz.jobs.predicting import rows_without_target

    dataset = loaded.project.current.dataset if hasattr(loaded, "project") else None
    if dataset is None or not len(dataset.rows["predict"]):
        raise InputError("Name a file to predict: this network has no rows with a blank target.")
    return rows_without_target(dataset)


def _cells(column: "Column") -> list[Any]:
    if column.kind == "number":
        return [_number(column, *pair) for pair in enumerate(column.values.tolist())]
    return [
        (column.text(row) if column.kind == "date" else column.written(row)) or None
        for row in range(len(column.values))
    ]


def _number(column: "Column", row: int, value: float) -> float | str | None:
    """A cell that no number expresses, such as `calm` or `<5`, stays as it came."""
    if column.notation and value in column.notation.limits:
        return column.written(row)
    if math.isfinite(value):
        return value
    return column.written(row) or None if column.unread else None
