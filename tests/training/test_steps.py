"""A first layer of steps, AdamW and the cosine schedule."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import bpviz
from bpviz.training.cuts import find_cuts
from tests.training.samples import start, weights


def thresholds(rows=2000, seed=0):
    x = np.random.default_rng(seed).lognormal(size=(rows, 5))
    return x, 1.0 * ((x[:, 1] > 0.7) & (x[:, 3] < 2))


def test_the_true_thresholds_are_the_first_cuts_and_noise_has_few():
    x, y = thresholds()
    cuts = find_cuts(x, y[:, None])
    assert cuts.inputs[:2].tolist() == [3, 1]
    assert_allclose(cuts.places[:2], [2, 0.7], atol=0.03)
    noise = find_cuts(x, np.random.default_rng(1).normal(size=(len(x), 1)))
    assert noise.gains.sum() < 0.05 * cuts.gains.sum()


def test_steps_learn_thresholds_that_an_ordinary_start_blurs():
    x, y = thresholds(seed=1)
    runs = (bpviz.train(thresholds(), task="regress", init=init) for init in (None, "glorot"))
    stepped, ordinary = (np.std(run.predict(x) - y) for run in runs)
    assert stepped < 0.8 * ordinary


@pytest.mark.parametrize("given", [{"hidden": 8}, {"optimizer": "adam"}, {"split": "order"}])
def test_steps_are_automatic_only_where_the_network_is_left_open(given):
    assert start(thresholds(300)).settings.init == "steps"
    assert start(thresholds(300), **given).settings.init == "glorot"


@pytest.mark.parametrize("noise", [0, 0.1])
def test_a_smooth_relation_gets_a_smooth_network(noise):
    x = (random := np.random.default_rng(0)).random((1000, 4))
    y = x[:, 0] ** 2 + x[:, 1] * x[:, 2] + random.normal(0, noise, 1000)
    assert start((x, y)).settings.init == "glorot"


def test_weight_decay_spares_the_steps():
    given = {
        "init": "steps",
        "hidden": "16,4",
        "optimizer": "sgd",
        "batch_size": "all",
        "epochs": 1,
    }
    plain, decayed = (
        bpviz.train(thresholds(300), weight_decay=decay, validation=0, **given) for decay in (0, 1)
    )
    assert_allclose(plain.weights[0], decayed.weights[0], atol=1e-6)
    assert not np.allclose(plain.weights[1], decayed.weights[1])


def test_adamw_shrinks_weights_beside_adams_step():
    given = {"hidden": 3, "bias": False, "learning_rate": 0.1, "dtype": "float64"}
    adam, adamw = (
        start(optimizer="adam", **given),
        start(optimizer="adamw", weight_decay=0.5, **given),
    )
    for run in adam, adamw:
        run.advance(1)
    assert_allclose(weights(adamw), weights(adam) - 0.05 * weights(adam, adam.first), atol=1e-14)


def test_the_cosine_schedule_warms_up_and_falls_to_nothing():
    run = bpviz.train("example:sine", schedule="cosine", epochs=100, batch_size="all", stop="never")
    way = (np.arange(100) + 0.5) / 100
    wanted = 0.01 * np.minimum(20 * way, np.cos(np.pi * way / 2) ** 2)
    assert_allclose(run.history.learning_rate[1:], wanted)
