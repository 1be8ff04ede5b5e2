"""Raw columns to network inputs, in time and memory that follow the values that are not 0."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np

from bpviz.data.features import Feature, Source
from bpviz.data.matrices import Matrix, from_entries
from bpviz.data.packed import Packed
from bpviz.data.table import Column

Entries = tuple[np.ndarray, np.ndarray, np.ndarray]  # rows, places among the features, values
# Gives one of the sources as `Source.read` does: for every row, or one value for them all.
Raw = Callable[[int], np.ndarray]


class SparseCoder:
    """The features, arranged by the first source that each reads."""

    def __init__(self, sources: Sequence[Source], features: Sequence[Feature]) -> None:
        self._sources, self._features = sources, features
        # Each label's place, or -1. One look-up then makes all of a category's plain 0/1 inputs.
        self._levels = {
            at: np.full(len(source.labels) + 1, -1, np.int32)
            for at, source in enumerate(sources)
            if source.labels
        }
        self._others: dict[int, list[int]] = defaultdict(list)
        self._paired: set[int] = set()
        for place, feature in enumerate(features):
            levels = self._levels.get(feature.source)
            is_plain = (feature.offset, feature.scale) == (0, 1)
            if levels is not None and is_plain and levels[int(feature.argument)] < 0:
                levels[int(feature.argument)] = place
            else:
                self._others[feature.source].append(place)
                if feature.other >= 0:
                    self._paired.add(feature.source)

    def of_columns(self, columns: Sequence[Column]) -> Matrix:
        count = len(columns[0].cells)
        parts = (part for at in range(len(columns)) for part in self._of_column(at, columns, count))
        return self._matrix(parts, count)

    @cached_property
    def typical_row(self) -> Matrix:
        values = np.array([[source.typical] for source in self._sources])
        return self._of_raw(values.__getitem__, 1, range(len(values)))

    def _of_raw(self, raw: Raw, count: int, sources: Iterable[int]) -> Matrix:
        """With only the features of those sources."""
        return self._matrix((p for at in sources for p in self._entries(at, raw, count)), count)

    def varied(self, base: Matrix, raw: Raw, changed: Collection[int]) -> Matrix:
        """`base`, with the features that read a `changed` source made afresh."""
        sources = {*changed, *self._paired}
        is_kept = np.ones(len(self._features), bool)
        for at in sources:
            levels = self._levels.get(at, np.zeros(0, int))
            is_kept[levels[levels >= 0]] = is_kept[self._others.get(at, [])] = False
        kept = base.copy()
        kept.data[~is_kept[kept.indices]] = 0
        return kept + self._of_raw(raw, base.shape[0], sources).astype(base.dtype)

    def _of_column(self, at: int, columns: Sequence[Column], count: int) -> Iterable[Entries]:
        column = columns[at]
        if isinstance(cells := column.cells, Packed) and at not in self._paired:
            # If its usual cell gives only zeros, the filled ones are all that need coding.
            raw = self._sources[at].read(column.brief)
            parts = list(self._entries(at, lambda _: raw, len(raw)))
            if not any(len(rows) and rows[-1] == len(cells.rows) for rows, _, _ in parts):
                return [(cells.rows[rows], places, values) for rows, places, values in parts]
        return self._entries(at, lambda own: self._sources[own].read(columns[own]), count)

    def _entries(self, at: int, raw: Raw, count: int) -> Iterator[Entries]:
        def whole(source: int) -> np.ndarray:
            values = raw(source)
            return values if len(values) == count else np.broadcast_to(values, count)

        own = whole(at)
        if (levels := self._levels.get(at)) is not None:
            places = levels[own.astype(np.intp)]
            (rows,) = (places >= 0).nonzero()
            yield rows, places[rows], np.ones(len(rows))
        for place in self._others.get(at, ()):
            feature = self._features[place]
            values = feature.compute(own, *map(whole, feature.sources[1:]))
            (rows,) = values.nonzero()
            yield rows, np.full(len(rows), place, np.int32), values[rows]

    def _matrix(self, parts: Iterable[Entries], count: int) -> Matrix:
        none = np.zeros(0, np.int32), np.zeros(0, np.int32), np.zeros(0)
        rows, places, values = map(np.concatenate, zip(none, *parts, strict=True))
        return from_entries(rows, places, values, (count, len(self._features)))
