"""Laying a sheet out on pages of A4."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bpviz.teaching.walkthrough.document import Equation, Formula, Matrix, NumberTable, Text
from bpviz.teaching.worksheets.blocks import (
    COLUMNS,
    Blanks,
    Drawing,
    Grid,
    Heading,
    Piece,
    Prose,
    Sheet,
    Worked,
    in_columns,
)
from bpviz.teaching.worksheets.printing.boxes import (
    Box,
    filled,
    formula,
    formula_lines,
    joined,
    letters,
    paragraph,
    picture,
    placed,
    rectangle,
    rule,
)
from bpviz.teaching.worksheets.printing.fonts import BOLD, ROMAN

A4 = (595.28, 841.89)
_SIDE, _TOP, _BOTTOM = 57, 46, 58
_WIDTH, _ROOM = A4[0] - 2 * _SIDE, A4[1] - _TOP - _BOTTOM
_SIZE, _SMALL, _INDENT, _LABELS = 10.5, 9, 20, 88
_GUTTER, _PICTURE = 12, 64


class Row(NamedTuple):
    box: Box
    x: float = 0
    above: float = 0  # free space
    leads: bool = False  # it stays on the page of the row that follows
    under: Sequence["Row"] = ()  # its table's head, which a new page repeats


def pages_of(sheet: Sheet) -> list[Box]:
    """A problem that fits one page keeps it to itself, unless all the working fits there too."""
    problem, working = [*_head(sheet), *_rows(sheet.problem)], _rows(sheet.working)
    if len(pages := _flowed(problem + working)) > 1 and len(alone := _flowed(problem)) == 1:
        pages = alone + _flowed(working)
    return [
        Box(marks=[(_SIDE, _TOP, page), (_SIDE, A4[1] - 36, _foot(sheet, number, len(pages)))])
        for number, page in enumerate(pages, 1)
    ]


def _flowed(rows: list[Row]) -> list[Box]:
    pages: list[list[tuple[float, float, Box]]] = []
    y, start = _ROOM, 0
    for end, last in enumerate(rows, 1):
        if last.leads and end < len(rows):
            continue
        kept, start = rows[start:end], end
        needed = sum(row.above + row.box.height for row in kept)
        for row in kept:
            due = [row]
            if y + (needed if row is kept[0] else row.above + row.box.height) > _ROOM + 0.01:
                pages.append([])
                due = [*row.under, row]
                y = -due[0].above
            for each in due:
                y += each.above + each.box.height
                pages[-1].append((each.x, y - each.box.descent, each.box))
    return [Box(marks=marks) for marks in pages]


def _across(left: Box, right: Box) -> Box:
    return placed([(0, 0, left), (_WIDTH - right.width, 0, right)], _WIDTH)


def _head(sheet: Sheet) -> list[Row]:
    corner = letters(sheet.corner, 12, BOLD)
    first, *rest = paragraph(((sheet.title, False),), 15, _WIDTH - corner.width - 16, BOLD)
    rows = [Row(_across(first, corner)), *(Row(line, 0, 3) for line in rest)]
    rows.append(Row(rule(_WIDTH, 0.8), 0, 4))
    if sheet.signed:
        name = joined([letters("Name ", _SIZE), rule(250, 0.3)])
        number = joined([letters("Student number ", _SIZE), rule(110, 0.3)])
        rows.append(Row(_across(name, number), 0, 14))
    return [*rows, Row(Box(), 0, 4)]


def _foot(sheet: Sheet, number: int, count: int) -> Box:
    place = ", ".join(filter(None, [sheet.corner, f"page {number} of {count}"]))
    return _across(letters(sheet.foot, 8), letters(place, 8))


def _rows(pieces: Sequence[Piece]) -> list[Row]:
    """A short section, or one part of the question, stays on one page."""
    sections: list[list[Row]] = [[]]
    for piece in pieces:
        if isinstance(piece, Heading) or (isinstance(piece, Prose) and piece.mark):
            sections.append([])
        sections[-1] += _rows_of(piece)
    rows = []
    for *most, last in filter(None, sections):
        is_short = sum(row.above + row.box.height for row in most) < _ROOM / 4
        rows += [row._replace(leads=True) if is_short else row for row in most]
        rows.append(last._replace(leads=False))
    return rows


def _rows_of(piece: Piece) -> list[Row]:
    match piece:
        case Heading(words):
            return [Row(letters(words, 11.5, BOLD), 0, 13, leads=True)]
        case Text(words, heading):
            lines = paragraph(((words, False),), _SIZE, _WIDTH, BOLD if heading else ROMAN)
            return _stacked(lines, leads=True)
        case Prose(mark=""):
            return _stacked(paragraph(tuple(piece.parts), _SIZE, _WIDTH))
        case Prose(mark=mark):
            first, *rest = paragraph(tuple(piece.parts), _SIZE, _WIDTH - _INDENT)
            first = placed([(-_INDENT, 0, letters(mark, _SIZE, BOLD)), (0, 0, first)], first.width)
            return _stacked([first, *rest], _INDENT, 9, leads=True)
        case Formula(markup, general):
            return _stacked(formula_lines(markup, _SIZE, _WIDTH - _LABELS), _LABELS, leads=general)
        case Worked():
            return _worked(piece)
        case Grid(groups):
            return _grid([[formula(cell, _SIZE) for cell in group] for group in groups], 4)
        case Blanks(groups):
            return _grid([[_blank(answer.symbol) for answer in group] for group in groups], 6.5)
        case NumberTable():
            return _table(piece)
        case Drawing():
            return [Row(picture(piece), (_WIDTH - piece.width) / 2, 9), Row(Box(), 0, 3)]
        case Equation(parts):
            boxes = [_shaded(p) if isinstance(p, Matrix) else formula(p, _SIZE) for p in parts]
            return [Row(line, (_WIDTH - line.width) / 2, 6) for line in filled(boxes, _WIDTH, 0, 9)]


def _stacked(lines: list[Box], x: float = 0, above: float = 5, leads: bool = False) -> list[Row]:
    """Lines stay together, and are evenly spaced unless a formula is tall."""
    rows = []
    for at, line in enumerate(lines):
        ascent, descent = (
            max(line.ascent - 0.5, _SIZE * 0.88),
            max(line.descent - 0.5, _SIZE * 0.36),
        )
        even = Box(line.width, ascent, descent, line.marks)
        between = 3 if line.height > 2 * _SIZE else 1  # fractions would touch
        rows.append(Row(even, x, between if at else above, leads or at < len(lines) - 1))
    return rows


def _worked(worked: Worked) -> list[Row]:
    label, room = letters(worked.label, _SMALL), _WIDTH - _LABELS
    lines = [line for markup in worked.lines for line in formula_lines(markup, _SIZE, room)]
    lines += paragraph(((worked.remark, False),), _SMALL, room) if worked.remark else []
    if label.width > _LABELS - 6:
        own = paragraph(((worked.label, False),), _SMALL, _WIDTH)
        return _stacked(own, leads=True) + _stacked(lines, _LABELS, 1)
    first = placed([(-_LABELS, 0, label), (0, 0, lines[0])], lines[0].width)
    return _stacked([first, *lines[1:]], _LABELS, 4.5)


def _blank(symbol: str) -> Box:
    name, width = formula(f"{symbol} = ", _SIZE), (_WIDTH - _INDENT) // COLUMNS - _GUTTER
    return placed([(0, 0, name), (name.width, 2, rule(width - name.width, 0.3))], width)


def _grid(groups: list[list[Box]], above: float) -> list[Row]:
    """In the same columns where they fit, so that a key looks like its question."""
    room, widest = _WIDTH - _INDENT, max(cell.width for group in groups for cell in group)
    columns, lines = in_columns(groups, max(int(room // (widest + _GUTTER)), 1))
    return [
        Row(
            placed([(at * room / columns, 0, c) for at, c in enumerate(line)], room), _INDENT, above
        )
        for line in lines
    ]


def _table(table: NumberTable) -> list[Row]:
    cells = [[formula(name, _SMALL) for name in table.header]]
    cells += [[letters(cell, _SMALL) for cell in row] for row in table.rows]
    edges = np.cumsum([max(c.width for c in column) + 14 for column in zip(*cells, strict=True)])
    width = edges[-1] - 14
    x = max((_WIDTH - width) / 2, 0)

    def line(name: Box, *rest: Box) -> Row:
        right = [(edge - 14 - c.width, 0, c) for edge, c in zip(edges[1:], rest, strict=True)]
        return Row(placed([(0, 0, name), *right], width), x, 3.5, leads=True)

    head = [Row(rule(width, 0.7), x, 8, True), line(*cells[0]), Row(rule(width, 0.4), x, 3, True)]
    body = [
        line(*own)._replace(leads=at in (1, len(cells) - 1), under=head)
        for at, own in enumerate(cells[1:], 1)
    ]
    return [*head, *body, Row(rule(width, 0.7)._replace(descent=3), x, 3)]


def _shaded(matrix: Matrix) -> Box:
    """In greys, from its least value in white to its greatest in black."""
    values = np.nan_to_num(matrix.values.astype(float), posinf=0, neginf=0)
    (rows, columns), side = values.shape, _PICTURE / max(values.shape)
    greys = 1 - (values - values.min()) / (np.ptp(values) or 1)
    name = formula(matrix.name, _SMALL)
    span = letters(f"white {values.min():.2g}, black {values.max():.2g}".replace("-", "−"), 7)
    width, half = max(columns * side, name.width, span.width), rows * side / 2
    left = (width - columns * side) / 2
    marks: list = [(left, -half, rectangle(-0.4, -0.4, columns * side + 0.4, 2 * half + 0.4, 0))]
    marks += [
        (left + column * side, row * side - half, rectangle(0, 0, side, side, round(grey, 2)))
        for (row, column), grey in np.ndenumerate(greys)
    ]
    marks += [((width - name.width) / 2, -half - 5, name)]
    marks += [((width - span.width) / 2, half + 9, span)]
    return Box(width, half + 14, half + 11, marks)
