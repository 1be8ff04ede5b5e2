"""Lists and counts as they appear in notices."""

from collections.abc import Sequence

import numpy as np


def listed(items: Sequence[str], most: int = 5) -> str:
    """`a, b and c`, or `a, b and 7 more`."""
    if len(items) > most:
        return f"{', '.join(items[:most])} and {len(items) - most:,} more"
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def quoted(names: Sequence[str], most: int = 5) -> str:
    return listed([f"'{name}'" for name in names], most)


def counted(count: int | np.integer, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def rows_named(rows: np.ndarray, most: int = 5) -> str:
    """Zero-based rows as the user counts them: `rows 1, 4 and 9`."""
    shown = [str(row + 1) for row in rows[:most]]
    rest = [f"{len(rows) - most:,} more"] if len(rows) > most else []
    return f"{'row' if len(rows) == 1 else 'rows'} {listed(shown + rest, most + 1)}"
