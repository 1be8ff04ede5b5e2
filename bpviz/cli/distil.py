import click

from bpviz.cli import console
from bpviz.cli.options import force_option, json_option
from bpviz.cli.paths import check_path
from bpviz.cli.results import show_run
from bpviz.cli.saving import save_work


@click.command("distil")
@click.argument("run")
@click.option("-o", "--output", metavar="SMALL.bpviz", required=True, help="Save it here.")
@click.option("--hidden", metavar="VALUE", help="Its hidden layers, such as 8 or 16,8.")
@force_option
@json_option
def command(run: str, output: str, hidden: str | None, force: bool, as_json: bool) -> None:
    """Make one small network that imitates a committee, and say what it gives up."""
    from bpviz.api.runs import TrainedRun
    from bpviz.jobs.fitting import distil
    from bpviz.project import Project, load_project
    from bpviz.project.saving import stamps_now

    project = load_project(run)
    check_path(output, [run], force, project.data_files(), (".bpviz",))
    stamps = stamps_now(output)
    console.compile_kernels(project.current.problem.dtype)
    with console.progress_bar("Distilling") as show:
        small = distil(project.current, hidden, None, lambda share: show(share, ""))
    trained = TrainedRun(Project(small, {small: project.source}, stamps=stamps))
    show_run(trained, save_work(trained.project, output, force), as_json)
