"""The unit of a column: 5 kg and 5 lb are not the same quantity, nor are 5% and 5."""

import math
import re
from collections import Counter
from collections.abc import Mapping

import numpy as np

from bpviz.data.notation import SHARES, same_unit, split_name
from bpviz.data.reading.numbers import Numbers

_PREFIXES = {"M": 6, "k": 3, "h": 2, "": 0, "c": -2, "m": -3, "μ": -6, "u": -6, "n": -9}
_METRIC = re.compile(rf"([{''.join(_PREFIXES)}]?)(g|m[23]?|l|L|s|A|V|W|Wh|N|J|Pa|Hz|bar|Ω)")


def units_shown(numbers: Numbers, counts: np.ndarray) -> dict[str, int]:
    """The commonest unit, then those that differ from it by a metric prefix alone."""
    units = units_by_use(numbers, counts)
    if not units or not units[0]:
        return {}
    kin = {units[0]: 0}
    if main := _METRIC.fullmatch(units[0]):
        for other in filter(None, map(_METRIC.fullmatch, units)):
            if other[2].lower() == main[2].lower():
                dimensions = {"m2": 2, "m3": 3}.get(main[2], 1)
                kin[other[0]] = (_PREFIXES[other[1]] - _PREFIXES[main[1]]) * dimensions
    return kin


def units_by_use(numbers: Numbers, counts: np.ndarray) -> list[str]:
    if not any(numbers.units):
        return []
    rows: Counter[str] = Counter()
    for unit, times in zip(numbers.units, (counts * numbers.valid).tolist(), strict=True):
        rows[unit] += times
    return [unit for unit, times in rows.most_common() if times]


def accepted_units(name: str, units: Mapping[str, int]) -> dict[str, int]:
    """Cells that were bare may repeat the unit in their column's name."""
    named = split_name(name)[1]
    return dict(units) or ({named: -SHARES.get(named, 0)} if named else {})


def powers(numbers: Numbers, units: Mapping[str, int], bare: bool) -> np.ndarray:
    """For each word, the power of ten that takes it to the column's unit, or NaN if none does.
    `bare` says that a number without a unit is in the column's. Zero always is."""
    if not any(numbers.units):
        return np.zeros(len(numbers.units))

    def power(unit: str) -> float:
        alike = (size for known, size in units.items() if same_unit(known, unit))
        return units.get(unit, next(alike, math.nan)) if unit else 0

    known = {unit: power(unit) for unit in set(numbers.units)}
    found = np.array([known[unit] for unit in numbers.units], float)
    if not bare:
        unitless = np.array([not unit for unit in numbers.units])
        sizes = np.fmax(abs(numbers.point), abs(numbers.comma))
        found[unitless & (sizes > 0) & np.isfinite(sizes)] = np.nan
    return found


def are_bare_numbers_clear(units: Mapping[str, int]) -> bool:
    """Beside 45% or beside both g and kg, a bare 45 could mean two things."""
    return len(units) < 2 and not units.keys() & SHARES.keys()
