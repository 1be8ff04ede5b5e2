import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import bpviz
from bpviz.errors import InputError
from bpviz.jobs.opening import read_rows
from bpviz.jobs.predicting import with_predictions
from bpviz.settings import Settings
from tests.kernels import oracle

NUMBERS = ["a", "b", "c"]


@pytest.fixture(scope="module")
def frame():
    """A bent line in three columns of very different sizes, with gaps."""
    t = np.random.default_rng(0).uniform(-1, 1, 240)
    made = pd.DataFrame({"a": t, "b": 900 * t**2 - 50, "c": t**3 / 20})
    made["kind"] = np.where(t > 0, "up", "down")
    made.loc[::9, "b"] = made.loc[::31, "kind"] = np.nan
    return made


@pytest.fixture(scope="module")
def run(frame):
    return bpviz.train(frame, task="autoencode", hidden="8,1,8", dtype="float64", epochs=400)


def flat_weights(run):
    pairs = zip(run.weights, run.biases, strict=True)
    return np.concatenate([part for pair in pairs for part in pair], axis=None)


def standardised(frame, run):
    train = frame[NUMBERS].iloc[run.rows["train"]]
    return lambda rows: (rows - train.mean().to_numpy()) / train.std(ddof=0).to_numpy()


def test_the_gradient_is_that_of_rebuilding_the_inputs(run, frame):
    x = np.nan_to_num(standardised(frame, run)(frame[NUMBERS].to_numpy()[run.rows["train"]]))
    problem, values = run.project.current.problem, flat_weights(run) + 0.05
    slopes = oracle.slopes(
        lambda values: oracle.loss(problem.architecture, "squared", values, x, x),
        values,
        np.eye(len(values)),
    )
    flat = problem.layout.expand(values, "float64")
    found = problem.engine().measure(flat, *problem.coded("train"), with_gradient=True)
    assert_allclose(found.gradient[problem.layout.live], slopes, atol=1e-5)


def test_scores_are_of_held_out_cells_beside_the_mean_and_pca(run, frame):
    scaled, rows = standardised(frame, run), frame[NUMBERS].to_numpy()
    train, test = (scaled(rows[run.rows[split]]) for split in ("train", "test"))
    axis = np.linalg.svd(np.nan_to_num(train))[2][:1]
    ways = {
        "rmse": scaled(run.predict(rows[run.rows["test"]])),
        "mean_rmse": 0,
        "pca_rmse": np.nan_to_num(test) @ axis.T @ axis,
    }
    assert np.isnan(test).any()
    for name, rebuilt in ways.items():
        assert run.scores["test"][name] == pytest.approx(np.nanmean((rebuilt - test) ** 2) ** 0.5)
    assert f"{run.scores['test']['pca_rmse']:.4g} for PCA" in run.verdict
    scored = run.score(frame.iloc[run.rows["test"]][NUMBERS])["scores"]
    assert scored["pca_rmse"] == pytest.approx(run.scores["test"]["pca_rmse"])


def test_codes_and_reconstructions_come_out(run, frame, tmp_path):
    rows = frame[NUMBERS].dropna().to_numpy()
    (w1, w2, *_), (b1, b2, *_) = run.weights, run.biases
    codes = oracle.FUNCTIONS["gelu"](standardised(frame, run)(rows) @ w1.T + b1) @ w2.T + b2
    run.export(tmp_path / "m.npz")
    for each in run, bpviz.load(tmp_path / "m.npz"), bpviz.load(run.save(tmp_path / "m.bpviz")):
        assert_allclose(each.codes(rows), codes)
        assert_allclose(each.decode(codes), run.predict(rows))
    table = with_predictions(run.model, read_rows(frame.dropna(), Settings()))
    assert table.names[4:7] == ("code 1", "reconstruction error", "predicted a")
    again = bpviz.train(frame[NUMBERS], start_from=tmp_path / "m.npz", epochs=0)
    assert_allclose(again.codes(rows), codes)
    with pytest.raises(InputError, match="1 finite number"):
        run.decode([[1, 2]])


def test_only_classes_are_taken_for_a_label(frame):
    def label_and_columns(data, **settings):
        encoder = bpviz.train(data, task="autoencode", epochs=0, **settings).model.encoder
        return encoder.label, len(encoder.targets)

    pixels = read_rows("example:digits", Settings()).columns[:64]
    assert label_and_columns(frame) == ("kind", 3)
    assert label_and_columns(frame[NUMBERS]) == (None, 3)
    assert label_and_columns(frame, target="c") == ("c", 2)
    assert label_and_columns(np.random.default_rng(0).normal(size=(40, 120))) == (None, 120)
    assert label_and_columns("example:digits") == ("digit", 64)
    assert label_and_columns(np.column_stack([each.values for each in pixels])) == (None, 64)


def test_an_example_does_not_lend_its_own_network():
    run = bpviz.train("example:digits", task="autoencode", hidden="20,3,20", epochs=0)
    assert run.settings["activation"] == ("gelu", "linear", "gelu")


def test_what_does_not_apply_is_refused(run, frame):
    for attempt in (
        lambda: bpviz.fit(frame, task="autoencode"),
        lambda: bpviz.train(frame, task="autoencode", hidden="none"),
        lambda: bpviz.train(frame, task="autoencode", features="a^2"),
        lambda: bpviz.train(frame, task="autoencode", ignore="a,b"),
        lambda: run.optimize("max"),
        lambda: run.interval(frame),
        run.cross_validate,
    ):
        with pytest.raises(InputError, match="An autoencoder"):
            attempt()
