"""Finding the character between cells."""

import re
from collections import Counter
from itertools import islice

from bpviz.data.reading.grid import Like
from bpviz.data.reading.numbers import is_number
from bpviz.data.reading.rows import (
    GAP,
    NO_SEPARATOR,
    SPACE,
    filled,
    is_blank,
    is_comment,
    is_value,
    is_word,
    name_key,
    split,
)
from bpviz.errors import InputError

# Earlier ones win a tie: a comma or a space is the likeliest to be part of a cell.
_CANDIDATES = ("\t", ";", "|", ",", SPACE, GAP)
_NAMED = {"tab": "\t", "\\t": "\t", "space": SPACE, "comma": ",", "semicolon": ";", "pipe": "|"}
_BETWEEN_QUOTES = re.compile(r'"[,;|\t]"')
_TIGHT = re.compile(r"[,;|\t](?! )")
_ANY = re.compile(r"[\s;|,]+")


def named_separator(name: str) -> str:
    separator = _NAMED.get(name.lower(), name)
    if len(separator) != 1 or separator in '"\r\n\0':
        raise InputError(f"Separator cannot be {name!r}: give one character, `tab` or `space`.")
    return separator


def guess_separator(lines: list[str], decimal: str | None, like: Like | None) -> str:
    if _is_one_column([line.strip(" \n") for line in lines if line.strip()][:200], decimal, like):
        return NO_SEPARATOR
    scores = {separator: _score(lines, separator) for separator in _CANDIDATES}
    best = max(scores, key=scores.__getitem__)
    if best == "\t" and _is_padded(lines):
        return GAP
    kinds = [column.kind for column in (like or {}).values()]
    if best in (SPACE, GAP) and kinds in (["category"], ["text"]):
        return NO_SEPARATOR
    return best if scores[best] > 0 else NO_SEPARATOR


def _is_padded(lines: list[str]) -> bool:
    """Whether runs of tabs only align: rows agree on how many cells they fill, but not on which."""
    rows = (line.rstrip().split("\t") for line in lines[:300] if not is_comment([line]))
    patterns = [tuple(map(bool, cells)) for cells in rows if filled(cells) > 1]
    counts = Counter(map(sum, patterns))
    even = [pattern for pattern in patterns if counts[sum(pattern)] > 0.9 * len(patterns)]
    return len(set(map(len, even))) > 1 and max(counts) == sum(even[0])


def _is_one_column(lines: list[str], decimal: str | None, like: Like | None) -> bool:
    if not lines or (like and name_key(lines[0].strip('"')) in map(name_key, like)):
        return True
    if not all(is_value(line) and not re.search(r"\d \d{3}| \D+$", line) for line in lines[1:]):
        return False
    if "," not in "".join(lines):
        return len(lines) > 1 and not any(len(line.split()) > 1 for line in lines[1:2])
    # 1,5 is two cells, unless a single name stands above it or the comma is known to be a mark.
    known = decimal == "," or (like is not None and len(like) == 1)
    return is_value(lines[0]) if known and "," in lines[0] else not re.search("[,;|\t]", lines[0])


def _score(lines: list[str], separator: str) -> float:
    """High when rows have the same number of cells, and no cell looks like several."""
    every = (row.cells for row in split(lines, separator, careful=False))
    rows = list(islice((c for c in every if not is_blank(c) and not is_comment(c)), 200))
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    if not widths:
        return 0
    width, times = max(widths.items(), key=lambda item: item[::-1])
    full = [cells for cells in rows if len(cells) == width]
    below_title = len(rows) - rows.index(full[0])
    if widths.total() < 0.5 * below_title or (times == 1 and len(rows) > 4):
        return 0
    sample = [[cell.strip() for cell in cells[:50]] for cells in full[-20:]]
    aligned = separator in (SPACE, GAP)
    if aligned and times < len(rows) and all(is_word(cell) for row in sample for cell in row):
        return 0
    muddled = sum(any(_is_several(cell, aligned) for cell in row) for row in sample)
    # A title with as many words as the table has columns must not make the space look better.
    counted = below_title if separator == "\t" and times > len(rows) / 2 else len(rows)
    return times / counted * (1 - 0.6 * muddled / len(sample))


def _is_several(cell: str, aligned: bool) -> bool:
    if is_value(cell):
        return False
    tight = _TIGHT.split(cell)
    if _BETWEEN_QUOTES.search(cell) or (len(tight) > 3 and any(map(is_number, tight))):
        return True
    parts = _ANY.split(cell)
    numbers = sum(map(is_number, parts))
    return numbers > max(1, len(parts) / 2) or (aligned and any(mark in cell for mark in ",;|"))
