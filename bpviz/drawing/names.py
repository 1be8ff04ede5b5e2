"""Long names, shortened so that they can still be told apart."""

import re
from collections.abc import Sequence
from functools import lru_cache

_LONG = 20  # characters


@lru_cache(8)
def short_names(names: tuple[str, ...]) -> tuple[str, ...]:
    """Long names lose the words that all of them start or end with."""
    if len(names) < 2 or max(map(len, names)) <= _LONG:
        return names
    words = [re.findall(r"[^\W_]+|[\W_]+", name) for name in names]
    start = _shared(words)
    end = _shared([own[start:][::-1] for own in words])
    short = tuple("".join(own[start : len(own) - end]).strip() for own in words)
    return short if all(short) else names


def _shared(words: Sequence[list[str]]) -> int:
    alike = [len(set(each)) == 1 for each in zip(*words, strict=False)]
    return [*alike, False].index(False)


def cut(name: str, most: int) -> str:
    return name if len(name) <= most else f"{name[: most - 1]}…"
