import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from bpviz.sklearn import Classifier, Regressor

X = np.random.default_rng(0).normal(size=(150, 3))
Y = X[:, 0] * X[:, 1] + X[:, 2]


@parametrize_with_checks([Classifier(), Regressor()])
def test_estimator_checks(estimator, check):
    check(estimator)


def test_a_search_over_a_pipeline_in_other_processes():
    pipeline = make_pipeline(StandardScaler(), Regressor(epochs=150))
    grid = {"regressor__hidden": ["none", (16,)]}
    with parallel_config("loky", idle_worker_timeout=2):
        search = GridSearchCV(pipeline, grid, cv=2, n_jobs=2).fit(X, Y)
    assert search.best_params_ == {"regressor__hidden": (16,)} and search.best_score_ > 0.7


def test_every_row_and_column_is_learnt_from():
    frame = pd.DataFrame(X, columns=["a", "b", "y"]).assign(
        id=range(150), patient=np.arange(150) // 5, same=1.0, copy=Y, kind=["u", "v", None] * 50
    )
    frame.loc[::10, "a"] = -9999
    run = Regressor(epochs=5).fit(frame, Y).run_
    assert len(run.rows["train"]) == 150
    inputs = run.model.encoder.inputs
    assert [one.name for one in inputs] == list(frame) and inputs[0].low == -9999
    asked = Regressor(epochs=5, ignore="id", validation=0.2).fit(frame, Y)
    assert len(asked.run_.rows["validation"]) == 30 and asked.predict(frame).shape == (150,)
    assert "id" not in [one.name for one in asked.run_.model.encoder.inputs]


def test_noise_is_not_learnt_by_heart():
    noise = np.random.default_rng(1).normal(size=150)
    assert Regressor().fit(X, noise).score(X, noise) < 0.3


def test_best_fit_is_an_option_and_survives_a_pickle():
    fitted = clone(Regressor(effort="quick")).fit(X[:60], Y[:60])
    again = pickle.loads(pickle.dumps(fitted))
    assert len(again.run_.members) > 1 and np.array_equal(again.predict(X), fitted.predict(X))
    assert fitted.score(X[60:], Y[60:]) > 0.7


@pytest.mark.parametrize("labels", [(2, 10), ("NA", "na"), ("", "1"), (True, False), (-1, -10)])
def test_labels_come_back_as_given_and_the_threshold_is_for_the_rarer(labels):
    y = np.where(X[:, 0] > 0.8, *labels)
    fitted = Classifier(epochs=30).fit(X, y)
    assert fitted.score(X, y) > 0.9 and fitted.predict(X).dtype == y.dtype
    eager = Classifier(epochs=30, threshold=0.05).fit(X, y)
    share = eager.predict_proba(X)[:, list(eager.classes_).index(labels[0])]
    assert np.array_equal(eager.predict(X) == labels[0], share > 0.05)


def test_random_state_decides_the_weights():
    one, same, other = (Regressor(epochs=2, random_state=n).fit(X, Y).predict(X) for n in (1, 1, 2))
    assert np.array_equal(one, same) and not np.array_equal(one, other)


def test_mistakes_are_named():
    with pytest.raises(TypeError, match="hiden"):
        Regressor(hiden=3)
    with pytest.raises(ValueError, match="Learning rate"):
        Regressor(learning_rate=-1).fit(X, Y)
    with pytest.warns(ConvergenceWarning, match="diverged"):
        Regressor(optimizer="sgd", learning_rate=1e4, activation="relu").fit(X, Y)


def test_scikit_learn_is_optional():
    code = "import sys; sys.modules['sklearn'] = None; import bpviz.api.runs, bpviz.sklearn"
    said = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    assert "pip install" in said.splitlines()[-1]


def test_the_run_knows_a_target_by_its_pandas_name():
    table = pd.DataFrame(X, columns=[*"abc"]).assign(wear=Y, worn=Y > 0)
    inputs = table[[*"abc"]]
    fitted = Regressor(epochs=5).fit(inputs, table["wear"])
    assert fitted.run_.score(table)["scores"]["r2"] == pytest.approx(fitted.score(inputs, Y))
    assert Classifier(epochs=5).fit(inputs, table["worn"]).run_.score(table)["rows"] == len(Y)
    clashing = Regressor(epochs=5).fit(inputs, table["wear"].rename("a"))
    assert clashing.predict(inputs) == pytest.approx(fitted.predict(inputs))
