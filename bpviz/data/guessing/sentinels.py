"""Codes such as -9999 that stand for "no reading"."""

import re
from collections.abc import Mapping

import numpy as np

from bpviz.data.guessing.profile import Profile

_NINES = re.compile(r"-9|-?99+(\.9+|\.25)?|-?(777+|888+|999+8)")
_ROUND = re.compile(r"-?[1-9]00+")
_MACHINE = (-32768, -32767, 32767, 65535, -2147483648, 2147483647, 4294967295)
_MOST_CODES = 4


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
    values = profile.ordered
    for end in filter(None, profile.extent):
        rest = values[values != end]
        if not rest.size or _is_classic(end) or end < 0 <= rest[0] or rest[-1] <= 0 < end:
            return True
        if max(rest[0] - end, end - rest[-1]) > rest[-1] - rest[0]:
            return True
    return False


def _codes(values: np.ndarray, counts: np.ndarray, known: set[float]) -> tuple[float, ...]:
    """Peel codes off either end of a column's distinct values."""
    found: list[float] = []
    while len(values) > 1 and len(found) < _MOST_CODES:
        for end, rest in ((0, slice(1, None)), (-1, slice(-1))):
            code = float(values[end])
            credible = counts[end] > 1 or code in known
            if code and credible and _is_code(code, _readings(values[rest]), code in known):
                found.append(code)
                values, counts = values[rest], counts[rest]
                break
        else:
            break
    return tuple(sorted(found))


def _readings(values: np.ndarray) -> np.ndarray:
    """Without further codes at the ends, so that -8888 does not make -9999 look near."""
    for end, rest in ((0, slice(1, None)), (-1, slice(-1))):
        while len(values) > 10 and abs(values[end]) > 500 and _is_classic(float(values[end])):
            values = values[rest]
    return values


def _is_classic(value: float) -> bool:
    return value in _MACHINE or abs(value) >= 1e30 or bool(_NINES.fullmatch(f"{value:.7g}"))


def _is_code(code: float, others: np.ndarray, known: bool) -> bool:
    """The more a value looks like a code, the less far out it needs to lie."""
    low, high = float(others[0]), float(others[-1])
    gap, varied = max(low - code, code - high), len(others) >= 10
    # One stray reading at the far end must not hide a code.
    strays = len(others) // 50
    span = float(others[-1 - strays]) - low if code < low else high - float(others[strays])
    wrong_sign = code < 0 <= low or low < high <= 0 < code or high < 0 < code
    classic, rounded = _is_classic(code), bool(_ROUND.fullmatch(f"{code:.15g}"))
    if known and abs(code) > 1 and (wrong_sign or (gap > span and (classic or varied))):
        return True
    if wrong_sign and len(others) >= 5 and (classic or rounded or (code == -1 and varied)):
        edge = others[:5] if code < 0 else others[-5:]
        if gap > 2 * (edge[-1] - edge[0]) or gap > span:
            return True
    if classic or (rounded and code < 0):
        return len(others) > 1 and gap > span * (1.5 if varied else 10)
    return len(others) >= 20 and gap > span * (1.5 if wrong_sign else 4)
