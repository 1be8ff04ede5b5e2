"""Cells that arrive as Python objects, from a workbook or a program."""

import datetime
from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np

from bpviz.data.reading.grid import Cells, number_word


def word_of(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, float | np.floating):
        return number_word(float(value))
    if isinstance(value, datetime.timedelta):
        return duration_word(value.total_seconds())
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return str(value)


def duration_word(seconds: float) -> str:
    minutes, rest = divmod(round(abs(seconds), 6), 60)
    word = f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{rest:09.6f}".rstrip("0").rstrip(".")
    return "-" + word if seconds < 0 else word


def cells_of(values: Sequence[Any]) -> Cells:
    """Numbers stay numbers, so that no decimal mark is ever in doubt for them."""
    types = set(map(type, values))
    if types == {str}:
        return Cells.of(values)
    if types == {float}:
        return Cells(numbers=np.array(values))
    ready = np.array([_is_exact_number(value) for value in values], bool)
    numbers = np.full(len(values), np.nan)
    numbers[ready] = [values[at] for at in np.flatnonzero(ready).tolist()]
    rest = Cells.of([word_of(values[at]) for at in np.flatnonzero(~ready).tolist()])
    codes = np.full(len(values), -1, np.int32)
    codes[~ready] = rest.spread(np.arange(len(rest.words)), -1)
    return Cells(rest.words, codes, numbers if ready.any() else None)


def _is_exact_number(value: Any) -> bool:
    if isinstance(value, float | np.floating):
        return True
    return isinstance(value, Integral) and not isinstance(value, bool) and abs(int(value)) <= 2**53
