"""A table whose cells are found but not yet understood. Every format is read into one."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any

import numpy as np

from bpviz.data import notation
from bpviz.data.packed import Stored, stored_like
from bpviz.data.table import Dialect, Kind

# The columns of the training file, for reading another file in the same way.
Like = notation.Like


@dataclass(eq=False)
class Cells:
    """One column: each distinct word once, and each row's position among the words.

    A row that is already a number has its value in `numbers`, and the position -1. Either array is
    None when no row needs it.
    """

    words: list[str] = field(default_factory=list)
    codes: np.ndarray | None = None
    numbers: np.ndarray | None = None

    @classmethod
    def of(cls, cells: Sequence[str]) -> "Cells":
        positions: dict[str, int] = defaultdict(count().__next__)
        codes = np.fromiter(map(positions.__getitem__, cells), np.int32, len(cells))
        return cls(trimmed(positions), codes)

    @classmethod
    def joined(cls, parts: Sequence["Cells"]) -> "Cells":
        if len(parts) == 1:
            return parts[0]
        joined = cls()
        if any(part.words for part in parts):
            positions: dict[str, int] = defaultdict(count().__next__)
            moved = (np.array([positions[word] for word in p.words], np.int32) for p in parts)
            codes = [part.spread(new, -1) for part, new in zip(parts, moved, strict=True)]
            joined = cls(list(positions), np.concatenate(codes))
        if any(part.numbers is not None for part in parts):
            joined.numbers = np.concatenate(
                [
                    np.full(len(p), np.nan, np.float32) if p.numbers is None else p.numbers
                    for p in parts
                ]
            )
        return joined

    def __len__(self) -> int:
        rows = self.numbers if self.codes is None else self.codes
        return 0 if rows is None else len(rows)

    def spread(self, per_word: np.ndarray, otherwise: Any) -> np.ndarray:
        """For each row, the item that belongs to its word."""
        items = np.append(per_word, np.array(otherwise, per_word.dtype))
        return np.broadcast_to(items[-1], len(self)) if self.codes is None else items[self.codes]

    def values(self, parse: Callable[[str], float]) -> np.ndarray:
        """Each row's number, whether it is ready or must be parsed."""
        values = self.spread(np.array(list(map(parse, self.words)), float), np.nan)
        return values if self.numbers is None else np.fmax(values, self.numbers)

    def having(self, test: Callable[[str], object]) -> np.ndarray:
        """Whether each row has a word that passes the test."""
        return self.spread(np.array([bool(test(word)) for word in self.words], bool), False)

    def filled(self, test: Callable[[str], object] = bool) -> np.ndarray:
        """Whether each row has a number, or such a word."""
        return self.having(test) | (self.numbers is not None and ~np.isnan(self.numbers))

    def counts(self) -> np.ndarray:
        """How many rows hold each word."""
        if self.codes is None:
            return np.zeros(0, int)
        return np.bincount(self.codes + 1, minlength=len(self.words) + 1)[1:]

    def word(self, row: int) -> str:
        if self.codes is not None and self.codes[row] >= 0:
            return self.words[self.codes[row]]
        return "" if self.numbers is None else number_word(self.numbers[row])

    def take(self, rows: np.ndarray) -> "Cells":
        numbers = None if self.numbers is None else self.numbers[rows]
        if self.codes is None:
            return Cells(numbers=numbers)
        used, codes = np.unique(np.append(self.codes[rows], -1), return_inverse=True)
        return Cells([self.words[at] for at in used[1:]], codes[:-1].astype(np.int32) - 1, numbers)

    def as_words(self, decimal: str = ".") -> "Cells":
        """The same column with its numbers written out."""
        if self.numbers is None:
            return self
        values, places = np.unique(self.numbers, return_inverse=True)
        words = [number_word(value).replace(".", decimal) for value in values.tolist()]
        codes = places + len(self.words)
        if self.codes is not None:
            codes = np.where(self.codes < 0, codes, self.codes)
        return Cells(self.words + words, codes.astype(np.int32))

    def is_empty(self) -> bool:
        return not any(self.words) and (self.numbers is None or bool(np.isnan(self.numbers).all()))


class PackedCells(Cells):
    """From a sparse source. What is `stored` is its codes, or without words its numbers."""

    def __init__(self, words: list[str], stored: Stored) -> None:
        self.words, self.stored = words, stored

    @property
    def codes(self) -> np.ndarray | None:  # type: ignore[override]
        return np.asarray(self.stored) if self.words else None

    @property
    def numbers(self) -> np.ndarray | None:  # type: ignore[override]
        return None if self.words else np.asarray(self.stored)

    def __len__(self) -> int:
        return len(self.stored)

    def take(self, rows: np.ndarray) -> Cells:
        taken = super().take(rows)
        values = taken.numbers if taken.codes is None else taken.codes
        assert values is not None
        return PackedCells(taken.words, stored_like(self.stored, values))


def trimmed(words: Iterable[str]) -> list[str]:
    """Without the spaces around them, or the NULs that pad fixed-width exports."""
    return [word.strip("\0").strip() for word in words]


def number_word(value: float) -> str:
    return "" if value != value else repr(float(value)).removesuffix(".0")


@dataclass(eq=False)
class CellGrid:
    columns: list[Cells]
    header: list[str] | None
    # Each row's place in the source, counted from 1, and what such a place is called.
    lines: np.ndarray
    place: str = "line"
    dialect: Dialect = field(default_factory=Dialect)
    notices: list[str] = field(default_factory=list)
    # Kinds that the source itself states, by position.
    declared: dict[int, Kind] = field(default_factory=dict)
    # The roles that it states, and the units in a row under its header, by name.
    roles: dict[str, notation.Role] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    # The decimal mark of the cells that are already numbers, if they showed one.
    shown_mark: str | None = None
    # The lines that had too few or too many cells, with how many they had.
    ragged: dict[int, int] = field(default_factory=dict)
    # False where the reader made the header up.
    is_named: bool = True

    @property
    def own_names(self) -> list[str]:
        return self.header if self.header and self.is_named else []

    def where(self, row: int) -> str:
        return f"{self.place} {self.lines[row]}"

    def where_first(self, cells: Cells, word: int) -> str:
        return self.where(int(np.argmax(cells.codes == word)))

    def row(self, row: int) -> list[str]:
        return [cells.word(row) for cells in self.columns]

    def drop(self, rows: Sequence[int], why: str = "") -> None:
        if rows and why:
            lines = line_list(self.place, self.lines[rows].tolist())
            self.notices.append(f"Left out {lines}: {why}.")
        if rows:
            kept = np.delete(np.arange(len(self.lines)), rows)
            self.columns = [cells.take(kept) for cells in self.columns]
            self.lines = self.lines[kept]


def cell_text(text: str) -> str:
    """A cell as it is shown in a message."""
    text = " ".join(text.split())
    return f"'{text[:40]}…'" if len(text) > 40 else f"'{text}'"


def line_list(place: str, lines: Sequence[int]) -> str:
    """Such as "line 4" or "lines 4, 9, 11, 12, 20 and 31 more"."""
    more = f" and {len(lines) - 5:,} more" if len(lines) > 5 else ""
    return f"{place}{'s' if len(lines) > 1 else ''} {', '.join(map(str, lines[:5]))}{more}"
