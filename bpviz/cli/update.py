import click

from bpviz.cli import console
from bpviz.cli.options import force_option, json_option
from bpviz.cli.paths import check_path
from bpviz.cli.results import show_run
from bpviz.cli.saving import save_work
from bpviz.cli.score import say_score


@click.command("update")
@click.argument("run")
@click.argument("data", required=False)
@click.option("-o", "--output", metavar="RUN.bpviz", help="Save here, and not back to RUN.")
@force_option
@json_option
def command(run: str, data: str | None, output: str | None, force: bool, as_json: bool) -> int:
    """Score the rows that are new in a project's data file, and then train on them.

    The new run has the same settings. Old rows keep their splits, and earlier runs stay in the
    project. DATA names the file, with its old rows and its new, if that has moved.
    """
    from bpviz.api.runs import TrainedRun
    from bpviz.jobs.updating import change_in, next_run
    from bpviz.project import load_project
    from bpviz.project.saving import stamps_now

    project, path = load_project(run), output or run
    check_path(path, [data], force, project.data_files(), (".bpviz",))
    project.stamps = stamps_now(path) | project.stamps
    change = change_in(project, data)
    console.note(str(change), *change.notices)
    console.compile_kernels(project.current.problem.dtype)
    facts = change.to_json() if as_json else {}
    if not as_json and (scored := change.scored()):
        console.say(f"{change.run.name} on the new rows:\n")
        say_score(scored)
        console.say()
    if change:
        with console.progress_bar("Training") as show:
            project.add(*next_run(change, project, None, lambda share: show(share, "")))
            new = project.current
            new.train(progress=lambda _: show(new.latest.epoch / (new.settings.epochs or 1), ""))
    trained = TrainedRun(project)
    saved = save_work(project, path, force) if change or output else None
    if as_json:
        latest = {"run": project.current.name, "split": trained.split, "scores": trained.scores}
        console.say_json(facts | latest | {"output": saved and str(saved)})
    elif change:
        show_run(trained, saved, as_json)
    return console.FAILED if trained.diverged else console.DONE
