"""How unevenly the training rows fall among the classes."""

import numpy as np

from bpviz.data.dataset import Dataset
from bpviz.remembering import while_it_lives

# Of an even share. For two classes these come to a third and a fifth of the rows.
_LOPSIDED, _RARE = 2 / 3, 0.4


@while_it_lives
def class_counts(dataset: Dataset) -> np.ndarray:
    return np.bincount(dataset.actual("train"), minlength=len(dataset.encoder.classes))


def rare_class(dataset: Dataset) -> int:
    """Of two classes, the one with fewer training rows; the second if they have as many."""
    counts = class_counts(dataset)
    return int(counts[1] <= counts[0])


def is_lopsided(dataset: Dataset) -> bool:
    """Whether accuracy alone would hide how the rarer of two classes fares."""
    return len(dataset.encoder.classes) == 2 and _least_share(dataset) < _LOPSIDED


def has_rare_class(dataset: Dataset) -> bool:
    """Whether a model could miss a whole class and still seem accurate."""
    return bool(dataset.encoder.classes) and _least_share(dataset) < _RARE


def balancing(dataset: Dataset) -> tuple[float, ...]:
    """A weight for each class that makes them count alike. The mean over the rows is 1."""
    counts = class_counts(dataset)
    return tuple(counts.sum() / np.count_nonzero(counts) / np.maximum(counts, 1))


def _least_share(dataset: Dataset) -> float:
    counts = class_counts(dataset)
    return float(counts.min() / counts.mean())
