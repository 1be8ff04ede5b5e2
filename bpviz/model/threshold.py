"""The probability above which the rarer of two classes is answered."""

from typing import NamedTuple

import numpy as np

_LEVELS = 1 / (1 + np.exp(-np.linspace(-6, 1, 71)))
_BLUR = 0.5  # in log odds
_CLEAR = 2.0  # standard errors by which the rare rows must rank above chance


class Threshold(NamedTuple):
    rare: int  # the class
    level: float

    def classes(self, probabilities: np.ndarray) -> np.ndarray:
        found = probabilities[:, self.rare] > self.level
        return np.where(found, self.rare, 1 - self.rare).astype(np.int32)


def best_level(shares: np.ndarray, is_rare: np.ndarray) -> float:
    """The one with the best F1, or a half if the probabilities show no skill. Each row is blurred
    over nearby levels, since on a few rare rows the plain F1 jumps about."""
    shares = np.nan_to_num(shares).clip(1e-9, 1 - 1e-9)
    if not _shows_skill(shares, is_rare):
        return 0.5
    edges = np.linspace(-21, 21, 421)
    odds = (edges[1:] + edges[:-1]) / 2
    rare, every = (np.histogram(_log_odds(own), edges)[0] for own in (shares[is_rare], shares))
    passing = 1 / (1 + np.exp((_log_odds(_LEVELS)[:, None] - odds) / _BLUR * 2))
    f1 = (passing * rare).sum(axis=1) / ((passing * every).sum(axis=1) + rare.sum())
    return float(f"{_LEVELS[f1.argmax()]:.2g}")


def _log_odds(shares: np.ndarray) -> np.ndarray:
    return np.log(shares / (1 - shares))


def _shows_skill(shares: np.ndarray, is_rare: np.ndarray) -> bool:
    """By the rank-sum test."""
    rare, others = shares[is_rare], np.sort(shares[~is_rare])
    if not (len(rare) and len(others)):
        return False
    below = sum(np.searchsorted(others, rare, side).mean() for side in ("left", "right")) / 2
    error = ((len(shares) + 1) / (12 * len(rare) * len(others))) ** 0.5
    return bool(below / len(others) - 0.5 > _CLEAR * error)
