import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

import click

from bpviz.cli.console import compile_kernels, note, say, say_json
from bpviz.cli.options import json_option

if TYPE_CHECKING:
    from bpviz.teaching.practice import Practice


@click.command("practice")
@click.argument("run")
@click.option("--row", type=click.IntRange(1), default=1, help="A row of the data, counted from 1.")
@click.option("--decimals", type=click.IntRange(2, 12), help="Of the numbers that are given.")
@json_option
def command(run: str, row: int, decimals: int | None, as_json: bool) -> None:
    """Work out one update yourself, a number at a time, and have each marked.

    RUN is a .bpviz project, or data such as example:mazur. Type ? for the answer, and q to leave.
    With --json the result is the tally.
    """
    from bpviz.api.runs import TrainedRun
    from bpviz.cli.opening import open_as_it_is
    from bpviz.teaching.practice.pages import plain_tally

    trained, tell = TrainedRun(open_as_it_is(run)), note if as_json else say
    compile_kernels(trained.model.dtype)
    practice = trained.practice(row, decimals or 0)
    tell("Type each number. ? shows the answer, and q leaves.")
    while not practice.finished:
        tell(f"\n{practice}")
        if not _ask(practice, tell):
            break
    if as_json:
        say_json(practice.tally)
    else:
        say(f"\n{plain_tally(practice)}")


def _ask(practice: "Practice", tell: Callable[[str], None]) -> bool:
    """Until the question is settled. False if the student leaves."""
    from bpviz.teaching.walkthrough.document import plain_formula

    sys.stdout.flush()
    while (line := sys.stdin.readline()) and line.strip().lower() != "q":
        mark = practice.show() if line.strip() == "?" else practice.answer(line)
        tell(mark.words)
        if mark.outcome not in ("again", "right"):
            tell("    " + plain_formula(mark.question.working(practice.digits(mark.question))))
        if mark.outcome != "again":
            return True
        sys.stdout.flush()
    return False
