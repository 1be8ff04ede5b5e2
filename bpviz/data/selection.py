"""Finding the columns that a setting such as `target` or `ignore` names."""

import difflib
import re
from collections.abc import Iterable, Sequence

from bpviz.errors import InputError

_RANGE = re.compile(r"(\d{1,9})(?:\s*[-–]\s*(\d{1,9}))?")


def select(items: Iterable[str], names: Sequence[str]) -> list[int]:
    """Positions of the columns given by name, 1-based number or range, in the order given."""
    exact = {name: position for position, name in enumerate(names)}
    loose = {name.strip().casefold(): position for position, name in enumerate(names)}

    def find(item: str) -> Iterable[int]:
        if item in exact:
            return [exact[item]]
        if item.strip().casefold() in loose:
            return [loose[item.strip().casefold()]]
        if "," in item:
            return [position for part in item.split(",") if part.strip() for position in find(part)]
        if span := _RANGE.fullmatch(item.strip()):
            first, last = int(span[1]), int(span[2] or span[1])
            if 1 <= first <= last <= len(names):
                return range(first - 1, last)
            raise InputError(f"There is no column {item.strip()}: they run from 1 to {len(names)}.")
        near = difflib.get_close_matches(item, names, 3) or names[:8]
        raise InputError(
            f"There is no column '{item.strip()}'. Columns include: {', '.join(near)}."
        )

    return list(dict.fromkeys(position for item in items for position in find(item)))
