from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bpviz.analysis.score_text import number, score_table
from bpviz.cli import console
from bpviz.cli.console import note, say
from bpviz.cli.options import force_option, given, json_option, settings_options
from bpviz.cli.paths import check_path
from bpviz.cli.saving import save_work

if TYPE_CHECKING:
    from bpviz.api.runs import TrainedRun
    from bpviz.training.run import Run


@settings_options()
@click.command("train")
@click.argument("data", required=False)
@click.option("-o", "--output", metavar="RUN.bpviz", help="Save the project.")
@click.option("--start-from", metavar="MODEL", help="Go on from an .npz or .json export.")
@click.option("--report", metavar="OUT.html", help="Write a report as well.")
@force_option
@json_option
def command(
    data: str | None,
    output: str | None,
    start_from: str | None,
    report: str | None,
    force: bool,
    as_json: bool,
    **flags: Any,
) -> int:
    """Train a network, print its scores and save the project.

    DATA is a file or example:NAME. Given a .bpviz project, training goes on from where it stopped,
    for --epochs more, and is saved back unless -o is given. Ctrl+C stops and saves the run so far.
    """
    from bpviz.api.runs import TrainedRun, load
    from bpviz.jobs.resuming import open_to_train
    from bpviz.project import is_project
    from bpviz.project.saving import stamps_now

    settings, resuming = given(flags), is_project(data)
    output = output or (data if resuming else None)
    inputs = [None if resuming else data, start_from, flags["validation"], flags["test"]]
    if output:
        check_path(output, inputs, force, suffixes=(".bpviz",))
    if report:
        check_path(report, inputs, force, suffixes=(".html", ".htm"))
    stamps = stamps_now(output)
    project, moved = open_to_train(data, settings, load(start_from).model if start_from else None)
    if moved:
        note(f"To suit the method: {', '.join(moved)}.")
    project.stamps = stamps | project.stamps
    trained, run, saved = TrainedRun(project), project.current, None
    note(*trained.notices)
    console.compile_kernels(run.problem.dtype)
    with console.gentle_interrupt() as interrupted:
        _train(run, interrupted)
        if output or interrupted():
            saved = save_work(project, output, force)
    if not run.latest.stopped:
        note("Give it to `bpviz train` to go on.")
    if report:
        trained.report(report, force)
        note(f"Wrote {report}.")
    _show(trained, saved, as_json)
    if trained.diverged:
        return console.FAILED
    return interrupted.status if interrupted() else console.DONE


def _train(run: "Run", interrupted: console.Interruption) -> None:
    with console.progress_bar("Training") as show:

        def progress(run: "Run") -> None:
            epoch, error = run.latest.epoch, run.history.curve["train_error"][-1]
            show(epoch / (run.settings.epochs or 1), f"epoch {epoch:,.0f}, error {number(error)}")

        run.train(interrupted, progress)


def _show(trained: "TrainedRun", saved: Path | None, as_json: bool) -> None:
    from bpviz.training.optimizers import optimizer_of

    run = trained.project.current
    judged, findings = trained.verdict, trained.findings
    if trained.diverged:
        note(f"Error: {trained.stopped}")
    if as_json:
        facts = "epochs", "updates", "seconds", "stopped", "notices", "split", "scores", "state"
        result = {name: getattr(trained, name) for name in facts}
        output = str(saved) if saved else None
        console.say_json(result | {"verdict": judged, "findings": findings, "output": output})
        return
    method = optimizer_of(run.settings)
    rate = (
        f" at rate {run.settings.learning_rate:g}" if run.settings.applies("learning_rate") else ""
    )
    say(
        f"Network {run.problem.architecture}, {method.title}{rate}: "
        f"{trained.updates:,} updates in {trained.seconds:.2f} s.\n{trained.stopped}"
    )
    for key, title in method.shown.items():
        if key in trained.state:
            say(f"{title}: {number(trained.state[key])}")
    say()
    console.say_table(score_table(trained.scores))
    for sentence in trained.split, judged, *findings:
        say(f"\n{sentence}")
