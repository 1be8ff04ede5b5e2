import click

from bpviz.cli.console import compile_kernels, say, say_json
from bpviz.cli.options import force_option, json_option
from bpviz.cli.paths import check_path


@click.command("report")
@click.argument("run")
@click.argument("out")
@force_option
@json_option
def command(run: str, out: str, force: bool, as_json: bool) -> None:
    """Write one self-contained HTML file about a project's run."""
    from bpviz.api.runs import TrainedRun
    from bpviz.project import load_project

    trained = TrainedRun(load_project(run))
    check_path(out, [run], force, trained.data_files(), (".html", ".htm"))
    compile_kernels(trained.model.dtype)
    trained.report(out, force)
    if as_json:
        say_json({"output": out})
    else:
        say(f"Wrote {out}.")
