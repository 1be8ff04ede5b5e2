import numpy as np
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression

import bpviz
from bpviz.analysis.linear import linear_predictions
from bpviz.analysis.verdict import verdict

X = np.random.default_rng(0).normal(size=(3000, 3))
LINE = X[:, :2], 2 * X[:, 0] - X[:, 1] + X[:, 2]


@pytest.mark.parametrize(
    ("data", "settings", "words"),
    [
        ("example:circles", {}, "clearly beats both"),
        ("example:iris", {}, "test set is too small to tell"),
        ("example:xor", {}, "says nothing about new data"),
        (LINE, {"epochs": 30, "hidden": "none", "optimizer": "lm"}, "does as well"),
        ("example:digits", {"hidden": 2, "epochs": 20}, "the linear model is better"),
    ],
)
def test_the_verdict_names_the_winner(data, settings, words):
    run = bpviz.train(data, **settings)
    assert words in verdict(run.model, run.project.current.dataset)


def test_the_linear_models_agree_with_scikit_learn():
    for data, oracle in (
        (LINE, LinearRegression()),
        ("example:digits", LogisticRegression(max_iter=500)),
    ):
        dataset = bpviz.train(data, epochs=0).project.current.dataset
        oracle.fit(dataset.inputs("train"), dataset.actual("train"))
        ours = linear_predictions(dataset, "test", "float32")
        ours = ours.argmax(axis=1) if dataset.encoder.classes else ours
        gaps = ours - oracle.predict(dataset.inputs("test"))
        assert np.mean(np.abs(gaps) < 0.02) > 0.98
