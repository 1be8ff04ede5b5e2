from contextlib import suppress
from typing import TYPE_CHECKING, Any

import click

from bpviz.analysis.score_text import number
from bpviz.cli import console
from bpviz.cli.console import note
from bpviz.cli.options import force_option, given, json_option, settings_options
from bpviz.cli.paths import check_path
from bpviz.cli.report import check_report, wrote
from bpviz.cli.results import show_run
from bpviz.cli.saving import save_out_of_fold, save_work
from bpviz.errors import Cancelled, InputError

if TYPE_CHECKING:
    from bpviz.project import Project
    from bpviz.training.run import Run


@settings_options()
@click.command("train")
@click.argument("data", required=False)
@click.option("-o", "--output", metavar="RUN.bpviz", help="Save the project.")
@click.option("--start-from", metavar="MODEL", help="Go on from an .npz or .json export.")
@click.option("--report", metavar="OUT.html", help="Write a report as well.")
@click.option("--folds", type=int, help="Cross-validate the settings too, over this many folds.")
@click.option("--out-of-fold", metavar="OUT.csv", help="Write each row's out-of-fold prediction.")
@force_option
@json_option
def command(
    data: str | None,
    output: str | None,
    start_from: str | None,
    report: str | None,
    folds: int | None,
    out_of_fold: str | None,
    force: bool,
    as_json: bool,
    **flags: Any,
) -> int:
    """Train a network, print its scores and save the project.

    DATA is a file or example:NAME. Given a .bpviz project, training goes on from where it stopped,
    for --epochs more, and is saved back unless -o is given; with only --folds, a finished run is
    cross-validated as it is. Ctrl+C stops and saves the run so far.
    """
    from bpviz.api.runs import TrainedRun, load
    from bpviz.jobs.crossing import check_repeatable
    from bpviz.jobs.resuming import open_to_train
    from bpviz.project import is_project, load_project
    from bpviz.project.saving import stamps_now

    settings, resuming = given(flags), is_project(data)
    output = output or (data if resuming else None)
    inputs = [None if resuming else data, start_from, flags["validation"], flags["test"]]
    inputs.append(flags["targets_from"])
    if output:
        check_path(output, inputs, force, suffixes=(".bpviz",))
    if report:
        check_path(report, inputs, force, suffixes=(".html", ".htm"))
        check_report(report, force)
    if out_of_fold:
        check_path(out_of_fold, inputs, force, suffixes=(".csv", ".tsv", ".txt"))
    if folds is not None and folds < 2:
        raise InputError("Cross-validation needs a whole number of folds, 2 or more.")
    stamps = stamps_now(output)
    crossing = bool(folds or out_of_fold)
    if as_it_is := crossing and resuming and not (settings or start_from):
        project, moved = load_project(str(data)), list[str]()
    else:
        model = load(start_from).model if start_from else None
        project, moved = open_to_train(data, settings, model)
    if crossing:  # before training changes a project that is saved back
        check_repeatable(project.current)
    if moved:
        note(f"To suit the method: {', '.join(moved)}.")
    project.stamps = stamps | project.stamps
    trained, run, saved = TrainedRun(project), project.current, None
    note(*trained.notices)
    if resuming:
        _mention_changes(project, str(output))
    console.compile_kernels(run.problem.dtype)
    with console.gentle_interrupt() as interrupted:
        if not (as_it_is and run.latest.stopped):
            _train(run, interrupted)
        try:
            if crossing and run.rests_on(run.cursor):
                _cross_validate(run, folds, interrupted)
            if run.dataset.series and output:  # so that the project holds what forecasts
                _train_again(run, interrupted)
        finally:
            if output or interrupted():
                saved = save_work(project, output, force)
    if out_of_fold and run.crossed:
        save_out_of_fold(trained, out_of_fold)
    if not run.latest.stopped:
        note("Give it to `bpviz train` to go on.")
    if report:
        note(wrote(report, trained.report(report, force)))
    show_run(trained, saved, as_json)
    if trained.diverged:
        return console.FAILED
    return interrupted.status if interrupted() else console.DONE


def _mention_changes(project: "Project", path: str) -> None:
    from bpviz.jobs.updating import change_in

    with suppress(InputError):  # the project has its own copy of the rows
        if change := change_in(project):
            note(f"{change} This uses the old rows; `bpviz update {path}` takes in the change.")


def _cross_validate(run: "Run", folds: int | None, interrupted: console.Interruption) -> None:
    from bpviz.jobs.crossing import cross_validate

    with console.progress_bar("Cross-validating") as show, suppress(Cancelled):
        run.crossed = cross_validate(run, folds, None, interrupted.cancelling(show))


def _train_again(run: "Run", interrupted: console.Interruption) -> None:
    from bpviz.jobs.forecasting import sequel_of

    with console.progress_bar("Training on the whole series") as show, suppress(Cancelled):
        sequel_of(run, run.cursor, interrupted.cancelling(show))


def _train(run: "Run", interrupted: console.Interruption) -> None:
    with console.progress_bar("Training") as show:

        def progress(run: "Run") -> None:
            epoch, error = run.latest.epoch, run.history.curve["train_error"][-1]
            show(epoch / (run.settings.epochs or 1), f"epoch {epoch:,.0f}, error {number(error)}")

        run.train(interrupted, progress)
