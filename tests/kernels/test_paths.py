"""The shortcuts, and the uncompiled source, against the general compiled path."""

import functools
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.sparse import csr_array

from bpviz.network.activations import HIDDEN_ACTIVATIONS
from bpviz.training.run import Run
from bpviz.training.shortcuts import Way
from bpviz.training.trainer import Trainer
from tests.training.samples import classes, quantities, start, weights

EXACT = {"dtype": "float64", "validation": 0, "test": 0}


def sparse_rows():
    x, y = quantities(40, 200)
    return np.where(abs(x) > 1, x, 0), y


def mostly_zero(rows, inputs, filled=0.05):
    """Its zeros lie in runs, as in a picture."""
    x, y = quantities(rows, inputs)
    kept = np.random.default_rng(0).random((rows, inputs)) < filled
    x = np.where(kept[:, np.arange(inputs) // 5], x, 0)
    x[3] = 0
    return x, y


def both_ways(run, rows, monkeypatch):
    """Train by the shortcut that suits the run, and by the general path, to the same result."""
    quick = Trainer(run.problem, run.latest)
    monkeypatch.setattr("bpviz.training.trainer.way_for", lambda *_: Way())
    general = Trainer(run.problem, run.latest)
    curves = [trainer.advance(rows) for trainer in (quick, general)]
    assert_allclose(quick.weights, general.weights, atol=1e-11)
    assert abs(quick.weights - run.latest.weights).max() > 1e-4
    for name in "train_error", "train_accuracy":
        assert_allclose(curves[0][name], curves[1][name])
    assert_allclose(curves[0]["validation_error"], curves[1]["validation_error"])
    assert general.gradients.any() and output_delta(general).any()
    return quick


def output_delta(trainer, part=0):
    return trainer.work[part, trainer.problem.layout.records[-1].delta :][:1]


@pytest.mark.parametrize("batch", [1, 7])
@pytest.mark.parametrize("more", [{}, {"rule": "rashid"}, {"freeze": "2"}, {"bias": False}])
def test_stepping_the_weights_directly_equals_the_general_update(batch, more, monkeypatch):
    settings = {"optimizer": "sgd", "hidden": "70,40", "learning_rate": 0.003, "scaling": "none"}
    run = start(sparse_rows(), batch_size=batch, weight_decay=0, **settings, **EXACT, **more)
    direct = both_ways(run, 80, monkeypatch)
    assert output_delta(direct).any() and not direct.gradients.any()


@pytest.mark.parametrize("hidden", ["none", "2", "2,1,2"])
@pytest.mark.parametrize("activation", HIDDEN_ACTIVATIONS)
@pytest.mark.parametrize("loss", ["cross_entropy", "sum_squared"])
def test_the_fused_update_of_a_narrow_net_equals_the_general_one(
    hidden, activation, loss, monkeypatch
):
    x, y = quantities(30, 21)
    settings = {"hidden": hidden, "activation": activation, "loss": loss, "weight_decay": 0}
    data = (x, np.reshape(y, (30, -1))[:, 0] > 0)
    run = start(
        data, optimizer="sgd", batch_size=1, output_activation="sigmoid", **settings, **EXACT
    )
    fused = both_ways(run, 90, monkeypatch)
    assert not output_delta(fused).any(), "only the fused update keeps δ in a register"


METHODS = [
    {"optimizer": "adam", "weight_decay": 0.01},
    {"optimizer": "momentum", "freeze": "biases"},
    {"optimizer": "momentum", "rule": "rashid", "output_activation": "linear"},
    {"optimizer": "adam", "dropout": 0.3, "l1": 0.01},
    {"optimizer": "sgd"},
]


PICTURES = {"image": "18x18", "hidden": "conv20x5,maxpool2,9"}
# The settings, the shortcut that they must lead to, and the layer that it cuts.
SHAPES = [
    ({"hidden": "130", "batch_size": 49}, "shared_layers", 1),
    ({"hidden": "420", "batch_size": 1}, "shared_layers", 1),
    ({"hidden": "523,90", "batch_size": 96}, "shared_layers", 2),
    ({"hidden": "290,100,9", "batch_size": 9, "class_weight": "balanced"}, "shared_layers", 2),
    ({"hidden": "70,200", "batch_size": 48}, "shared_layers", 0),
    ({"hidden": "70,200", "batch_size": 33, "class_weight": "balanced"}, "shared_layers", 0),
    ({**PICTURES, "batch_size": 48}, "shared_rows", 0),
]


@functools.cache
def shared_data(filled, classes, image):
    """97 training rows, so that the last batch has one or a few."""
    x, y = mostly_zero(121, 324, filled)
    y = np.reshape(y, (121, -1))[:, 0]
    return start(
        (x, y > 0.3 if classes else y), **EXACT | {"validation": 0.2}, scaling="none", image=image
    )


def shared_run(shape, more, filled):
    base = shared_data(filled, "class_weight" in shape, shape.get("image"))
    return Run.start(
        base.dataset, base.asked.changed(learning_rate=0.001, stop="never", **shape, **more)
    )


@pytest.mark.parametrize("filled", [1, 0.25, 0.05])
@pytest.mark.parametrize("more", METHODS)
@pytest.mark.parametrize(("shape", "shortcut", "cut"), SHAPES)
def test_threads_make_the_general_update_with_the_same_bits_for_any_number(
    shape, shortcut, cut, more, filled, monkeypatch
):
    if "rule" in more and ("image" in shape or "class_weight" in shape):
        more = {"optimizer": "momentum", "freeze": "1"}
    run = shared_run(shape, more, filled)
    counts = (replace(run.latest, settings=run.settings.changed(threads=n)) for n in (1, 2, 3, 8))
    teams = [Trainer(run.problem, moment) for moment in counts]
    curves = [team.advance(194) for team in teams]
    if cut == 2 and ("dropout" in more or run.settings.rule != "exact" or teams[0].way.listed):
        cut = 0
    assert (teams[0].way.shortcut, teams[0].way.cut) == (shortcut, cut)
    assert [team.recipes[0].threads > 1 for team in teams] == [False, True, True, True]
    for team, curve in zip(teams, curves, strict=True):
        assert team.weights.tobytes() == teams[0].weights.tobytes()
        assert curve.tobytes() == curves[0].tobytes()
    both_ways(run, 194, monkeypatch)


@pytest.mark.parametrize(
    ("batch", "hidden", "filled"), [(1, 30, 0.4), (1, 420, 0.4), (20, 30, 0.05), (20, 128, 0.4)]
)
def test_training_passes_over_the_weights_of_zeros(batch, hidden, filled):
    x, y = mostly_zero(40, 324, filled)
    x[:, 7] = 0
    settings = {"hidden": hidden, "batch_size": batch, "optimizer": "sgd", "use": "1-324"}
    run = start((x, y), scaling="none", learning_rate=0.001, **settings, **EXACT)
    trainer = Trainer(run.problem, run.latest)
    run.problem.layout.views(trainer.weights)[0].W[:, 7] = np.nan
    assert np.isfinite(trainer.advance(40)["train_error"]).all()


def test_an_engine_takes_sparse_rows_as_it_takes_dense_ones():
    run = start(mostly_zero(300, 40), hidden="70,5", scaling="none", **EXACT)
    engine, (x, t), flat = run.problem.engine(), run.problem.coded("train"), run.latest.weights
    picks, wanted = np.array([3, 9, 0]), run.problem.layout.live

    def everything(rows):
        found = engine.measure(flat, rows, t, None, True)
        first, outputs = engine.signals(flat, rows, t)[0], engine.outputs(flat, rows)
        return *found, first.z, first.delta, outputs, engine.jacobian(flat, rows, picks, wanted)

    for dense, sparse in zip(everything(x), everything(csr_array(x)), strict=True):
        assert_allclose(sparse, dense, atol=1e-11)


def test_a_single_row_passes_over_the_weights_of_its_zeros():
    run = start(sparse_rows(), hidden="70", scaling="none", **EXACT)
    engine, x, flat = run.problem.engine(), run.problem.coded("train").inputs, run.latest.weights
    spoilt = flat.copy()
    engine.layout.views(spoilt)[0].W[:, x[0] == 0] = np.nan
    assert engine.outputs(spoilt, x[:1]) == engine.outputs(flat, x[:1])


def test_rows_taken_singly_past_their_zeros_equal_the_tiled_product():
    run = start(sparse_rows(), hidden="70,40", activation="relu", scaling="none", **EXACT)
    engine, data, flat = run.problem.engine(), run.problem.coded("train"), run.latest.weights
    singly = [engine.measure(flat, *data, np.array([row]), True).gradient for row in range(40)]
    assert_allclose(sum(singly), engine.measure(flat, *data, None, True).gradient, atol=1e-11)


def test_each_epoch_takes_every_row_once_in_a_fair_order():
    run = start(quantities(5), batch_size="all", **EXACT)
    trainer, places = Trainer(run.problem, run.latest), np.zeros((5, 5))
    for epoch in range(3000):
        trainer.positions["epoch"] = epoch
        order = trainer.upcoming()
        assert sorted(order) == [0, 1, 2, 3, 4]
        places[range(5), order] += 1
    assert_allclose(places, 600, atol=90)


def short_runs():
    pictures = {"image": "5x5", "hidden": "conv2x2,maxpool2,conv3x1,meanpool2", "batch_size": 5}
    wide = {"hidden": 100, "batch_size": 21, "epochs": 1, "scaling": "none"}
    runs = [
        start(classes(40), hidden="17,3", epochs=2, dtype="float64"),
        start(classes(12, 25), optimizer="momentum", epochs=1, **pictures, **EXACT),
        start(quantities(6, 70), optimizer="sgd", hidden=33, batch_size=1, epochs=1, **EXACT),
        start(
            classes(20), hidden="17,3", dropout=0.3, l1=0.1, learning_rate=0.1, epochs=3, **EXACT
        ),
        start("example:and"),
        *(start(mostly_zero(21, 400, filled), **wide, **EXACT) for filled in (0.05, 0.3)),
        start(quantities(8), optimizer="lm", hidden=2, epochs=2, **EXACT),
    ]
    return np.concatenate([weights(run.train()) for run in runs])


def test_the_source_runs_as_plain_numpy(tmp_path):
    script = f"import sys, {__name__} as t; t.short_runs().tofile(sys.argv[1])"
    subprocess.run(
        [sys.executable, "-c", script, tmp_path / "weights"],
        env={**os.environ, "NUMBA_DISABLE_JIT": "1"},
        cwd=Path(__file__).parents[2],
        check=True,
    )
    assert_allclose(np.fromfile(tmp_path / "weights"), short_runs(), atol=1e-8)
