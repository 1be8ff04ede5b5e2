"""Error bars, logarithms and rare classes, against fresh rows from known processes."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import metrics

import bpviz
from bpviz.analysis.importance import importance
from bpviz.jobs.sweeping import parse_vary


def fanning(rows, seed):
    """Noise grows tenfold from left to right."""
    random = np.random.default_rng(seed)
    x = random.uniform(0, 1, (rows, 2))
    return x, np.sin(5 * x[:, 1]) + (0.05 + 0.5 * x[:, 0]) * random.normal(size=rows)


def covered(run, x, y, level=0.9):
    low, high = run.interval(x, level)
    return np.mean((low <= y) & (y <= high))


@pytest.mark.parametrize("given", [{}, {"validation": 0.4}, {"validation": 0, "test": 0}])
def test_intervals_cover_their_share_and_follow_the_noise(given):
    run, (x, y) = bpviz.train(fanning(1200, 0), **given), fanning(5000, 1)
    assert 0.87 < covered(run, x, y) < 0.94 and 0.45 < covered(run, x, y, 0.5) < 0.56
    assert covered(run, x, y, 0.9999) > 0.995
    (low, high), quiet = run.interval(x), x[:, 0] < 0.2
    assert np.mean((high - low)[x[:, 0] > 0.8]) > 2 * np.mean((high - low)[quiet])


def test_intervals_widen_in_a_gap_and_beyond_the_data():
    random = np.random.default_rng(0)
    x = np.append(random.uniform(0, 3, 200), random.uniform(7, 10, 200))
    run = bpviz.train((x[:, None], np.sin(x) + random.normal(0, 0.05, 400)))
    low, high = run.interval([1.5, 8.5, 5, -4, 14, 1e9])
    assert (high - low)[2:].min() > 2 * (high - low)[:2].max() and np.isfinite(high).all()


def test_what_has_no_interval_says_why():
    with pytest.raises(bpviz.InputError, match="probabilities"):
        bpviz.train("example:iris").interval([5, 3, 1, 0])
    with pytest.raises(bpviz.InputError, match="too few rows"):
        bpviz.train("example:mazur", epochs=1).interval([0.1, 0.2])
    with pytest.raises(bpviz.InputError, match="between 0 and 1"):
        bpviz.train("example:sine").interval([1], 90)


def test_a_logarithm_serves_small_values_as_well_as_large():
    def draw(seed):
        x = (random := np.random.default_rng(seed)).uniform(-3, 3, (800, 2))
        return x, np.exp(2 * x[:, 0] + x[:, 1] + random.normal(0, 0.1, 800))

    run, (x, y) = bpviz.train(draw(0), target_transform="log"), draw(1)
    low, high = run.interval(x)
    assert np.quantile(np.abs(np.log(run.predict(x) / y)), 0.95) < 0.3
    assert 0.85 < covered(run, x, y) < 0.95 and np.median((high / low)[y < 0.1]) < 2
    counts = bpviz.train((x, np.floor(y)), target_transform="log", task="regress")
    assert 0 <= counts.predict([-3, -3])[0] < 0.1
    with pytest.raises(bpviz.InputError, match="goes down to"):
        bpviz.train((x, y - 1), target_transform="log")


def faults(rows, seed, signal=2.0):
    random = np.random.default_rng(seed)
    x, faulty = random.normal(size=(rows, 5)), random.random(rows) < 0.03
    x[:, 0] += signal * faulty
    return x, np.where(faulty, "fault", "fine")


def test_no_settings_give_a_useful_detector():
    run, (x, y) = bpviz.train(faults(4000, 0, 1.6)), faults(20_000, 1, 1.6)
    chosen = metrics.f1_score(y, run.predict(x), pos_label="fault")
    assert run.threshold < 0.4 and chosen > 0.25
    assert "AUC" in run.verdict and "beats guessing" in run.verdict
    assert importance(run.model, run.project.current.dataset)[0].column == 0
    run.threshold = 0.5
    assert metrics.f1_score(y, run.predict(x), pos_label="fault") < chosen - 0.05


def test_noise_raises_no_false_alarms():
    run = bpviz.train(faults(4000, 0, signal=0))
    assert run.threshold == 0.5 and "beats" not in run.verdict.replace("whether it beats", "")


def test_a_threshold_is_obeyed_and_saved(tmp_path):
    (x, y), run = faults(1000, 0), bpviz.train(faults(1000, 0), threshold="10%")
    opened = bpviz.load(run.save(tmp_path / "run.bpviz"))
    assert_array_equal(opened.predict(x) == "fault", run.probabilities(x)[:, 0] > 0.1)
    rows, score = run.rows["test"], run.scores["test"]
    assert score["f1"] == pytest.approx(
        metrics.f1_score(y[rows], run.predict(x[rows]), pos_label="fault")
    )
    area = metrics.roc_auc_score(y[rows] == "fault", run.probabilities(x[rows])[:, 0])
    assert score["auc"] == pytest.approx(area) and f"AUC of {area:.3g}" in run.verdict


@pytest.mark.parametrize("given", [{}, {"output_activation": "sigmoid"}, {"loss": "squared"}])
def test_class_weights_equal_repeating_the_rare_rows(given):
    x, y = np.random.default_rng(0).normal(size=(16, 3)), np.array(["a"] * 12 + ["b"] * 4)
    same = {"hidden": 3, "optimizer": "sgd", "batch_size": "all", "scaling": "none", "epochs": 20}
    same |= {"learning_rate": 0.5, "dtype": "float64", "validation": 0, "test": 0, **given}
    weighted = bpviz.train((x, y), class_weight="balanced", **same)
    rows = [*range(16), *[12, 13, 14, 15] * 2]
    repeated = bpviz.train((x[rows], y[rows]), **same)
    assert_allclose(weighted.weights[0], repeated.weights[0], atol=1e-12)
    assert_allclose(weighted.history.train_error, repeated.history.train_error)
    assert "c·(" in str(weighted.explain(13))


def test_a_sweep_with_a_rare_class_ranks_by_f1():
    result = bpviz.sweep(faults(2000, 0), {"threshold": [0.99, 0.25]}, seeds=1)
    assert "F1" in result.measure and result.best == {"threshold": 0.25}


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("hidden=3..5,8", [("3",), ("4",), ("5",), ("8",)]),
        ("epochs=10..30..10", [10, 20, 30]),
        ("momentum=0..0.9..0.3", [0, 0.3, 0.6, 0.9]),
        ("learning_rate=1e-3..0.1", [0.001, 0.003, 0.01, 0.03, 0.1]),
    ],
)
def test_ranges(text, values):
    assert [*map(list, parse_vary(text).values())] == [values]


@pytest.mark.parametrize("text", ["hidden=9..3", "epochs=1..99999999"])
def test_a_bad_range_is_refused(text):
    with pytest.raises(bpviz.InputError, match="range"):
        parse_vary(text)
