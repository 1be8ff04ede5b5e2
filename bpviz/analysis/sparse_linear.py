"""The linear baseline for sparse rows, by methods that only ever multiply by them."""

import numpy as np

from bpviz.analysis.scores import spread
from bpviz.data.dataset import Dataset
from bpviz.data.matrices import Matrix, filled_per_row
from bpviz.remembering import while_it_lives
from bpviz.training.problem import coded

Line = tuple[np.ndarray, np.ndarray]  # slopes as (inputs, outputs), and the answer at 0

_MOST_PRODUCTS, _FEWEST_ROWS, _MOST_WEIGHTS = 2e7, 2000, 2e6
_STEPS, _SETTLED, _FOLDS = 60, 1e-3, 5
_PENALTIES = np.logspace(3, -2, 6)  # times the mean sum of squares of an input


@while_it_lives
def fitted(dataset: Dataset, dtype: str) -> Line:
    encoder, inputs = dataset.encoder, coded(dataset, "train", dtype).inputs
    outputs = len(encoder.answer_names)
    most = max(_MOST_PRODUCTS / outputs / max(filled_per_row(inputs), 1), _FEWEST_ROWS)
    picks = spread(inputs.shape[0], int(most))
    x: Matrix = inputs[picks].astype(float)
    actual = dataset.actual("train")[picks]
    counts = np.bincount(x.indices, minlength=x.shape[1])
    used = np.argsort(-counts, kind="stable")[: max(int(_MOST_WEIGHTS / outputs), 1)]
    if encoder.classes:
        own, level = _logistic(x[:, used], np.eye(outputs)[actual])
    else:
        own, level = _ridge(x[:, used], actual)
    slopes = np.zeros((x.shape[1], outputs), dtype)
    slopes[used] = own
    return slopes, level


def _ridge(x: Matrix, actual: np.ndarray) -> Line:
    """The penalty is chosen on a fifth of the rows."""
    is_held = np.arange(len(actual)) % _FOLDS == _FOLDS - 1
    known, held = (x[~is_held], actual[~is_held]), x[is_held]

    def error(penalty: float) -> float:
        slopes, level = _least_squares(*known, penalty)
        return float(np.square(held @ slopes + level - actual[is_held]).sum())

    usual = np.square(x.data).sum() / x.shape[1] or 1
    return _least_squares(x, actual, min(usual * _PENALTIES, key=error))


def _least_squares(x: Matrix, actual: np.ndarray, penalty: float) -> Line:
    """Conjugate gradients for each target, as if the inputs had been centred."""
    centre, mean = x.mean(axis=0), actual.mean(axis=0)
    left = x.T @ (actual - mean)
    slopes, way, size = np.zeros_like(left), left, np.square(left).sum(axis=0)
    enough = _SETTLED**2 * size
    for _ in range(_STEPS):
        if (size <= enough).all():
            break
        moved = x @ way
        bent = x.T @ (moved - moved.mean(axis=0)) + penalty * way
        step = size / np.maximum((way * bent).sum(axis=0), 1e-300)
        slopes, left = slopes + step * way, left - step * bent
        size, before = np.square(left).sum(axis=0), size
        way = left + size / np.maximum(before, 1e-300) * way
    return slopes, mean - centre @ slopes


def _logistic(x: Matrix, wanted: np.ndarray) -> Line:
    """With a unit penalty, as for dense rows."""
    from scipy.optimize import minimize
    from scipy.special import log_softmax

    shape = x.shape[1] + 1, wanted.shape[1]

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        slopes, level = flat.reshape(shape)[:-1], flat.reshape(shape)[-1]
        logs = log_softmax(x @ slopes + level, axis=1)
        errors = np.exp(logs) - wanted
        gradient = np.vstack([x.T @ errors + slopes, errors.sum(axis=0)])
        return np.square(slopes).sum() / 2 - (wanted * logs).sum(), gradient.ravel()

    options = {"maxiter": _STEPS // 2, "gtol": 10 * _SETTLED}
    found = minimize(loss, np.zeros(shape).ravel(), jac=True, method="CG", options=options)
    weights = found.x.reshape(shape)
    return weights[:-1], weights[-1]
