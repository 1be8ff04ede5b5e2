"""Values far outside the rest of their column: codes such as -9999, typos, or the real thing."""

import re
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from bpviz.data import likeness
from bpviz.data.guessing.profile import Profile
from bpviz.data.limits import TINY

_CODE = re.compile(r"-9|-?99+(\.9+|\.25)?|-?(777+|888+|9+[78])|-?(255|3276[78]|65535|6553\.5)")
# The first three are distances from a column's other values, in multiples of those values' range. A
# column with few distinct values needs twice the distance.
_APART, _WILD, _ABSURD, _VARIED = 1.5, 5, 10, 9
_MOST_ASKED, _MOST_ROWS, _TELLING = 30, 1000, 0.2


@dataclass(frozen=True)
class Outlier:
    value: float
    count: int
    row: int  # where it first stands
    reach: float  # its distance from the other values, in their spans; negative below them
    impossible: bool  # no other value has its sign
    like_a_code: bool

    @property
    def is_wild(self) -> bool:
        return self.count == 1 and abs(self.reach) > _WILD


def find_outliers(
    profiles: list[Profile], targets: Collection[int]
) -> dict[int, dict[Outlier, bool]]:
    """For each column, its outliers, and whether each is no real value. Targets come first."""
    found = {p: _outliers(p, ()) for p in profiles if p.number}
    if codes := {each.value for own in found.values() for each in own if each.like_a_code}:
        found = {p: _outliers(p, codes) for p in found}
    partners = [p.without(tuple(codes)) if found.get(p) else p for p in profiles[:_MOST_ASKED]]
    result: dict[int, dict[Outlier, bool]] = {}
    for profile, outliers in ((p, outliers) for p, outliers in found.items() if outliers):
        asked = [
            p for p in partners if p.position != profile.position and len(result) < _MOST_ASKED
        ]
        answers = zip(outliers, _borne_out(profile, outliers, asked), strict=True)
        is_target = profile.position in targets
        result[profile.position] = {
            each: _is_false(each, real, is_target) for each, real in answers
        }
    # A real extreme, such as an order of 999, explains a wild cell in its row.
    columns = {profile.position: profile.column.cells for profile in profiles}
    real = [(at, each.value) for at, own in result.items() for each in own if not own[each]]
    for at, own in result.items():
        for each in (each for each in own if each.is_wild and not each.like_a_code):
            own[each] &= not any(columns[k][each.row] == value for k, value in real if k != at)
    return result


def _is_false(outlier: Outlier, borne_out: bool | None, is_target: bool) -> bool:
    """Whether the outlier is a code or a mistake, rather than a real value. If the other columns
    cannot tell (`borne_out` is None), its distance decides. A target needs stronger evidence,
    because dropping it takes its row out of the score."""
    if borne_out is not None:
        return not borne_out and (outlier.like_a_code or outlier.is_wild)
    absurd = abs(outlier.reach) > _ABSURD
    if outlier.like_a_code:
        return absurd or outlier.impossible or not is_target
    return absurd and outlier.is_wild and not is_target


def _outliers(profile: Profile, codes: Collection[float]) -> list[Outlier]:
    glimpse = np.unique(np.append(profile.levels, profile.extent))
    if _bulk(glimpse.tolist(), codes) == (0, len(glimpse) - 1):
        return []
    cells = profile.column.values
    values, rows, counts = np.unique(cells, return_index=True, return_counts=True)
    values = values[~np.isnan(values)].tolist()
    low, high = _bulk(values, codes)
    span = (values[high] - values[low]) * (2 if high - low < _VARIED else 1) or 1e-300
    ample = len(profile.ordered) >= TINY / 2 and high - low >= 3 and counts.max() < 0.8 * len(cells)
    found = []
    for at in (*range(low), *range(high + 1, len(values))):
        value, edge = values[at], values[low if at < low else high]
        reach = (value - edge) / span
        impossible = value < -1 < 0 <= values[low] or values[high] <= 0 < value
        spelt = abs(value) >= 2**31 - 1 or _CODE.fullmatch(f"{value:.7g}")
        # Among a few levels, such as 0, 25 and 50, a -100 may be one more.
        odd = spelt or (impossible and (high - low >= _VARIED or abs(reach) > _WILD))
        code = value in codes or bool(odd and counts[at] > 1)
        if code or ample:
            found.append(Outlier(value, int(counts[at]), int(rows[at]), reach, impossible, code))
    return found


