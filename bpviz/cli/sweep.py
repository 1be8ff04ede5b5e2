from functools import partial
from typing import TYPE_CHECKING, Any

import click

from bpviz.analysis.score_text import measure_text, number
from bpviz.cli import console
from bpviz.cli.console import note, say
from bpviz.cli.options import force_option, given, json_option, settings_options
from bpviz.cli.paths import check_path
from bpviz.cli.saving import save_work
from bpviz.errors import InputError
from bpviz.settings import as_text, label
from bpviz.settings.flags import as_flags

if TYPE_CHECKING:
    from bpviz.jobs.sweeping import Sweep


@settings_options()
@click.command("sweep")
@click.argument("data", required=False)
@click.option(
    "--vary", multiple=True, metavar="NAME=A,B",
    help="A setting and its values, as hidden=4,8,8-8 or hidden=3..12.",
)  # fmt: skip
@click.option("--seeds", type=int, default=5, show_default=True, help="Runs of each combination.")
@click.option("--folds", type=int, help="Cross-validate over this many folds.")
@click.option("-o", "--output", metavar="RUN.bpviz", help="Save the results, and the best run.")
@force_option
@json_option
def command(
    data: str | None,
    vary: tuple[str, ...],
    seeds: int,
    folds: int | None,
    output: str | None,
    force: bool,
    as_json: bool,
    **flags: Any,
) -> int:
    """Compare settings over several seeds, ranked on validation rows.

    Ctrl+C stops the sweep, and shows and saves the runs that have finished.
    """
    from bpviz.jobs.sweeping import parse_vary, plan_sweep
    from bpviz.project.saving import stamps_now

    if output:
        check_path(output, [data, flags["validation"], flags["test"]], force, suffixes=(".bpviz",))
    stamps, saved = stamps_now(output), None
    sweep = plan_sweep(data, parse_vary(*vary) or None, seeds, folds, given(flags))
    note(*sweep.notices)
    for dtype in sweep.dtypes():
        console.compile_kernels(dtype)
    with console.gentle_interrupt() as interrupted:
        with console.progress_bar("Sweeping") as show:
            sweep.run(
                None, lambda share: show(share, f"{sweep.done} of {sweep.total}"), interrupted
            )
        rows, best = sweep.rows(), sweep.best()
        if best and (output or interrupted()):
            project = sweep.project_for(best)
            project.stamps = stamps
            project.current.train(interrupted)
            saved = str(save_work(project, output, force))
    if sweep.done == sweep.total and not best and not any(row.diverged for row in rows):
        raise InputError(rows[0].problem)
    if as_json:
        facts = {
            "measure": sweep.measure,
            "split": sweep.split,
            "notices": sweep.notices,
            "output": saved,
        }
        records = [row.to_json() for row in rows]
        console.say_json(facts | {"best": best and best.to_json()["settings"], "rows": records})
    else:
        _show(sweep)
    if interrupted():
        note(f"Stopped after {sweep.done:,} of {sweep.total:,} runs.")
        return interrupted.status
    if not best:
        note("Error: Every run diverged. Try lower learning rates.")
    return console.DONE if best else console.FAILED


def _show(sweep: "Sweep") -> None:
    form = partial(measure_text, sweep.measure)
    lines = [[*map(label, sweep.vary), sweep.title, "Spread", "Runs", "Epochs", "Remark"]]
    lines += [
        [
            *("auto" if value is None else as_text(value) for value in row.values.values()),
            *(form(row.mean), form(row.spread), str(row.runs), number(row.epochs), row.remark),
        ]
        for row in sweep.rows()
    ]
    console.say_table(lines, [*range(len(sweep.vary)), len(lines[0]) - 1])
    if best := sweep.best():
        say(f"\nBest: {as_flags(best.values) or 'the automatic settings'}")
