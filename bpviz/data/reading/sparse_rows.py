"""Gathering rows that name only their filled cells into columns."""

import re
from array import array
from collections import defaultdict
from collections.abc import Mapping
from itertools import count, pairwise, repeat

import numpy as np

from bpviz.data.limits import check_shape
from bpviz.data.packed import from_filled
from bpviz.data.reading.grid import CellGrid, Cells, PackedCells, trimmed

_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]?\d\d?)?", re.ASCII)


class SparseRows:
    """`unsaid` is what each column holds where a row leaves it out, and None in a column of
    numbers, which then holds 0."""

    def __init__(self, names: list[str], unsaid: list[str | None]) -> None:
        self._names, self._unsaid = names, unsaid
        self._rows, self._columns, self._codes = array("i"), array("i"), array("i")
        self._words: dict[str, int] = defaultdict(count().__next__)
        self._lines: list[int] = []
        self.ragged: dict[int, int] = {}

    def add(self, line: int, cells: Mapping[int, str]) -> None:
        self._rows.extend(repeat(len(self._lines), len(cells)))
        self._columns.extend(cells)
        self._codes.extend(map(self._words.__getitem__, cells.values()))
        self._lines.append(line)
        check_shape(len(self._lines), len(self._names), len(self._codes))

    def grid(self) -> CellGrid:
        words, length = trimmed(self._words), len(self._lines)
        numbers = np.array([float(w) if _NUMBER.fullmatch(w) else np.nan for w in words])
        order = np.argsort(self._columns, kind="stable")
        rows, owners, codes = (np.array(a)[order] for a in (self._rows, self._columns, self._codes))
        ends = np.searchsorted(owners, np.arange(len(self._names) + 1))
        columns: list[Cells] = []
        for unsaid, (start, end) in zip(self._unsaid, pairwise(ends), strict=True):
            own, values = rows[start:end], numbers[codes[start:end]]
            if unsaid is None and not np.isnan(values).any():
                columns.append(PackedCells([], from_filled(length, 0.0, own, values)))
                continue
            usual = ["0" if unsaid is None else unsaid.strip()] if len(own) < length else []
            said = Cells.of([*usual, *(words[code] for code in codes[start:end].tolist())])
            assert said.codes is not None
            filled = said.codes[len(usual) :]
            columns.append(PackedCells(said.words, from_filled(length, 0, own, filled)))
        return CellGrid(columns, self._names, np.array(self._lines, int), ragged=self.ragged)
