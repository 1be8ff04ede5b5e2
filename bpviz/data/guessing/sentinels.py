"""Codes such as -9999 that stand for "no reading"."""

import re
from collections.abc import Mapping

import numpy as np

from bpviz.data.guessing.profile import Profile

_NINES = re.compile(r"-9|-?99+(\.9+|\.25)?|-?(777+|888+|999+8)")
_ROUND = re.compile(r"-?[1-9]00+")
_MACHINE = (-32768, -32767, 32767, 65535, -2147483648, 2147483647, 4294967295)


def find_sentinels(profiles: Mapping[int, Profile]) -> dict[int, tuple[float, ...]]:
    """A code must be plain in one column; others that share it then need less proof."""
    tallies = {
        at: np.unique(profile.column.values[~profile.column.missing], return_counts=True)
        for at, profile in profiles.items()
        if profile.number and _worth_a_look(profile)
    }
    plain = {code for tally in tallies.values() for code in _codes(*tally, set())}
    if not plain:
        return {}
    return {at: codes for at, tally in tallies.items() if (codes := _codes(*tally, plain))}


def _worth_a_look(profile: Profile) -> bool:
    """Whether an end of the column could be a code, judged without sorting all of it."""
    low, high = profile.extent
    for end in (low, high):
        if end and (end.is_integer() or _is_classic(end)):
            rest = profile.ordered[profile.ordered != end]
            if not rest.size or end < 0 <= rest[0] or rest[-1] <= 0 < end:
                return True
            if max(rest[0] - end, end - rest[-1]) > rest[-1] - rest[0]:
                return True
    return False


def _codes(values: np.ndarray, counts: np.ndarray, known: set[float]) -> tuple[float, ...]:
    """Peel codes off either end of a column's distinct values."""
    found: list[float] = []
    while len(values) > 1 and len(found) < 4:
        for end, rest in ((0, slice(1, None)), (-1, slice(-1))):
            code = float(values[end])
            repeated = counts[end] > 1
            if code and (repeated or code in known) and _is_code(code, values[rest], code in known):
                found.append(code)
                values, counts = values[rest], counts[rest]
                break
        else:
            break
    return tuple(sorted(found))


def _is_classic(value: float) -> bool:
    return value in _MACHINE or abs(value) >= 1e30 or bool(_NINES.fullmatch(f"{value:.7g}"))


def _is_code(code: float, others: np.ndarray, known: bool) -> bool:
    """The more a value looks like a code, the less far out it needs to lie."""
    low, high = float(others[0]), float(others[-1])
    gap, span, varied = max(low - code, code - high), high - low, len(others) >= 10
    wrong_sign = code < 0 <= low or low < high <= 0 < code or high < 0 < code
    classic, rounded = _is_classic(code), bool(_ROUND.fullmatch(f"{code:.15g}"))
    if known and abs(code) > 1 and (wrong_sign or (gap > span and (classic or varied))):
        return True
    if wrong_sign and len(others) >= 5 and (classic or rounded or code == -1):
        edge = others[:5] if code < 0 else others[-5:]
        if gap > 2 * (edge[-1] - edge[0]) or gap > span:
            return True
    if classic:
        return len(others) > 1 and gap > span * (1.5 if varied else 10)
    if rounded and code < 0:
        return varied and gap > 1.5 * span
    return code.is_integer() and len(others) >= 20 and gap > span * (10 if rounded else 50)
