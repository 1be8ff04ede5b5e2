import sys
from typing import Any

import click

from bpviz.cli.console import compile_kernels, note, say_json
from bpviz.cli.options import force_option, given, json_option, settings_options
from bpviz.cli.paths import check_path


@settings_options("reading")
@click.command("forecast")
@click.argument("run")
@click.argument("data", required=False)
@click.option("-o", "--output", metavar="OUT.csv", help="Write here, not to standard output.")
@force_option
@json_option
def command(
    run: str, data: str | None, output: str | None, force: bool, as_json: bool, **flags: Any
) -> None:
    """Write the next steps of a series, with a 90% band.

    RUN is a .bpviz project, or an .npz or .json export. The forecast starts where DATA ends, or
    else where the project's own data do.
    """
    from bpviz.api.runs import load
    from bpviz.cli.predict import as_records
    from bpviz.data.wording import counted
    from bpviz.data.writing import save_table, write_table

    loaded = load(run)
    if output:
        check_path(
            output,
            [run, data, flags["targets_from"]],
            force,
            loaded.data_files(),
            suffixes=(".csv", ".tsv", ".txt"),
        )
    compile_kernels(loaded.model.dtype)
    table, notices = loaded.forecast_table(data, given(flags))
    note(*notices)
    if output:
        save_table(table, output)
        note(f"Wrote {counted(len(table), 'row')} to {output}.")
    if as_json:
        time = table.columns[0]
        records = enumerate(as_records(table))
        say_json(
            [own | ({time.name: time.written(at)} if time.spellings else {}) for at, own in records]
        )
    elif not output:
        write_table(table, sys.stdout.buffer)
