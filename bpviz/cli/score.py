from typing import TYPE_CHECKING, Any

import click

from bpviz.cli import console
from bpviz.cli.options import given, json_option, settings_options
from bpviz.errors import InputError

if TYPE_CHECKING:
    from bpviz.jobs.scoring import Scored


@settings_options("reading")
@click.command("score")
@click.argument("run")
@click.argument("data", required=False)
@json_option
def command(run: str, data: str | None, as_json: bool, **flags: Any) -> None:
    """Score a trained model on rows that have the target.

    RUN is a .bpviz project, or an .npz or .json export. Without DATA, it takes the rows that have
    been added to the project's own file.
    """
    from bpviz.api.runs import TrainedRun, load
    from bpviz.jobs.opening import read_rows
    from bpviz.jobs.scoring import score_rows
    from bpviz.jobs.updating import change_in

    loaded = load(run)
    console.compile_kernels(loaded.model.dtype)
    model, reading = loaded.final, loaded.reading_settings().changed(**given(flags))
    if data:
        table = read_rows(data, reading, like=model.encoder.file_like)
        scored = score_rows(model, table, loaded.training_data())
    elif not isinstance(loaded, TrainedRun):
        raise InputError("Name a file to score: an export does not know its data file.")
    elif found := (change := change_in(loaded.project)).scored():
        console.note(str(change))
        scored = found
    else:
        raise InputError(f"{change} There are no new rows to score, so name a file.")
    console.note(*scored.remarks)
    if as_json:
        console.note(*scored.notices)
        console.say_json(scored.to_json())
    else:
        say_score(scored)


def say_score(scored: "Scored") -> None:
    console.say_table(scored.table())
    for notice in scored.notices:
        console.say(f"\n{notice}")
