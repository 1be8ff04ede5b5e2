"""Which rows a network's weights have met, so that none of them is later scored as unseen."""

import base64
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from bpviz.data import stored
from bpviz.data.encoder import Encoder
from bpviz.data.splitting.units import as_resaved, fingerprints
from bpviz.data.table import Table

# From the closest acquaintance to the slightest. A row's standing is a position here, or NEW.
STANDINGS = ("train", "validation", "test")
TRAINED, VALIDATED, TESTED, NEW = range(4)

# An export keeps so few bits that one row in a thousand matches by chance. That costs a few
# held-out rows, and means that the rows cannot be found by trying every likely one.
_SPARE_BITS = 10
_MOST_EXPORTED_ROWS = 250_000


@dataclass(frozen=True, eq=False)
class Marks:
    """The first `bits` of the hashes of some rows' inputs, rising."""

    standing: int
    bits: int
    values: np.ndarray

    def cut(self, bits: int) -> "Marks":
        bits = min(bits, self.bits)
        return Marks(self.standing, bits, np.unique(self.values >> np.uint64(self.bits - bits)))


@dataclass(frozen=True, eq=False)
class Past:
    """Empty for weights that were just drawn. Unless `complete`, they may have met any row."""

    marks: tuple[Marks, ...] = ()
    complete: bool = True

    def __bool__(self) -> bool:
        return bool(self.marks) or not self.complete

    def after(self, table: Table, encoder: Encoder, rows: Mapping[str, np.ndarray]) -> "Past":
        """Once the weights have been trained on this split of the table too."""
        hashes = _hashes(table, encoder)
        added = (
            Marks(standing, 64, np.unique(hashes[rows[split]]))
            for standing, split in enumerate(STANDINGS)
            if len(rows[split])
        )
        return Past((*self.marks, *added), self.complete)

    def standings(self, table: Table, encoder: Encoder) -> np.ndarray:
        hashes, found = _hashes(table, encoder), np.full(len(table), NEW, np.int8)
        for marks in self.marks:
            met = np.isin(hashes >> np.uint64(64 - marks.bits), marks.values)
            found[met] = np.minimum(found[met], marks.standing)
        return found

    def for_export(self) -> "Past":
        count = sum(len(marks.values) for marks in self.marks)
        if count > _MOST_EXPORTED_ROWS:
            return UNKNOWN
        bits = math.ceil(math.log2(count or 1)) + _SPARE_BITS
        return Past(tuple(marks.cut(bits) for marks in self.marks), self.complete)

    def to_json(self) -> dict[str, Any]:
        return {"complete": self.complete, "marks": [_dump(marks) for marks in self.marks]}

    @classmethod
    def from_json(cls, data: Any) -> "Past":
        try:
            return cls(tuple(_load(entry) for entry in data["marks"]), data["complete"] is True)
        except (ValueError, TypeError, KeyError):
            raise stored.damaged("list of rows met", "it is not in the right form") from None


UNKNOWN = Past(complete=False)


def _hashes(table: Table, encoder: Encoder) -> np.ndarray:
    used = {feature.source for feature in encoder.features}
    pairs = enumerate(zip(encoder.inputs, encoder.align(table), strict=True))
    cells = (as_resaved(s.read(column), s.kind) for index, (s, column) in pairs if index in used)
    return fingerprints(cells, len(table))


def _dump(marks: Marks) -> dict[str, Any]:
    gaps = np.diff(marks.values, prepend=np.uint64(0))
    size = np.min_scalar_type(gaps.max()).itemsize
    return {
        "split": STANDINGS[marks.standing],
        "bits": marks.bits,
        "bytes": size,
        "gaps": base64.b64encode(gaps.astype(f"<u{size}").tobytes()).decode(),
    }


def _load(entry: Any) -> Marks:
    bits, size = int(entry["bits"]), int(entry["bytes"])
    gaps = np.frombuffer(base64.b64decode(entry["gaps"], validate=True), f"<u{size}")
    if not (1 <= bits <= 64 and gaps.size):
        raise ValueError
    return Marks(STANDINGS.index(entry["split"]), bits, gaps.cumsum(dtype=np.uint64))
