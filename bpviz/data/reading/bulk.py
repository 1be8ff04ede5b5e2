"""A shortcut for large files: a block whose rows are all regular is parsed in one go."""

import io
from collections import Counter
from typing import Any

import numpy as np

from bpviz.data.reading.assembly import column_names
from bpviz.data.reading.body import Body
from bpviz.data.reading.grid import Cells, Like, trimmed
from bpviz.data.reading.numbers import MISSING, Numbers, agreed_mark
from bpviz.data.reading.rows import GAP, SPACE
from bpviz.settings import Settings

_NEWLINE, _QUOTE, _ZERO = b'\n"0'
_MAY_BE_AN_ID = 10**15
_FLOAT32_DIGITS = 7


class Bulk:
    def __init__(self, body: Body, separator: str, settings: Settings, like: Like | None) -> None:
        self.body, self.separator = body, separator
        self.mark: str | None = settings.decimal
        self.votes: Counter[str] = Counter()
        # Columns that are kept as words, since they are not numbers or their spelling matters.
        self.wordy = _kept_as_words(body, settings, like)
        if body.lines:
            self._learn([parts[0] for parts in body.parts])
            for at, parts in enumerate(body.parts):
                if at not in self.wordy:
                    parts[0] = self._as_numbers(parts[0])

    def add(self, block: str, first_line: int) -> int:
        """The number of lines added to the body: all of the block's, or none."""
        separator = self.separator
        if separator == GAP or not separator.isascii() or "\0" in block:
            return 0
        if separator == SPACE:
            if '"' in block:
                return 0
            block = "\n".join(" ".join(line.split()) for line in block.split("\n"))
        data = block.encode(errors="replace").removesuffix(b"\n") + b"\n"
        text, width = np.frombuffer(data, np.uint8), len(self.body.parts)
        edges = _cell_ends(text, ord(separator), width)
        if edges is None:
            return 0
        rows = len(edges) // width
        wordy = self.wordy | _padded_columns(text, edges, width)
        columns = None if wordy else _small_counts(text, edges, width)
        columns = columns or self._parse(data, wordy)
        if len(columns[0]) != rows:
            return 0
        self._learn(columns)
        self.body.add_columns(columns, np.arange(first_line, first_line + rows))
        return rows

    def _as_numbers(self, cells: Cells) -> Cells:
        """A column of the first block in the form that pandas gives to the later ones."""
        numbers = Numbers(cells.words, cells.counts())
        values = numbers.values(self.mark or ".", strict=True)
        missing = np.array([word in MISSING for word in cells.words])
        if not (numbers.plain & ~np.isnan(values) | missing).all():
            return cells
        return Cells(numbers=_narrowed(cells.spread(values, np.nan)[None])[0])

    def _learn(self, columns: list[Cells]) -> None:
        for at, cells in enumerate(columns):
            if cells.words and at not in self.wordy:
                counts = cells.counts()[:200]
                numbers = Numbers(cells.words[:200], counts)
                present = np.array([word not in MISSING for word in cells.words[:200]])
                if counts[numbers.valid].sum() < 0.5 * counts[present].sum():
                    self.wordy.add(at)
                else:
                    self.votes += numbers.votes
        self.mark = self.mark or agreed_mark(self.votes)

    def _parse(self, data: bytes, wordy: set[int]) -> list[Cells]:
        import pandas as pd

        options: dict[str, Any] = {
            "sep": self.separator,
            "header": None,
            "skipinitialspace": self.separator != SPACE,
            "keep_default_na": False,
            "low_memory": False,
        }
        width = len(self.body.parts)
        columns: dict[int, Cells] = {}
        if numeric := [at for at in range(width) if at not in wordy]:
            # Until the decimal mark is known, only whole numbers are taken as read.
            decimal = self.mark if self.mark and self.mark != self.separator else "\x01"
            frame = pd.read_csv(
                io.BytesIO(data), usecols=numeric, decimal=decimal, na_values=MISSING, **options
            )
            if any(dtype.kind not in "if" for dtype in frame.dtypes):
                frame = frame.select_dtypes("number")
            matrix = frame.to_numpy(np.float64).T
            doubtful = _largest(matrix) >= _MAY_BE_AN_ID
            for at, values, doubt in zip(frame.columns, _narrowed(matrix), doubtful, strict=True):
                if not doubt:
                    columns[at] = Cells(numbers=values)
        if rest := [at for at in range(width) if at not in columns]:
            frame = pd.read_csv(
                io.BytesIO(data), usecols=rest, dtype=object, na_filter=False, **options
            )
            for at, series in frame.items():
                codes, words = pd.factorize(series.to_numpy())
                columns[at] = Cells(trimmed(words), codes.astype(np.int32))
        return [columns[at] for at in range(width)]


