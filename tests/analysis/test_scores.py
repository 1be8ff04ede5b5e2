import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import bpviz
from bpviz.analysis.coordinates import Coordinates, coordinates_of
from bpviz.analysis.scores import confusion, predictions, roc, scores


def test_class_scores_match_scikit_learn():
    run = bpviz.train("example:digits", epochs=1, hidden=4)
    dataset = run.project.current.dataset
    for split, score in run.scores.items():
        found = predictions(run.model, dataset, split)
        pair = found.actual, found.predicted
        assert score["accuracy"] == pytest.approx(metrics.accuracy_score(*pair))
        for name, oracle in (
            ("precision", metrics.precision_score),
            ("recall", metrics.recall_score),
        ):
            assert score[name] == pytest.approx(oracle(*pair, average="macro", zero_division=0))
            each = [facts[name] for facts in score["classes"].values()]
            assert each == pytest.approx(oracle(*pair, average=None, zero_division=0))
        matrix = confusion(found, 10)
        assert (matrix == metrics.confusion_matrix(*pair)).all()


def test_roc_matches_scikit_learn_even_with_ties():
    run = bpviz.train("example:moons", epochs=2)
    found = predictions(run.model, run.project.current.dataset, "train")
    found = replace(found, probabilities=found.probabilities.round(1))
    pair = found.actual == 1, found.probabilities[:, 1]
    false, true, _ = metrics.roc_curve(*pair, drop_intermediate=False)
    curve = roc(found, 1)
    assert curve.false_positive == pytest.approx(false)
    assert curve.true_positive == pytest.approx(true)
    assert curve.area == pytest.approx(metrics.roc_auc_score(*pair))
    assert roc(replace(found, actual=found.actual * 0), 1) is None


def positions(names, scale=1.0):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(80, 2)), columns=["a", "b"])
    frame[names[0]], frame[names[1]] = scale * (frame.a + frame.b), scale * (frame.b**2 + frame.a)
    return frame, bpviz.train(frame, target=names, epochs=3)


def test_regression_scores_match_scikit_learn_in_real_units():
    frame, run = positions(["x", "y"], 1000)
    rows = frame.iloc[run.rows["test"]]
    pair, score = (rows[["x", "y"]].to_numpy(), run.predict(rows)), run.scores["test"]
    assert score["rmse"] == pytest.approx(metrics.mean_squared_error(*pair) ** 0.5)
    assert score["mae"] == pytest.approx(metrics.mean_absolute_error(*pair))
    assert score["r2"] == pytest.approx(metrics.r2_score(*pair, multioutput="variance_weighted"))
    each = [facts["r2"] for facts in score["targets"].values()]
    assert each == pytest.approx(metrics.r2_score(*pair, multioutput="raw_values"))
    gaps = np.linalg.norm(pair[0] - pair[1], axis=1)
    assert score["distance"]["p95"] == pytest.approx(np.percentile(gaps, 95))


@pytest.mark.parametrize(
    ("names", "scale", "expected"),
    [
        (["posX", "posY"], 1, Coordinates(0, 1)),
        (["y (cm)", "x (cm)"], 1, Coordinates(1, 0, "cm")),
        (["Lat", "Lon"], 1, Coordinates(1, 0, "m", degrees=True)),
        (["LONGITUDE", "LATITUDE"], 1e4, Coordinates(0, 1, "map units (usually metres)")),
        (["Y1", "Y2"], 1, None),
        (["x speed", "y force"], 1, None),
    ],
)
def test_coordinates_are_known_by_their_names(names, scale, expected):
    assert coordinates_of(positions(names, scale)[1].project.current.dataset) == expected


def test_degrees_are_measured_along_the_earth():
    paris, london = np.array([[2.3522, 48.8566]]), np.array([[-0.1276, 51.5072]])
    assert Coordinates(0, 1, "m", True).distances(paris, london) == pytest.approx(343_500, 1e-3)


def test_undefined_scores_are_null_and_empty_splits_are_left_out():
    run = bpviz.train("example:hagan")
    broken = replace(
        run.model, network=replace(network := run.model.network, weights=network.weights * np.nan)
    )
    result = scores(broken, run.project.current.dataset)
    assert list(result) == ["train"]
    assert json.loads(json.dumps(result, allow_nan=False))["train"]["rmse"] is None
