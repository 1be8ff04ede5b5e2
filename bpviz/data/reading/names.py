"""Headers of more than one row."""

import re
from itertools import pairwise

from bpviz.data.notation import Role
from bpviz.data.reading.rows import filled
from bpviz.data.table import Kind

_ORANGE_KINDS: dict[str, Kind | None] = {
    **dict.fromkeys(["continuous", "c", "numeric", "n"], "number"),
    **dict.fromkeys(["discrete", "d", "categorical"], "category"),
    **dict.fromkeys(["string", "s", "text"], "text"),
    **dict.fromkeys(["time", "t", ""], None),
}
_ORANGE_FLAGS = {"class", "meta", "ignore", "weight", *"cmiw"}
_ORANGE_ROLES = re.compile(rf"(({'|'.join(_ORANGE_FLAGS)}|\S+=\S*)( +|$))*")


def orange_kinds(kinds: list[str], roles: list[str]) -> dict[int, Kind]:
    """Under the names, Orange states each column's kind or lists its labels, and then its role."""
    stated = all(cell in _ORANGE_KINDS or " " in cell for cell in kinds)
    if not stated or not any(map(_ORANGE_KINDS.get, kinds)) or all(len(r) == 1 for r in roles):
        return {}
    if not all(map(_ORANGE_ROLES.fullmatch, roles)):
        return {}
    found = {at: _ORANGE_KINDS.get(cell, "category") for at, cell in enumerate(kinds)}
    return {at: kind for at, kind in found.items() if kind}


def orange_roles(cells: list[str]) -> dict[int, Role]:
    flags = {at: set(cell.split()) & _ORANGE_FLAGS for at, cell in enumerate(cells)}
    return {at: "target" if own & {"class", "c"} else "ignored" for at, own in flags.items() if own}


def joined_names(
    rows: dict[int, list[str]], line: int, used: list[int]
) -> tuple[list[str], int, int]:
    """The names on `line`, joined with as few rows beside it as tell the `used` columns apart.

    Also gives the first and last line that went into them.
    """
    repeats = len({rows[line][at] for at in used} - {""}) < filled([rows[line][at] for at in used])
    # A title or a fact such as `Operator,Kim` fills only the first cells, and names no column.
    lines = {n for n, cells in rows.items() if n >= line or repeats or any(cells[2:])}
    above = rows.get(line - 1, [])
    merged = any(name and name == upper for name, upper in zip(rows[line], above, strict=False))
    spans = [
        (_joined([rows[n] for n in range(first, last + 1)]), first, last)
        for first in range(line - 1 if merged else line, line - 3, -1)
        for last in range(line, line + 3)
        if lines.issuperset(range(first, last + 1))
    ] or [(rows[line], line, line)]
    return max(spans, key=lambda s: (len({s[0][at] for at in used} - {""}), s[1] - s[2]))


def _joined(rows: list[list[str]]) -> list[str]:
    rows = [cells.copy() for cells in rows]
    for upper, lower in reversed(list(pairwise(rows))):
        # Unless a merged cell has repeated it, a group's name stands over its first column only.
        if not any(left and left == right for left, right in pairwise(upper)):
            ungrouped = lower.count(lower[-1]) == 1 < lower.count(lower[len(lower) - 2])
            end = len(upper) - 1 if ungrouped else len(upper)
            for at in range(1, end):
                if lower[at] and lower[at - 1] and not upper[at]:
                    upper[at] = upper[at - 1]
    return [" ".join(dict.fromkeys(filter(None, parts))) for parts in zip(*rows, strict=True)]
