"""What a student sees: the question, the numbers known so far, and the tally."""

from dataclasses import replace

import numpy as np

from bpviz.analysis.naming import Weight
from bpviz.data.wording import counted
from bpviz.engine.engine import Signals
from bpviz.teaching.practice.question import Question
from bpviz.teaching.practice.session import Practice
from bpviz.teaching.practice.updates import REMEMBERED, value_at
from bpviz.teaching.walkthrough.document import (
    Block,
    Digits,
    Formula,
    NumberTable,
    Page,
    Text,
    plain_page,
)
from bpviz.teaching.walkthrough.explanation import page_of
from bpviz.teaching.walkthrough.focus import Focus
from bpviz.teaching.walkthrough.matrices import equation
from bpviz.teaching.walkthrough.walk import Stage, Walk
from bpviz.training.optimizers import optimizer_name, optimizer_of


def focus_at(practice: Practice, position: int) -> Focus:
    """On the student's numbers as they stand at a question. Those still to come are NaN."""
    digits = Digits(practice.decimals, unknown="?")
    if position == len(practice.route):
        return Focus(practice.walk, practice.walk.stages[-1], None, digits)
    place = practice.route[position]
    return Focus(_known(practice, position), place.stage, place.subject, digits)


def _known(practice: Practice, position: int) -> Walk:
    """A stage's numbers that are not asked for appear once the others have been answered."""
    walk, ledger, route = practice.walk, practice.ledger, practice.route
    count = min(position + 1, len(practice.marks))
    now, answered = practice.stage_of(position), route[:count]
    reached = now + (practice.stage_of(count) > now)

    def past(kind: str, index: int) -> bool:
        return walk.stages.index(Stage(kind, index)) < reached

    def masked(values: np.ndarray, kind: str, index: int) -> np.ndarray:
        known = np.full(len(values), past(kind, index))
        known[[place.subject[1] for place in answered if place.stage == Stage(kind, index)]] = True
        return np.where(known, values, np.nan)

    signals = [
        Signals(
            masked(own.z, "sums", index),
            masked(own.a, "activations", index),
            masked(own.error, "deltas", index),
            masked(own.delta, "deltas", index),
        )
        for index, own in enumerate(ledger.signals)
    ]
    gradient, updated = np.full((2, len(walk.weights)), np.nan, walk.weights.dtype)
    for layer, own in enumerate(ledger.signals, 1):
        if past("gradients", layer - 1):
            W, b = ledger.weights(layer, gradient)
            np.outer(ledger.passed_on(layer - 1), own.delta, W.T)
            b[...] = own.delta
        if past("update", layer - 1):
            views = ledger.weights(layer, updated), ledger.weights(layer, walk.step.weights)
            for mine, real in zip(*views, strict=True):
                mine[...] = real
    loss = np.nan
    for place in answered:
        if place.kind == "L":
            loss = value_at(ledger, place)
        elif isinstance(place.subject, Weight) and place.kind in ("gradient", "w"):
            flat = updated if place.kind == "w" else gradient
            flat[place.subject.position(walk.architecture)] = value_at(ledger, place)
    return walk.with_numbers(
        replace(walk.step, weights=updated), signals=signals, gradient=gradient, loss=loss
    )


def question_shown(practice: Practice, position: int) -> Question:
    marks = practice.marks
    return marks[position].question if position < len(marks) else practice.question


def turn_page(practice: Practice, position: int, matrices: Focus | None = None) -> Page:
    """A question, with its working if it has been answered. After the last comes the tally."""
    if position == len(practice.route):
        return _tally_page(practice)
    question = question_shown(practice, position)
    place, digits = question.place, practice.digits(question)
    focus = Focus(practice.walk, place.stage, place.subject, digits)
    worked = page_of(focus)
    rules = [block for block in worked.blocks if isinstance(block, Formula) and block.general]
    blocks: list[Block] = [Formula(question.rule, True) if question.rule else rules[0]]
    last = [equation(matrices)] if matrices else []  # or they would push the question out of sight
    if place.kind != "L":
        name = focus.weight_title() if isinstance(place.subject, Weight) else focus.unit_name()
        blocks.append(Text(name, heading=True))
    if position < len(practice.marks):
        return Page(worked.title, [*blocks, Formula(question.working(digits)), *last])
    pairs = zip(question.givens, question.written(digits), strict=True)
    givens = [f"{given.symbol} = {text}" for given, text in pairs]
    givens.sort(key=lambda each: each.startswith("r ="))  # the rest of a sum comes last
    blocks.append(Formula(",  ".join([f"{question.symbol} = «?»", *givens])))
    if question.note:
        blocks.append(Text(question.note.strip()))
    return Page(worked.title, [*blocks, *last])


def _tally_page(practice: Practice) -> Page:
    tally, settings = practice.tally, practice.walk.settings
    rows = {
        "right": tally["right"],
        **tally["slips"],
        "wrong, by no known slip": tally["wrong"],
        "shown": tally["shown"],
    }
    blocks: list[Block] = [
        NumberTable(["", "answers"], [[name, str(count)] for name, count in rows.items() if count])
    ]
    if optimizer_name(settings) not in REMEMBERED:
        words = "steps on all training rows at once, so the new weights were not asked for."
        blocks.append(Text(f"{optimizer_of(settings).title} {words}"))
    if practice.ledger.own:
        blocks.append(Text("Each slip counted once. Your numbers have not changed the network."))
    return Page(score_words(practice), blocks)


def score_words(practice: Practice) -> str:
    tally, left = practice.tally, len(practice.route) - len(practice.marks)
    words = f"{tally['right']} right of {counted(tally['questions'] - left, 'question')}"
    return f"{words}, with {left} to go" if left else words


def plain_tally(practice: Practice) -> str:
    return plain_page(_tally_page(practice))


def progress_words(practice: Practice, position: int) -> str:
    total = len(practice.route)
    return f"{position + 1} of {total}" if position < total else ""


def plain_turn(practice: Practice, position: int) -> str:
    page, progress = turn_page(practice, position), progress_words(practice, position)
    return plain_page(replace(page, title=f"{page.title} ({progress})") if progress else page)
