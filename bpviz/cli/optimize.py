from typing import Any

import click

from bpviz.cli import console
from bpviz.cli.options import json_option


@click.command("optimize")
@click.argument("run")
@click.option("--aim", required=True, metavar="max|min|VALUE", help="The answer that is wanted.")
@click.option(
    "--limit", "limits", multiple=True, metavar="NAME=LOW..HIGH",
    help="Limit an input; either end may be left out. NAME=VALUE fixes it.",
)  # fmt: skip
@click.option("--sum", "sums", multiple=True, metavar="A+B+C=TOTAL", help="Hold a sum of inputs.")
@click.option("--target", metavar="NAME", help="Which of several targets, or which class.")
@click.option("--leave-data", is_flag=True, help="Go wherever the limits allow.")
@click.option("--whole", metavar="A+B|none", help="The inputs that are whole numbers.")
@click.option("--count", default=3, show_default=True, help="The most answers to give.")
@click.option("--seed", default=0, show_default=True, help="Chooses where the search starts.")
@json_option
def command(
    run: str, limits: tuple[str, ...], sums: tuple[str, ...], as_json: bool, **parts: Any
) -> None:
    """Find the inputs that give the most, the least or a wanted value.

    RUN is a .bpviz project, or an .npz or .json export. The search stays where there are data,
    unless it is told to leave them. For classes, the aim is the probability of the --target class.
    """
    from bpviz.api.runs import load
    from bpviz.jobs.optimizing import InputSearch, Question
    from bpviz.jobs.optimizing.answers import answer_table, notices_of
    from bpviz.jobs.optimizing.question import named_values

    loaded = load(run)
    model = loaded.model
    question = Question(
        limits=named_values(limits, model.encoder, "a limit as NAME=LOW..HIGH or NAME=VALUE"),
        sums=named_values(sums, model.encoder, "a sum as A+B+C=TOTAL"),
        **parts,
    )
    search = InputSearch(model, loaded.training_data(), question)
    console.compile_kernels(model.dtype)
    with console.progress_bar("Searching") as show:
        answers = search.run(lambda share: show(share, ""))
    console.note(*notices_of(answers))
    if as_json:
        console.say_json([answer.to_json() for answer in answers])
    else:
        titles = ["", *(f"Answer {at + 1}" for at in range(len(answers)))]
        console.say_table([titles, *answer_table(answers, search)])
