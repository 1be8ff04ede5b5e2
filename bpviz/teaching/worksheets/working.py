"""The working for every neuron and every weight, gathered from the walkthrough's pages.

Such a page opens with its rule, and then has a heading and the arithmetic for one subject.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bpviz.analysis.naming import Neuron, Weight
from bpviz.teaching.walkthrough.document import (
    MOST_TERMS,
    Block,
    Digits,
    Formula,
    NumberTable,
    Text,
)
from bpviz.teaching.walkthrough.explanation import page_of
from bpviz.teaching.walkthrough.focus import Focus
from bpviz.teaching.walkthrough.walk import Stage, Walk
from bpviz.teaching.worksheets.answers import gradient_symbol, symbol_in, weights_of
from bpviz.teaching.worksheets.blocks import Heading, Piece, Worked


class _Alone(Focus):
    """Every subject is worked, so none needs a table of the others."""

    def unit_table(self, *_: object, **__: object) -> list[Block]:
        return []

    def weight_table(self, *_: object, **__: object) -> list[Block]:
        return []


def whole_working(walk: Walk, decimals: int) -> list[Piece]:
    """Of a dense network."""
    digits = Digits(decimals, most_terms=walk.architecture.weight_count)
    pieces: list[Piece] = []
    for stage in walk.stages:
        if stage.kind == "inputs" and not walk.cells:  # numbers that are no table's
            continue
        is_fine = stage.kind == "update" and walk.settings.optimizer == "adam" and not walk.cells
        own = replace(digits, decimals=decimals + 2) if is_fine else digits  # m is a tenth of g
        with np.errstate(all="ignore"):  # a diverged network is shown as it is
            heading, opening, *rest = _stage(_Alone(walk, stage, None, own))
        is_said = opening in pieces  # of another layer
        pieces += [heading, *rest] if is_said else [heading, opening, *rest]
    return pieces


def outline(walk: Walk, decimals: int, selection: Neuron | Weight | None) -> list[Piece]:
    """The pages as the window shows them. Each says how much its table leaves out."""
    pages = (page_of(Focus(walk, stage, selection, Digits(decimals))) for stage in walk.stages)
    return [piece for page in pages for piece in (Heading(page.title), *page.blocks)]


def _stage(whole: Focus) -> list[Piece]:
    focuses = [replace(whole, selection=each) for each in _subjects(whole.walk, whole.stage)]
    first = page_of(focuses[0] if focuses else whole)
    rule, body = _parted(first.blocks)
    if whole.stage.kind == "gradients":
        worked = [*map(_gradient, focuses), *_check(focuses)]
    elif body:
        bodies = [body, *(_parted(page_of(focus).blocks)[1] for focus in focuses[1:])]
        worked = [*_denominator(whole), *_shares(focuses, bodies), *_worked(focuses, bodies)]
    else:
        worked = _lumped(whole)
    rule = [block for block in rule if not isinstance(block, NumberTable)]
    return [Heading(first.title), *rule, *worked]


def _subjects(walk: Walk, stage: Stage) -> Sequence[Neuron | Weight]:
    if stage.kind == "inputs":
        return [Neuron(0, unit) for unit in range(len(walk.x))]
    if stage.kind in ("loss", "after"):
        return []
    number = walk.number(stage.index)
    if stage.kind in ("gradients", "update"):
        return [weight for own in weights_of(walk, number) for weight in own]
    return [Neuron(number, unit) for unit in range(walk.layer(stage.index).units)]


def _parted(blocks: Sequence[Block]) -> tuple[Sequence[Block], Sequence[Block]]:
    headings = (at for at, block in enumerate(blocks) if isinstance(block, Text) and block.heading)
    start = next(headings, len(blocks))
    return blocks[:start], blocks[start:]


def _worked(focuses: list[Focus], bodies: list[Sequence[Block]]) -> list[Piece]:
    """A rule or a remark is given once, before them all, unless it is about one subject."""
    asides = [[block for block in body[1:] if _is_aside(block)] for body in bodies]
    lines = [
        [b.markup for b in body if isinstance(b, Formula) and not b.general] for body in bodies
    ]
    moving = [own for own, worked in zip(asides, lines, strict=True) if worked]
    said = dict.fromkeys(each for own in moving for each in own)
    common = [each for each in said if _is_general(each, all(each in own for own in moving))]
    # The remarks on deltas are of a column in the window's table.
    pieces: list[Piece] = [] if focuses[0].stage.kind == "deltas" else [*common]
    for focus, (heading, *_), own, worked in zip(focuses, bodies, asides, lines, strict=True):
        assert isinstance(heading, Text)
        is_weight = isinstance(focus.selection, Weight)
        label = focus.weight_label(focus.weight) if is_weight else heading.words
        if worked:
            remarks = [each.words for each in own if isinstance(each, Text) and each not in common]
            pieces.append(Worked(label, worked, " ".join(remarks)))
        else:  # it is frozen
            stays = focus.digits(_value(focus, focus.walk.weights))
            pieces.append(Worked(label, [f"{symbol_in(focus.walk, focus.weight)} = «{stays}»"]))
    return pieces


def _is_aside(block: Block) -> bool:
    return isinstance(block, Text) or (isinstance(block, Formula) and block.general)


def _is_general(aside: Block, is_unanimous: bool) -> bool:
    if not isinstance(aside, Text):
        return True
    return aside.is_rule or (is_unanimous and not aside.words.startswith("This weight"))


def _value(focus: Focus, flat: np.ndarray) -> float:
    return flat[focus.weight.position(focus.walk.architecture)]


def _gradient(focus: Focus) -> Piece:
    walk, n, weight = focus.walk, focus.digits, focus.weight
    symbols, numbers = focus.signal("δ"), ""
    if weight.source is not None:
        symbols += f"·{focus.entering(weight.source + 1)}"
        numbers = f" = {n.product(focus.signals.delta[weight.to], focus.below[weight.source])}"
    result = f"«{n(_value(focus, walk.gradient))}»"
    line = f"{gradient_symbol(walk, weight)} = {symbols}{numbers} = {result}"
    if walk.exact:
        line += f",  ∂L/∂{focus.weight_symbol()} = {n(_value(focus, walk.exact.gradient))}"
    return Worked(focus.weight_label(weight), [line])


def _check(focuses: list[Focus]) -> list[Piece]:
    """The page's finite difference, which no student is asked for. One of 0 would prove little."""
    focus = next((each for each in focuses if _value(each, each.walk.gradient)), focuses[0])
    body = page_of(focus).blocks
    checks = [b.markup for b in body if isinstance(b, Formula) and "L(w + h)" in b.markup]
    return [Worked(f"Check of {focus.weight}", checks)] if checks and focus.walk.cells else []


