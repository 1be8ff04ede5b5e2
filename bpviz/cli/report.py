from pathlib import Path

import click

from bpviz.cli.console import compile_kernels, progress_bar, say, say_json
from bpviz.cli.options import force_option, json_option
from bpviz.cli.paths import check_path


@click.command("report")
@click.argument("run")
@click.argument("out")
@force_option
@json_option
def command(run: str, out: str, force: bool, as_json: bool) -> None:
    """Write a page about a run, and a folder of its tables and figures for a paper."""
    from bpviz.api.runs import TrainedRun
    from bpviz.project import load_project
    from bpviz.report.writing import write_report

    trained = TrainedRun(load_project(run))
    check_path(out, [run], force, trained.data_files(), (".html", ".htm"))
    compile_kernels(trained.model.dtype)
    with progress_bar("Reporting") as show:
        folder = write_report(trained.project, out, force, lambda share: show(share, ""))
    if as_json:
        say_json({"output": out, "folder": str(folder)})
    else:
        say(wrote(out, folder))


def check_report(path: str, force: bool) -> None:
    """For a command that trains first."""
    from bpviz.report.folder import check_folder, folder_of

    check_folder(folder_of(path), [], force)


def wrote(path: str, folder: Path) -> str:
    return f"Wrote {path}, and its tables and figures in {folder}."
