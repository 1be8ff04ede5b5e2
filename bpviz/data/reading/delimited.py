"""Text with a separator between its cells, read block by block."""

import io
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import TextIO

from bpviz.data.limits import TINY, check_shape
from bpviz.data.reading.body import Body
from bpviz.data.reading.bulk import Bulk
from bpviz.data.reading.extras import trimmed_grid
from bpviz.data.reading.grid import CellGrid, Like
from bpviz.data.reading.layout import find_layout, sample_of
from bpviz.data.reading.rows import GAP, NO_SEPARATOR, is_comment, split
from bpviz.data.reading.separators import guess_separator, named_separator
from bpviz.data.reading.transposing import is_transposed, transposed_grid
from bpviz.settings import Settings

# Text that ends within the first block is read row by row, which keeps each cell's spelling.
FIRST_BLOCK = 300_000
BLOCK = 4_000_000
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\s]*', re.IGNORECASE)


def read_delimited(
    stream: TextIO, length: int, settings: Settings, like: Like | None, tick: Callable[[], None]
) -> CellGrid:
    """`stream` has about `length` lines, ending in \\n. `tick` is called after each block."""
    skip = sum(1 for _ in islice(stream, min(settings.skip or 0, 2**62)))
    head = _head(stream)
    stated = _SEP_LINE.fullmatch(head[0]) if head else None
    if stated:
        del head[0]
        skip += 1
    if settings.separator or stated:
        separator = named_separator(settings.separator or (stated[1] if stated else ""))
    else:
        separator = guess_separator(head, settings.decimal, like)
    sample = sample_of(split(head, separator, skip + 1, careful=False))
    if is_transposed(sample, settings, like):
        check_shape(max(len(row.cells) for row in sample), length - skip)
        rows = split(chain(head, stream), separator, skip + 1)
        grid = transposed_grid(rows, settings, like, "line", tick)
    else:
        layout = find_layout(sample, settings, like, "line")
        check_shape(length - layout.start, layout.width)
        body, bulk, number = Body(layout), None, layout.start
        block = "".join(head[number - 1 - skip :])
        if more := stream.readline():
            bulk = Bulk(body, separator, settings, like)
        block += more
        while block:
            count = bulk.add(block, number) if bulk else 0
            number += count or _add_rows(body, block, stream, separator, number)
            tick()
            block = stream.read(BLOCK) + stream.readline()
        grid = trimmed_grid(body, settings, like)
        grid.shown_mark = bulk.mark if bulk else None
    written = {GAP: "\t", NO_SEPARATOR: ","}.get(separator, separator)
    grid.dialect = replace(grid.dialect, separator=written)
    return grid


def _head(stream: TextIO) -> list[str]:
    """The first block, and enough more for some rows past any long preamble."""
    head = stream.readlines(FIRST_BLOCK)
    wanted = 2 * TINY - sum(1 for line in head if line.strip() and not is_comment([line]))
    while wanted > 0 and len(head) < 10**6 and (line := stream.readline()):
        head.append(line)
        if line.strip() and not is_comment([line]):
            wanted -= 1
    return head


def _add_rows(body: Body, block: str, stream: TextIO, separator: str, first_line: int) -> int:
    """The number of lines read, which is more than the block's if a quoted cell runs past it."""
    lines, rows, read = io.StringIO(block).readlines(), [], 0

    def counted() -> Iterator[str]:
        nonlocal read
        for line in chain(lines, stream):
            read += 1
            yield line

    for row in split(counted(), separator, first_line):
        rows.append(row)
        if read >= len(lines):
            break
    body.add_rows(rows)
    return read
