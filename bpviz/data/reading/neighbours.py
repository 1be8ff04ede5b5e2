"""Other tables and notes, below the table or beside it."""

from itertools import groupby

import numpy as np

from bpviz.data.reading.grid import CellGrid, Cells
from bpviz.data.reading.layout import Layout
from bpviz.data.reading.rows import filled, heads, is_value, is_word


def drop_later_tables(grid: CellGrid, layout: Layout) -> None:
    """Another table starts with new names: after a gap, or else over every column of values."""
    valued, lines = len(layout.valued), grid.lines
    words = np.zeros(len(lines), int)
    for cells in (grid.columns[at] for at in layout.valued if grid.columns[at].words):
        words += cells.having(lambda word: not (word[:1] + word[-1:]).isdigit() and is_word(word))
    skipped = lines - np.arange(len(lines))
    near_gap = skipped > skipped[np.maximum(np.arange(len(lines)) - 5, 0)]
    throughout = (words == valued) & (valued > 1)
    for row in (np.flatnonzero(((words > 0) & near_gap | throughout)[1:-1]) + 1).tolist():
        names, below, top = grid.row(row), grid.row(row + 1), title_above(grid, row)
        if top > 1 and not any(map(is_value, grid.row(top - 1))):
            top -= 1  # the upper row of a header
        if not top or names in layout.header_rows:
            continue
        starts = heads(names, below)
        if lines[row] - lines[top - 1] == row - top + 1:
            starts = starts and throughout[row] and len(set(names)) >= valued
        elif filled(names) == 1 < valued and not words[row + 1]:
            grid.ragged[lines[row]] = 1  # a heading: the rows under it may or may not belong
        elif filled(names) > 1 and 0 in layout.valued and _differing_words(names[0], below[0]):
            # Results, as in `slope,4`, run on to the next gap.
            unbroken = skipped[row:] == skipped[row]
            starts |= not grid.columns[0].filled(is_value)[row:][unbroken].any()
        pairs = ((n, cells) for n, cells in zip(names, grid.columns, strict=True) if is_word(n))
        if starts and all(cells.having(name.__eq__).argmax() >= top for name, cells in pairs):
            hint = "" if grid.place == "column" else f"; to read it, set skip to {lines[top] - 1}"
            grid.notices.append(f"Left out another table, from {grid.where(top)} on{hint}.")
            grid.drop(range(top, len(lines)))
            return


def _differing_words(one: str, other: str) -> bool:
    return one != other and is_word(one) and is_word(other)


def title_above(grid: CellGrid, row: int) -> int:
    """Where the titles start that stand over a header."""
    while row and filled(cells := grid.row(row - 1)) == 1 and is_word(max(cells)):
        row -= 1
    return row


def cleared_side_notes(grid: CellGrid, wanted: set[str]) -> list[str]:
    """Notes fill few rows, and have no name or stand apart, beyond an empty column."""
    header = grid.header or [""] * len(grid.columns)
    counts = [int(cells.filled().sum()) for cells in grid.columns]
    runs = groupby(range(len(counts)), lambda at: bool(header[at] or counts[at]))
    blocks = [list(block) for used, block in runs if used]
    main = max(blocks, key=lambda block: len(block) * sum(counts[at] for at in block), default=[])
    half = max((counts[at] for at in main), default=0) / 2

    def is_note(at: int) -> bool:
        if counts[at] >= half or header[at] in wanted:
            return False
        cells = grid.columns[at]
        prose = len(cells.words) >= counts[at] and not cells.filled(is_value).any()
        if at in main:
            return prose and grid.header is not None and not header[at]
        return prose or not header[at] or int(np.ptp(np.flatnonzero(cells.filled()))) < half

    def is_unfinished(block: list[int]) -> bool:
        """One named column of many values, such as a target that is known for some rows."""
        return len(block) == 1 and bool(header[block[0]]) and values(block[0]) >= 10

    def values(at: int) -> int:
        return int(grid.columns[at].filled(is_value).sum())

    beside = [block for block in blocks if block is not main and not is_unfinished(block)]
    blocks = [[at] for at in main] + beside
    notes = []
    for at in (at for block in blocks if all(map(is_note, block)) for at in block):
        cells = grid.columns[at]
        notes.append(header[at] or cells.word(int(cells.filled().argmax())))
        header[at], grid.columns[at] = "", Cells.of([""] * len(cells))
    return notes
