"""Facts about one column, each worked out when first asked for."""

import re
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from bpviz.data.features import without_codes
from bpviz.data.likeness import SAMPLE_ROWS, last_place
from bpviz.data.matching import as_category
from bpviz.data.packed import Packed, Stored, stored_like, without_repeats
from bpviz.data.table import Column, Table

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\dA-Za-z_]+")


@dataclass(eq=False)
class Profile:
    """`extent` is exact; the other figures describe one sample of rows, shared by all columns."""

    column: Column
    position: int
    table: Table
    rows: np.ndarray

    def without(self, codes: tuple[float, ...]) -> "Profile":
        values = without_codes(self.column.values, codes) if codes else None
        return self if values is None else replace(self, column=self.column.with_values(values))

    def filled_rows(self, most: int) -> np.ndarray:
        rows = self.rows[~np.isnan(self.sample)]
        return rows[:: len(rows) // (most + 1) + 1]

    @property
    def as_classes(self) -> "Profile":
        return replace(self, column=as_category(self.column))

    @property
    def named(self) -> bool:
        return self.table.header

    @property
    def number(self) -> bool:
        return self.column.kind == "number"

    @property
    def labelled(self) -> bool:
        return self.column.kind in ("category", "text")

    @cached_property
    def words(self) -> tuple[str, ...]:
        """A made-up name has none."""
        name = self.column.name
        return words_of(name) if self.named and name != f"column {self.position + 1}" else ()

    @cached_property
    def key(self) -> str:
        return "".join(self.words)

    @cached_property
    def family(self) -> str | None:
        """What `WAP001` and `WAP002` have in common; None for a name without a number."""
        stem = [word for word in self.words if not word.isdecimal()]
        return "".join(stem) if len(stem) < len(self.words) else None

    @cached_property
    def extent(self) -> tuple[float, float]:
        """The lowest and highest value or code; NaN if every cell is missing."""
        values = without_repeats(self.column.cells)
        if self.labelled and not (values := values[values >= 0]).size:
            return np.nan, np.nan
        return float(np.fmin.reduce(values)), float(np.fmax.reduce(values))

    @property
    def sample(self) -> np.ndarray:
        """Values or codes as floats, NaN where missing."""
        return np.asarray(self._samples[0])

    @property
    def ordered(self) -> np.ndarray:
        """The sample's filled cells, rising."""
        return np.asarray(self._samples[1])

    @cached_property
    def _samples(self) -> tuple[Stored, Stored]:
        cells = self.column.cells
        values = cells[self.rows]
        values = np.where(values < 0, np.nan, values) if self.labelled else values.astype(float)
        ordered = np.sort(values)
        ordered = ordered[: ordered.searchsorted(np.nan)]
        return stored_like(cells, values), stored_like(cells, ordered)

    @property
    def levels(self) -> np.ndarray:
        """The same, with fewer repeats if that is quicker."""
        ordered = self._samples[1]
        return np.sort(without_repeats(ordered)) if isinstance(ordered, Packed) else ordered

    @cached_property
    def distinct(self) -> int:
        values = self.levels
        return int(np.count_nonzero(values[1:] != values[:-1])) + 1 if values.size else 0

    @cached_property
    def whole(self) -> bool:
        ends = self.number and all(end.is_integer() for end in self.extent)
        return ends and bool(((levels := self.levels) == np.rint(levels)).all())

    @cached_property
    def step(self) -> float:
        return last_place(self.ordered)

    @property
    def years(self) -> bool:
        """Whether the numbers look like 2024, or like 20240225."""
        low, high = self.extent
        return any(1900 * k <= low and high <= 2050 * k for k in (1, 10_000)) and self.whole

    @property
    def rising(self) -> bool:
        return bool(np.mean(np.diff(self.sample) >= 0) >= 0.95)

    @property
    def unique_share(self) -> float:
        return self.distinct / max(len(self._samples[1]), 1)


@lru_cache(maxsize=1)  # the roles, the groups and the clock all ask
def profiles_of(table: Table) -> list[Profile]:
    rows = np.arange(min(len(table), SAMPLE_ROWS))
    if len(table) > SAMPLE_ROWS:
        # At random, since a fixed stride could fall in step with a pattern in the file.
        rows = np.sort(np.random.default_rng(0).choice(len(table), SAMPLE_ROWS, replace=False))
    return [Profile(column, at, table, rows) for at, column in enumerate(table.columns)]


def words_of(name: str) -> tuple[str, ...]:
    """`SepalLength_cm` gives sepal, length, cm."""
    return tuple(word.lower() for word in _WORD.findall(name))


def vocabulary(words: str) -> frozenset[str]:
    return frozenset(words.split())
