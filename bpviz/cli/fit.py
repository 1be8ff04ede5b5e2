from typing import Any

import click

from bpviz.cli import console
from bpviz.cli.console import note
from bpviz.cli.options import force_option, given, json_option, settings_options
from bpviz.cli.paths import check_path
from bpviz.cli.report import check_report, wrote
from bpviz.cli.results import show_run
from bpviz.cli.saving import save_out_of_fold, save_work


@settings_options()
@click.command("fit")
@click.argument("data", required=False)
@click.option(
    "--effort", default="normal", metavar="WORD", show_default=True,
    help="How much to try. [quick | normal | thorough]",
)  # fmt: skip
@click.option("-o", "--output", metavar="RUN.bpviz", help="Save the project.")
@click.option("--report", metavar="OUT.html", help="Write a report as well.")
@click.option("--out-of-fold", metavar="OUT.csv", help="Write each row's out-of-fold prediction.")
@force_option
@json_option
def command(
    data: str | None,
    effort: str,
    output: str | None,
    report: str | None,
    out_of_fold: str | None,
    force: bool,
    as_json: bool,
    **flags: Any,
) -> int:
    """Find the most accurate model: a small committee, chosen by cross-validation.

    A network or training setting that you give holds for every recipe. Ctrl+C stops the search,
    and saves the best so far.
    """
    from bpviz.api.runs import TrainedRun
    from bpviz.jobs.fitting import plan_search
    from bpviz.project import Project
    from bpviz.project.saving import stamps_now

    inputs = [data, flags["validation"], flags["test"]]
    inputs.append(flags["targets_from"])
    outputs = {
        output: (".bpviz",),
        report: (".html", ".htm"),
        out_of_fold: (".csv", ".tsv", ".txt"),
    }
    for path, suffixes in outputs.items():
        if path:
            check_path(path, inputs, force, suffixes=suffixes)
    if report:
        check_report(report, force)
    stamps, saved = stamps_now(output), None
    search = plan_search(data, effort, given(flags))
    note(*search.dataset.notices)
    for dtype in search.dtypes():
        console.compile_kernels(dtype)
    with console.gentle_interrupt() as interrupted:
        with console.progress_bar("Fitting") as show:
            search.run(
                None, lambda share: show(share, f"{search.done} of {search.total}"), interrupted
            )
            if not search.done:
                raise KeyboardInterrupt
            run = search.finish(None, lambda share: show(share, "training the members"))
        trained = TrainedRun(Project(run, {run: search.source}, stamps=stamps))
        if output or interrupted():
            saved = save_work(trained.project, output, force)
    if out_of_fold:
        save_out_of_fold(trained, out_of_fold)
    if report:
        note(wrote(report, trained.report(report, force)))
    show_run(trained, saved, as_json)
    return interrupted.status if interrupted() else console.DONE
