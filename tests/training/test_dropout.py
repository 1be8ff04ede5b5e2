import numpy as np
import pytest
from numpy.testing import assert_allclose

import bpviz
from bpviz.kernels.plan import Dropout
from bpviz.network.architecture import build_architecture
from bpviz.teaching.walkthrough.walk import walk_row
from bpviz.training.dropping import kept_neurons
from bpviz.training.trainer import Trainer
from tests.kernels import oracle
from tests.training.samples import assert_same_run, classes, start, weights

PLAIN = {"dtype": "float64", "validation": 0, "test": 0, "optimizer": "sgd", "shuffle": False}


def factors(architecture, share, update, rows):
    masks = [kept_neurons(architecture, Dropout(share, 0, update, place)) for place in range(rows)]
    return {index: np.array([row[index] for row in masks]) / (1 - share) for index in masks[0]}


@pytest.mark.parametrize(
    ("rows", "network"),
    [
        (9, {"hidden": "17,3", "activation": "sigmoid,gelu"}),
        (9, {"hidden": "5,6", "activation": "relu,tanh", "init": "normal", "init_scale": 0.4}),
        (9, {"hidden": "conv2x2,maxpool2,7", "activation": "tanh", "image": "4x4"}),
        (300, {"hidden": "6", "activation": "softsign"}),  # more than a block
    ],
)
def test_each_step_follows_the_gradient_of_the_thinned_networks(rows, network):
    run = start(classes(rows, 16), dropout=0.4, batch_size="all", epochs=2, **PLAIN, **network)
    shape, (x, t) = run.train().problem.architecture, run.problem.coded("train")
    for update in 1, 2:
        before, after = (weights(run, run.at(epoch * rows)) for epoch in (update - 1, update))
        thinning = factors(shape, 0.4, update, rows)
        assert [shape.layers[at].kind for at in thinning] == ["dense"] * len(thinning) != []

        def error(values, thinning=thinning):
            return oracle.loss(shape, "cross_entropy", values, x, t, thinning) / rows

        directions = np.random.default_rng(update).normal(size=(6, len(before)))
        gradient = (before - after) / run.settings.learning_rate
        assert_allclose(directions @ gradient, oracle.slopes(error, before, directions), atol=1e-6)
        on_curve = error(before) if rows > 30 else error(after, None)
        assert run.history.curve["train_error"][update] == pytest.approx(on_curve)
    assert run.has_dropout_on_curve == (rows > 30)


def test_masks_are_fair_and_independent_of_each_other():
    shape = build_architecture(2, 1, ["40", "40"], ["relu"], "linear")
    kept = np.zeros((3, 20, 10, 2, 40))
    for seed, update, place in np.ndindex(kept.shape[:3]):
        masks = kept_neurons(shape, Dropout(0.3, seed, update, place))
        kept[seed, update, place] = list(masks.values())
    assert kept.mean() == pytest.approx(0.7, abs=0.01)
    assert_allclose(kept.mean(axis=(0, 1, 2)), 0.7, atol=0.08)
    for axis in range(kept.ndim):
        along = np.moveaxis(kept, axis, 0)
        assert abs(np.corrcoef(along[1:].ravel(), along[:-1].ravel())[0, 1]) < 0.025


def test_validation_and_answers_use_every_neuron():
    trained = bpviz.train(classes(200), dropout=0.5, epochs=5, dtype="float64")
    run = trained.project.current
    shape, (x, t) = run.problem.architecture, run.problem.coded("validation")
    whole = oracle.loss(shape, "cross_entropy", weights(run), x, t) / len(x)
    assert run.history.curve["validation_error"][-1] == pytest.approx(whole)
    answers = oracle.outputs(shape, weights(run, run.cursor), x)
    assert_allclose(trained.model.network.outputs(x), answers)


@pytest.mark.parametrize("idle", [{"optimizer": "lm"}, {"hidden": "none"}])
def test_where_it_cannot_apply_it_changes_nothing_and_says_so(idle):
    given, without = (bpviz.train(classes(), epochs=3, dropout=p, **idle) for p in (0.5, None))
    assert_same_run(given.project.current, without.project.current)
    assert "Dropout has no effect beside the other settings." in given.notices


def test_the_rows_of_a_walk_add_up_to_the_step_that_training_takes():
    run = start(classes(), dropout=0.5, l1=0.01, batch_size=5, epochs=3, dtype="float64").train()
    moment = run.at(run.problem.rows + 10)
    rows = run.dataset.rows["train"][Trainer(run.problem, moment).upcoming()]
    walks = [walk_row(run.problem, moment, int(row)) for row in rows]
    after = run.at(moment.seen + 1)
    assert all(np.array_equal(walk.step.weights, after.weights) for walk in walks)
    trained_on = (after.optimizer_arrays[0] - 0.9 * moment.optimizer_arrays[0]) / 0.1  # Adam's m
    live = run.problem.layout.views
    own = np.mean([walk.gradient for walk in walks], axis=0)
    assert_allclose(own, walks[0].step.gradient, atol=1e-12)
    assert_allclose(live(own)[0].b, live(trained_on)[0].b, atol=1e-12)
    for walk in walks:
        assert not walk.signals[0].delta[~walk.kept[0]].any()