def _largest(matrix: np.ndarray) -> np.ndarray:
    return np.fmax(np.fmax.reduce(matrix, axis=1), -np.fmin.reduce(matrix, axis=1))


def _narrowed(matrix: np.ndarray) -> list[np.ndarray]:
    """Each row of the matrix, as float32 if it has only whole numbers that this holds exactly."""
    whole = ((matrix == np.rint(matrix)) | np.isnan(matrix)).all(axis=1)
    exact = whole & ~(_largest(matrix) > 2**24)
    return [
        row.astype(np.float32 if fits else np.float64)
        for row, fits in zip(matrix, exact, strict=True)
    ]


def _kept_as_words(body: Body, settings: Settings, like: Like | None) -> set[int]:
    """Columns that settings or `like` may make categories, whatever their cells look like."""
    header, width = body.layout.header, len(body.parts)
    labels = {name for name, one in (like or {}).items() if one.kind in ("category", "text")}
    if not labels and not settings.categories:
        return set()
    if header is None or settings.categories:
        return set(range(width)) if width <= 50 else set()
    return {at for at, name in enumerate(column_names(header, [])) if name in labels}


def _cell_ends(text: np.ndarray, separator: int, width: int) -> np.ndarray | None:
    """Where each cell ends, if each line is one full row of data."""
    newline = text == _NEWLINE
    edge = newline | (text == separator)
    quote = text == _QUOTE
    if quote.any():
        inside = np.logical_xor.accumulate(quote)
        opening = np.flatnonzero(quote & inside)
        if (inside & newline).any() or not (edge | quote)[opening - 1].all():
            return None
        edge &= ~inside
    edges, ends = np.flatnonzero(edge), np.flatnonzero(newline)
    if len(edges) != len(ends) * width or not np.array_equal(edges[width - 1 :: width], ends):
        return None
    starts = np.append(0, ends[:-1] + 1)
    if np.isin(text[starts], list(b"#%/=")).any():
        return None
    if np.isin(text[starts], [separator, *b' "\n']).any():
        filled = ~(edge | quote) & (text != ord(" "))
        if not np.logical_or.reduceat(filled, starts).all():
            return None
    return edges


def _padded_columns(text: np.ndarray, edges: np.ndarray, width: int) -> set[int]:
    """Columns in which a cell starts with a zero and another digit."""
    zeros = np.flatnonzero((text[:-1] == _ZERO) & (text[1:] - _ZERO < 10))
    before = text[zeros - 1]
    first = zeros[np.isin(before, [text[edges[0]], _NEWLINE, _QUOTE])]
    return set(np.unique(np.searchsorted(edges, first) % width).tolist())


def _small_counts(text: np.ndarray, edges: np.ndarray, width: int) -> list[Cells] | None:
    """The columns, if every cell is just a few digits, as in a file of pixels."""
    digits = text - _ZERO
    if np.count_nonzero(digits < 10) + len(edges) != len(text):
        return None
    lengths = np.diff(edges, prepend=-1) - 1
    if lengths.min() < 1 or lengths.max() > _FLOAT32_DIGITS:
        return None
    values = digits[edges - 1].astype(np.float32)
    longer = np.flatnonzero(lengths > 1)
    for place in range(1, lengths.max()):
        longer = longer[lengths[longer] > place]
        values[longer] += digits[edges[longer] - 1 - place] * np.float32(10**place)
    return [Cells(numbers=column) for column in values.reshape(-1, width).T.copy()]
