"""Text with a separator between its cells, read block by block."""

import io
import re
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import TextIO

from bpviz.data.limits import check_shape
from bpviz.data.reading.body import Body
from bpviz.data.reading.bulk import Bulk
from bpviz.data.reading.extras import drop_extra_rows
from bpviz.data.reading.grid import Grid, Like
from bpviz.data.reading.layout import find_layout
from bpviz.data.reading.rows import GAP, NO_SEPARATOR, Row, is_comment, split
from bpviz.data.reading.separators import guess_separator, named_separator
from bpviz.data.table import Dialect
from bpviz.settings import Settings

# Text within the first block is read without importing pandas.
FIRST_BLOCK = 300_000
BLOCK = 6_000_000
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\s]*', re.IGNORECASE)


def read_delimited(
    stream: TextIO, length: int, settings: Settings, like: Like | None, tick: Callable[[], None]
) -> Grid:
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
    sample = split(head, separator, skip + 1, careful=False)
    layout = find_layout(sample, settings.header, like, "line")
    check_shape(length - layout.start, layout.width)
    body = Body(layout, settings.bad_rows == "skip")
    passed = layout.start - 1 - skip
    rest = _Lines(stream, layout.start)
    body.add_rows(rest.rows(head[passed:], separator))
    bulk = None
    while block := stream.read(BLOCK) + stream.readline():
        tick()
        bulk = bulk or Bulk(body, separator, settings, like)
        if count := bulk.add(block, rest.number):
            rest.number += count
        else:
            body.add_rows(rest.rows(io.StringIO(block).readlines(), separator))
    grid = body.grid()
    grid.shown_mark = bulk.mark if bulk else None
    written = {GAP: "\t", NO_SEPARATOR: ","}.get(separator, separator)
    grid.dialect = Dialect(written, skip=layout.top - 1)
    drop_extra_rows(grid)
    return grid


def _head(stream: TextIO) -> list[str]:
    """The first block, and enough more for a few rows past any long preamble."""
    head = stream.readlines(FIRST_BLOCK)
    wanted = 10 - sum(1 for line in head if line.strip() and not is_comment([line]))
    while wanted > 0 and len(head) < 10**6 and (line := stream.readline()):
        head.append(line)
        wanted -= bool(line.strip()) and not is_comment([line])
    return head


class _Lines:
    """Counts the lines read, and reads on when a quoted cell runs past the end of a block."""

    def __init__(self, stream: TextIO, number: int) -> None:
        self.stream, self.number = stream, number

    def rows(self, block: list[str], separator: str) -> Iterator[Row]:
        end = self.number + len(block)
        if not block:
            return
        for row in split(self._counted(block), separator, self.number):
            yield row
            if self.number >= end:
                return

    def _counted(self, block: list[str]) -> Iterator[str]:
        for line in chain(block, self.stream):
            self.number += 1
            yield line
