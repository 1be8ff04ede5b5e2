import click

from bpviz.cli.console import compile_kernels, say, say_json
from bpviz.cli.options import json_option


@click.command("explain")
@click.argument("run")
@click.option("--row", type=click.IntRange(1), default=1, help="A row of the data, counted from 1.")
@json_option
def command(run: str, row: int, as_json: bool) -> None:
    """Show one row's forward pass, deltas, gradients and update."""
    from bpviz.api.runs import TrainedRun
    from bpviz.project import load_project

    trained = TrainedRun(load_project(run))
    compile_kernels(trained.model.dtype)
    steps = trained.explain(row)
    if as_json:
        say_json(steps.to_json())
    else:
        say(str(steps))
