"""Columns of words: categories, or free text."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Set
from dataclasses import replace

import numpy as np

from bpviz.data.names import folded
from bpviz.data.notation import Kind, Notation
from bpviz.data.reading.columns import Reading
from bpviz.data.reading.grid import Cells, cell_text
from bpviz.data.reading.numbers import MISSING, is_number
from bpviz.data.reading.rows import name_key
from bpviz.data.table import Column

# Fewer distinct words than this may be classes with a row each.
_FEWEST_TEXTS = 8
_ANSWERS = (
    {"m", "f"},
    {"m", "w"},
    {"y", "n"},
    {"t", "f"},
    {"yes", "no"},
    {"true", "false"},
    {"male", "female"},
)
_CODE = re.compile(r"[A-Z]{2,5}")


def label_column(
    name: str, cells: Cells, kind: Kind | None, notation: Notation, notices: list[str] | None
) -> Column:
    """Without `notices`, only the notation's spellings are merged, as a model's labels decide."""
    gaps = MISSING.difference(notation.real_words).union(notation.markers)
    words = [unicodedata.normalize("NFC", word) for word in cells.words]
    rows: dict[str, int] = defaultdict(int)
    for word, times in zip(words, cells.counts().tolist(), strict=True):
        if times and word not in gaps:
            rows[word] += times
    if kind is None:
        mostly_unique = len(rows) >= _FEWEST_TEXTS and len(rows) > 0.5 * sum(rows.values())
        kind = "text" if mostly_unique else "category"
    merged = {rare: usual for rare, usual in notation.spellings.items() if rare in rows}
    if notices is not None and kind == "category" and (merged := _merged(rows)):
        unlike = {rare: usual for rare, usual in merged.items() if folded(rare) != folded(usual)}
        notation = replace(notation, spellings=unlike)
        rare, usual = next(iter(merged.items()))
        notices.append(
            f"In {cell_text(name)}, labels that differ only in case or spaces are one class, "
            f"such as {cell_text(rare)} and {cell_text(usual)}."
        )
    labels = sorted({merged.get(word, word) for word in rows}) if kind == "category" else list(rows)
    positions = {label: position for position, label in enumerate(labels)}
    codes = np.array([positions.get(merged.get(word, word), -1) for word in words], np.int32)
    column = Column(name, kind, cells.spread(codes, -1), tuple(labels), notation=notation)
    if all(word in positions for word in cells.words if word):
        return column
    return replace(column, spellings=tuple(cells.words), spelled=cells.codes)


def real_words(reading: Reading, declared: bool, gaps: set[str]) -> tuple[str, ...]:
    """The words for a gap that are labels here: any that the source `declared` as labels, and NA
    among codes such as EU and AS, or where the user asked for categories. If NA is one of the
    `gaps` among the file's numbers, it must be about as common as the other labels."""
    present = MISSING.intersection(reading.cells.words) - reading.markers - {"", "?"}
    if declared or "NA" not in present:
        return tuple(sorted(present)) if declared else ()
    rows = reading.counts * ~reading.missing
    labels = {word: n for word, n in zip(reading.cells.words, rows.tolist(), strict=True) if n}
    if not labels or _are_answers(set(map(folded, labels))):
        return ()
    asked = reading.kind == "category" and not all(map(is_number, labels))
    coded = sum(n for word, n in labels.items() if _CODE.fullmatch(word)) > 0.8 * rows.sum()
    times = sum(reading.counts[at] for at, word in enumerate(reading.cells.words) if word == "NA")
    common = times >= 0.5 * np.median(list(labels.values()))
    return ("NA",) if asked or (coded and (common or "NA" not in gaps)) else ()


def _are_answers(keys: Set[str]) -> bool:
    return any(keys <= pair for pair in _ANSWERS)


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
    if any(len(key) > 2 for key in groups) or _are_answers(groups.keys()):
        return False
    pairs = [words for words in groups.values() if len(words) > 1]
    usual, second = (sum(rows[words[rank]] for words in pairs) for rank in (0, 1))
    return second >= max(2, 0.25 * usual)
