"""Inputs that give the target away: a copy, its parts, its classes renamed, or a prediction."""

from collections.abc import Iterator

import numpy as np

from bpviz.data import likeness
from bpviz.data.guessing.profile import Profile, vocabulary
from bpviz.data.limits import TINY

# The share of cells that may differ in a column that still counts as a copy of the target.
_TYPOS = 0.01
# What rounding may leave between a target and its restatement, as shares of the target's sd.
_LEAST_SLACK, _MOST_SLACK = 1e-4, 0.1
_MOST_CANDIDATES, _MOST_ROWS = 100, 1000
_OF_A_MODEL = vocabulary("pred predict predicted prediction fitted hat residual 预测 预测值")


def predicts(column: Profile, target: Profile) -> bool:
    """By its name, such as `ks_predict` beside `ks`, or as a prediction file names its columns."""
    name, own = target.column.name, column.column.name.removeprefix("earlier ")
    is_share = own.startswith("p(") and own.endswith(")")
    is_added = is_share or own in (f"predicted {name}", f"low {name}", f"high {name}")
    if is_added and f"predicted {name}" in target.table.names:
        return True
    rest = "".join(word for word in column.words if word not in _OF_A_MODEL)
    return rest != column.key and rest == target.key


def restatements(
    inputs: list[Profile], target: Profile, classify: bool
) -> Iterator[tuple[list[Profile], str]]:
    """Each set of inputs that gives the target, with what it is."""
    name = f"the target '{target.column.name}'"
    yield [p for p in inputs if predicts(p, target)], f"an earlier prediction of {name}"
    if target.table.inputs_chosen or len(target.ordered) < TINY or target.distinct < 2:
        return
    yield _relabelling([p for p in inputs if classify or p.labelled], target), f"a copy of {name}"
    if target.number:
        rows = target.filled_rows(_MOST_ROWS)
        y = likeness.as_numbers(target.column, rows)
        alike = {
            p: np.abs(likeness.as_numbers(p.column, rows).T @ y).sum() for p in inputs if p.number
        }
        closest = sorted(alike, key=lambda p: -alike[p])[:_MOST_CANDIDATES]
        copies = [p for p in closest if alike[p] > len(rows) / 2 and _converts(p, target)]
        yield copies, f"a copy of {name}"
        yield (
            _parts([p for p in closest if p not in copies], target),
            f"parts that add up to {name}",
        )


def _relabelling(inputs: list[Profile], target: Profile) -> list[Profile]:
    """Columns that the class fixes, and that fix the class, alone or together. One that only
    marks a class or two among many may be an honest trait."""
    rows = np.flatnonzero(~np.isnan(target.sample))
    _, firsts, classes = np.unique(target.sample[rows], return_index=True, return_inverse=True)
    marks = {p: p.sample[rows[firsts]] for p in inputs if 3 * len(firsts) <= len(rows)}
    fixed = [p for p in marks if np.array_equal(p.sample[rows], marks[p][classes], equal_nan=True)]
    fixed = [p for p in fixed if len(np.unique(marks[p])) > 1]
    alone = [p for p in fixed if len(np.unique(marks[p])) == len(firsts)]
    together = fixed and len(np.unique([marks[p] for p in fixed], axis=1).T) == len(firsts)
    return alone or (fixed if together else [])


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
        slopes, left = likeness.robust_fit(x[:, None], form, _TYPOS)
        # A little over half a step, since the line is itself an estimate.
        if _negligible(left, 0.6 * np.maximum(form_step, abs(slopes[0]) * profile.step), form):
            return True
    return False


def _parts(candidates: list[Profile], target: Profile) -> list[Profile]:
    """Columns whose plain sum or difference is the target, as a linear fit reveals."""
    filled = [p for p in candidates if len(p.ordered) >= 0.8 * len(target.ordered)]
    filled = filled[: len(target.ordered) // 3]
    block = np.column_stack([profile.sample for profile in (*filled, target)])
    block = block[~np.isnan(block).any(axis=1)][:_MOST_ROWS]
    if len(filled) < 2 or len(block) < len(filled) + 10:
        return []
    x, y = block[:, :-1], block[:, -1]
    signs = np.rint(likeness.robust_fit(x, y, _TYPOS)[0])
    parts = [profile for profile, sign in zip(filled, signs, strict=True) if sign]
    if len(parts) < 2 or np.abs(signs).max() != 1:
        return []
    left, rounding = y - x @ signs, sum(p.step for p in (*parts, target) if p.step < 1) / 2
    return parts if _negligible(left - np.median(left), rounding, y) else []


def _negligible(left: np.ndarray, rounding: np.ndarray | float, target: np.ndarray) -> bool:
    size = np.abs(target).max() or 1
    sd = size * (target / size).std()
    wrong = np.abs(left) > np.clip(rounding, _LEAST_SLACK * sd, _MOST_SLACK * sd)
    # A target that is nearly always the same would otherwise be "copied" by a constant.
    unusual = np.count_nonzero(target != np.median(target))
    return bool(unusual and np.count_nonzero(wrong) <= _TYPOS * unusual)
