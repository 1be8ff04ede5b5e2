"""Which rows a network's weights have met, so that none of them is later scored as unseen."""

import base64
import hashlib
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bpviz.data import stored
from bpviz.data.encoder import Encoder
from bpviz.data.features import Source
from bpviz.data.matching import as_category
from bpviz.data.packed import Packed, Stored
from bpviz.data.splitting import near
from bpviz.data.table import Column, Table

# How the weights have met a row, from most to least exposure. A row's standing is a position here,
# or NEW if they have never met it.
STANDINGS = ("train", "validation", "test")
TRAINED, VALIDATED, TESTED, NEW = range(4)

# An export keeps so few bits that one row in a thousand matches by chance. That costs a few
# held-out rows, and means that the rows cannot be found by trying every likely one.
_CHANCES = 1000
MOST_EXPORTED_ROWS = 250_000


@dataclass(frozen=True, eq=False)
class Marks:
    """The first `bits` of some hashes, rising: of rows' inputs on a grid of that `fineness`, or
    without one, of the names of groups."""

    standing: int
    fineness: int | None
    bits: int
    values: np.ndarray

    def cut(self, bits: int) -> "Marks":
        bits = min(bits, self.bits)
        return replace(
            self, bits=bits, values=np.unique(self.values >> np.uint64(self.bits - bits))
        )


@dataclass(frozen=True, eq=False)
class Past:
    """Empty for weights that were just drawn. Unless `complete`, they may have met any row; with
    `unnamed_groups`, other rows of any group."""

    marks: tuple[Marks, ...] = ()
    complete: bool = True
    unnamed_groups: bool = False

    def __bool__(self) -> bool:
        return bool(self.marks) or not self.complete

    def after(
        self, table: Table, encoder: Encoder, rows: Mapping[str, np.ndarray], group: Column | None
    ) -> "Past":
        """Once the weights have been trained on this split of the table too."""
        points, added = _points(table, encoder), []
        fineness = near.fineness_for(points)
        hashes = {fineness: near.marks_of(points, fineness), None: _names(group)}
        for standing, split in enumerate(STANDINGS):
            for grid, own in hashes.items():
                # A row with every input at its lowest has the hash of a blank name, and counts.
                blank = _BLANK if grid is None else _BLANK[:0]
                if own is not None and (values := np.setdiff1d(own[rows[split]], blank)).size:
                    added.append(Marks(standing, grid, 64, values))
        return replace(self, marks=(*self.marks, *added))

    def standings(self, table: Table, encoder: Encoder, group: Column | None = None) -> np.ndarray:
        """How closely the weights have met each row, or another of its `group`."""
        points, names = _points(table, encoder), _names(group)
        found = np.full(len(table), NEW, np.int8)
        for marks in self.marks:
            if marks.fineness is not None:
                met = near.marked(points, marks.fineness, marks.values, marks.bits)
            elif names is not None:
                met = np.isin(names, marks.values)
            else:
                continue
            found[met] = np.minimum(found[met], marks.standing)
        return found

    def given(self, standings: np.ndarray) -> "Past":
        """For a table with these standings. Unnamed groups are known only by their earlier rows."""
        lost = self.unnamed_groups and np.sum(standings == TRAINED) < self.count(TRAINED) / 2
        return replace(self, complete=False) if lost else self

    def by_chance(self, rows: int) -> float:
        """The most of so many new rows that may seem to have been met, since an export's marks
        are short."""
        expected = rows / _CHANCES if any(marks.bits < 64 for marks in self.marks) else 0
        return expected + 5 * expected**0.5

    def count(self, standing: int) -> int:
        rows = (marks for marks in self.marks if marks.fineness is not None)
        return sum(len(marks.values) for marks in rows if marks.standing <= standing)

    def for_export(self) -> "Past":
        """Without the groups, whose names are few enough to be guessed and may be people's."""
        if not is_exportable(count := self.count(TESTED)):
            return UNKNOWN
        bits = math.ceil(math.log2((count or 1) * _CHANCES * near.PROBES))
        kept = tuple(marks.cut(bits) for marks in self.marks if marks.fineness is not None)
        return Past(kept, self.complete, self.unnamed_groups or len(kept) < len(self.marks))

    def to_json(self) -> dict[str, Any]:
        marks = [_dump(marks) for marks in self.marks]
        return {"complete": self.complete, "unnamed_groups": self.unnamed_groups, "marks": marks}

    @classmethod
    def from_json(cls, data: Any) -> "Past":
        try:
            marks = tuple(_load(entry) for entry in data["marks"])
            return cls(marks, data["complete"] is True, data["unnamed_groups"] is not False)
        except (ValueError, TypeError, KeyError):
            raise stored.damaged("list of rows met", "it is not in the right form") from None


UNKNOWN = Past(complete=False)


def is_exportable(rows: int) -> bool:
    return rows <= MOST_EXPORTED_ROWS


_BLANK = np.zeros(1, np.uint64)


def _points(table: Table, encoder: Encoder) -> np.ndarray:
    used = encoder.used
    pairs = enumerate(zip(encoder.inputs, encoder.align(table), strict=True))
    return near.points_of((_shares(*pair) for index, pair in pairs if index in used), len(table))


def _shares(source: Source, column: Column) -> Stored:
    shares = (source.read(column.brief) - source.low) / (source.high - source.low or 1)
    if isinstance(cells := column.cells, Packed):
        return replace(cells, usual=shares[-1], filled=shares[:-1])
    return shares


def _names(group: Column | None) -> np.ndarray | None:
    if group is None:
        return None
    named = as_category(group)
    digests = (hashlib.sha256(label.casefold().encode()).digest()[:8] for label in named.labels)
    return np.append(np.frombuffer(b"".join(digests), "<u8"), _BLANK)[named.values]


def _dump(marks: Marks) -> dict[str, Any]:
    gaps = np.diff(marks.values, prepend=np.uint64(0))
    size = np.min_scalar_type(gaps.max()).itemsize
    return {
        "split": STANDINGS[marks.standing],
        "fineness": marks.fineness,
        "bits": marks.bits,
        "bytes": size,
        "gaps": base64.b64encode(gaps.astype(f"<u{size}").tobytes()).decode(),
    }


def _load(entry: Any) -> Marks:
    fineness, bits, size = entry["fineness"], int(entry["bits"]), int(entry["bytes"])
    gaps = np.frombuffer(base64.b64decode(entry["gaps"], validate=True), f"<u{size}")
    if not (1 <= bits <= 64 and gaps.size and fineness in (None, *range(64))):
        raise ValueError
    return Marks(STANDINGS.index(entry["split"]), fineness, bits, gaps.cumsum(dtype=np.uint64))
