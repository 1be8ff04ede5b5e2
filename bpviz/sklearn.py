"""`Classifier` and `Regressor`, for scikit-learn's pipelines and searches."""

import inspect
import math
import tempfile
import warnings
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from bpviz.api.runs import TrainedRun, fit, load, train
from bpviz.data.reading import table_from
from bpviz.data.reading.assembly import column_names
from bpviz.data.selection import select
from bpviz.data.table import Column, Table
from bpviz.errors import InputError
from bpviz.jobs.fitting.search import FEWEST_ROWS
from bpviz.settings import NAMES, make_settings

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.utils import check_random_state
    from sklearn.utils.class_weight import compute_class_weight
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_array, check_is_fitted, check_X_y, validate_data
except ImportError as error:
    raise ImportError(
        "bpviz.sklearn needs scikit-learn 1.6 or later; run: pip install --upgrade scikit-learn"
    ) from error

__all__ = ["Classifier", "Regressor"]

# These describe a file or a forecast, or are settled by y and the kind of estimator.
_NOT_PARAMETERS = (
    *("separator", "header", "transpose", "skip", "encoding", "sheet", "bad_rows"),
    *("points", "noise", "draw"),
    *("variables", "targets_from", "target", "task", "horizon", "lags", "season", "known"),
)
_OF_CLASSES = ("class_weight", "threshold")
_OF_QUANTITIES = ("target_transform", "non_negative", "ceiling")
_CELLS: dict[str, Any] = {"accept_sparse": "csr", "dtype": None, "ensure_all_finite": "allow-nan"}


def _constructor(*without: str) -> Any:
    """An `__init__` with a keyword for each setting, since scikit-learn reads its signature."""
    settings = [name for name in NAMES if name not in (*_NOT_PARAMETERS, *without)]
    kinds, names = inspect.Parameter, ["effort", "random_state", *settings]

    def __init__(self: object, **given: Any) -> None:
        for name in given.keys() - set(names):
            raise TypeError(f"{type(self).__name__} has no parameter '{name}'.")
        vars(self).update(dict.fromkeys(names) | given)

    keywords = [kinds(name, kinds.KEYWORD_ONLY, default=None) for name in names]
    signature = inspect.Signature([kinds("self", kinds.POSITIONAL_OR_KEYWORD), *keywords])
    vars(__init__)["__signature__"] = signature
    return __init__


class _Estimator(BaseEstimator):
    run_: TrainedRun

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        inputs = tags.input_tags
        inputs.allow_nan = inputs.sparse = inputs.string = True
        return tags

    def _rows(self, X: Any, reset: bool = False) -> Any:
        """Checked as scikit-learn does it, but with names, categories and dates kept."""
        cells = check_array(_checkable(X), estimator=self, input_name="X", **_CELLS)
        validate_data(self, X, reset=reset, skip_check_array=True)
        if isinstance(X, pd.DataFrame) and not _is_numeric(X):
            return X
        cells = cells.astype(float) if cells.dtype.kind == "b" else cells
        return pd.DataFrame(cells, columns=X.columns) if isinstance(X, pd.DataFrame) else cells

    def _checked(self, X: Any, y: Any, **about_y: bool) -> tuple[Any, np.ndarray]:
        y = check_X_y(_checkable(X), y, estimator=self, **_CELLS, **about_y)[1]
        return self._rows(X, reset=True), y

    def _learn(self, rows: Any, targets: list[Column], **fixed: Any) -> None:
        given = {name: value for name, value in self.get_params().items() if value is not None}
        effort, state = given.pop("effort", None), given.pop("random_state", None)
        if state is not None:
            given["seed"] = check_random_state(state).randint(2**31 - 1)
        asked = make_settings(**given | fixed)
        inputs = table_from(rows, asked)
        names = column_names([*inputs.names, *(column.name for column in targets)], [])
        targets = [replace(c, name=n) for c, n in zip(targets, names[-len(targets) :], strict=True)]
        table = replace(inputs, columns=(*inputs.columns, *targets), inputs_chosen=True)
        apart = select([*asked.ignore, *filter(None, [asked.group])], inputs.names)
        # What the caller gives is meant, so nothing is guessed that would drop a column or a row.
        settings: dict[str, Any] = {
            "target": [column.name for column in targets],
            "use": [name for at, name in enumerate(inputs.names) if at not in apart],
            "sentinels": "keep",
            "split": None if asked.group or asked.time else "stratified",
            "test": 0,
        } | asked.given()
        if effort and len(table) >= FEWEST_ROWS:
            self.run_ = fit(table, effort=effort, **settings)
        else:
            self.run_ = _trained_on_all(table, settings)
        if self.run_.diverged:
            advice = f"{self.run_.stopped} Lower the learning rate."
            warnings.warn(advice, ConvergenceWarning, stacklevel=3)

    def __getstate__(self) -> dict[str, Any]:
        """The run goes as a project file, which later releases can open."""
        state = dict(super().__getstate__())
        if "run_" in state:
            with tempfile.TemporaryDirectory() as folder:
                copy = TrainedRun(replace(self.run_.project, stamps={}))
                state["run_"] = copy.save(Path(folder, "run.bpviz")).read_bytes()
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "run_" in state:
            with tempfile.TemporaryDirectory() as folder:
                (path := Path(folder, "run.bpviz")).write_bytes(state["run_"])
                self.run_ = load(path)
            self.run_.project.stamps.clear()


