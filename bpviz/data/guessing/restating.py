"""Inputs that give the target away: a copy, the same classes under other names, or its parts."""

from collections.abc import Iterator, Sequence

import numpy as np

from bpviz.data.encoder import Task
from bpviz.data.guessing.profile import Profile
from bpviz.data.limits import TINY

# A few mistyped cells do not make a copy honest.
_TYPOS = 0.01
# What rounding may leave between a target and its restatement, as shares of the target's sd.
_LEAST_SLACK, _MOST_SLACK = 1e-4, 0.1
_MOST_CANDIDATES, _GLIMPSE_ROWS = 100, 500


def restating(
    profiles: Sequence[Profile], targets: Sequence[int], inputs: Sequence[int], task: Task
) -> dict[int, str]:
    """The reason for each input that restates a target.

    Where such inputs are all there is, as in y = a + b, they are the very thing to learn.
    """
    reasons: dict[int, str] = {}
    for target in (profiles[at] for at in targets):
        if target.table.inputs_chosen or len(target.ordered) < TINY or target.distinct < 2:
            continue
        left = [profiles[at] for at in inputs if at not in reasons]
        for found, reason in _restatements(left, target, task == "classify"):
            more = reasons | dict.fromkeys((profile.position for profile in found), reason)
            if len(more) == len(inputs):
                break
            reasons = more
    return reasons


def _restatements(
    inputs: list[Profile], target: Profile, classify: bool
) -> Iterator[tuple[list[Profile], str]]:
    name = f"the target '{target.column.name}'"
    numbers = _most_alike([profile for profile in inputs if profile.number], target)
    copies = [p for p in inputs if (classify or p.labelled) and _relabels(p, target)]
    if target.number:
        copies += [p for p, likeness in numbers.items() if likeness > 0.5 and _converts(p, target)]
    yield copies, f"a copy of {name}"
    if target.number:
        others = [profile for profile in numbers if profile not in copies]
        yield _parts(others, target), f"parts that add up to {name}"
    if classify:
        yield _indicators(inputs, target), f"{name} as one column for each class"


def _most_alike(numbers: list[Profile], target: Profile) -> dict[Profile, float]:
    """The columns that follow the target most closely, each with the size of its correlation."""
    if not numbers or not target.number:
        return {}
    rows = np.flatnonzero(~np.isnan(target.sample))
    rows = rows[:: 1 + len(rows) // (_GLIMPSE_ROWS + 1)]
    block = np.array([profile.sample[rows] for profile in (*numbers, target)])
    gaps = np.isnan(block)
    block[gaps] = 0
    block /= np.maximum(np.abs(block).max(axis=1, keepdims=True), 1e-300)
    block -= (block.sum(axis=1) / np.maximum((~gaps).sum(axis=1), 1))[:, None]
    block[gaps] = 0
    sizes = np.sqrt(np.square(block[:-1]).sum(axis=1) * (~gaps[:-1] @ np.square(block[-1])))
    likeness = np.abs(block[:-1] @ block[-1]) / np.maximum(sizes, 1e-300)
    best = np.argsort(-likeness, kind="stable")[:_MOST_CANDIDATES]
    return {numbers[at]: float(likeness[at]) for at in best}


def _relabels(profile: Profile, target: Profile) -> bool:
    # Rows to predict may hold one more value, such as "unknown".
    if not 0 <= profile.distinct - target.distinct <= 1:
        return False
    both = ~np.isnan(profile.sample + target.sample)
    if both.sum() < max(3 * target.distinct, len(target.ordered) / 2):
        return False
    values, classes = profile.sample[both], target.sample[both]
    if np.ptp(classes[values == values[0]]):
        return False
    pairs = len(np.unique(values + 1j * classes))
    return pairs == len(np.unique(values)) == len(np.unique(classes)) > 1


def _indicators(inputs: list[Profile], target: Profile) -> list[Profile]:
    """Columns that each mark one class. One or two among many classes may be honest traits."""
    rows = ~np.isnan(target.sample)
    classes, marks = target.sample[rows], {}
    for profile in (p for p in inputs if p.number and p.extent == (0, 1)):
        marked = profile.sample[rows] == 1
        if np.array_equal(marked, classes == classes[marked.argmax()]):
            marks[profile] = classes[marked.argmax()]
    return list(marks) if len(set(marks.values())) >= max(2, target.distinct - 1) else []


def _converts(profile: Profile, target: Profile) -> bool:
    """Whether the column is the target, its logarithm or its reciprocal, in any unit."""
    both = ~np.isnan(profile.sample + target.sample)
    x, y, step = profile.sample[both], target.sample[both], target.step
    if len(y) < TINY or len(np.unique(y)) < 3 or not np.ptp(x):
        return False
    forms: list[tuple[np.ndarray, np.ndarray | float]] = [(y, step)]
    if y.min() > 0:
        forms += [(np.log(y), step / y), (1 / y, step / y / y)]
    for form, form_step in forms:
        slopes, left = _fit(x[:, None], form)
        # A little over half a step, since the line is itself an estimate.
        if _negligible(left, 0.6 * np.maximum(form_step, abs(slopes[0]) * profile.step), form):
            return True
    return False


def _parts(candidates: list[Profile], target: Profile) -> list[Profile]:
    """Columns whose plain sum or difference is the target, as a linear fit reveals."""
    filled = [p for p in candidates if len(p.ordered) >= 0.8 * len(target.ordered)]
    filled = filled[: len(target.ordered) // 3]
    block = np.column_stack([profile.sample for profile in (*filled, target)])
    block = block[~np.isnan(block).any(axis=1)]
    if len(filled) < 2 or len(block) < len(filled) + 10:
        return []
    x, y = block[:, :-1], block[:, -1]
    some = slice(None, None, 1 + len(y) // (_GLIMPSE_ROWS + 1))
    weights = np.rint(_fit(x[some], y[some])[0])
    parts = [profile for profile, weight in zip(filled, weights, strict=True) if weight]
    if len(parts) < 2 or np.abs(weights).max() != 1:
        return []
    left = y - x @ weights
    rounding = sum(profile.step for profile in (*parts, target) if profile.step < 1) / 2
    return parts if _negligible(left - np.median(left), rounding, y) else []


def _fit(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The slopes and residuals of a least-squares fit that disregards its worst rows."""
    units = np.maximum(np.ptp(x, axis=0), 1e-300)
    x, rows = x / units, np.arange(len(y))
    for _ in range(2):
        across, up = x - x[rows].mean(axis=0), y - y[rows].mean()
        slopes = np.linalg.lstsq(across[rows], up[rows], rcond=1e-9)[0]
        left = up - across @ slopes
        rows = np.argsort(np.abs(left))[: len(y) - int(_TYPOS * len(y))]
    with np.errstate(over="ignore"):
        return slopes / units, left


def _negligible(left: np.ndarray, rounding: np.ndarray | float, target: np.ndarray) -> bool:
    size = np.abs(target).max() or 1
    sd = size * (target / size).std()
    wrong = np.abs(left) > np.clip(rounding, _LEAST_SLACK * sd, _MOST_SLACK * sd)
    # A target that is nearly always the same would otherwise be "copied" by a constant.
    unusual = np.count_nonzero(target != np.median(target))
    return bool(unusual and np.count_nonzero(wrong) <= _TYPOS * unusual)
