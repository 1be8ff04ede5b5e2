"""Inputs that give the target away: a copy, the same classes under other names, or its parts."""

from collections.abc import Sequence

import numpy as np

from bpviz.data.encoder import Task
from bpviz.data.guessing.profile import Profile

# With fewer rows, as in a truth table, an exact match may be chance or the very thing to learn.
_FEWEST_ROWS, _FEWEST_FOR_CLASSES = 10, 20
# What rounding may leave between a target and its restatement, as a share of the target's sd.
_COPY_TOLERANCE, _SUM_TOLERANCE = 1e-4, 1e-3
_MOST_PARTS = 100


def restating(
    profiles: Sequence[Profile], targets: Sequence[int], inputs: Sequence[int], task: Task
) -> dict[int, str]:
    """The reason for each input that restates a target."""
    reasons: dict[int, str] = {}
    for target in (profiles[at] for at in targets):
        if len(target.ordered) < _FEWEST_ROWS or target.distinct < 2:
            continue
        name = target.column.name
        numbers = []
        for profile in (profiles[at] for at in inputs):
            if task == "classify" or profile.labelled:
                if _relabels(profile, target):
                    reasons[profile.position] = f"the target '{name}' under another name"
            elif profile.number and profile.distinct > 1:
                numbers.append(profile)
        if target.distinct >= 5:
            likeness = {profile: _correlation(profile.sample, target.sample) for profile in numbers}
            copies = [p for p in numbers if 1 - likeness[p] ** 2 < _COPY_TOLERANCE**2]
            others = sorted(set(numbers) - set(copies), key=lambda p: (-likeness[p], p.position))
            reasons |= {p.position: f"a copy of the target '{name}'" for p in copies}
            parts = _parts(others, target)
            reasons |= {p.position: f"parts that add up to the target '{name}'" for p in parts}
    return reasons


def _relabels(profile: Profile, target: Profile) -> bool:
    # Rows to predict may hold one more value, such as "unknown".
    if not 0 <= profile.distinct - target.distinct <= 1:
        return False
    both = ~np.isnan(profile.sample + target.sample)
    if both.sum() < max(_FEWEST_FOR_CLASSES, 3 * target.distinct, len(target.ordered) / 2):
        return False
    values, classes = profile.sample[both], target.sample[both]
    pairs = len(np.unique(values + 1j * classes))
    return pairs == len(np.unique(values)) == len(np.unique(classes)) > 1


def _correlation(values: np.ndarray, target: np.ndarray) -> float:
    """Its size, over the rows that have both."""
    both = ~np.isnan(values + target)
    if np.count_nonzero(both) < _FEWEST_ROWS:
        return 0.0
    x, y = _unit(values[both]), _unit(target[both])
    return abs(float((x * y).sum()))


def _unit(values: np.ndarray) -> np.ndarray:
    values = values / (np.abs(values).max() or 1)
    values -= values.mean()
    return values / (np.sqrt(np.square(values).sum()) or 1)


def _parts(candidates: list[Profile], target: Profile) -> list[Profile]:
    """Columns whose plain sum or difference is the target, as a linear fit reveals."""
    filled = [p for p in candidates if len(p.ordered) >= 0.8 * len(target.ordered)]
    filled = filled[: min(_MOST_PARTS, len(target.ordered) // 3)]
    if len(filled) < 2:
        return []
    block = np.column_stack([profile.sample for profile in (*filled, target)])
    block = block[~np.isnan(block).any(axis=1)]
    if len(block) < max(_FEWEST_ROWS, len(filled) + 5):
        return []
    block /= np.abs(block[:, -1]).max() or 1
    x, y = block[:, :-1], block[:, -1]
    some = block[:: max(1, len(block) // (3 * _MOST_PARTS))]
    weights = np.rint(np.linalg.lstsq(some[:, :-1], some[:, -1])[0])
    if np.abs(weights).max() != 1 or np.abs(x @ weights - y).max() > _SUM_TOLERANCE * y.std():
        return []
    parts = [profile for profile, weight in zip(filled, weights, strict=True) if weight]
    return parts if len(parts) > 1 else []
