"""The one document in its three uses: a question, its key, and the solution for a real row."""

from collections.abc import Callable
from dataclasses import dataclass

from bpviz.analysis.naming import Neuron, Weight
from bpviz.model import Model
from bpviz.teaching.walkthrough.document import Digits, Text, sentences
from bpviz.teaching.walkthrough.explanation import Explanation, usual_decimals
from bpviz.teaching.walkthrough.walk import Walk
from bpviz.teaching.worksheets import statement
from bpviz.teaching.worksheets.answers import Task, tasks_of
from bpviz.teaching.worksheets.blocks import Answer, Blanks, Grid, Piece, Prose, Sheet
from bpviz.teaching.worksheets.diagram import network_drawing
from bpviz.teaching.worksheets.exercise import fits_by_hand
from bpviz.teaching.worksheets.working import outline, whole_working
from bpviz.training.run import Run

MOST_WORKED = 200  # weights, which with Adam take some fifty pages


@dataclass(frozen=True)
class Variant:
    number: int
    walk: Walk
    tasks: list[Task]
    question: Sheet
    key: Sheet


def variant_of(walk: Walk, number: int, decimals: int, title: str, seed: int) -> Variant:
    rounding = f"Give answers to {decimals} decimal places, and keep at least as many as you work."
    if walk.settings.optimizer == "adam":
        rounding += f" Within Adam's step, keep at least {decimals} significant figures."
    opening = f"This {walk.architecture} network learns from one row of data, in one update."
    given = [
        Prose(sentences(opening, walk.frozen.sentence).words),
        network_drawing(walk, named=False),
        *statement.in_full(walk, Digits(decimals)),
    ]
    tasks, corner = tasks_of(walk, decimals), f"Variant {number}"

    def filled_in(answers: list[list[Answer]]) -> Grid:
        return _results(answers, lambda value: f"{value:.{decimals}f}".replace("-", "−"))

    asked = [*given, Prose(rounding), *_asked(tasks, Blanks)]
    answered = [*given, Prose(rounding), *_asked(tasks, filled_in)]
    foot = f"Seed {seed}. Numbers are carried in full, and rounded only for print."
    return Variant(
        number,
        walk,
        tasks,
        Sheet(title, corner, asked, signed=True),
        Sheet(title, f"{corner}: key", answered, whole_working(walk, decimals), foot=foot),
    )


def origin_of(run: Run, model: Model) -> str:
    return model.origin + (", first member" if run.committee else "")


def solution(
    walk: Walk, origin: str = "", decimals: int = 0, selection: Neuron | Weight | None = None
) -> Sheet:
    """A network too large to write out is worked for the `selection`, and says so."""
    architecture, decimals = walk.architecture, decimals or usual_decimals(walk.weights.dtype)
    heading = Explanation(walk).heading
    held_out = "The row is held out, so training never makes this update." * walk.held_out
    problem: list[Piece] = [sentences(origin and f"{origin}.", heading, held_out)]
    drawing = network_drawing(walk, named=True)
    if architecture.convolutional or architecture.weight_count > MOST_WORKED:
        problem += [_limits(walk), drawing, *statement.method(walk, Digits(decimals))]
        working = outline(walk, decimals, selection)
    else:
        problem += [drawing, *statement.in_full(walk, Digits(decimals))]
        if fits_by_hand(architecture) and not walk.is_perceptron:
            problem += _asked(tasks_of(walk), lambda answers: _results(answers, Digits(decimals)))
        working = whole_working(walk, decimals)
    foot = "Numbers are carried in full, and rounded only for print."
    return Sheet("One update, worked through", "", problem, working, foot=foot)


def _asked(tasks: list[Task], below: Callable[[list[list[Answer]]], Piece]) -> list[Piece]:
    return [
        piece
        for task in tasks
        if task.groups
        for piece in (Prose(task.words, f"({task.letter})"), below(task.groups))
    ]


def _results(answers: list[list[Answer]], written: Callable[[float], str]) -> Grid:
    return Grid([[f"{each.symbol} = «{written(each.value)}»" for each in own] for own in answers])


def _limits(walk: Walk) -> Text:
    architecture = walk.architecture
    why = f"has {architecture.weight_count:,} weights"
    why = "is convolutional" if architecture.convolutional else why
    return Text(
        f"This is an outline. Only a dense network of up to {MOST_WORKED} weights is written out "
        f"in full, and this one {why}. Each stage works one neuron or weight, and each table says "
        "how many it leaves out. For every number, use bpviz explain with --json."
    )
