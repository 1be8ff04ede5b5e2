"""Answers for sparse rows as each strand is shuffled. Only the rows that change are asked."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from bpviz.data.matrices import Matrix, filled_per_row, from_entries
from bpviz.model import Answers, CodedRows, Model, RawRows

_VALUES_AT_ONCE = 2e6


def answers_when_shuffled(
    model: Model,
    rows: RawRows,
    strands: np.ndarray,
    orders: Iterable[tuple[int, np.ndarray]],
    otherwise: Mapping[int, Callable[[np.ndarray], RawRows]],
) -> Iterator[tuple[int, Answers]]:
    """`orders` gives a strand, and the row from which each row takes it. Some are shuffled
    `otherwise`. One that is 0 in all the rows is passed over."""
    matrix, intact = rows.compact(model.encoder, model.dtype), model.predict(rows)
    cells = matrix.tocoo()
    by_strand = np.argsort(strands[cells.col], kind="stable")
    sources, places, values = (part[by_strand] for part in (cells.row, cells.col, cells.data))
    owners, most = strands[places], _VALUES_AT_ONCE / (filled_per_row(matrix) + 1)
    waiting: list[tuple[int, np.ndarray]] = []  # each strand, with the rows that it changes
    moves: list[tuple[np.ndarray, ...]] = []
    count = 0

    def answered() -> Iterator[tuple[int, Answers]]:
        asked = matrix[np.concatenate([changed for _, changed in waiting])]
        found, start = model.predict(CodedRows(_moved(asked, moves))).values, 0
        for at, changed in waiting:
            whole = intact.values.copy()
            whole[changed], start = found[start : start + len(changed)], start + len(changed)
            yield at, replace(intact, values=whole)

    for at, order in orders:
        own = slice(*owners.searchsorted([at, at + 1]))
        if at in otherwise:
            yield at, model.predict(otherwise[at](order))
        elif own.stop > own.start:
            takers = np.empty_like(order)
            takers[order] = np.arange(len(order))
            ends = sources[own], takers[sources[own]]
            changed = np.union1d(*ends)
            old, new = (count + changed.searchsorted(end) for end in ends)
            moves.append((old, new, places[own], values[own]))
            waiting.append((at, changed))
            if (count := count + len(changed)) > most:
                yield from answered()
                waiting, moves, count = [], [], 0
    if waiting:
        yield from answered()


def _moved(matrix: Matrix, moves: list[tuple[np.ndarray, ...]]) -> Matrix:
    old, new, places, values = map(np.concatenate, zip(*moves, strict=True))
    taken, put = (from_entries(rows, places, values, matrix.shape) for rows in (old, new))
    return matrix - taken + put
