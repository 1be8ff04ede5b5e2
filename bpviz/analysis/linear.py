"""The linear model that a network has to beat: ridge regression, or logistic regression."""

import numpy as np

from bpviz.analysis import sparse_linear
from bpviz.analysis.components import principal_axes
from bpviz.analysis.scores import spread
from bpviz.data.dataset import Dataset
from bpviz.remembering import while_it_lives
from bpviz.training.problem import coded

# A linear model has few weights, so a sample of a large table fits it almost as well.
_MOST_ROWS, _MOST_VALUES, _MOST_OUTPUT_VALUES, _MOST_COMPONENTS = 50_000, 12e6, 3e5, 1500
_LOGISTIC_STEPS = 60


@while_it_lives
def linear_predictions(dataset: Dataset, split: str, dtype: str) -> np.ndarray:
    """Probabilities or real units for a split, from a fit to the training rows."""
    encoder, rows = dataset.encoder, coded(dataset, split, dtype).inputs
    if encoder.sparse:
        slopes, level = sparse_linear.fitted(dataset, dtype)
        answers = rows @ slopes + level
    else:
        centre, slopes, level = _fitted(dataset, dtype)
        blocks = np.array_split(rows, rows.size // 2**22 + 1)
        answers = np.concatenate([(block - centre) @ slopes + level for block in blocks])
    if encoder.task == "regress":
        return encoder.floor.backward(answers)
    powers = np.exp(answers - answers.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


def _fitted(dataset: Dataset, dtype: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The centre of the inputs, the slopes, and the answer at the centre."""
    encoder, inputs = dataset.encoder, coded(dataset, "train", dtype).inputs
    width, outputs = inputs.shape[1], len(encoder.output_names)
    most = min(_MOST_ROWS, _MOST_VALUES / width, max(_MOST_OUTPUT_VALUES / outputs, 2000))
    picks = spread(
        len(inputs), int(min(most, _MOST_COMPONENTS) if width > _MOST_COMPONENTS else most)
    )
    sample = inputs[picks].astype(float)
    centre = sample.mean(axis=0)
    sample -= centre
    axes, sizes = principal_axes(sample)
    actual = encoder.actual(dataset.table, dataset.rows["train"][picks])
    if encoder.task == "classify":
        slopes, level = _logistic(sample @ axes, sizes, np.eye(len(encoder.classes))[actual])
    else:
        slopes, level = _ridge(sample @ axes, sizes, actual)
    return centre, axes @ slopes, level


def _ridge(z: np.ndarray, sizes: np.ndarray, actual: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The penalty is chosen by generalised cross-validation."""
    level = actual.mean(axis=0)
    products, total = z.T @ (actual - level), np.sum((actual - level) ** 2)
    explained = np.sum(products**2, axis=1) / sizes

    def expected_error(penalty: float) -> float:
        kept = sizes / (sizes + penalty)
        freedom = len(z) - 1 - kept.sum()
        return (total - explained @ (kept * (2 - kept))) / freedom**2 if freedom > 1 else np.inf

    penalty = min(sizes.max(initial=0) * np.logspace(-12, 1, 27), key=expected_error)
    return products / (sizes + penalty)[:, None], level


def _logistic(
    z: np.ndarray, sizes: np.ndarray, wanted: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Nesterov's method with a unit penalty, in steps that Böhning's curvature bound makes safe."""
    design = np.column_stack([z, np.ones(len(z))]).astype(np.float32)
    penalty = np.append(np.ones(len(sizes)), 0)[:, None]
    step = 1 / (np.append(sizes, len(z))[:, None] / 2 + penalty)
    weights = ahead = np.zeros((design.shape[1], wanted.shape[1]))
    for count in range(_LOGISTIC_STEPS):
        logits = ahead.T.astype(np.float32) @ design.T
        shares = np.exp(logits - logits.max(axis=0))
        errors = (shares / shares.sum(axis=0) - wanted.T).astype(np.float32)
        moved = ahead - step * ((errors @ design).T + penalty * ahead)
        weights, ahead = moved, moved + count / (count + 3) * (moved - weights)
    return weights[:-1], weights[-1]
