"""Rows to ask a model about. They stay raw, so that the asker need not know how it codes them."""

from collections.abc import Iterator, Mapping
from functools import partial

import numpy as np

from bpviz.data.dataset import Dataset
from bpviz.data.encoder import Encoder
from bpviz.data.features import Feature
from bpviz.data.matrices import Matrix, dense, ready
from bpviz.data.table import Table
from bpviz.kernels.plan import aligned, aligned_copy
from bpviz.training.problem import coded

_VALUES_AT_ONCE = 2**23


class RawRows:
    """They remember their coding, since the window asks about the same rows in every frame."""

    def __init__(self, count: int) -> None:
        self.count = count
        self._known: dict[tuple[int, str], tuple[Encoder, Matrix]] = {}

    def coded(self, encoder: Encoder, dtype: str) -> np.ndarray:
        """The network's inputs, as (rows, features)."""
        return dense(self.compact(encoder, dtype))

    def compact(self, encoder: Encoder, dtype: str) -> Matrix:
        """The same, in a sparse matrix if the encoder is `sparse`."""
        if (key := (id(encoder), dtype)) not in self._known:
            self._known[key] = encoder, self._code(encoder, dtype)
        return self._known[key][1]

    def column(self, encoder: Encoder, place: int) -> np.ndarray:
        """One of the network's inputs."""
        return dense(self.compact(encoder, "float64")[:, place : place + 1])[:, 0]

    def in_blocks(self, encoder: Encoder, dtype: str) -> Iterator[Matrix]:
        yield self.compact(encoder, dtype)

    def varied(self, values: Mapping[int, np.ndarray]) -> "RawRows":
        """With other values for some of the encoder's `inputs`, as `Source.read` gives them."""
        return _Varied(self, values)

    def raw(self, encoder: Encoder, source: int) -> np.ndarray:
        """One of the encoder's `inputs`: a value for each row, or one for them all."""
        raise NotImplementedError

    def _code(self, encoder: Encoder, dtype: str) -> Matrix:
        raise NotImplementedError

    def _computed(self, encoder: Encoder, feature: Feature) -> np.ndarray:
        return feature.compute(*(self.raw(encoder, source) for source in feature.sources))


class CodedRows(RawRows):
    """Network inputs that were put together by hand, and so may be those of no raw row."""

    def __init__(self, matrix: Matrix) -> None:
        super().__init__(matrix.shape[0])
        self._matrix = matrix

    def _code(self, encoder: Encoder, dtype: str) -> Matrix:
        return ready(self._matrix, dtype)


class TableRows(RawRows):
    def __init__(self, table: Table, rows: np.ndarray | None = None) -> None:
        self.table, self.rows = table, np.arange(len(table)) if rows is None else rows
        super().__init__(len(self.rows))

    def raw(self, encoder: Encoder, source: int) -> np.ndarray:
        return encoder.inputs[source].read(encoder.align(self.table)[source], self.rows)

    def in_blocks(self, encoder: Encoder, dtype: str) -> Iterator[Matrix]:
        """A large table is never held whole in its coded form."""
        step = max(_VALUES_AT_ONCE // len(encoder.features), 1)
        if self.count <= step or encoder.sparse:
            yield self.compact(encoder, dtype)
            return
        for start in range(0, self.count, step):
            yield encoder.encode(self.table, dtype, self.rows[start : start + step])

    def _code(self, encoder: Encoder, dtype: str) -> Matrix:
        return encoder.compact(self.table, dtype, self.rows)


class SplitRows(TableRows):
    """A split, or `picks` from it. Training has coded these already."""

    def __init__(self, dataset: Dataset, split: str, picks: np.ndarray | slice) -> None:
        super().__init__(dataset.table, dataset.rows[split][picks])
        self._dataset, self._split, self._picks = dataset, split, picks

    def in_blocks(self, encoder: Encoder, dtype: str) -> Iterator[Matrix]:
        own = encoder is self._dataset.encoder
        return (RawRows if own else TableRows).in_blocks(self, encoder, dtype)

    def _code(self, encoder: Encoder, dtype: str) -> Matrix:
        if encoder is not self._dataset.encoder:
            return super()._code(encoder, dtype)
        inputs = coded(self._dataset, self._split, dtype).inputs
        return inputs if isinstance(self._picks, slice) else ready(inputs[self._picks], dtype)


class TypicalRows(RawRows):
    """So many rows in which every input has its typical value."""

    def raw(self, encoder: Encoder, source: int) -> np.ndarray:
        return np.array([encoder.inputs[source].typical])

    def _code(self, encoder: Encoder, dtype: str) -> Matrix:
        if encoder.sparse:
            return encoder.coder.typical_row.astype(dtype)[np.zeros(self.count, int)]
        matrix = aligned((self.count, len(encoder.features)), dtype)
        matrix[:] = [self._computed(encoder, feature)[0] for feature in encoder.features]
        return matrix


class _Varied(RawRows):
    def __init__(self, base: RawRows, values: Mapping[int, np.ndarray]) -> None:
        super().__init__(base.count)
        self._base, self._values = base, values

    def raw(self, encoder: Encoder, source: int) -> np.ndarray:
        return self._values[source] if source in self._values else self._base.raw(encoder, source)

    def _code(self, encoder: Encoder, dtype: str) -> Matrix:
        if encoder.sparse:
            base = self._base.compact(encoder, dtype)
            return encoder.coder.varied(base, partial(self.raw, encoder), self._values)
        matrix = aligned_copy(self._base.coded(encoder, dtype), dtype)
        for place, feature in enumerate(encoder.features):
            if feature.source in self._values or feature.other in self._values:
                matrix[:, place] = self._computed(encoder, feature)
        return matrix
