"""Whether held-out rows show one way of answering to be better than another."""

from typing import Literal

import numpy as np

from bpviz.data.dataset import Dataset
from bpviz.data.splitting.pool import Pool

Outcome = Literal["better", "worse", "same", "unknown"]

_BY_CHANCE = 0.025  # each way, which makes 95% confidence
_FLIPS, MOST_CASES, _PERIODS = 4000, 200, 10
# A comparison that could hide a difference this large settles nothing.
_ACCURACY_THAT_MATTERS, _SHARE_OF_ERROR_THAT_MATTERS = 0.03, 0.2
# An error this many times smaller needs only a lead of a few cases. The errors are squared.
_OVERWHELMING, _FEWEST_CASES = 3.9**2, 3


def independent_cases(dataset: Dataset, rows: np.ndarray) -> np.ndarray:
    """A number for each row. Rows of one group, of one stretch of time, or with the same inputs
    tend to be right or wrong together, so they count as one case."""
    pool = Pool.of(dataset.table, dataset.roles, rows, dataset.division)
    count = int(pool.units.max()) + 1
    most = _PERIODS if pool.ordered else MOST_CASES
    return pool.units * min(count, most) // count


def compare(own: np.ndarray, other: np.ndarray, cases: np.ndarray, classify: bool) -> Outcome:
    """`own` and `other` hold each row's error: 0 or 1 for classes, and otherwise squared."""
    gains = np.bincount(cases, other - own)
    for sign, smaller, larger in (1, own, other), (-1, other, own):
        lead = 2 * np.count_nonzero(sign * gains > 0) - len(gains)
        far_smaller = not classify and larger.sum() >= _OVERWHELMING * smaller.sum()
        if (far_smaller and lead >= _FEWEST_CASES) or _by_chance(sign * gains) < _BY_CHANCE:
            return "better" if sign > 0 else "worse"
    if len(gains) < 2 * _FEWEST_CASES:
        return "unknown"
    # The margin approximates Student's 95% interval. For classes it is at least three rows' worth,
    # since so small a difference can go unseen by chance.
    margin = (2 + 3 / len(gains)) * gains.std(ddof=1) * len(gains) ** 0.5 / len(own)
    if classify:
        return "same" if max(margin, 3 / len(own)) <= _ACCURACY_THAT_MATTERS else "unknown"
    return "same" if margin <= _SHARE_OF_ERROR_THAT_MATTERS * other.mean() else "unknown"


def goes_with(marked: np.ndarray, actual: np.ndarray, cases: np.ndarray) -> bool:
    """Whether the rows that are marked are `actual` more often than chance would have it."""
    agreement = (marked - marked.mean()) * (actual - actual.mean())
    return _by_chance(np.bincount(cases, agreement)) < _BY_CHANCE


def _by_chance(gains: np.ndarray) -> float:
    """The chance of so large a total if each gain were as likely to have been a loss. Unlike
    Student's test, this is not made timid by gains of very different sizes."""
    gains = gains[gains != 0] / (np.abs(gains).max() or 1)
    signs = np.random.default_rng(0).choice([-1.0, 1.0], (_FLIPS, len(gains)))
    return float(np.mean(signs @ gains >= gains.sum() - 1e-9))
