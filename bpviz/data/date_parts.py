"""Which of a date's trend and cycles the network is given.

One that the target does not follow is only noise to fit. And where later rows are to be predicted,
a wander that the network has learnt by heart leads it astray.
"""

import numpy as np

from bpviz.data import likeness
from bpviz.data.limits import TINY
from bpviz.data.roles import Roles, cleaned, target_columns
from bpviz.data.table import Table

TREND = "trend"
PERIODS = {"season": 365.2425, "weekday": 7.0, "hour": 1.0}  # in days

_BY_CHANCE = 0.005
_HARMONICS, _BENDS = 3, 5
_SPANS, _SOAKED, _MOSTLY = 20, 0.4, 0.7


def covered_parts(days: np.ndarray) -> list[str]:
    """The trend, and the cycles that the dates cover and are close enough together to show."""
    days = np.unique(days[~np.isnan(days)])
    if len(days) < 2:
        return [TREND]
    span, step = days[-1] - days[0], np.median(np.diff(days))
    year, week, day = PERIODS.values()
    shown = {
        "season": span >= year / 2 and step < year / 2,
        "weekday": span >= 2 * week and step < week,
        "hour": span >= day and np.ptp(days % 1) > 1 / 24,
    }
    return [TREND, *(cycle for cycle, useful in shown.items() if useful)]


def followed_parts(
    parts: list[str],
    table: Table,
    roles: Roles,
    position: int,
    inputs: list[int],
    rows: np.ndarray,
    ahead: bool,
) -> list[str]:
    """The covered parts that say something about the target beyond the other `inputs`. With
    `ahead`, only those that can be expected to go on: a straight trend, and cycles mostly seen."""
    days = table.columns[position].values
    rows = rows[~np.isnan(days[rows])]
    if len(rows) < TINY or not np.ptp(days[rows]):
        return parts
    if ahead:
        parts = [part for part in parts if np.ptp(days[rows]) >= _MOSTLY * PERIODS.get(part, 0)]
    rows = likeness.stretches(rows[np.argsort(days[rows], kind="stable")])
    answers = likeness.answers(target_columns(table, roles), rows)
    others = likeness.terms(cleaned(table, roles, inputs), rows)
    blocks = [*(_shapes(part, days[rows], ahead) for part in parts), answers]
    # Taking the other inputs out of everything once leaves each test a small fit.
    ends = np.cumsum([block.shape[1] for block in blocks[:-1]], dtype=int)
    *blocks, answers = np.hsplit(likeness.unexplained(others, np.hstack(blocks)), ends)
    shapes = dict(zip(parts, blocks, strict=True))
    # A random drift can look like a trend, or like a cycle that repeats fewer than five times in
    # these rows. Such slow parts need a stricter test.
    slow = {part for part in parts if ahead and PERIODS.get(part, np.inf) > np.ptp(days[rows]) / 5}

    def chance(part: str) -> float:
        rest = [block for name, block in shapes.items() if name != part]
        left = np.hstack([shapes[part], answers])
        left = likeness.unexplained(np.hstack(rest), left) if rest else left
        count, spent = shapes[part].shape[1], sum(block.shape[1] for block in (others, *rest))
        if part in slow:
            left, spent = _steps(left, count), 2
        return _chance(left[:, :count], left[:, count:], spent)

    while shapes and answers.size:
        chances = {part: chance(part) for part in shapes}
        weakest = max(chances, key=chances.__getitem__)
        if chances[weakest] < _BY_CHANCE:
            break
        del shapes[weakest]
    return list(shapes)


def _shapes(part: str, days: np.ndarray, ahead: bool) -> np.ndarray:
    """Curves that between them can follow what a network could make of this part."""
    detail = len(days) // TINY
    if part == TREND:
        progress = (days - days[0]) / np.ptp(days)
        bends = 1 if ahead else min(2 + detail, _BENDS)
        return np.column_stack([progress**power for power in range(1, bends + 1)])
    turns = 1 if PERIODS[part] > np.ptp(days) / 5 else min(detail, _HARMONICS)
    angles = 2 * np.pi * days[:, None] / PERIODS[part] * np.arange(1, turns + 1)
    return np.hstack([np.sin(angles), np.cos(angles)])


def _steps(values: np.ndarray, count: int) -> np.ndarray:
    """The mean of each stretch of time, less the part that it carries over from the stretch before.
    This turns a random drift into nearly independent steps, which the F test needs. The first
    `count` columns are shapes, and the rest answers."""
    means = np.array([part.mean(axis=0) for part in np.array_split(values, _SPANS)])
    left = likeness.unexplained(means[:, :count], means[:, count:])
    carried = np.sum(left[1:] * left[:-1]) / max(np.sum(left**2), 1e-300)
    # A fit soaks up part of a wander, which makes it seem to fade sooner than it does.
    return means[1:] - np.clip(carried + _SOAKED, 0, 1) * means[:-1]


def _chance(shapes: np.ndarray, answers: np.ndarray, spent: int) -> float:
    """That the shapes would fit some answer this well by chance (an F test). `spent` counts the
    terms that were fitted already."""
    from scipy.special import fdtrc

    count = shapes.shape[1]
    freedom = max(len(answers) - spent - count, 1)
    left = likeness.unexplained(shapes, answers)
    before, after = (np.sum(each**2, axis=0) + 1e-12 for each in (answers, left))
    gain = max((before / after).max() - 1, 0)
    return float(fdtrc(count, freedom, gain * freedom / count)) * answers.shape[1]
