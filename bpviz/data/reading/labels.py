"""Columns of words: categories, or free text."""

import unicodedata
from collections import defaultdict

import numpy as np

from bpviz.data.reading.grid import Cells, cell_text
from bpviz.data.reading.rows import name_key
from bpviz.data.table import Column, Kind

# Fewer distinct words than this may be classes with a row each.
_FEWEST_TEXTS = 8
_INITIALS = ({"m", "f"}, {"m", "w"}, {"y", "n"}, {"t", "f"})


def label_column(
    name: str, cells: Cells, missing: np.ndarray, kind: Kind | None, notices: list[str]
) -> Column:
    words = [unicodedata.normalize("NFC", word) for word in cells.words]
    rows: dict[str, int] = defaultdict(int)
    for word, times in zip(words, (cells.counts() * ~missing).tolist(), strict=True):
        if times:
            rows[word] += times
    if kind is None:
        mostly_unique = len(rows) >= _FEWEST_TEXTS and len(rows) > 0.5 * sum(rows.values())
        kind = "text" if mostly_unique else "category"
    merged = _merged(rows) if kind == "category" else {}
    if merged:
        rare, usual = next(iter(merged.items()))
        notices.append(
            f"In {cell_text(name)}, labels that differ only in case or spaces are one class, "
            f"such as {cell_text(rare)} and {cell_text(usual)}."
        )
    labels = sorted(rows.keys() - merged.keys()) if kind == "category" else list(rows)
    positions = {label: position for position, label in enumerate(labels)}
    codes = np.array([positions.get(merged.get(word, word), -1) for word in words], np.int32)
    return Column(name, kind, cells.spread(codes, -1), tuple(labels))


def _merged(rows: dict[str, int]) -> dict[str, str]:
    """Each rarer spelling of a label, with the commonest one."""
    groups = defaultdict(list)
    for word in sorted(rows, key=lambda word: (-rows[word], word)):
        groups[name_key(word)].append(word)
    if _case_is_a_code(groups, rows):
        return {}
    return {word: usual for usual, *others in groups.values() for word in others}


def _case_is_a_code(groups: dict[str, list[str]], rows: dict[str, int]) -> bool:
    """Short codes such as AA, Aa and aa, where each spelling is too common to be a slip."""
    if any(len(key) > 2 for key in groups) or any(groups.keys() <= pair for pair in _INITIALS):
        return False
    pairs = [words for words in groups.values() if len(words) > 1]
    usual, second = (sum(rows[words[rank]] for words in pairs) for rank in (0, 1))
    return second >= max(2, 0.25 * usual)
