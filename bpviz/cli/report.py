import click

from bpviz.cli.console import compile_kernels, say, say_json
from bpviz.cli.options import json_option
from bpviz.cli.paths import check_output


@click.command("report")
@click.argument("run")
@click.argument("out")
@json_option
def command(run: str, out: str, as_json: bool) -> None:
    """Write one self-contained HTML file about a project's run."""
    from bpviz.api.runs import TrainedRun
    from bpviz.project import load_project

    check_output(out, [run], (".html", ".htm"))
    trained = TrainedRun(load_project(run))
    compile_kernels(trained.model.weights.dtype)
    trained.report(out)
    if as_json:
        say_json({"output": out})
    else:
        say(f"Wrote {out}.")
