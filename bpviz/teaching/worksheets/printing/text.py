"""A sheet as plain text, for a terminal. It leaves out the title and the diagram."""

from collections.abc import Iterator

from bpviz.teaching.walkthrough.document import plain_block, plain_formula
from bpviz.teaching.worksheets.blocks import (
    Blanks,
    Drawing,
    Grid,
    Heading,
    Piece,
    Prose,
    Sheet,
    Worked,
)


def as_text(sheet: Sheet) -> str:
    pieces = [*sheet.problem, *sheet.working]
    return "\n".join(line for piece in pieces for line in _lines(piece))


def _lines(piece: Piece) -> Iterator[str]:
    match piece:
        case Heading(words):
            yield from ("", words, "-" * len(words))
        case Prose(mark=mark):
            words = "".join(plain_formula(part) if math else part for part, math in piece.parts)
            yield f"{mark} {words}".lstrip()
        case Worked(label, lines, remark):
            yield label
            yield from (f"    {plain_formula(line)}" for line in lines)
            yield from [f"    {remark}"] * bool(remark)
        case Grid(groups):
            yield from ("    " + ",  ".join(map(plain_formula, group)) for group in groups)
        case Blanks() | Drawing():
            pass
        case _:
            yield from plain_block(piece)