def _is_numeric(frame: pd.DataFrame) -> bool:
    return all(isinstance(kind, np.dtype) and kind.kind in "biuf" for kind in frame.dtypes)


def _checkable(X: Any) -> Any:
    """A frame of mixed kinds makes no one array, so only its shape is checked."""
    if isinstance(X, pd.DataFrame):
        return X if _is_numeric(X) else np.broadcast_to(0.0, X.shape)
    return X


def _names_of(y: Any) -> list[str]:
    """Those that pandas gives the targets, so that the run and its exports use them."""
    names: list[Any]
    names = list(y.columns) if isinstance(y, pd.DataFrame) else [getattr(y, "name", None)]
    return names if all(isinstance(name, str) and name.strip() for name in names) else []


def _trained_on_all(table: Table, settings: dict[str, Any]) -> TrainedRun:
    """Validation rows show how long to train. Then they are learnt from too."""
    ends_itself = "goal" in settings or settings.get("optimizer") == "perceptron"
    if settings.get("stop") == "never" or ends_itself:
        settings = {"validation": 0} | settings
    run = train(table, **settings)
    if "validation" in settings or run.diverged or not len(run.rows["validation"]):
        return run
    epochs = min(max(math.ceil(run.project.current.cursor.epoch), 1), run.settings["epochs"])
    return train(table, **settings | {"validation": 0, "epochs": epochs})


class Classifier(ClassifierMixin, _Estimator):
    """Every setting is a keyword, and None is automatic. `effort` asks for Best fit.

    After `fit`, `run_` is what `bpviz.train` would return.
    """

    __init__ = _constructor(*_OF_QUANTITIES)

    def fit(self, X: Any, y: Any) -> Self:
        name = (_names_of(y) or ["class"])[0]
        rows, y = self._checked(X, y)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("y has only one class; a classifier needs two or more.")
        fixed: dict[str, Any] = {"task": "classify"}
        if len(self.classes_) == 2 and self.threshold is None:
            fixed["threshold"] = 0.5  # callers count on predict agreeing with predict_proba
        self._weights = np.ones(len(self.classes_))
        if isinstance(self.class_weight, Mapping):
            self._weights = compute_class_weight(self.class_weight, classes=self.classes_, y=y)
            fixed["class_weight"] = None
        labels = tuple(map(str, self.classes_))
        self._learn(rows, [Column(name, "category", codes.astype(np.int32), labels)], **fixed)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """A column for each of `classes_`."""
        check_is_fitted(self, "run_")
        order = [self.run_.classes.index(str(label)) for label in self.classes_]
        # Training with weighted classes aims at these same shares.
        shares = self.run_.probabilities(self._rows(X))[:, order] * self._weights
        return shares / shares.sum(axis=1, keepdims=True)

    def predict_log_proba(self, X: Any) -> np.ndarray:
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))

    def predict(self, X: Any) -> np.ndarray:
        shares = self.predict_proba(X)
        if threshold := self.run_.model.threshold:
            rare = list(map(str, self.classes_)).index(self.run_.classes[threshold.rare])
            return self.classes_[threshold._replace(rare=rare).classes(shares)]
        return self.classes_[shares.argmax(axis=1)]


class Regressor(RegressorMixin, _Estimator):
    """Every setting is a keyword, and None is automatic. `effort` asks for Best fit.

    After `fit`, `run_` is what `bpviz.train` would return.
    """

    __init__ = _constructor(*_OF_CLASSES)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        given = _names_of(y)
        rows, y = self._checked(X, y, multi_output=True, y_numeric=True)
        self._shape = y.shape[1:]
        columns = check_array(y, ensure_2d=False, dtype=float).reshape(len(y), -1).T
        names = given or ([f"y{at + 1}" for at in range(len(columns))] if self._shape else ["y"])
        targets = [Column(n, "number", c.copy()) for n, c in zip(names, columns, strict=True)]
        self._learn(rows, targets, task="regress")
        return self

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "run_")
        return self.run_.predict(self._rows(X)).reshape(-1, *self._shape)
