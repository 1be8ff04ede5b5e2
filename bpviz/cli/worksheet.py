from typing import Any

import click

from bpviz.cli.console import compile_kernels, note, progress_bar, say, say_json
from bpviz.cli.options import force_option, given, json_option, settings_options


@settings_options(
    "activation", "output_activation", "loss", "bias", "optimizer", "learning_rate", "momentum",
    "rule", "freeze",
)  # fmt: skip
@click.command("worksheet")
@click.argument("run", required=False)
@click.option(
    "--network", metavar="SIZES", help="From inputs to outputs. Default: the run's, or 2-2-1."
)
@click.option("--variants", type=int, default=1, help="How many different papers. Default: 1.")
@click.option("-o", "--output", metavar="FOLDER", required=True, help="Where to write them.")
@click.option("--seed", type=int, default=0, help="Decides every number. Default: 0.")
@click.option("--decimals", type=int, help="Of the answers. Default: 4, or more if they are small.")
@click.option("--title", help="The heading of each sheet.")
@force_option
@json_option
def command(
    run: str | None,
    network: str | None,
    variants: int,
    output: str,
    seed: int,
    decimals: int | None,
    title: str | None,
    force: bool,
    as_json: bool,
    **flags: Any,
) -> None:
    """Write exam questions on one update, with worked keys, as PDF, LaTeX, CSV and Moodle XML.

    The network is like the run's, or else sigmoid with the squared loss and one step of sgd.
    """
    from bpviz.data.wording import counted, listed
    from bpviz.files import DataFile, real_path
    from bpviz.project import load_project
    from bpviz.teaching.worksheets.exercise import make_exercise
    from bpviz.teaching.worksheets.writing import FILES, write_worksheet

    project = load_project(run) if run else None
    exercise = make_exercise(project.current if project else None, network, **given(flags))
    kept = [*project.data_files(), DataFile(str(real_path(run)))] if project and run else []
    compile_kernels("float64")
    with progress_bar("Writing") as show:
        write_worksheet(
            exercise, output, variants, seed, decimals, title, kept, force, lambda s: show(s, "")
        )
    if exercise.notice:
        note(exercise.notice)
    if as_json:
        say_json({"folder": output, "variants": variants, "files": FILES})
    else:
        what = f"{counted(variants, 'variant')} of a {exercise.architecture} network"
        say(f"Wrote {what} in {output}: {listed(FILES, len(FILES))}.")
