from typing import Any

import click

from bpviz.analysis.score_text import COLUMN_TEXT, column_table
from bpviz.cli.console import note, say, say_json, say_table
from bpviz.cli.options import given, json_option, settings_options
from bpviz.settings import make_settings


@settings_options()
@click.command("inspect")
@click.argument("data", required=False)
@json_option
def command(data: str | None, as_json: bool, **flags: Any) -> None:
    """Show how a file is read: its shape, columns, roles and notices."""
    from bpviz.data.dataset import Dataset, with_division
    from bpviz.data.limits import TINY
    from bpviz.data.roles import understand
    from bpviz.data.series.roles import is_forecast
    from bpviz.data.summary import summarise
    from bpviz.data.wording import counted
    from bpviz.jobs.opening import read_source
    from bpviz.project import is_project, load_project

    dataset: Dataset | None
    if data and is_project(data):
        project = load_project(data)
        table, dataset = project.source.table, project.current.dataset
    else:
        source, asked = read_source(data, make_settings(**given(flags)))
        table = source.table
        dataset = source.dataset(asked) if is_forecast(table, asked) else None
    if dataset:
        roles, division = dataset.file.roles, dataset.division
    else:
        roles, division = with_division(table, understand(table, asked), asked)
    summary = summarise(table, roles, dataset.encoder.framing if dataset else None)
    if dataset and dataset.series:
        summary["notices"] = list(dataset.notices)
    summary["split"] = division.reason
    note(*summary["notices"])
    if as_json:
        say_json(summary)
        return
    shape = f"{counted(len(table), 'row')}, {counted(len(table.columns), 'column')}"
    say(
        f"{table.name}: {shape}, {'a' if table.header else 'no'} header. Task: {summary['task']}.\n"
    )
    say_table(column_table(summary["columns"]), COLUMN_TEXT)
    if len(table) >= TINY:
        say(f"\n{division.reason}")