def _denominator(focus: Focus) -> list[Piece]:
    if focus.stage.kind != "activations" or not focus.layer.function.joint:
        return []
    n, z = focus.digits, focus.signals.z.astype(float)
    powers = " + ".join(f"e^{{{n(each)}}}" for each in z)
    return [Worked("their sum", [f"Σ_{{k}} e^{{z_{{k}}}} = {powers} = {n(np.exp(z).sum())}"])]


def _shares(focuses: list[Focus], bodies: list[Sequence[Block]]) -> list[Piece]:
    """Each weight's own table of what its g is made of, as a row of one table."""
    rows = {
        focus.weight_label(focus.weight): {
            name.partition(":")[0]: value for name, value in block.rows
        }
        for focus, body in zip(focuses, bodies, strict=True)
        for block in body
        if isinstance(block, NumberTable) and focus.stage.kind == "update"
    }
    if not rows:
        return []
    names = list(sorted(rows.values(), key=len)[-1])
    cells = [[label, *(own.get(name, "") for name in names)] for label, own in rows.items()]
    return [NumberTable(["share of g", *names], cells)]


def _lumped(focus: Focus) -> list[Piece]:
    is_cut = focus.stage.kind == "loss" and not focus.layer.function.joint
    terms = len(focus.walk.t)
    words = f"The {MOST_TERMS} largest terms are shown, and then the sum of the others."
    return [Text(words)] if is_cut and terms > MOST_TERMS else []
