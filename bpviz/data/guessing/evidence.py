"""The questions that are put to the data before a column is left out."""

import numpy as np

from bpviz.data import likeness
from bpviz.data.guessing.profile import Profile

_MOST_ROWS, _NEIGHBOURS, _MOST_AXES = 600, 5, 30


def skill(inputs: list[Profile], target: Profile) -> float:
    """The share of the target's variance that quick models predict for rows left out of them:
    a fitted polynomial, or the nearest rows."""
    rows = target.filled_rows(_MOST_ROWS)
    wanted = likeness.answers([target.column], rows)
    if not (inputs and wanted.size):
        return 0.0
    wanted = likeness.ranked(wanted)
    design = likeness.terms((profile.column for profile in inputs), rows)
    axes = likeness.ranked(design[:, : 1 + min(len(inputs), _MOST_AXES)])
    design = np.column_stack([design[:, 0], likeness.standardised(design).clip(-4, 4)])
    hat = design @ np.linalg.solve(design.T @ design + np.eye(design.shape[1]), design.T)
    fitted = (wanted - hat @ wanted) / (1 - hat.diagonal())[:, None]
    # Without a shuffle, ties would go to the rows beside, which a sorted file makes alike.
    axes = axes + np.random.default_rng(0).normal(0, 1e-3, axes.shape)
    gaps = np.sum(axes**2, axis=1) - 2 * axes @ axes.T + np.diag(np.full(len(rows), np.inf))
    near = wanted - wanted[np.argsort(gaps, axis=1)[:, :_NEIGHBOURS]].mean(axis=1)
    residuals = [fitted, near] if axes.size else [fitted]
    return 1 - min(float(np.mean(left**2)) for left in residuals)


def are_enough(inputs: list[Profile], target: Profile) -> bool:
    """Whether the inputs alone predict the target usefully: over a third of its variance, or over a
    quarter if it holds classes."""
    return skill(inputs, target) > (0.25 if target.labelled else 1 / 3)


def follows(target: Profile, column: Profile, beside: list[Profile], least: float) -> bool:
    """Whether what the inputs `beside` leave unexplained moves smoothly along the column, with a
    correlation of `least` between neighbours."""
    rows = target.filled_rows(likeness.SAMPLE_ROWS)
    design = likeness.terms((profile.column for profile in beside), rows)
    left = likeness.unexplained(design, likeness.answers([target.column], rows))
    # The column may also change how much the others matter.
    left = np.hstack([left, left[:, :1] * design[:, 1 : 1 + min(len(beside), 5)]])
    # One row for each value: the rows of one patient are alike, whatever the patient's number.
    values = np.unique(column.column.values[rows], return_inverse=True)[1]
    means = np.array([np.bincount(values, part) / np.bincount(values) for part in left.T]).T
    # A steady climb shows even with too few values to compare neighbours.
    climbs = means.size and likeness.steadiness(means[:, :1]) > max(0.8, 3 / len(means) ** 0.5)
    return bool(climbs or (means.size and likeness.follows_itself(means, least)))