def _bulk(values: list[float], codes: Collection[float]) -> tuple[int, int]:
    """The first and last of a column's distinct values that belong together."""
    first, last = 0, len(values) - 1
    if last and _is_marker(values[0], values[1:6], values[-1], codes):
        first += 1
    elif last and _is_marker(values[-1], values[-2:-7:-1], values[0], codes):
        last -= 1
    # It grows outwards from the middle for as long as the next value is near.
    ends = min(max(4, min(last // 50, 50)), (last - first) // 2)
    low, high, middle = first + ends, last - ends, values[(first + last) // 2]
    while True:
        below = values[low] - values[low - 1] if low > first else np.inf
        above = values[high + 1] - values[high] if high < last else np.inf
        near = _APART * (values[high] - values[low] or min(below, above))
        if low > first and (below <= near or not values[low - 1]):
            low -= 1
        elif high < last and (above <= near or not values[high + 1]):
            high += 1
        elif high < last and 0 < values[high + 1] * middle < values[high] * values[high]:
            high += 1  # where values grow by factors, as incomes do, a long step is no gap
        else:
            return low, high


def _is_marker(value: float, nearest: list[float], far: float, codes: Collection[float]) -> bool:
    """A round number that alone has its sign, or another column's code, need not lie as far out."""
    gap, alone = abs(value - nearest[0]), value < 0 <= nearest[0] or nearest[0] <= 0 < value
    if value in codes:
        return alone or gap > abs(far - nearest[0])
    return alone and _is_round(value) and gap > 2 * abs(nearest[-1] - nearest[0]) > 0


def _is_round(value: float) -> bool:
    return value % 100 == 0 or bool(_CODE.fullmatch(f"{value:.7g}"))


def _stand_out(odd: np.ndarray, usual: np.ndarray, partners: list[Profile]) -> bool:
    rows = np.concatenate([usual, odd])
    filled = (p.column for p in partners if p.number and not p.column.missing[odd].any())
    block = np.hstack([np.ones((len(rows), 1)), *(likeness.as_numbers(c, rows) for c in filled)])
    return likeness.end_apart(block[:, : len(usual) // 4], len(usual))


def _borne_out(
    profile: Profile, outliers: list[Outlier], partners: list[Profile]
) -> list[bool | None]:
    """Whether the other columns also put each outlier's rows at that end; None if they say too
    little about this column to tell."""
    cells = profile.column.values
    usual = profile.without(tuple(each.value for each in outliers)).filled_rows(_MOST_ROWS)
    odd = [np.flatnonzero(cells == each.value)[:50] for each in outliers]
    rows = np.concatenate([usual, *odd])
    blocks = [likeness.as_numbers(p.column, rows)[:, :5] for p in partners]
    design = np.hstack([np.ones((len(rows), 1)), *blocks])[:, : len(usual) // 4]
    wanted = likeness.as_numbers(profile.column, usual)
    if design.shape[1] < 2 or not wanted.size:
        return [None] * len(outliers)
    expected = design @ np.linalg.lstsq(design[: len(usual)], wanted[:, 0], rcond=1e-9)[0]
    normal, *others = np.split(expected, np.cumsum([len(part) for part in (usual, *odd[:-1])]))
    telling = normal.var() >= _TELLING + 2 * design.shape[1] / len(usual)
    answers: list[bool | None] = []
    for each, own, its_rows in zip(outliers, others, odd, strict=True):
        # A value such as -196 or 99 may only look like a code. It counts as real if its rows also
        # stand out in other columns.
        doubtful = not _is_round(each.value) or not (each.impossible or abs(each.reach) > _ABSURD)
        if each.count > 2 and doubtful and _stand_out(its_rows, usual, partners):
            answers.append(True)
            continue
        if not telling:
            answers.append(None)
            continue
        side = np.sign(each.reach)
        nearest = np.argsort(side * wanted[:, 0])[-max(len(usual) // 10, 3) :]
        # One row may come at the very end by chance, so it must lie well beyond.
        bar = np.mean(side * normal[nearest]) if each.count > 2 else (side * normal).max() + 1
        answers.append(bool(np.median(side * own) >= bar - 1e-9))
    return answers
